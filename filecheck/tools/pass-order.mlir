// Passes run in the order given, whether by flag or by -p, and -O is the default pipeline.
// RUN: tfopt --cse -p 'constant-fold{max-bytes=64},prune' -O --print-after-all < %s 2>&1 >%t | filecheck %s
// RUN: filecheck %s --check-prefix=RESULT --input-file %t

!t = tensor<f32>

// CHECK-LABEL: After cse
// CHECK:       graph.Neg
// CHECK-LABEL: After constant-fold
// CHECK-NOT:   graph.Neg
// CHECK:       graph.Identity
// CHECK-LABEL: After prune
// CHECK-NOT:   graph.Identity
// CHECK:       func.return
// CHECK-LABEL: After fold-batch-norm

// RESULT-NOT:  After
// RESULT:      [[C:%\w+]] = graph.Const {value = dense<-2.0>
// RESULT-NEXT: graph.Mul %x, [[C]]
func.func @main(%x: !t) -> !t {
  %two = graph.Const {value = dense<2.0> : !t} : () -> !t
  %negated = graph.Neg %two : (!t) -> !t
  %read = graph.Identity %x : (!t) -> !t
  %y = graph.Mul %read, %negated : (!t, !t) -> !t
  func.return %y : !t
}
