// RUN: tfopt --optimize-memory=budget=192 %s | filecheck %s

!t = tensor<4x4xf32>

// The exponential is idle at the peak. The sine is not, so it is computed once.
// CHECK:       %b = graph.Sin %a
// CHECK:       %d = graph.MatMul %b, %c
// CHECK-NEXT:  [[LATE:%\w+]] = graph.done %d
// CHECK-NEXT:  [[COPY:%\w+]] = graph.Exp %x after([[LATE]]) {_tfopt_recomputed = 1
// CHECK-NEXT:  graph.Mul %d, [[COPY]]
func.func @main(%x: !t) -> !t {
  %a = graph.Exp %x : (!t) -> !t
  %b = graph.Sin %a : (!t) -> !t
  %c = graph.Cos %b : (!t) -> !t
  %d = graph.MatMul %b, %c : (!t, !t) -> !t
  %e = graph.Mul %d, %a : (!t, !t) -> !t
  func.return %e : !t
}
