// RUN: tfopt --raise-control-flow --prune %s | filecheck %s

!t = tensor<3xf32>
!int = tensor<i32>
!bool = tensor<i1>
!c = !graph.control

// CHECK-LABEL: @two_merges_are_one_if(
// CHECK-NEXT:  graph.If %p
// CHECK-NEXT:    graph.Exp %x
// CHECK-NEXT:    graph.yield %{{\w+}}, %x
// CHECK-NEXT:  } {
// CHECK-NEXT:    graph.Neg %x
// CHECK-NEXT:    graph.yield %[[NEG:\w+]], %[[NEG]]
// CHECK-NOT:   graph.If
func.func @two_merges_are_one_if(%x: !t, %p: !bool) -> (!t, !t) {
  %f, %t = graph.Switch %x, %p : (!t, !bool) -> (!t, !t)
  %neg = graph.Neg %f : (!t) -> !t
  %exp = graph.Exp %t : (!t) -> !t
  %a, %i = graph.Merge %neg, %exp : (!t, !t) -> (!t, !int)
  %b, %j = graph.Merge %t, %neg : (!t, !t) -> (!t, !int)
  func.return %a, %b : !t, !t
}

// A gradient uses, on the same side of a second conditional, what the first one computed.
// CHECK-LABEL: @a_branch_hands_a_value_to_a_later_one(
// CHECK-NEXT:  %{{\w+}}, %[[KEPT:\w+]] = graph.If %p
// CHECK:       graph.absent
// CHECK:       graph.If %p
// CHECK-NEXT:  graph.Mul %{{\w+}}, %[[KEPT]]
func.func @a_branch_hands_a_value_to_a_later_one(%x: !t, %p: !bool) -> !t {
  %f, %t = graph.Switch %x, %p : (!t, !bool) -> (!t, !t)
  %exp = graph.Exp %t : (!t) -> !t
  %y, %i = graph.Merge %f, %exp : (!t, !t) -> (!t, !int)
  %g = graph.Tanh %y : (!t) -> !t
  %gf, %gt = graph.Switch %g, %p : (!t, !bool) -> (!t, !t)
  %mul = graph.Mul %gt, %exp : (!t, !t) -> !t
  %z, %j = graph.Merge %gf, %mul : (!t, !t) -> (!t, !int)
  func.return %z : !t
}

// CHECK-LABEL: @a_frame_is_a_while(
// CHECK-NEXT:  graph.While %start
// CHECK-NEXT:  ^bb0(%[[I:\w+]]: tensor<i32>):
// CHECK-NEXT:    graph.Less %[[I]], %limit
// CHECK:       ^bb0(%[[J:\w+]]: tensor<i32>):
// CHECK-NEXT:    graph.Square %[[J]]
// CHECK:       loc("squaring")
func.func @a_frame_is_a_while(%start: !int, %limit: !int) -> !int {
  %in = graph.Enter %start {frame_name = "squaring"} : (!int) -> !int
  %bound = graph.Enter %limit {frame_name = "squaring", is_constant = true} : (!int) -> !int
  %now, %which = graph.Merge %in, %again : (!int, !int) -> (!int, !int)
  %less = graph.Less %now, %bound : (!int, !int) -> !bool
  %more = graph.LoopCond %less : (!bool) -> !bool
  %done, %on = graph.Switch %now, %more : (!int, !bool) -> (!int, !int)
  %square = graph.Square %on : (!int) -> !int
  %again = graph.NextIteration %square : (!int) -> !int
  %out = graph.Exit %done : (!int) -> !int
  func.return %out : !int
}

// CHECK-LABEL: @straight_code_stays(
// CHECK-NEXT:  graph.Neg %x
// CHECK-NEXT:  func.return
func.func @straight_code_stays(%x: !t) -> !t {
  %y = graph.Neg %x : (!t) -> !t
  func.return %y : !t
}
