// RUN: tfopt --prune %s | filecheck %s

!t = tensor<4xf32>

// CHECK-LABEL: @a_branch_that_no_output_needs(
// CHECK-NEXT:  %shared = graph.Square %x
// CHECK-NEXT:  %y = graph.Relu %shared
// CHECK-NEXT:  func.return %y
func.func @a_branch_that_no_output_needs(%x: !t) -> !t {
  %shared = graph.Square %x : (!t) -> !t
  %branch = graph.Exp %shared : (!t) -> !t
  %summary = graph.opaque %branch {op_type = "HistogramSummary"} : (!t) -> !t
  %y = graph.Relu %shared : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @a_dead_loop(
// CHECK-NEXT:  func.return %x
func.func @a_dead_loop(%x: !t) -> !t {
  %merged = graph.opaque %x, %next {op_type = "Merge"} : (!t, !t) -> !t
  %next = graph.opaque %merged {op_type = "NextIteration"} : (!t) -> !t
  func.return %x : !t
}

// CHECK-LABEL: @dead_hlo(
// CHECK-NEXT:  func.return %x
func.func @dead_hlo(%x: !t) -> !t {
  %unused = stablehlo.negate %x : !t
  func.return %x : !t
}

// CHECK-LABEL: @drop_identity(
// CHECK-NEXT:  %y = graph.Neg %x
// CHECK-NEXT:  func.return %y
func.func @drop_identity(%x: !t) -> !t {
  %read = graph.Identity %x : (!t) -> !t
  %stopped = graph.StopGradient %read : (!t) -> !t
  %y = graph.Neg %stopped : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @an_identity_that_waits_for_an_effect_stays(
// CHECK-NEXT:  %check = graph.opaque %x
// CHECK-NEXT:  %group = graph.NoOp after(%check)
// CHECK-NEXT:  %y = graph.Identity %x after(%group)
// CHECK-NEXT:  func.return %y
func.func @an_identity_that_waits_for_an_effect_stays(%x: !t) -> !t {
  %check = graph.opaque %x {op_type = "Assert"} : (!t) -> !graph.control
  %group = graph.NoOp after(%check) : () -> !graph.control
  %y = graph.Identity %x after(%group) : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @waiting_for_pure_ops_orders_nothing(
// CHECK-NEXT:  %y = graph.Neg %x :
// CHECK-NEXT:  func.return %y
func.func @waiting_for_pure_ops_orders_nothing(%x: !t) -> !t {
  %pure = graph.Exp %x : (!t) -> !t
  %done = graph.done %pure : !t
  %group = graph.NoOp after(%done) : () -> !graph.control
  %y = graph.Neg %x after(%group) : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @a_pure_op_passes_on_the_effect_before_it(
// CHECK-NEXT:  %checked = graph.opaque %x
// CHECK:       %y = graph.Neg %x after(%done)
func.func @a_pure_op_passes_on_the_effect_before_it(%x: !t) -> !t {
  %checked = graph.opaque %x {op_type = "Audit"} : (!t) -> !t
  %pure = graph.Exp %checked : (!t) -> !t
  %done = graph.done %pure : !t
  %y = graph.Neg %x after(%done) : (!t) -> !t
  func.return %y : !t
}
