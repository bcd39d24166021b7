// A function is named after the rewrite that fires in it, or with `no_` after one that declines.
// RUN: tfopt --compose-unary-ops %s | filecheck %s

// CHECK-LABEL: @compose_unary_ops(
// CHECK-NEXT: [[A:%\w+]] = graph._UnaryOpsComposition %x {op_names = ["Sqrt", "Log", "Relu"]}
// CHECK-NEXT: func.return [[A]]
func.func @compose_unary_ops(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Sqrt %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Log %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.Relu %1 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %2 : tensor<4x6xf32>
}

// CHECK-LABEL: @compose_unary_ops__around_a_shared_value(
// CHECK-NEXT: [[A:%\w+]] = graph._UnaryOpsComposition %x {op_names = ["Abs", "Exp"]}
// CHECK-NEXT: [[B:%\w+]] = graph._UnaryOpsComposition [[A]] {op_names = ["Neg", "Tanh"]}
// CHECK-NEXT: func.return [[B]], [[A]]
func.func @compose_unary_ops__around_a_shared_value(%x: tensor<4x6xf32>) -> (tensor<4x6xf32>, tensor<4x6xf32>) {
  %0 = graph.Abs %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Exp %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.Neg %1 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %3 = graph.Tanh %2 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %3, %1 : tensor<4x6xf32>, tensor<4x6xf32>
}

// CHECK-LABEL: @compose_unary_ops__in_half(
// CHECK-NEXT: [[A:%\w+]] = graph.Sinh %x
// CHECK-NEXT: [[B:%\w+]] = graph._UnaryOpsComposition [[A]] {op_names = ["Neg", "Tanh"]}
// CHECK-NEXT: func.return [[B]]
func.func @compose_unary_ops__in_half(%x: tensor<4x6xf16>) -> tensor<4x6xf16> {
  %0 = graph.Sinh %x : (tensor<4x6xf16>) -> tensor<4x6xf16>
  %1 = graph.Neg %0 : (tensor<4x6xf16>) -> tensor<4x6xf16>
  %2 = graph.Tanh %1 : (tensor<4x6xf16>) -> tensor<4x6xf16>
  func.return %2 : tensor<4x6xf16>
}

// CHECK-LABEL: @no_compose_unary_ops__of_integers(
// CHECK-NEXT: graph.Abs
// CHECK-NEXT: graph.Neg
// CHECK-NEXT: func.return
func.func @no_compose_unary_ops__of_integers(%x: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %0 = graph.Abs %x : (tensor<4x6xi32>) -> tensor<4x6xi32>
  %1 = graph.Neg %0 : (tensor<4x6xi32>) -> tensor<4x6xi32>
  func.return %1 : tensor<4x6xi32>
}

// CHECK-LABEL: @no_compose_unary_ops__of_bfloat16(
// CHECK-NEXT: graph.Abs
// CHECK-NEXT: graph.Neg
// CHECK-NEXT: func.return
func.func @no_compose_unary_ops__of_bfloat16(%x: tensor<4x6xbf16>) -> tensor<4x6xbf16> {
  %0 = graph.Abs %x : (tensor<4x6xbf16>) -> tensor<4x6xbf16>
  %1 = graph.Neg %0 : (tensor<4x6xbf16>) -> tensor<4x6xbf16>
  func.return %1 : tensor<4x6xbf16>
}

// CHECK-LABEL: @no_compose_unary_ops__on_a_gpu(
// CHECK-NEXT: graph.Abs
// CHECK-NEXT: graph.Neg
// CHECK-NEXT: func.return
func.func @no_compose_unary_ops__on_a_gpu(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Abs %x {device = "/GPU:0"} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Neg %0 {device = "/GPU:0"} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_compose_unary_ops__after_a_control(
// CHECK-NEXT: graph.done
// CHECK-NEXT: graph.Abs
// CHECK-NEXT: graph.Neg
// CHECK-NEXT: func.return
func.func @no_compose_unary_ops__after_a_control(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.done %y : tensor<4x6xf32>
  %1 = graph.Abs %x after(%0) : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.Neg %1 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %2 : tensor<4x6xf32>
}
