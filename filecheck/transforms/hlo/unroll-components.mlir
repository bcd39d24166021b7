// RUN: tfopt --unroll-components %s | filecheck %s

!points = tensor<64x2xf32>
!pairs = tensor<64x64x2xf32>

// CHECK-LABEL: @products_of_pairs
// CHECK:       stablehlo.slice %p [0:64, 0:1]
// CHECK:       stablehlo.multiply {{.*}} : tensor<64x64xf32>
// CHECK:       stablehlo.slice %p [0:64, 1:2]
// CHECK:       stablehlo.multiply {{.*}} : tensor<64x64xf32>
// CHECK-NOT:   stablehlo.reduce
func.func @products_of_pairs(%p: !points, %start: tensor<f32>) -> tensor<64x64xf32> {
  %a = stablehlo.broadcast_in_dim %p, dims = [0, 2] : (!points) -> !pairs
  %b = stablehlo.broadcast_in_dim %p, dims = [1, 2] : (!points) -> !pairs
  %c = stablehlo.multiply %a, %b : !pairs
  %y = stablehlo.reduce(%c init: %start) applies stablehlo.add across dimensions = [2] : (!pairs, tensor<f32>) -> tensor<64x64xf32>
  func.return %y : tensor<64x64xf32>
}

// CHECK-LABEL: @no_unrolling__in_memory
// CHECK-NEXT:  stablehlo.reduce(%c
func.func @no_unrolling__in_memory(%c: !pairs, %start: tensor<f32>) -> tensor<64x64xf32> {
  %y = stablehlo.reduce(%c init: %start) applies stablehlo.add across dimensions = [2] : (!pairs, tensor<f32>) -> tensor<64x64xf32>
  func.return %y : tensor<64x64xf32>
}
