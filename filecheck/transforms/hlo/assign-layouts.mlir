// RUN: tfopt --assign-layouts --target avx2 --numerics exact %s | filecheck %s

!f = tensor<f32>
!image = tensor<2x4x6xf32>
!filter = tensor<4x4x1xf32>

// CHECK-LABEL: @one_transpose_at_each_end(
// CHECK:       stablehlo.transpose %x, dims = [0, 2, 1]
// CHECK:       stablehlo.transpose %w, dims = [2, 1, 0]
// CHECK-NEXT:  dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f]
// CHECK-NOT:   stablehlo.transpose
// CHECK:       stablehlo.broadcast_in_dim %b, dims = [2]
// CHECK-NOT:   stablehlo.transpose
// CHECK:       stablehlo.pad {{.*}} low = [0, 1, 0]
// CHECK-NEXT:  window_dimensions = array<i64: 1, 2, 1>
// CHECK-NOT:   stablehlo.transpose
// CHECK:       stablehlo.reverse %{{\w+}}, dims = [1]
// CHECK-NEXT:  stablehlo.concatenate {{.*}} dim = 2
// CHECK-NEXT:  stablehlo.slice %{{\w+}} [0:2, 0:6, 2:6]
// CHECK-NEXT:  stablehlo.transpose %w
// CHECK-NEXT:  stablehlo.convolution
// CHECK-NEXT:  stablehlo.transpose
// CHECK-NEXT:  func.return
func.func @one_transpose_at_each_end(%x: !image, %w: !filter, %b: tensor<4xf32>, %low: !f) -> !image {
  %first = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {} : (!image, !filter) -> !image
  %bias = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<4xf32>) -> !image
  %biased = stablehlo.add %first, %bias : !image
  %padded = stablehlo.pad %biased, %low, low = [0, 0, 1], high = [0, 0, 0], interior = [0, 0, 0] : (!image, !f) -> tensor<2x4x7xf32>
  %pooled = "stablehlo.reduce_window"(%padded, %low) <{window_dimensions = array<i64: 1, 1, 2>}> ({
  ^bb0(%p: !f, %q: !f):
    %larger = stablehlo.maximum %p, %q : !f
    stablehlo.return %larger : !f
  }) : (tensor<2x4x7xf32>, !f) -> !image
  %reversed = stablehlo.reverse %pooled, dims = [2] : !image
  %joined = stablehlo.concatenate %reversed, %first, dim = 1 : (!image, !image) -> tensor<2x8x6xf32>
  %middle = stablehlo.slice %joined [0:2, 2:6, 0:6] : (tensor<2x8x6xf32>) -> !image
  %y = stablehlo.convolution(%middle, %w) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {} : (!image, !filter) -> !image
  func.return %y : !image
}

// Splitting the features moves no data. Merging them with the pixels does.
// CHECK-LABEL: @reshapes_and_reductions(
// CHECK:       stablehlo.convolution
// CHECK:       stablehlo.reshape {{.*}} -> tensor<2x6x2x2xf32>
// CHECK-NEXT:  stablehlo.reduce{{.*}} dimensions = [1, 3]
// CHECK-NEXT:  %flat = stablehlo.reshape {{.*}} (tensor<2x4x6xf32>)
func.func @reshapes_and_reductions(%x: !image, %w: !filter, %start: !f) -> (tensor<2x2xf32>, tensor<2x24xf32>) {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {} : (!image, !filter) -> !image
  %groups = stablehlo.reshape %y : (!image) -> tensor<2x2x2x6xf32>
  %peaks = stablehlo.reduce(%groups init: %start) applies stablehlo.maximum across dimensions = [2, 3] : (tensor<2x2x2x6xf32>, !f) -> tensor<2x2xf32>
  %flat = stablehlo.reshape %y : (!image) -> tensor<2x24xf32>
  func.return %peaks, %flat : tensor<2x2xf32>, tensor<2x24xf32>
}

// CHECK-LABEL: @upsampling(
// CHECK:       stablehlo.convolution
// CHECK-NEXT:  stablehlo.broadcast_in_dim {{.*}} -> tensor<2x6x3x4xf32>
// CHECK-NEXT:  stablehlo.reshape {{.*}} -> tensor<2x18x4xf32>
// CHECK-NEXT:  stablehlo.transpose
func.func @upsampling(%x: !image, %w: !filter) -> tensor<2x4x18xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {} : (!image, !filter) -> !image
  %repeated = stablehlo.broadcast_in_dim %y, dims = [0, 1, 2] : (!image) -> tensor<2x4x6x3xf32>
  %z = stablehlo.reshape %repeated : (tensor<2x4x6x3xf32>) -> tensor<2x4x18xf32>
  func.return %z : tensor<2x4x18xf32>
}

