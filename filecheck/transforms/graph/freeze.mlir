// RUN: tfopt --freeze %s | filecheck %s

!t = tensor<2xf32>
!bool = tensor<i1>
!handle = tensor<!graph.type<"resource">>
!ref = tensor<2x!graph.ref<f32>>

// CHECK:      tfopt.frozen = ["plain", "old", "called", "looped", "guarded"]
// CHECK-NEXT: graph.variable "written"
// CHECK-NEXT: graph.variable "set_by_init"
// CHECK-NEXT: graph.variable "written_in_a_call"
// CHECK-NEXT: graph.variable "either"
// CHECK-NEXT: graph.variable "or"
// CHECK-NEXT: func.func @main
module attributes {tfopt.init = ["set"]} {
  graph.variable "plain" = dense<[1.0, 2.0]> : !t
  graph.variable "old" = dense<2.0> : !t
  graph.variable "called" = dense<3.0> : !t
  graph.variable "looped" = dense<4.0> : !t
  graph.variable "guarded" = dense<5.0> : !t
  graph.variable "written" = dense<6.0> : !t
  graph.variable "set_by_init" = dense<7.0> : !t
  graph.variable "written_in_a_call" = dense<8.0> : !t
  graph.variable "either" = dense<9.0> : !t
  graph.variable "or" = dense<10.0> : !t

  // CHECK-DAG: %[[PLAIN:.*]] = graph.Const {value = dense<[1.0, 2.0]>
  // CHECK-DAG: %[[OLD:.*]] = graph.Const {value = dense<2.0>
  // CHECK-DAG: %[[LOOPED:.*]] = graph.Const {value = dense<4.0>
  // CHECK-DAG: %[[GUARDED:.*]] = graph.Const {value = dense<5.0>
  // CHECK:     graph.Mul %[[PLAIN]], %[[OLD]]
  // CHECK:     graph.AddV2 %sum, %[[LOOPED]]
  // CHECK:     graph.Identity %[[GUARDED]] after(%checked)
  func.func @main(%x: !t, %p: !bool) -> (!t, !t, !t, !t, !t, !t, !t, !t) {
    %plain = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "plain"} : () -> !handle
    %old = graph.VariableV2 {shape = #graph.shape<2>, shared_name = "old"} : () -> !ref
    %a = graph.ReadVariableOp %plain : (!handle) -> !t
    %b = graph.deref %old : (!ref) -> !t
    %product = graph.Mul %a, %b : (!t, !t) -> !t

    %called = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "called"} : () -> !handle
    %c = graph.Call %called {f = @read} : (!handle) -> !t

    %looped = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "looped"} : () -> !handle
    %loop:3 = graph.While %p, %x, %looped : (!bool, !t, !handle) -> (!bool, !t, !handle) {
    ^bb0(%more: !bool, %0: !t, %1: !handle):
      graph.yield %more : !bool
    } {
    ^bb0(%again: !bool, %sum: !t, %carried: !handle):
      %d = graph.ReadVariableOp %carried : (!handle) -> !t
      %next = graph.AddV2 %sum, %d : (!t, !t) -> !t
      %stop = graph.LogicalNot %again : (!bool) -> !bool
      graph.yield %stop, %next, %carried : !bool, !t, !handle
    }

    %guarded = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "guarded"} : () -> !handle
    %checked = graph.Assert %p, %x : (!bool, !t) -> !graph.control
    %late = graph.Identity %guarded after(%checked) : (!handle) -> !handle
    %e = graph.ReadVariableOp %late : (!handle) -> !t

    // CHECK: %f = graph.ReadVariableOp %written
    %written = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "written"} : () -> !handle
    %alias = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "written"} : () -> !handle
    %added = graph.AssignAddVariableOp %alias, %x : (!handle, !t) -> !graph.control
    %f = graph.ReadVariableOp %written after(%added) : (!handle) -> !t

    // CHECK: %g = graph.ReadVariableOp %set
    %set = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "set_by_init"} : () -> !handle
    %g = graph.ReadVariableOp %set : (!handle) -> !t

    // CHECK: %h = graph.ReadVariableOp %passed
    %passed = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "written_in_a_call"} : () -> !handle
    %wrote = graph.Call %passed, %x {f = @write} : (!handle, !t) -> !graph.control
    %h = graph.ReadVariableOp %passed after(%wrote) : (!handle) -> !t

    // CHECK: %i = graph.ReadVariableOp %chosen
    %either = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "either"} : () -> !handle
    %or = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "or"} : () -> !handle
    %chosen = graph.If %p : (!bool) -> !handle {
      graph.yield %either : !handle
    } {
      graph.yield %or : !handle
    }
    %i = graph.ReadVariableOp %chosen : (!handle) -> !t
    func.return %product, %c, %loop#1, %e, %f, %g, %h, %i : !t, !t, !t, !t, !t, !t, !t, !t
  }

  // CHECK-LABEL: @read(
  // CHECK-NEXT:  %[[CALLED:.*]] = graph.Const {value = dense<3.0>
  // CHECK-NEXT:  func.return %[[CALLED]]
  func.func private @read(%v: !handle) -> !t {
    %value = graph.ReadVariableOp %v : (!handle) -> !t
    func.return %value : !t
  }

  func.func private @write(%v: !handle, %x: !t) -> !graph.control {
    %done = graph.AssignVariableOp %v, %x : (!handle, !t) -> !graph.control
    func.return %done : !graph.control
  }

  func.func private @init() -> !graph.control {
    %v = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "set_by_init"} : () -> !handle
    %zeros = graph.Const {value = dense<0.0> : !t} : () -> !t
    %done = graph.AssignVariableOp %v, %zeros : (!handle, !t) -> !graph.control
    func.return %done : !graph.control
  }
}
