// RUN: tfopt --constant-fold %s | filecheck %s
// RUN: tfopt --constant-fold --numerics fast %s | filecheck %s --check-prefix=FAST

!flag = tensor<i1>
!pair = tensor<2xf32>
!handle = tensor<!graph.type<"resource">>

// CHECK-LABEL: @settle_predicate(
// CHECK-NEXT:  graph.If %p
// CHECK-NEXT:  graph.yield %x
// CHECK:       graph.yield %y
func.func @settle_predicate(%p: !flag, %x: !pair, %y: !pair) -> !pair {
  %z = graph.If %p : (!flag) -> !pair {
    %a = graph.Select %p, %x, %y : (!flag, !pair, !pair) -> !pair
    graph.yield %a : !pair
  } {
    %b = graph.Select %p, %x, %y : (!flag, !pair, !pair) -> !pair
    graph.yield %b : !pair
  }
  func.return %z : !pair
}

// CHECK-LABEL: @no_settle_predicate__any_number_is_true(
// CHECK-NEXT:  graph.If %n
// CHECK-NEXT:  graph.yield %n
func.func @no_settle_predicate__any_number_is_true(%n: tensor<i32>) -> tensor<i32> {
  %z = graph.If %n : (tensor<i32>) -> tensor<i32> {
    graph.yield %n : tensor<i32>
  } {
    graph.yield %n : tensor<i32>
  }
  func.return %z : tensor<i32>
}

// CHECK-LABEL: @drop_idle_update(
// CHECK:       graph.AssignAddVariableOp
// FAST-LABEL:  @drop_idle_update(
// FAST-NOT:    graph.AssignAddVariableOp
// FAST:        graph.ReadVariableOp %v after
func.func @drop_idle_update(%x: !pair) -> !pair {
  %v = graph.VarHandleOp {dtype = f32, shape = #graph.shape<2>, shared_name = "v"} : () -> !handle
  %set = graph.AssignVariableOp %v, %x : (!handle, !pair) -> !graph.control
  %zero = graph.Const {value = dense<0.0> : !pair} : () -> !pair
  %added = graph.AssignAddVariableOp %v, %zero after(%set) : (!handle, !pair) -> !graph.control
  %y = graph.ReadVariableOp %v after(%added) : (!handle) -> !pair
  func.return %y : !pair
}

// CHECK-LABEL: @adding_zero_still_copies_a_reference(
// CHECK:       graph.AddV2 %read
func.func @adding_zero_still_copies_a_reference() -> !pair {
  %v = graph.VariableV2 {shape = #graph.shape<2>, shared_name = "r"} : () -> tensor<2x!graph.ref<f32>>
  %zero = graph.Const {value = dense<0.0> : !pair} : () -> !pair
  %set = graph.Assign %v, %zero : (tensor<2x!graph.ref<f32>>, !pair) -> tensor<2x!graph.ref<f32>>
  %read = graph.deref %set : (tensor<2x!graph.ref<f32>>) -> !pair
  %y = graph.AddV2 %read, %zero : (!pair, !pair) -> !pair
  func.return %y : !pair
}
