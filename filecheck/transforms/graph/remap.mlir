// RUN: tfopt --remap %s | filecheck %s --check-prefixes=CHECK,DEFAULT
// RUN: tfopt --remap --numerics fast %s | filecheck %s --check-prefixes=CHECK,FAST

!row = tensor<3xf32>
!matrix = tensor<3x3xf32>
!stack = tensor<3x1x3xf32>
!image = tensor<1x4x4x3xf32>
!padded = tensor<1x6x6x3xf32>
!filter = tensor<3x3x3x3xf32>
!edges = tensor<4x2xi32>
!sizes = tensor<3xi32>
!any = tensor<*xf32>
#unit = array<i64: 1, 1, 1, 1>

// CHECK-LABEL: @fuse_bias(
// CHECK-NEXT:  graph._FusedMatMul %x, %w, %b {transpose_b = true, fused_ops = ["BiasAdd"]}
// CHECK-NEXT:  func.return
func.func @fuse_bias(%x: tensor<?x3xf32>, %w: !matrix, %b: !row) -> tensor<?x3xf32> {
  %p = graph.MatMul %x, %w {transpose_b = true} : (tensor<?x3xf32>, !matrix) -> tensor<?x3xf32>
  %y = graph.BiasAdd %p, %b : (tensor<?x3xf32>, !row) -> tensor<?x3xf32>
  func.return %y : tensor<?x3xf32>
}

