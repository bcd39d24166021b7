// RUN: tfopt --fold-batch-norm %s | filecheck %s
// RUN: tfopt --fold-batch-norm --numerics exact %s | filecheck %s --check-prefix=EXACT

// Every rule changes rounding, so none fires under `exact`.

!pair = tensor<2xf32>
!matrix = tensor<2x2xf32>
!image = tensor<1x2x2x2xf32>
!filter = tensor<1x1x2x2xf32>
#unit = array<i64: 1, 1, 1, 1>

// CHECK-LABEL: @scale_into_weights(
// CHECK-NEXT:  [[W:%\w+]] = graph.Const {value = dense<{{\[+}}2.0, 3.0], [2.0, 3.0]{{]+}}>
// CHECK-NEXT:  [[Y:%\w+]] = graph.MatMul %x, [[W]]
// CHECK-NEXT:  func.return [[Y]]
// EXACT-LABEL: @scale_into_weights(
// EXACT:       %y = graph.Mul %p, %s
func.func @scale_into_weights(%x: !matrix) -> !matrix {
  %w = graph.Const {value = dense<1.0> : !matrix} : () -> !matrix
  %s = graph.Const {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %y = graph.Mul %p, %s : (!matrix, !pair) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @scale_into_weights__transposed(
// CHECK-NEXT:  [[W:%\w+]] = graph.Const {value = dense<{{\[+}}2.0, 2.0], [3.0, 3.0]{{]+}}>
// CHECK-NEXT:  [[Y:%\w+]] = graph.MatMul %x, [[W]]
// CHECK-NEXT:  func.return [[Y]]
func.func @scale_into_weights__transposed(%x: !matrix) -> !matrix {
  %w = graph.Const {value = dense<1.0> : !matrix} : () -> !matrix
  %s = graph.Const {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  %p = graph.MatMul %x, %w {transpose_b = true} : (!matrix, !matrix) -> !matrix
  %y = graph.Mul %s, %p : (!pair, !matrix) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @scale_into_weights__depthwise(
// CHECK-NEXT:  [[W:%\w+]] = graph.Const {value = dense<{{\[+}}2.0], [3.0]{{]+}}>
// CHECK-NEXT:  [[Y:%\w+]] = graph.DepthwiseConv2dNative %x, [[W]]
// CHECK-NEXT:  func.return [[Y]]
func.func @scale_into_weights__depthwise(%x: !image) -> !image {
  %w = graph.Const {value = dense<1.0> : tensor<1x1x2x1xf32>} : () -> tensor<1x1x2x1xf32>
  %s = graph.Const {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  %p = graph.DepthwiseConv2dNative %x, %w {strides = #unit, padding = "SAME"} : (!image, tensor<1x1x2x1xf32>) -> !image
  %y = graph.Mul %p, %s : (!image, !pair) -> !image
  func.return %y : !image
}

// CHECK-LABEL: @scale_into_weights_and_bias(
// CHECK-DAG:   [[W:%\w+]] = graph.Const {value = dense<{{\[+}}2.0, 3.0], [2.0, 3.0]{{]+}}>
// CHECK-DAG:   [[B:%\w+]] = graph.Const {value = dense<[20.0, 60.0]>
// CHECK-DAG:   [[P:%\w+]] = graph.MatMul %x, [[W]]
// CHECK:       [[Y:%\w+]] = graph.BiasAdd [[P]], [[B]]
// CHECK-NEXT:  func.return [[Y]]
// EXACT-LABEL: @scale_into_weights_and_bias(
// EXACT:       %y = graph.Mul %q, %s
func.func @scale_into_weights_and_bias(%x: !matrix) -> !matrix {
  %w = graph.Const {value = dense<1.0> : !matrix} : () -> !matrix
  %b = graph.Const {value = dense<[10.0, 20.0]> : !pair} : () -> !pair
  %s = graph.Const {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %q = graph.BiasAdd %p, %b : (!matrix, !pair) -> !matrix
  %y = graph.Mul %q, %s : (!matrix, !pair) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @offset_into_bias(
// CHECK-DAG:   [[B:%\w+]] = graph.Const {value = dense<[11.0, 21.0]>
// CHECK:       [[Y:%\w+]] = graph.BiasAdd %p, [[B]]
// CHECK-NEXT:  func.return [[Y]]
// EXACT-LABEL: @offset_into_bias(
// EXACT:       %y = graph.AddV2 %q, %c
func.func @offset_into_bias(%x: !matrix) -> !matrix {
  %w = graph.Const {value = dense<1.0> : !matrix} : () -> !matrix
  %b = graph.Const {value = dense<[10.0, 20.0]> : !pair} : () -> !pair
  %c = graph.Const {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %q = graph.BiasAdd %p, %b : (!matrix, !pair) -> !matrix
  %y = graph.AddV2 %q, %c : (!matrix, tensor<f32>) -> !matrix
  func.return %y : !matrix
}

// The factors are [4, 6] / sqrt(3 + 1) = [2, 3], and the shifts are 1 - 1 * [2, 3].
// CHECK-LABEL: @expand_batch_norm(
// CHECK-DAG:   [[W:%\w+]] = graph.Const {value = dense<{{\[+}}2.0, 3.0], [2.0, 3.0]{{]+}}>
// CHECK-DAG:   [[B:%\w+]] = graph.Const {value = dense<[-1.0, -2.0]>
// CHECK-DAG:   [[P:%\w+]] = graph.Conv2D %x, [[W]]
// CHECK:       [[Y:%\w+]] = graph.BiasAdd [[P]], [[B]]
// CHECK-NEXT:  func.return [[Y]]
// EXACT-LABEL: @expand_batch_norm(
// EXACT:       graph.FusedBatchNorm %p
func.func @expand_batch_norm(%x: !image) -> !image {
  %w = graph.Const {value = dense<1.0> : !filter} : () -> !filter
  %scale = graph.Const {value = dense<[4.0, 6.0]> : !pair} : () -> !pair
  %one = graph.Const {value = dense<1.0> : !pair} : () -> !pair
  %variance = graph.Const {value = dense<3.0> : !pair} : () -> !pair
  %p = graph.Conv2D %x, %w {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  %y, %rest:4 = graph.FusedBatchNorm %p, %scale, %one, %one, %variance {epsilon = 1.0 : f32, is_training = false} : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair)
  func.return %y : !image
}

// CHECK-LABEL: @expand_biased_batch_norm(
// CHECK-DAG:   [[W:%\w+]] = graph.Const {value = dense<{{\[+}}2.0, 3.0], [2.0, 3.0]{{]+}}>
// CHECK-DAG:   [[B:%\w+]] = graph.Const {value = dense<[19.0, 58.0]>
// CHECK-DAG:   [[P:%\w+]] = graph.Conv2D %x, [[W]]
// CHECK:       [[Y:%\w+]] = graph.BiasAdd [[P]], [[B]]
// CHECK-NEXT:  func.return [[Y]]
// EXACT-LABEL: @expand_biased_batch_norm(
// EXACT:       graph.FusedBatchNorm %q
func.func @expand_biased_batch_norm(%x: !image) -> !image {
  %w = graph.Const {value = dense<1.0> : !filter} : () -> !filter
  %b = graph.Const {value = dense<[10.0, 20.0]> : !pair} : () -> !pair
  %scale = graph.Const {value = dense<[4.0, 6.0]> : !pair} : () -> !pair
  %one = graph.Const {value = dense<1.0> : !pair} : () -> !pair
  %variance = graph.Const {value = dense<3.0> : !pair} : () -> !pair
  %p = graph.Conv2D %x, %w {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  %q = graph.BiasAdd %p, %b : (!image, !pair) -> !image
  %y, %rest:4 = graph.FusedBatchNorm %q, %scale, %one, %one, %variance {epsilon = 1.0 : f32, is_training = false} : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair)
  func.return %y : !image
}

// From here on, nothing may change.

// CHECK-LABEL: @no_scale_into_weights__a_shared_product(
// CHECK:       %y = graph.Mul %p, %s
func.func @no_scale_into_weights__a_shared_product(%x: !matrix) -> (!matrix, !matrix) {
  %w = graph.Const {value = dense<1.0> : !matrix} : () -> !matrix
  %s = graph.Const {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %y = graph.Mul %p, %s : (!matrix, !pair) -> !matrix
  func.return %y, %p : !matrix, !matrix
}

// CHECK-LABEL: @no_scale_into_weights_and_bias__a_shared_sum(
// CHECK:       %y = graph.Mul %q, %s
// CHECK-NEXT:  %z = graph.AddV2 %q, %s
func.func @no_scale_into_weights_and_bias__a_shared_sum(%x: !matrix) -> (!matrix, !matrix) {
  %w = graph.Const {value = dense<1.0> : !matrix} : () -> !matrix
  %b = graph.Const {value = dense<[10.0, 20.0]> : !pair} : () -> !pair
  %s = graph.Const {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %q = graph.BiasAdd %p, %b : (!matrix, !pair) -> !matrix
  %y = graph.Mul %q, %s : (!matrix, !pair) -> !matrix
  %z = graph.AddV2 %q, %s : (!matrix, !pair) -> !matrix
  func.return %y, %z : !matrix, !matrix
}

// CHECK-LABEL: @no_scale_into_weights__weights_that_are_fed(
// CHECK:       %y = graph.Mul %p, %s
func.func @no_scale_into_weights__weights_that_are_fed(%x: !matrix, %w: !matrix) -> !matrix {
  %s = graph.Const {value = dense<[2.0, 3.0]> : !pair} : () -> !pair
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %y = graph.Mul %p, %s : (!matrix, !pair) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_scale_into_weights__a_scale_per_row(
// CHECK:       %y = graph.Mul %p, %s
func.func @no_scale_into_weights__a_scale_per_row(%x: !matrix) -> !matrix {
  %w = graph.Const {value = dense<1.0> : !matrix} : () -> !matrix
  %s = graph.Const {value = dense<[[2.0], [3.0]]> : tensor<2x1xf32>} : () -> tensor<2x1xf32>
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %y = graph.Mul %p, %s : (!matrix, tensor<2x1xf32>) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_scale_into_weights__an_infinite_scale(
// CHECK:       %y = graph.Mul %p, %s
func.func @no_scale_into_weights__an_infinite_scale(%x: !matrix) -> !matrix {
  %w = graph.Const {value = dense<1.0> : !matrix} : () -> !matrix
  %s = graph.Const {value = dense<[2.0, 0x7F800000]> : !pair} : () -> !pair
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %y = graph.Mul %p, %s : (!matrix, !pair) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_scale_into_weights_and_bias__a_nan_scale(
// CHECK:       %y = graph.Mul %q, %s
func.func @no_scale_into_weights_and_bias__a_nan_scale(%x: !matrix) -> !matrix {
  %w = graph.Const {value = dense<1.0> : !matrix} : () -> !matrix
  %b = graph.Const {value = dense<[10.0, 20.0]> : !pair} : () -> !pair
  %s = graph.Const {value = dense<[2.0, 0x7FC00000]> : !pair} : () -> !pair
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %q = graph.BiasAdd %p, %b : (!matrix, !pair) -> !matrix
  %y = graph.Mul %q, %s : (!matrix, !pair) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_scale_into_weights__weights_that_would_overflow(
// CHECK:       %y = graph.Mul %p, %s
func.func @no_scale_into_weights__weights_that_would_overflow(%x: !matrix) -> !matrix {
  %w = graph.Const {value = dense<1.0e30> : !matrix} : () -> !matrix
  %s = graph.Const {value = dense<1.0e30> : !pair} : () -> !pair
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %y = graph.Mul %p, %s : (!matrix, !pair) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_scale_into_weights__weights_that_would_underflow(
// CHECK:       %y = graph.Mul %p, %s
func.func @no_scale_into_weights__weights_that_would_underflow(%x: !matrix) -> !matrix {
  %w = graph.Const {value = dense<1.0e-30> : !matrix} : () -> !matrix
  %s = graph.Const {value = dense<1.0e-30> : !pair} : () -> !pair
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %y = graph.Mul %p, %s : (!matrix, !pair) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_offset_into_bias__an_infinite_offset(
// CHECK:       %y = graph.AddV2 %q, %c
func.func @no_offset_into_bias__an_infinite_offset(%x: !matrix) -> !matrix {
  %w = graph.Const {value = dense<1.0> : !matrix} : () -> !matrix
  %b = graph.Const {value = dense<[10.0, 20.0]> : !pair} : () -> !pair
  %c = graph.Const {value = dense<0xFF800000> : !pair} : () -> !pair
  %p = graph.MatMul %x, %w : (!matrix, !matrix) -> !matrix
  %q = graph.BiasAdd %p, %b : (!matrix, !pair) -> !matrix
  %y = graph.AddV2 %q, %c : (!matrix, !pair) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @no_expand_batch_norm__in_training(
// CHECK:       graph.FusedBatchNorm %p
func.func @no_expand_batch_norm__in_training(%x: !image) -> !image {
  %w = graph.Const {value = dense<1.0> : !filter} : () -> !filter
  %scale = graph.Const {value = dense<[4.0, 6.0]> : !pair} : () -> !pair
  %one = graph.Const {value = dense<1.0> : !pair} : () -> !pair
  %variance = graph.Const {value = dense<3.0> : !pair} : () -> !pair
  %p = graph.Conv2D %x, %w {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  %y, %rest:4 = graph.FusedBatchNorm %p, %scale, %one, %one, %variance {is_training = true} : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair)
  func.return %y : !image
}

// CHECK-LABEL: @no_expand_batch_norm__along_another_axis(
// CHECK:       graph.FusedBatchNorm %p
func.func @no_expand_batch_norm__along_another_axis(%x: !image) -> !image {
  %w = graph.Const {value = dense<1.0> : !filter} : () -> !filter
  %scale = graph.Const {value = dense<[4.0, 6.0]> : !pair} : () -> !pair
  %one = graph.Const {value = dense<1.0> : !pair} : () -> !pair
  %variance = graph.Const {value = dense<3.0> : !pair} : () -> !pair
  %p = graph.Conv2D %x, %w {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  %y, %rest:4 = graph.FusedBatchNorm %p, %scale, %one, %one, %variance {data_format = "NCHW", is_training = false} : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair)
  func.return %y : !image
}

// CHECK-LABEL: @no_expand_biased_batch_norm__it_divides_by_zero(
// CHECK:       graph.FusedBatchNorm %q
func.func @no_expand_biased_batch_norm__it_divides_by_zero(%x: !image) -> !image {
  %w = graph.Const {value = dense<1.0> : !filter} : () -> !filter
  %b = graph.Const {value = dense<[10.0, 20.0]> : !pair} : () -> !pair
  %scale = graph.Const {value = dense<[4.0, 6.0]> : !pair} : () -> !pair
  %one = graph.Const {value = dense<1.0> : !pair} : () -> !pair
  %variance = graph.Const {value = dense<-1.0> : !pair} : () -> !pair
  %p = graph.Conv2D %x, %w {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  %q = graph.BiasAdd %p, %b : (!image, !pair) -> !image
  %y, %rest:4 = graph.FusedBatchNorm %q, %scale, %one, %one, %variance {epsilon = 1.0 : f32, is_training = false} : (!image, !pair, !pair, !pair, !pair) -> (!image, !pair, !pair, !pair, !pair)
  func.return %y : !image
}
