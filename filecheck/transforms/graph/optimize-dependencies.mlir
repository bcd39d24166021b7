// RUN: tfopt --optimize-dependencies %s | filecheck %s

!t = tensor<4xf32>
!bool = tensor<i1>

// CHECK-LABEL: @reduce_control_edges__a_longer_path_implies_one(
// CHECK:       %y = graph.Neg %x after(%second) :
func.func @reduce_control_edges__a_longer_path_implies_one(%x: !t, %a: !bool, %b: !bool) -> !t {
  %first = graph.Assert %a, %x : (!bool, !t) -> !graph.control
  %second = graph.Assert %b, %x after(%first) : (!bool, !t) -> !graph.control
  %y = graph.Neg %x after(%first, %second, %second) : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @reduce_control_edges__from_what_has_no_effect(
// CHECK-NEXT:  %y = graph.Neg %x :
// CHECK-NEXT:  func.return %y
func.func @reduce_control_edges__from_what_has_no_effect(%x: !t) -> !t {
  %one = graph.Const {value = dense<1.0> : !t} : () -> !t
  %pure = graph.Exp %x : (!t) -> !t
  %made = graph.done %one : !t
  %computed = graph.done %pure : !t
  %group = graph.NoOp after(%made, %computed) : () -> !graph.control
  %y = graph.Neg %x after(%group) : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @no_reduce_control_edges__a_no_op_saves_edges(
// CHECK:       %group = graph.NoOp after(%first, %second)
// CHECK-COUNT-3: after(%group)
func.func @no_reduce_control_edges__a_no_op_saves_edges(%x: !t, %a: !bool, %b: !bool) -> (!t, !t, !t) {
  %first = graph.Assert %a, %x : (!bool, !t) -> !graph.control
  %second = graph.Assert %b, %x : (!bool, !t) -> !graph.control
  %group = graph.NoOp after(%first, %second) : () -> !graph.control
  %p = graph.Neg %x after(%group) : (!t) -> !t
  %q = graph.Exp %x after(%group) : (!t) -> !t
  %r = graph.Sin %x after(%group) : (!t) -> !t
  func.return %p, %q, %r : !t, !t, !t
}

// CHECK-LABEL: @bypass_identity(
// CHECK-NEXT:  %first = graph.Assert
// CHECK-NEXT:  %second = graph.Assert %b, %x after(%first)
func.func @bypass_identity(%x: !t, %a: !bool, %b: !bool) -> !t {
  %first = graph.Assert %a, %x : (!bool, !t) -> !graph.control
  %late = graph.Identity %x after(%first) : (!t) -> !t
  %second = graph.Assert %b, %late : (!bool, !t) -> !graph.control
  %y = graph.Neg %x after(%second) : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @no_bypass_identity__its_user_can_still_be_rewritten(
// CHECK:       %y = graph.Neg %late :
func.func @no_bypass_identity__its_user_can_still_be_rewritten(%x: !t, %a: !bool) -> !t {
  %first = graph.Assert %a, %x : (!bool, !t) -> !graph.control
  %late = graph.Identity %x after(%first) : (!t) -> !t
  %y = graph.Neg %late : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @split_identity_n(
// CHECK-NEXT:  graph.StopGradient %x
// CHECK-NEXT:  func.return
func.func @split_identity_n(%x: !t) -> !t {
  %other = graph.Exp %x : (!t) -> !t
  %a, %b = graph.IdentityN %x, %other : (!t, !t) -> (!t, !t)
  %y = graph.StopGradient %a : (!t) -> !t
  func.return %y : !t
}
