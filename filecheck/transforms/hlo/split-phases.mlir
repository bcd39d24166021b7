// RUN: tfopt --split-phases %s | filecheck %s
// RUN: tfopt --split-phases --numerics exact %s | filecheck %s --check-prefix=EXACT

// EXACT-NOT: stablehlo.concatenate

!line = tensor<1x64x32xf32>
!filters = tensor<3x32x32xf32>

// Even results meet the pixels with two taps, and odd ones with one.
// CHECK-LABEL: @constant_filters(
// CHECK:       stablehlo.convolution{{.*}} (tensor<1x65x32xf32>, tensor<2x32x32xf32>)
// CHECK:       stablehlo.convolution{{.*}} (tensor<1x64x32xf32>, tensor<1x32x32xf32>)
// CHECK:       stablehlo.concatenate
// CHECK-NOT:   stablehlo.add
// CHECK:       stablehlo.transpose
func.func @constant_filters(%x: !line) -> tensor<1x128x32xf32> {
  %w = stablehlo.constant dense<0.5> : !filters
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[2, 1]], lhs_dilate = [2]} : (!line, !filters) -> tensor<1x128x32xf32>
  func.return %y : tensor<1x128x32xf32>
}

// A weight may be infinite, and its product with a zero is a NaN.
// CHECK-LABEL: @variable_filters(
// CHECK:       [[PHASES:%\w+]] = stablehlo.concatenate
// CHECK:       stablehlo.multiply %w
// CHECK:       stablehlo.add [[PHASES]]
func.func @variable_filters(%x: !line, %w: !filters) -> tensor<1x128x32xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[2, 1]], lhs_dilate = [2]} : (!line, !filters) -> tensor<1x128x32xf32>
  func.return %y : tensor<1x128x32xf32>
}

// CHECK-LABEL: @also_strided(
// CHECK-NEXT:  stablehlo.convolution(%x, %w)
func.func @also_strided(%x: !line, %w: !filters) -> tensor<1x94x32xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2], lhs_dilate = [3]} : (!line, !filters) -> tensor<1x94x32xf32>
  func.return %y : tensor<1x94x32xf32>
}
