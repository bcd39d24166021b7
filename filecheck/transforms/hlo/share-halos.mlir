// RUN: tfopt --share-halos %s | filecheck %s

!t = tensor<16xf32>

// CHECK-LABEL: @two_rolls
// CHECK:       %[[WRAPPED:.*]] = stablehlo.concatenate {{.*}} -> tensor<18xf32>
// CHECK-NEXT:  stablehlo.slice %[[WRAPPED]] [0:16]
// CHECK-NEXT:  stablehlo.slice %[[WRAPPED]] [2:18]
// CHECK-NEXT:  stablehlo.add
func.func @two_rolls(%x: !t) -> !t {
  %a = stablehlo.slice %x [15:16] : (!t) -> tensor<1xf32>
  %b = stablehlo.slice %x [0:15] : (!t) -> tensor<15xf32>
  %right = stablehlo.concatenate %a, %b, dim = 0 : (tensor<1xf32>, tensor<15xf32>) -> !t
  %c = stablehlo.slice %x [1:16] : (!t) -> tensor<15xf32>
  %d = stablehlo.slice %x [0:1] : (!t) -> tensor<1xf32>
  %left = stablehlo.concatenate %c, %d, dim = 0 : (tensor<15xf32>, tensor<1xf32>) -> !t
  %y = stablehlo.add %left, %right : !t
  func.return %y : !t
}

// The second repeats the last element, which is no roll.
// CHECK-LABEL: @no_halo__one_roll
// CHECK:       stablehlo.add %left, %right
func.func @no_halo__one_roll(%x: !t) -> !t {
  %a = stablehlo.slice %x [15:16] : (!t) -> tensor<1xf32>
  %b = stablehlo.slice %x [0:15] : (!t) -> tensor<15xf32>
  %right = stablehlo.concatenate %a, %b, dim = 0 : (tensor<1xf32>, tensor<15xf32>) -> !t
  %c = stablehlo.slice %x [1:16] : (!t) -> tensor<15xf32>
  %left = stablehlo.concatenate %c, %a, dim = 0 : (tensor<15xf32>, tensor<1xf32>) -> !t
  %y = stablehlo.add %left, %right : !t
  func.return %y : !t
}