// CHECK-LABEL: @a_weight_gradient(
// CHECK:       dim_numbers = [b, f, 0]x[i, 0, o]->[0, b, f]
func.func @a_weight_gradient(%x: !image, %g: tensor<2x5x4xf32>) -> tensor<5x4x3xf32> {
  %y = stablehlo.convolution(%x, %g) dim_numbers = [f, b, 0]x[i, o, 0]->[f, b, 0], window = {} : (!image, tensor<2x5x4xf32>) -> tensor<5x4x3xf32>
  func.return %y : tensor<5x4x3xf32>
}

// CHECK-LABEL: @convolutions_that_are_well_as_they_are(
// CHECK-NEXT:  %last = stablehlo.convolution(%x, %w)
// CHECK-NEXT:  %few = stablehlo.convolution(%x, %v)
func.func @convolutions_that_are_well_as_they_are(%x: !image, %w: tensor<1x6x6xf32>, %v: tensor<2x4x1xf32>) -> (!image, tensor<2x2x6xf32>) {
  %last = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} : (!image, tensor<1x6x6xf32>) -> !image
  %few = stablehlo.convolution(%x, %v) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {} : (!image, tensor<2x4x1xf32>) -> tensor<2x2x6xf32>
  func.return %last, %few : !image, tensor<2x2x6xf32>
}

// CHECK-LABEL: @constant_weights_go_right_unless_the_right_is_wide(
// CHECK:       stablehlo.dot_general %narrow, %w, contracting_dims = [0] x [1]
// CHECK-NEXT:  stablehlo.transpose
// CHECK-NEXT:  stablehlo.dot_general %w, %wide
func.func @constant_weights_go_right_unless_the_right_is_wide(%narrow: tensor<3x2xi32>, %wide: tensor<3x32xi32>) -> (tensor<40x2xi32>, tensor<40x32xi32>) {
  %w = stablehlo.constant dense<3> : tensor<40x3xi32>
  %a = stablehlo.dot_general %w, %narrow, contracting_dims = [1] x [0] : (tensor<40x3xi32>, tensor<3x2xi32>) -> tensor<40x2xi32>
  %b = stablehlo.dot_general %w, %wide, contracting_dims = [1] x [0] : (tensor<40x3xi32>, tensor<3x32xi32>) -> tensor<40x32xi32>
  func.return %a, %b : tensor<40x2xi32>, tensor<40x32xi32>
}

// CHECK-LABEL: @the_next_dot_takes_a_result_as_it_lies(
// CHECK:       [[H:%\w+]] = stablehlo.dot_general %x, %w, contracting_dims = [0] x [1]
// CHECK-NEXT:  [[A:%\w+]] = stablehlo.abs [[H]]
// CHECK-NEXT:  stablehlo.dot_general [[A]], %w, contracting_dims = [1] x [1]
// CHECK-NEXT:  stablehlo.transpose
func.func @the_next_dot_takes_a_result_as_it_lies(%x: tensor<9x2xi32>) -> tensor<9x2xi32> {
  %w = stablehlo.constant dense<3> : tensor<9x9xi32>
  %h = stablehlo.dot_general %w, %x, contracting_dims = [1] x [0] : (tensor<9x9xi32>, tensor<9x2xi32>) -> tensor<9x2xi32>
  %a = stablehlo.abs %h : tensor<9x2xi32>
  %y = stablehlo.dot_general %w, %a, contracting_dims = [1] x [0] : (tensor<9x9xi32>, tensor<9x2xi32>) -> tensor<9x2xi32>
  func.return %y : tensor<9x2xi32>
}

!large = tensor<1024x384xf32>

// CHECK-LABEL: @a_large_lhs_is_copied_if_it_is_read_often(
// CHECK-NEXT:  [[ROWS:%\w+]] = stablehlo.transpose %x
// CHECK-NEXT:  stablehlo.dot_general [[ROWS]], %x, contracting_dims = [1] x [0]
// CHECK-NEXT:  stablehlo.dot_general %x, %narrow
func.func @a_large_lhs_is_copied_if_it_is_read_often(%x: !large, %narrow: tensor<1024x2xf32>) -> (tensor<384x384xf32>, tensor<384x2xf32>) {
  %a = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0] : (!large, !large) -> tensor<384x384xf32>
  %b = stablehlo.dot_general %x, %narrow, contracting_dims = [0] x [0] : (!large, tensor<1024x2xf32>) -> tensor<384x2xf32>
  func.return %a, %b : tensor<384x384xf32>, tensor<384x2xf32>
}
