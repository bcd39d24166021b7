// RUN: tfopt --fold-transposes --numerics exact %s | filecheck %s

!a = tensor<2x3x4xi32>
!b = tensor<4x5xi32>

// CHECK-LABEL: @into_both_operands_of_a_dot(
// CHECK-NEXT:  stablehlo.dot_general %x, %y, batching_dims = [1] x [2], contracting_dims = [0] x [1]
// CHECK-NEXT:  func.return
func.func @into_both_operands_of_a_dot(%x: !a, %y: tensor<5x2x3xi32>) -> tensor<3x4x5xi32> {
  %xt = stablehlo.transpose %x, dims = [1, 2, 0] : (!a) -> tensor<3x4x2xi32>
  %yt = stablehlo.transpose %y, dims = [2, 1, 0] : (tensor<5x2x3xi32>) -> tensor<3x2x5xi32>
  %z = stablehlo.dot_general %xt, %yt, batching_dims = [0] x [0], contracting_dims = [2] x [1] : (tensor<3x4x2xi32>, tensor<3x2x5xi32>) -> tensor<3x4x5xi32>
  func.return %z : tensor<3x4x5xi32>
}

// CHECK-LABEL: @free_dimensions_keep_their_order(
// CHECK:       stablehlo.dot_general %xt, %y
// CHECK:       stablehlo.transpose %z
func.func @free_dimensions_keep_their_order(%x: !a, %y: !b) -> tensor<3x5x2xi32> {
  %xt = stablehlo.transpose %x, dims = [1, 0, 2] : (!a) -> tensor<3x2x4xi32>
  %z = stablehlo.dot_general %xt, %y, contracting_dims = [2] x [0] : (tensor<3x2x4xi32>, !b) -> tensor<3x2x5xi32>
  %zt = stablehlo.transpose %z, dims = [0, 2, 1] : (tensor<3x2x5xi32>) -> tensor<3x5x2xi32>
  func.return %zt : tensor<3x5x2xi32>
}

// CHECK-LABEL: @the_result_of_a_dot(
// CHECK-NEXT:  stablehlo.dot_general %y, %x, contracting_dims = [0] x [2]
// CHECK-NEXT:  func.return
func.func @the_result_of_a_dot(%x: !a, %y: !b) -> tensor<5x2x3xi32> {
  %z = stablehlo.dot_general %x, %y, contracting_dims = [2] x [0] : (!a, !b) -> tensor<2x3x5xi32>
  %zt = stablehlo.transpose %z, dims = [2, 0, 1] : (tensor<2x3x5xi32>) -> tensor<5x2x3xi32>
  func.return %zt : tensor<5x2x3xi32>
}

// CHECK-LABEL: @the_batch_dimensions_of_a_dot(
// CHECK-NEXT:  stablehlo.dot_general %x, %y, batching_dims = [1, 0] x [1, 0]
// CHECK-NEXT:  func.return
func.func @the_batch_dimensions_of_a_dot(%x: !a, %y: !a) -> tensor<3x2xi32> {
  %z = stablehlo.dot_general %x, %y, batching_dims = [0, 1] x [0, 1], contracting_dims = [2] x [2] : (!a, !a) -> tensor<2x3xi32>
  %zt = stablehlo.transpose %z, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  func.return %zt : tensor<3x2xi32>
}

// CHECK-LABEL: @around_a_convolution(
// CHECK-NEXT:  stablehlo.convolution(%x, %w) dim_numbers = [f, b, 0]x[o, i, 0]->[f, b, 0]
// CHECK-NEXT:  func.return
func.func @around_a_convolution(%x: !a, %w: tensor<5x2x2xi32>) -> tensor<5x3x3xi32> {
  %xt = stablehlo.transpose %x, dims = [1, 2, 0] : (!a) -> tensor<3x4x2xi32>
  %wt = stablehlo.transpose %w, dims = [2, 1, 0] : (tensor<5x2x2xi32>) -> tensor<2x2x5xi32>
  %y = stablehlo.convolution(%xt, %wt) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} : (tensor<3x4x2xi32>, tensor<2x2x5xi32>) -> tensor<3x3x5xi32>
  %yt = stablehlo.transpose %y, dims = [2, 0, 1] : (tensor<3x3x5xi32>) -> tensor<5x3x3xi32>
  func.return %yt : tensor<5x3x3xi32>
}

// CHECK-LABEL: @a_result_that_is_also_used_as_it_is(
// CHECK:       stablehlo.transpose %y
func.func @a_result_that_is_also_used_as_it_is(%x: !a, %w: tensor<1x4x4xi32>) -> (!a, tensor<4x3x2xi32>) {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} : (!a, tensor<1x4x4xi32>) -> !a
  %yt = stablehlo.transpose %y, dims = [2, 1, 0] : (!a) -> tensor<4x3x2xi32>
  func.return %y, %yt : !a, tensor<4x3x2xi32>
}
