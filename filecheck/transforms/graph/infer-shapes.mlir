// RUN: tfopt --infer-shapes %s | filecheck %s

!any = tensor<*xf32>
!row = tensor<3xf32>
!int = tensor<i32>
!ints = tensor<*xi32>
!one = tensor<1xi32>
!handle = tensor<!graph.type<"resource">>

// CHECK-LABEL: @main(
// CHECK-SAME:  -> (tensor<2x3xf32>, tensor<5x3xf32>)
func.func @main(%x: tensor<2x3xf32>, %y: tensor<5x3xf32>) -> (!any, !any) {
  %a = graph.Call %x {f = @exp} : (tensor<2x3xf32>) -> !any
  %b = graph.Call %y {f = @exp} : (tensor<5x3xf32>) -> !any
  func.return %a, %b : !any, !any
}

// CHECK-LABEL: @exp(%x: tensor<?x3xf32>) -> tensor<?x3xf32>
func.func private @exp(%x: !any) -> !any {
  %y = graph.Exp %x : (!any) -> !any
  func.return %y : !any
}

// CHECK-LABEL: @a_loop_keeps_the_shapes_that_do_not_change(
// CHECK-SAME:  -> (tensor<3xf32>, tensor<?xf32>, tensor<?xf32>)
func.func @a_loop_keeps_the_shapes_that_do_not_change(%x: !row, %go: !int) -> (!any, !any, !any) {
  %axis = graph.Const {value = dense<0> : !int} : () -> !int
  %same, %grown, %behind = graph.While %x, %x, %x : (!row, !row, !row) -> (!any, !any, !any) {
  ^bb0(%a: !any, %b: !any, %c: !any):
    graph.yield %go : !int
  } {
  ^bb0(%d: !any, %e: !any, %f: !any):
    %next = graph.Exp %d : (!any) -> !any
    %longer = graph.ConcatV2 %e, %d, %axis : (!any, !any, !int) -> !any
    graph.yield %next, %longer, %e : !any, !any, !any
  }
  func.return %same, %grown, %behind : !any, !any, !any
}

// CHECK-LABEL: @a_branch_that_would_fail_is_no_error(
// CHECK-SAME:  -> (tensor<*xf32>, tensor<?xf32>)
func.func @a_branch_that_would_fail_is_no_error(%x: !row, %y: tensor<4xf32>, %go: !int) -> (!any, !any) {
  %hidden = graph.Identity %y : (tensor<4xf32>) -> !any
  %a, %b = graph.If %go : (!int) -> (!any, !any) {
    %sum = graph.AddV2 %x, %hidden : (!row, !any) -> !any
    graph.yield %sum, %hidden : !any, !any
  } {
    graph.yield %x, %x : !row, !row
  }
  func.return %a, %b : !any, !any
}

// CHECK-LABEL: @a_batch_of_unknown_size(
// CHECK-SAME:  -> (tensor<?x20xf32>, tensor<?x?xf32>, tensor<?x7xf32>)
func.func @a_batch_of_unknown_size(%x: tensor<?x4x5xf32>, %other: tensor<?x4x5xf32>, %zero: tensor<f32>) -> (!any, !any, !any) {
  %shape = graph.Shape %x : (tensor<?x4x5xf32>) -> !ints
  %begin = graph.Const {value = dense<0> : !one} : () -> !one
  %end = graph.Const {value = dense<1> : !one} : () -> !one
  %batch = graph.StridedSlice %shape, %begin, %end, %end {shrink_axis_mask = 1} : (!ints, !one, !one, !one) -> !ints
  %rest = graph.Const {value = dense<-1> : !int} : () -> !int
  %seven = graph.Const {value = dense<7> : !int} : () -> !int
  %flat = graph.Pack %batch, %rest : (!ints, !int) -> !ints
  %wide = graph.Pack %batch, %seven : (!ints, !int) -> !ints
  %own = graph.Reshape %x, %flat : (tensor<?x4x5xf32>, !ints) -> !any
  %unrelated = graph.Reshape %other, %flat : (tensor<?x4x5xf32>, !ints) -> !any
  %filled = graph.Fill %wide, %zero : (!ints, tensor<f32>) -> !any
  func.return %own, %unrelated, %filled : !any, !any, !any
}

// CHECK-LABEL: @a_variable_has_its_declared_shape_unless_it_is_given_another(
// CHECK-SAME:  -> (tensor<3xf32>, tensor<?xf32>)
func.func @a_variable_has_its_declared_shape_unless_it_is_given_another(%x: tensor<4xf32>) -> (!any, !any) {
  %v = graph.VarHandleOp {dtype = f32, shape = #graph.shape<3>, shared_name = "v"} : () -> !handle
  %w = graph.VarHandleOp {dtype = f32, shape = #graph.shape<3>, shared_name = "w"} : () -> !handle
  %kept = graph.ReadVariableOp %v : (!handle) -> !any
  %changed = graph.ReadVariableOp %w : (!handle) -> !any
  %assigned = graph.AssignVariableOp %w, %x : (!handle, tensor<4xf32>) -> !graph.control
  func.return %kept, %changed : !any, !any
}
