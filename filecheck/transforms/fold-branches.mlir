// RUN: tfopt --constant-fold %s | filecheck %s

!t = tensor<2xf32>

// CHECK-LABEL: @if_keeps_effects
// CHECK-NOT:   graph.If
// CHECK:       graph.CheckNumerics
// CHECK-NOT:   graph.Exp
// CHECK:       func.return
func.func @if_keeps_effects(%x: !t) -> !t {
  %no = graph.Const {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  %yes = graph.LogicalNot %no : (tensor<i1>) -> tensor<i1>
  %y = graph.If %yes : (tensor<i1>) -> !t {
    %checked = graph.CheckNumerics %x {message = "x"} : (!t) -> !t
    %done = graph.done %checked : !t
    graph.yield %x, %done : !t, !graph.control
  } {
    %e = graph.Exp %x : (!t) -> !t
    graph.yield %e : !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @case_out_of_range_takes_the_last
// CHECK-NEXT:  %[[N:.*]] = graph.Neg
// CHECK-NEXT:  %[[Y:.*]] = graph.Identity %[[N]]
// CHECK-NEXT:  func.return %[[Y]]
func.func @case_out_of_range_takes_the_last(%x: !t) -> !t {
  %i = graph.Const {value = dense<-2> : tensor<i32>} : () -> tensor<i32>
  %y = graph.Case %i : (tensor<i32>) -> !t {
    graph.yield %x : !t
  } {
    %n = graph.Neg %x : (!t) -> !t
    graph.yield %n : !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @unknown_choice_stays
// CHECK-NEXT:  graph.If
func.func @unknown_choice_stays(%x: !t, %z: !t, %p: tensor<i1>) -> !t {
  %y = graph.If %p : (tensor<i1>) -> !t {
    graph.yield %x : !t
  } {
    graph.yield %z : !t
  }
  func.return %y : !t
}
