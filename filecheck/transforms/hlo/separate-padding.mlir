// Padding changes no bit, so the rules fire even under `exact`.
// RUN: tfopt --separate-padding --numerics exact %s | filecheck %s

!line = tensor<1x4x2xf32>
!filter = tensor<3x2x2xf32>
!scalar = tensor<f32>

// CHECK-LABEL: @pad_before_convolution(
// CHECK-NEXT:  [[ZERO:%\w+]] = stablehlo.constant dense<0.0>
// CHECK-NEXT:  [[PADDED:%\w+]] = stablehlo.pad %x, [[ZERO]], low = [0, 2, 0], high = [0, 1, 0], interior = [0, 1, 0]
// CHECK-NEXT:  stablehlo.convolution([[PADDED]], %w) {{.*}} window = {stride = [2]}
func.func @pad_before_convolution(%x: !line, %w: !filter) -> !line {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2], pad = [[2, 1]], lhs_dilate = [2]} {feature_group_count = 1 : i64, batch_group_count = 1 : i64} : (!line, !filter) -> !line
  func.return %y : !line
}

// CHECK-LABEL: @a_convolution_without_padding(
// CHECK-NEXT:  stablehlo.convolution(%x, %w)
func.func @a_convolution_without_padding(%x: !line, %w: !filter) -> tensor<1x2x2xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[0, 0]]} {feature_group_count = 1 : i64, batch_group_count = 1 : i64} : (!line, !filter) -> tensor<1x2x2xf32>
  func.return %y : tensor<1x2x2xf32>
}

// A pool pads with its initial value, not with zero.
// CHECK-LABEL: @pad_before_pool(
// CHECK-NEXT:  [[PADDED:%\w+]] = stablehlo.pad %x, %lowest, low = [1], high = [0]
// CHECK-NEXT:  stablehlo.reduce_window{{"?}}([[PADDED]], %lowest)
// CHECK-NOT:   padding
// CHECK:       stablehlo.maximum
func.func @pad_before_pool(%x: tensor<4xf32>, %lowest: !scalar) -> tensor<4xf32> {
  %y = "stablehlo.reduce_window"(%x, %lowest) <{window_dimensions = array<i64: 2>, padding = dense<[[1, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: !scalar, %b: !scalar):
    %larger = stablehlo.maximum %a, %b : !scalar
    stablehlo.return %larger : !scalar
  }) : (tensor<4xf32>, !scalar) -> tensor<4xf32>
  func.return %y : tensor<4xf32>
}

// CHECK-LABEL: @a_pool_without_padding(
// CHECK-NEXT:  stablehlo.reduce_window{{"?}}(%x, %lowest)
func.func @a_pool_without_padding(%x: tensor<4xf32>, %lowest: !scalar) -> tensor<3xf32> {
  %y = "stablehlo.reduce_window"(%x, %lowest) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%a: !scalar, %b: !scalar):
    %larger = stablehlo.maximum %a, %b : !scalar
    stablehlo.return %larger : !scalar
  }) : (tensor<4xf32>, !scalar) -> tensor<3xf32>
  func.return %y : tensor<3xf32>
}
