// RUN: tfopt --lower-graph-to-hlo --shape x=1x4x4x2 %s | filecheck %s

!image = tensor<?x4x4x2xf32>
!small = tensor<?x2x2x2xf32>
!filter = tensor<3x3x2x1xf32>

builtin.module attributes {tfopt.inputs = ["x", "w"], tfopt.outputs = ["y"]} {
  // CHECK:     tfopt.inputs = ["x", "w"], tfopt.outputs = ["y"]
  // CHECK:     func.func @main(%x: tensor<1x4x4x2xf32>, {{.*}}) -> tensor<1x2x2x2xf32>
  // CHECK-NOT: graph.
  func.func @main(%x: !image, %w: !filter) -> !small {
    // SAME puts an odd unit of padding at the end.
    // CHECK:      stablehlo.convolution(%x,
    // CHECK-SAME: stride = [2, 2], pad = {{\[}}[0, 1], [0, 1]]
    // CHECK-SAME: feature_group_count = 2
    %d = graph.DepthwiseConv2dNative %x, %w {strides = array<i64: 1, 2, 2, 1>, padding = "SAME"} : (!image, !filter) -> !small

    // An op that no output needs is not lowered, so it may be opaque.
    // CHECK-NOT: stablehlo.tanh
    %unused = graph.Tanh %d : (!small) -> !small
    %summary = graph.opaque %unused {op_type = "HistogramSummary"} : (!small) -> !small

    // Softmax subtracts the maximum, so that exp cannot overflow.
    // CHECK: applies stablehlo.maximum across dimensions = [3]
    // CHECK: [[SHIFTED:%\w+]] = stablehlo.subtract
    // CHECK: stablehlo.exponential [[SHIFTED]]
    // CHECK: applies stablehlo.add across dimensions = [3]
    %y = graph.Softmax %d : (!small) -> !small

    // CHECK-NOT: graph.
    func.return %y : !small
  }
}
