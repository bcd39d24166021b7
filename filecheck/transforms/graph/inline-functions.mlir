// RUN: tfopt --inline-functions %s | filecheck %s

!t = tensor<4xf32>
!handle = tensor<!graph.type<"resource">>

// CHECK-LABEL: @main(
// CHECK-NEXT:  graph.Exp %x {device = "/cpu:0"} : {{.*}} loc("outer/inner/exp")
// CHECK-NOT:   after
// CHECK:       func.return
func.func @main(%x: !t) -> !t {
  %y = graph.Call %x {f = @outer, device = "/cpu:0"} : (!t) -> !t loc("outer")
  func.return %y : !t
}

// CHECK-LABEL: @effects_keep_their_place(
// CHECK:       %before = graph.AssignVariableOp
// CHECK-NEXT:  %[[added:\w+]] = graph.AssignAddVariableOp %v, %x after(%before)
// CHECK-NEXT:  %[[y:\w+]] = graph.Identity %x after(%[[added]])
// CHECK-NEXT:  %after = graph.ReadVariableOp %v after(%[[added]])
// CHECK-NEXT:  func.return %[[y]], %after
func.func @effects_keep_their_place(%x: !t) -> (!t, !t) {
  %v = graph.VarHandleOp {dtype = f32, shape = #graph.shape<4>, shared_name = "v"} : () -> !handle
  %before = graph.AssignVariableOp %v, %x : (!handle, !t) -> !graph.control
  %y = graph.Call %v, %x after(%before) {f = @add} : (!handle, !t) -> !t
  %called = graph.done %y : !t
  %after = graph.ReadVariableOp %v after(%called) : (!handle) -> !t
  func.return %y, %after : !t, !t
}

// CHECK-LABEL: @an_ignored_input_is_still_checked(
// CHECK-NEXT:  %checked = graph.CheckNumerics
// CHECK-NEXT:  %[[done:\w+]] = graph.done %checked
// CHECK-NEXT:  graph.Identity %x after(%[[done]])
func.func @an_ignored_input_is_still_checked(%x: !t) -> !t {
  %checked = graph.CheckNumerics %x {message = "x"} : (!t) -> !t
  %y = graph.Call %x, %checked {f = @first} : (!t, !t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @in_a_branch(
// CHECK-NEXT:  graph.If
// CHECK-NEXT:  graph.Exp %x
// CHECK:       } {
// CHECK-NEXT:  graph.Call %x {f = @apart}
func.func @in_a_branch(%x: !t) -> !t {
  %y = graph.If %x : (!t) -> !t {
    %a = graph.Call %x {f = @inner} : (!t) -> !t
    graph.yield %a : !t
  } {
    %b = graph.Call %x {f = @apart} : (!t) -> !t
    graph.yield %b : !t
  }
  func.return %y : !t
}

// CHECK-LABEL: func.func private @apart(
// CHECK-NEXT:  graph.Exp
// CHECK-NOT:   func.func
func.func private @apart(%a: !t) -> !t attributes {_noinline = true} {
  %b = graph.Call %a {f = @inner} : (!t) -> !t
  func.return %b : !t
}

func.func private @outer(%a: !t) -> !t {
  %b = graph.Call %a {f = @inner} : (!t) -> !t loc("inner")
  func.return %b : !t
}

func.func private @inner(%a: !t) -> !t {
  %b = graph.Exp %a : (!t) -> !t loc("exp")
  func.return %b : !t
}

func.func private @add(%handle: !handle, %a: !t) -> (!t, !graph.control) {
  %added = graph.AssignAddVariableOp %handle, %a : (!handle, !t) -> !graph.control
  func.return %a, %added : !t, !graph.control
}

func.func private @first(%a: !t, %b: !t) -> !t {
  func.return %a : !t
}
