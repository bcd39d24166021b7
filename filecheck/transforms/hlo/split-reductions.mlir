// RUN: tfopt --split-reductions %s | filecheck %s

// CHECK-LABEL: @column_sums
// CHECK:       stablehlo.reshape %x {{.*}} -> tensor<8x512x32xf32>
// CHECK:       across dimensions = [1] {{.*}} -> tensor<8x32xf32>
// CHECK-NEXT:  init: %start) applies stablehlo.add across dimensions = [0]
func.func @column_sums(%x: tensor<4096x32xf32>, %start: tensor<f32>) -> tensor<32xf32> {
  %y = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0] : (tensor<4096x32xf32>, tensor<f32>) -> tensor<32xf32>
  func.return %y : tensor<32xf32>
}

// CHECK-LABEL: @no_split__enough_rows
// CHECK-NEXT:  stablehlo.reduce(%x
func.func @no_split__enough_rows(%x: tensor<32x4096xf32>, %start: tensor<f32>) -> tensor<32xf32> {
  %y = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [1] : (tensor<32x4096xf32>, tensor<f32>) -> tensor<32xf32>
  func.return %y : tensor<32xf32>
}

// CHECK-LABEL: @no_split__small
// CHECK-NEXT:  stablehlo.reduce(%x
func.func @no_split__small(%x: tensor<4096xf32>, %start: tensor<f32>) -> tensor<f32> {
  %y = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0] : (tensor<4096xf32>, tensor<f32>) -> tensor<f32>
  func.return %y : tensor<f32>
}
