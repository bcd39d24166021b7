// RUN: tfopt --expand-fused-ops %s | filecheck %s

!matrix = tensor<3x3xf32>

// CHECK-LABEL: @expand_fused_op(
// CHECK:       %[[P:\w+]] = graph.MatMul %x, %x after(%ready) {transpose_a = true, device = "/cpu:0"}
// CHECK:       %[[B:\w+]] = graph.Reshape %b
// CHECK-NEXT:  %[[Q:\w+]] = graph.BiasAdd %[[P]], %[[B]]
// CHECK-NEXT:  graph.LeakyRelu %[[Q]] {alpha = 5.0{{0*}}e-01
// CHECK-NEXT:  func.return
func.func @expand_fused_op(%x: !matrix, %b: tensor<1x3xf32>) -> !matrix {
  %ready = graph.done %b : tensor<1x3xf32>
  %y = graph._FusedMatMul %x, %x, %b after(%ready) {transpose_a = true, fused_ops = ["BiasAdd", "LeakyRelu"], leakyrelu_alpha = 0.5 : f32, device = "/cpu:0"} : (!matrix, !matrix, tensor<1x3xf32>) -> !matrix
  func.return %y : !matrix
}
