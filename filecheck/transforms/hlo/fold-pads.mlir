// RUN: tfopt --fold-pads --numerics exact %s | filecheck %s

!line = tensor<1x4x2xf32>
!filter = tensor<2x2x2xf32>
!f = tensor<f32>

// CHECK-LABEL: @pad_into_convolution(
// CHECK-NEXT:  stablehlo.convolution(%x, %w) {{.*}} window = {pad = {{\[}}[3, -1]], lhs_dilate = [2]}
func.func @pad_into_convolution(%x: !line, %w: !filter) -> tensor<1x8x2xf32> {
  %fill = stablehlo.constant dense<0.0> : !f
  %padded = stablehlo.pad %x, %fill, low = [0, 2, 0], high = [0, -1, 0], interior = [0, 1, 0] : (!line, !f) -> tensor<1x8x2xf32>
  %y = stablehlo.convolution(%padded, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[1, 0]]} : (tensor<1x8x2xf32>, !filter) -> tensor<1x8x2xf32>
  func.return %y : tensor<1x8x2xf32>
}

// CHECK-LABEL: @no_pad_into_convolution__negative_zero(
// CHECK:       stablehlo.convolution(%padded, %w)
func.func @no_pad_into_convolution__negative_zero(%x: !line, %w: !filter) -> tensor<1x4x2xf32> {
  %fill = stablehlo.constant dense<-0.0> : !f
  %padded = stablehlo.pad %x, %fill, low = [0, 1, 0], high = [0, 0, 0], interior = [0, 0, 0] : (!line, !f) -> tensor<1x5x2xf32>
  %y = stablehlo.convolution(%padded, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} : (tensor<1x5x2xf32>, !filter) -> tensor<1x4x2xf32>
  func.return %y : tensor<1x4x2xf32>
}

// CHECK-LABEL: @no_pad_into_convolution__what_is_cropped_must_not_come_back(
// CHECK:       stablehlo.convolution(%padded, %w)
func.func @no_pad_into_convolution__what_is_cropped_must_not_come_back(%x: !line, %w: !filter) -> tensor<1x3x2xf32> {
  %fill = stablehlo.constant dense<0.0> : !f
  %padded = stablehlo.pad %x, %fill, low = [0, -1, 0], high = [0, 0, 0], interior = [0, 0, 0] : (!line, !f) -> tensor<1x3x2xf32>
  %y = stablehlo.convolution(%padded, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[1, 0]]} : (tensor<1x3x2xf32>, !filter) -> tensor<1x3x2xf32>
  func.return %y : tensor<1x3x2xf32>
}

// CHECK-LABEL: @no_pad_into_convolution__padding_that_is_then_dilated(
// CHECK:       stablehlo.convolution(%padded, %w)
func.func @no_pad_into_convolution__padding_that_is_then_dilated(%x: !line, %w: !filter) -> tensor<1x8x2xf32> {
  %fill = stablehlo.constant dense<0.0> : !f
  %padded = stablehlo.pad %x, %fill, low = [0, 1, 0], high = [0, 0, 0], interior = [0, 0, 0] : (!line, !f) -> tensor<1x5x2xf32>
  %y = stablehlo.convolution(%padded, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {lhs_dilate = [2]} : (tensor<1x5x2xf32>, !filter) -> tensor<1x8x2xf32>
  func.return %y : tensor<1x8x2xf32>
}

// CHECK-LABEL: @no_pad_into_convolution__padding_of_the_batch(
// CHECK:       stablehlo.convolution(%padded, %w)
func.func @no_pad_into_convolution__padding_of_the_batch(%x: !line, %w: !filter) -> tensor<2x3x2xf32> {
  %fill = stablehlo.constant dense<0.0> : !f
  %padded = stablehlo.pad %x, %fill, low = [1, 0, 0], high = [0, 0, 0], interior = [0, 0, 0] : (!line, !f) -> tensor<2x4x2xf32>
  %y = stablehlo.convolution(%padded, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} : (tensor<2x4x2xf32>, !filter) -> tensor<2x3x2xf32>
  func.return %y : tensor<2x3x2xf32>
}

// CHECK-LABEL: @pad_into_pool(
// CHECK:       "stablehlo.reduce_window"(%x, %lowest) {{.*}}padding = dense<{{\[}}[2, 0]]>{{.*}}base_dilations = array<i64: 2>
func.func @pad_into_pool(%x: tensor<4xf32>) -> tensor<8xf32> {
  %fill = stablehlo.constant dense<0xFF800000> : !f
  %lowest = stablehlo.constant dense<0xFF800000> : !f
  %padded = stablehlo.pad %x, %fill, low = [2], high = [0], interior = [1] : (tensor<4xf32>, !f) -> tensor<9xf32>
  %y = "stablehlo.reduce_window"(%padded, %lowest) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%a: !f, %b: !f):
    %larger = stablehlo.maximum %a, %b : !f
    stablehlo.return %larger : !f
  }) : (tensor<9xf32>, !f) -> tensor<8xf32>
  func.return %y : tensor<8xf32>
}

// CHECK-LABEL: @no_pad_into_pool__another_value_than_the_initial_one(
// CHECK:       "stablehlo.reduce_window"(%padded, %lowest)
func.func @no_pad_into_pool__another_value_than_the_initial_one(%x: tensor<4xf32>) -> tensor<8xf32> {
  %fill = stablehlo.constant dense<0.0> : !f
  %lowest = stablehlo.constant dense<0xFF800000> : !f
  %padded = stablehlo.pad %x, %fill, low = [2], high = [0], interior = [1] : (tensor<4xf32>, !f) -> tensor<9xf32>
  %y = "stablehlo.reduce_window"(%padded, %lowest) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%a: !f, %b: !f):
    %larger = stablehlo.maximum %a, %b : !f
    stablehlo.return %larger : !f
  }) : (tensor<9xf32>, !f) -> tensor<8xf32>
  func.return %y : tensor<8xf32>
}