// The kernels take only a vector.
// CHECK-LABEL: @fuse_bias__of_higher_rank(
// CHECK-NEXT:  [[B:%\w+]] = graph.Squeeze %b
// CHECK-NEXT:  graph._FusedConv2D %x, %w, [[B]]
// CHECK-NEXT:  func.return
func.func @fuse_bias__of_higher_rank(%x: !image, %w: !filter, %b: tensor<1x1x3xf32>) -> !image {
  %p = graph.Conv2D %x, %w {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  %y = graph.AddV2 %b, %p : (tensor<1x1x3xf32>, !image) -> !image
  func.return %y : !image
}

// CHECK-LABEL: @fuse_bias__reshaped(
// CHECK-NEXT:  graph._FusedMatMul %x, %w, %b
func.func @fuse_bias__reshaped(%x: !matrix, %w: !matrix, %b: !row) -> !matrix {
  %s = graph.Const {value = dense<[1, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %r = graph.Reshape %b, %s : (!row, tensor<2xi32>) -> tensor<1x3xf32>
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %y = graph.AddV2 %p, %r : (!matrix, tensor<1x3xf32>) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @fuse_bias__after_folding_a_scale(
// CHECK-NOT:   graph.Mul
// CHECK:       graph._FusedMatMul
// CHECK-NEXT:  func.return
func.func @fuse_bias__after_folding_a_scale(%x: !matrix) -> !matrix {
  %w = graph.Const {value = dense<0.5> : !matrix} : () -> !matrix
  %c = graph.Const {value = dense<3.0> : tensor<f32>} : () -> tensor<f32>
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %q = graph.AddV2 %p, %c : (!matrix, tensor<f32>) -> !matrix
  %y = graph.Mul %q, %c : (!matrix, tensor<f32>) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_fuse_bias__column(
// CHECK-NOT:   _Fused
func.func @no_fuse_bias__column(%x: !matrix, %w: !matrix, %b: tensor<3x1xf32>) -> !matrix {
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %y = graph.AddV2 %p, %b : (!matrix, tensor<3x1xf32>) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_fuse_bias__unchecked_length(
// CHECK-NOT:   _Fused
func.func @no_fuse_bias__unchecked_length(%x: !matrix, %w: !matrix, %b: tensor<?xf32>) -> !matrix {
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %y = graph.BiasAdd %p, %b : (!matrix, tensor<?xf32>) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_fuse_bias__empty_sum(
// CHECK-NOT:   _Fused
func.func @no_fuse_bias__empty_sum(%x: tensor<3x0xf32>, %w: tensor<0x3xf32>, %b: !row) -> !matrix {
  %p = graph.MatMul %x, %w : (tensor<3x0xf32>, tensor<0x3xf32>) -> !matrix
  %y = graph.BiasAdd %p, %b : (!matrix, !row) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_fuse_bias__image_may_be_empty(
// CHECK-NOT:   _Fused
func.func @no_fuse_bias__image_may_be_empty(%x: tensor<1x?x4x3xf32>, %w: !filter, %b: !row) -> tensor<1x?x4x3xf32> {
  %p = graph.Conv2D %x, %w {strides = #unit, padding = "EXPLICIT", explicit_paddings = array<i64: 0, 0, 2, 2, 1, 1, 0, 0>} : (tensor<1x?x4x3xf32>, !filter) -> tensor<1x?x4x3xf32>
  %y = graph.BiasAdd %p, %b : (tensor<1x?x4x3xf32>, !row) -> tensor<1x?x4x3xf32>
  func.return %y : tensor<1x?x4x3xf32>
}

// CHECK-LABEL: @no_fuse_bias__doubles(
// CHECK-NOT:   _Fused
func.func @no_fuse_bias__doubles(%x: tensor<3x3xf64>, %b: tensor<3xf64>) -> tensor<3x3xf64> {
  %p = graph.MatMul %x, %x : (tensor<3x3xf64>, tensor<3x3xf64>) -> tensor<3x3xf64>
  %y = graph.BiasAdd %p, %b : (tensor<3x3xf64>, tensor<3xf64>) -> tensor<3x3xf64>
  func.return %y : tensor<3x3xf64>
}

// CHECK-LABEL: @no_fuse_bias__groups(
// CHECK-NOT:   _Fused
func.func @no_fuse_bias__groups(%x: !image, %w: tensor<1x1x1x3xf32>, %b: !row) -> !image {
  %p = graph.Conv2D %x, %w {strides = #unit, padding = "SAME"} : (!image, tensor<1x1x1x3xf32>) -> !image
  %y = graph.BiasAdd %p, %b : (!image, !row) -> !image
  func.return %y : !image
}

// CHECK-LABEL: @no_fuse_bias__gpu(
// CHECK-NOT:   _Fused
func.func @no_fuse_bias__gpu(%x: !matrix, %w: !matrix, %b: !row) -> !matrix {
  %p = graph.MatMul %x, %w {device = "/device:GPU:0"} : (!matrix, !matrix) -> !matrix
  %y = graph.BiasAdd %p, %b {device = "/device:GPU:0"} : (!matrix, !row) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @fuse_viewed_bias(
// CHECK:       [[P:%\w+]] = graph._FusedMatMul %x, %w, %b
// CHECK-NEXT:  graph.Reshape [[P]]
// CHECK-NEXT:  func.return
func.func @fuse_viewed_bias(%x: !matrix, %w: !matrix, %b: !row) -> !stack {
  %s = graph.Const {value = dense<[3, 1, 3]> : !sizes} : () -> !sizes
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %r = graph.Reshape %p, %s : (!matrix, !sizes) -> !stack
  %y = graph.BiasAdd %r, %b : (!stack, !row) -> !stack
  func.return %y : !stack
}

// CHECK-LABEL: @no_fuse_viewed_bias(
// CHECK-NOT:   _Fused
func.func @no_fuse_viewed_bias(%x: !matrix, %w: tensor<3x1xf32>, %b: !row) -> !row {
  %p = graph.MatMul %x, %w : (!matrix, tensor<3x1xf32>) -> tensor<3x1xf32>
  %r = graph.Squeeze %p : (tensor<3x1xf32>) -> !row
  %y = graph.AddV2 %r, %b : (!row, !row) -> !row
  func.return %y : !row
}

// CHECK-LABEL: @fuse_bias_of_sum(
// DEFAULT-NOT: _Fused
// FAST-NEXT:   [[P:%\w+]] = graph._FusedMatMul %x, %w, %b
// FAST-NEXT:   graph.AddV2 [[P]], %h
func.func @fuse_bias_of_sum(%x: !matrix, %w: !matrix, %h: !matrix, %b: !row) -> !matrix {
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %s = graph.AddV2 %h, %p : (!matrix, !matrix) -> !matrix
  %y = graph.BiasAdd %s, %b : (!matrix, !row) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @fuse_batch_norm(
// CHECK:       graph._FusedConv2D %x, %w, %s, %b, %m, %v {{.*}}["FusedBatchNorm", "Elu"]
// CHECK-NEXT:  func.return
func.func @fuse_batch_norm(%x: !image, %w: !filter, %s: !row, %b: !row, %m: !row) -> !image {
  %v = graph.Const {value = dense<[0.5, 1.0, 2.0]> : !row} : () -> !row
  %p = graph.Conv2D %x, %w {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  %n:6 = graph.FusedBatchNormV3 %p, %s, %b, %m, %v {is_training = false, epsilon = 0.25 : f32} : (!image, !row, !row, !row, !row) -> (!image, !row, !row, !row, !row, !any)
  %y = graph.Elu %n#0 : (!image) -> !image
  func.return %y : !image
}

// CHECK-LABEL: @no_fuse_batch_norm(
// CHECK-NOT:   _Fused
func.func @no_fuse_batch_norm(%x: !image, %w: !filter, %s: !row) -> !image {
  %p = graph.Conv2D %x, %w {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  %n:6 = graph.FusedBatchNormV3 %p, %s, %s, %s, %s : (!image, !row, !row, !row, !row) -> (!image, !row, !row, !row, !row, !any)
  func.return %n#0 : !image
}

// CHECK-LABEL: @fuse_activation(
// CHECK-NEXT:  graph._FusedMatMul %x, %w, %b {fused_ops = ["BiasAdd", "LeakyRelu"], leakyrelu_alpha = 5.0{{0*}}e-01
// CHECK-NEXT:  func.return
func.func @fuse_activation(%x: !matrix, %w: !matrix, %b: !row) -> !matrix {
  %p = graph._FusedMatMul %x, %w, %b {fused_ops = ["BiasAdd"]} : (!matrix, !matrix, !row) -> !matrix
  %y = graph.LeakyRelu %p {alpha = 0.5 : f32} : (!matrix) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_fuse_activation(
// CHECK:       graph.Tanh
func.func @no_fuse_activation(%x: !image, %w: !filter, %b: !row) -> !image {
  %p = graph.Conv2D %x, %w {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  %q = graph.BiasAdd %p, %b : (!image, !row) -> !image
  %y = graph.Tanh %q : (!image) -> !image
  func.return %y : !image
}

// CHECK-LABEL: @fuse_viewed_activation(
// CHECK:       ["BiasAdd", "Tanh"]
// CHECK-NEXT:  graph.Reshape
// CHECK-NEXT:  func.return
func.func @fuse_viewed_activation(%x: !matrix, %w: !matrix, %b: !row) -> !stack {
  %s = graph.Const {value = dense<[3, 1, 3]> : !sizes} : () -> !sizes
  %p = graph._FusedMatMul %x, %w, %b {fused_ops = ["BiasAdd"]} : (!matrix, !matrix, !row) -> !matrix
  %r = graph.Reshape %p, %s : (!matrix, !sizes) -> !stack
  %y = graph.Tanh %r : (!stack) -> !stack
  func.return %y : !stack
}

// CHECK-LABEL: @no_fuse_viewed_activation(
// CHECK:       graph.Tanh
func.func @no_fuse_viewed_activation(%x: !matrix, %w: !matrix, %b: !row) -> !matrix {
  %p = graph._FusedMatMul %x, %w, %b {fused_ops = ["BiasAdd", "Elu"]} : (!matrix, !matrix, !row) -> !matrix
  %r = graph.Squeeze %p : (!matrix) -> !matrix
  %y = graph.Tanh %r : (!matrix) -> !matrix
  func.return %y : !matrix
}

// oneDNN's fused Relu loses a NaN.
// CHECK-LABEL: @fuse_rectifier(
// DEFAULT:     graph.Relu
// FAST-NEXT:   ["BiasAdd", "Relu"]
// FAST-NEXT:   func.return
func.func @fuse_rectifier(%x: !matrix, %w: !matrix, %b: !row) -> !matrix {
  %p = graph._FusedMatMul %x, %w, %b {fused_ops = ["BiasAdd"]} : (!matrix, !matrix, !row) -> !matrix
  %y = graph.Relu %p : (!matrix) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @fuse_viewed_rectifier(
// DEFAULT:     graph.Relu6
// FAST-NEXT:   ["BiasAdd", "Relu6"]
// FAST-NEXT:   graph.Squeeze
// FAST-NEXT:   func.return
func.func @fuse_viewed_rectifier(%x: tensor<1x3xf32>, %w: !matrix, %b: !row) -> !row {
  %p = graph._FusedMatMul %x, %w, %b {fused_ops = ["BiasAdd"]} : (tensor<1x3xf32>, !matrix, !row) -> tensor<1x3xf32>
  %r = graph.Squeeze %p : (tensor<1x3xf32>) -> !row
  %y = graph.Relu6 %r : (!row) -> !row
  func.return %y : !row
}

// CHECK-LABEL: @maximum_to_leaky_relu(
// CHECK-NEXT:  graph.LeakyRelu %x {alpha = 2.5{{0*}}e-01
// CHECK-NEXT:  func.return
func.func @maximum_to_leaky_relu(%x: !matrix) -> !matrix {
  %c = graph.Const {value = dense<0.25> : tensor<f32>} : () -> tensor<f32>
  %p = graph.Mul %c, %x : (tensor<f32>, !matrix) -> !matrix
  %y = graph.Maximum %p, %x : (!matrix, !matrix) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_maximum_to_leaky_relu(
// CHECK:       graph.Maximum
func.func @no_maximum_to_leaky_relu(%x: !matrix) -> !matrix {
  %c = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %p = graph.Mul %c, %x : (tensor<f32>, !matrix) -> !matrix
  %y = graph.Maximum %x, %p : (!matrix, !matrix) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @batch_norm_to_scale(
// DEFAULT:     graph.FusedBatchNormV3
// FAST:        graph.Mul %x, {{.*}}tensor<4x1x1xf32>
// FAST:        graph.AddV2
func.func @batch_norm_to_scale(%x: !image) -> !image {
  %v = graph.Const {value = dense<[0.5, 1.0, 2.0, 3.0]> : tensor<4xf32>} : () -> tensor<4xf32>
  %n:6 = graph.FusedBatchNormV3 %x, %v, %v, %v, %v {is_training = false, data_format = "NCHW"} : (!image, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> (!image, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, !any)
  func.return %n#0 : !image
}

// CHECK-LABEL: @pad_into_convolution(
// CHECK:       graph.Conv2D %x, %w {{.*}}padding = "SAME"
func.func @pad_into_convolution(%x: !image) -> !image {
  %w = graph.Const {value = dense<0.5> : !filter} : () -> !filter
  %e = graph.Const {value = dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : !edges} : () -> !edges
  %p = graph.Pad %x, %e : (!image, !edges) -> !padded
  %y = graph.Conv2D %p, %w {strides = #unit, padding = "VALID"} : (!padded, !filter) -> !image
  func.return %y : !image
}

// CHECK-LABEL: @pad_into_convolution__that_pads(
// CHECK:       graph.Conv2D %x, %w {{.*}}explicit_paddings = array<i64: 0, 0, 3, 1, 1, 3, 0, 0>
func.func @pad_into_convolution__that_pads(%x: !image) -> !padded {
  %w = graph.Const {value = dense<0.5> : !filter} : () -> !filter
  %e = graph.Const {value = dense<[[0, 0], [2, 0], [0, 2], [0, 0]]> : !edges} : () -> !edges
  %p = graph.Pad %x, %e : (!image, !edges) -> !padded
  %y = graph.Conv2D %p, %w {strides = #unit, padding = "SAME"} : (!padded, !filter) -> !padded
  func.return %y : !padded
}

// CHECK-LABEL: @no_pad_into_convolution(
// CHECK:       graph.Pad
func.func @no_pad_into_convolution(%x: tensor<1x4x4x2xf32>) -> !image {
  %w = graph.Const {value = dense<0.5> : !filter} : () -> !filter
  %e = graph.Const {value = dense<[[0, 0], [0, 0], [0, 0], [0, 1]]> : !edges} : () -> !edges
  %p = graph.Pad %x, %e : (tensor<1x4x4x2xf32>, !edges) -> !image
  %y = graph.Conv2D %p, %w {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  func.return %y : !image
}

// A weight may be infinite, and then a padded zero gives a NaN.
// CHECK-LABEL: @pad_into_any_convolution(
// DEFAULT:     graph.Pad
// FAST-NEXT:   graph.DepthwiseConv2dNative %x, %w
func.func @pad_into_any_convolution(%x: !image, %w: tensor<3x3x3x1xf32>) -> !image {
  %e = graph.Const {value = dense<[[0, 0], [2, 0], [1, 1], [0, 0]]> : !edges} : () -> !edges
  %p = graph.Pad %x, %e : (!image, !edges) -> !padded
  %y = graph.DepthwiseConv2dNative %p, %w {strides = #unit, padding = "VALID"} : (!padded, tensor<3x3x3x1xf32>) -> !image
  func.return %y : !image
}
