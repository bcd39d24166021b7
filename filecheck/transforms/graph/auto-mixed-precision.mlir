// RUN: tfopt --auto-mixed-precision=dtype=bf16 %s | filecheck %s

!t = tensor<4x4xf32>

// CHECK-LABEL: @a_layer_leaves_float32
// CHECK-NEXT:  [[X:%\w+]] = graph.Cast %x : (tensor<4x4xf32>) -> tensor<4x4xbf16>
// CHECK-NEXT:  [[W:%\w+]] = graph.Const {{.*}} -> tensor<4x4xbf16>
// CHECK-NEXT:  %p = graph.MatMul [[X]], [[W]]
// CHECK-NEXT:  %t = graph.Tanh %p : (tensor<4x4xbf16>)
// CHECK-NEXT:  [[WIDE:%\w+]] = graph.Cast %t
// CHECK-NEXT:  graph.Exp [[WIDE]] : (tensor<4x4xf32>)
func.func @a_layer_leaves_float32(%x: !t) -> !t {
  %w = graph.Const {value = dense<0.5> : !t} : () -> !t
  %p = graph.MatMul %x, %w : (!t, !t) -> !t
  %t = graph.Tanh %p : (!t) -> !t
  %e = graph.Exp %t : (!t) -> !t
  func.return %e : !t
}

// CHECK-LABEL: @nothing_is_worth_a_cast
// CHECK-NOT:   bf16
func.func @nothing_is_worth_a_cast(%x: !t, %d: tensor<4x4xf64>) -> (!t, tensor<4x4xf64>) {
  %t = graph.Tanh %x : (!t) -> !t
  %p = graph.MatMul %d, %d : (tensor<4x4xf64>, tensor<4x4xf64>) -> tensor<4x4xf64>
  func.return %t, %p : !t, tensor<4x4xf64>
}
