// RUN: tfopt --fold-transposes --numerics exact %s | filecheck %s

!a = tensor<2x3x4xi32>
!b = tensor<4x5xi32>

// CHECK-LABEL: @transpose_into_dot(
// CHECK-NEXT:  stablehlo.dot_general %x, %y, batching_dims = [1] x [2], contracting_dims = [0] x [1]
// CHECK-NEXT:  func.return
func.func @transpose_into_dot(%x: !a, %y: tensor<5x2x3xi32>) -> tensor<3x4x5xi32> {
  %xt = stablehlo.transpose %x, dims = [1, 2, 0] : (!a) -> tensor<3x4x2xi32>
  %yt = stablehlo.transpose %y, dims = [2, 1, 0] : (tensor<5x2x3xi32>) -> tensor<3x2x5xi32>
  %z = stablehlo.dot_general %xt, %yt, batching_dims = [0] x [0], contracting_dims = [2] x [1] : (tensor<3x4x2xi32>, tensor<3x2x5xi32>) -> tensor<3x4x5xi32>
  func.return %z : tensor<3x4x5xi32>
}

// CHECK-LABEL: @no_transpose_into_dot__free_dimensions_keep_their_order(
// CHECK:       stablehlo.dot_general %xt, %y
// CHECK:       stablehlo.transpose %z
func.func @no_transpose_into_dot__free_dimensions_keep_their_order(%x: !a, %y: !b) -> tensor<3x5x2xi32> {
  %xt = stablehlo.transpose %x, dims = [1, 0, 2] : (!a) -> tensor<3x2x4xi32>
  %z = stablehlo.dot_general %xt, %y, contracting_dims = [2] x [0] : (tensor<3x2x4xi32>, !b) -> tensor<3x2x5xi32>
  %zt = stablehlo.transpose %z, dims = [0, 2, 1] : (tensor<3x2x5xi32>) -> tensor<3x5x2xi32>
  func.return %zt : tensor<3x5x2xi32>
}

// CHECK-LABEL: @transpose_of_dot(
// CHECK-NEXT:  stablehlo.dot_general %y, %x, contracting_dims = [0] x [2]
// CHECK-NEXT:  func.return
func.func @transpose_of_dot(%x: !a, %y: !b) -> tensor<5x2x3xi32> {
  %z = stablehlo.dot_general %x, %y, contracting_dims = [2] x [0] : (!a, !b) -> tensor<2x3x5xi32>
  %zt = stablehlo.transpose %z, dims = [2, 0, 1] : (tensor<2x3x5xi32>) -> tensor<5x2x3xi32>
  func.return %zt : tensor<5x2x3xi32>
}

// CHECK-LABEL: @transpose_of_dot__batch_dimensions(
// CHECK-NEXT:  stablehlo.dot_general %x, %y, batching_dims = [1, 0] x [1, 0]
// CHECK-NEXT:  func.return
func.func @transpose_of_dot__batch_dimensions(%x: !a, %y: !a) -> tensor<3x2xi32> {
  %z = stablehlo.dot_general %x, %y, batching_dims = [0, 1] x [0, 1], contracting_dims = [2] x [2] : (!a, !a) -> tensor<2x3xi32>
  %zt = stablehlo.transpose %z, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  func.return %zt : tensor<3x2xi32>
}

// CHECK-LABEL: @transpose_into_convolution(
// CHECK-NEXT:  stablehlo.convolution(%x, %w) dim_numbers = [f, b, 0]x[o, i, 0]->[f, b, 0]
// CHECK-NEXT:  func.return
func.func @transpose_into_convolution(%x: !a, %w: tensor<5x2x2xi32>) -> tensor<5x3x3xi32> {
  %xt = stablehlo.transpose %x, dims = [1, 2, 0] : (!a) -> tensor<3x4x2xi32>
  %wt = stablehlo.transpose %w, dims = [2, 1, 0] : (tensor<5x2x2xi32>) -> tensor<2x2x5xi32>
  %y = stablehlo.convolution(%xt, %wt) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} : (tensor<3x4x2xi32>, tensor<2x2x5xi32>) -> tensor<3x3x5xi32>
  %yt = stablehlo.transpose %y, dims = [2, 0, 1] : (tensor<3x3x5xi32>) -> tensor<5x3x3xi32>
  func.return %yt : tensor<5x3x3xi32>
}

// CHECK-LABEL: @no_transpose_of_convolution__also_used_as_it_is(
// CHECK:       stablehlo.transpose %y
func.func @no_transpose_of_convolution__also_used_as_it_is(%x: !a, %w: tensor<1x4x4xi32>) -> (!a, tensor<4x3x2xi32>) {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} : (!a, tensor<1x4x4xi32>) -> !a
  %yt = stablehlo.transpose %y, dims = [2, 1, 0] : (!a) -> tensor<4x3x2xi32>
  func.return %y, %yt : !a, tensor<4x3x2xi32>
}

// CHECK-LABEL: @no_transpose_of_dot__operands_would_mix(
// CHECK:       stablehlo.transpose %z
func.func @no_transpose_of_dot__operands_would_mix(%x: !a, %y: !b) -> tensor<2x5x3xi32> {
  %z = stablehlo.dot_general %x, %y, contracting_dims = [2] x [0] : (!a, !b) -> tensor<2x3x5xi32>
  %zt = stablehlo.transpose %z, dims = [0, 2, 1] : (tensor<2x3x5xi32>) -> tensor<2x5x3xi32>
  func.return %zt : tensor<2x5x3xi32>
}

// CHECK-LABEL: @transpose_of_convolution(
// CHECK-NEXT:  stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[f, 0, b]
// CHECK-NEXT:  func.return
func.func @transpose_of_convolution(%x: !a, %w: tensor<1x4x4xi32>) -> tensor<4x3x2xi32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} : (!a, tensor<1x4x4xi32>) -> !a
  %yt = stablehlo.transpose %y, dims = [2, 1, 0] : (!a) -> tensor<4x3x2xi32>
  func.return %yt : tensor<4x3x2xi32>
}

// CHECK-LABEL: @no_transpose_into_convolution__a_reversal(
// CHECK:       stablehlo.convolution(%r, %w)
func.func @no_transpose_into_convolution__a_reversal(%x: !a, %w: tensor<1x4x4xi32>) -> !a {
  %r = stablehlo.reverse %x, dims = [1] : !a
  %y = stablehlo.convolution(%r, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} : (!a, tensor<1x4x4xi32>) -> !a
  func.return %y : !a
}
