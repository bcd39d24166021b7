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

// CHECK-LABEL: @no_drop_identity__it_waits_for_an_effect(
// CHECK-NEXT:  %check = graph.opaque %x
// CHECK-NEXT:  %y = graph.Identity %x after(%check)
// CHECK-NEXT:  func.return %y
func.func @no_drop_identity__it_waits_for_an_effect(%x: !t) -> !t {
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
// CHECK-NEXT:  %[[audited:.*]] = graph.done %checked
// CHECK-NEXT:  %y = graph.Neg %x after(%[[audited]])
func.func @a_pure_op_passes_on_the_effect_before_it(%x: !t) -> !t {
  %checked = graph.opaque %x {op_type = "Audit"} : (!t) -> !t
  %pure = graph.Exp %checked : (!t) -> !t
  %done = graph.done %pure : !t
  %y = graph.Neg %x after(%done) : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @an_input_implies_the_effects_behind_it(
// CHECK:       %y = graph.Neg %checked :
func.func @an_input_implies_the_effects_behind_it(%x: !t) -> !t {
  %checked = graph.CheckNumerics %x {message = "x"} : (!t) -> !t
  %done = graph.done %checked : !t
  %y = graph.Neg %checked after(%done) : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @identity_n_loses_what_is_not_used(
// CHECK-NEXT:  func.return %x
func.func @identity_n_loses_what_is_not_used(%x: !t) -> !t {
  %other = graph.Exp %x : (!t) -> !t
  %a, %b = graph.IdentityN %x, %other : (!t, !t) -> (!t, !t)
  func.return %a : !t
}

// CHECK-LABEL: @identity_n_still_waits_for_a_check(
// CHECK-NEXT:  %other = graph.CheckNumerics
// CHECK-NEXT:  %[[checked:.*]] = graph.done %other
// CHECK-NEXT:  graph.Identity %x after(%[[checked]])
func.func @identity_n_still_waits_for_a_check(%x: !t) -> !t {
  %other = graph.CheckNumerics %x {message = "x"} : (!t) -> !t
  %a, %b = graph.IdentityN %x, %other : (!t, !t) -> (!t, !t)
  func.return %a : !t
}

!ref = tensor<4x!graph.ref<f32>>

// CHECK-LABEL: @a_write_waits_for_whoever_reads_a_reference(
// CHECK:       %done = graph.done %y
// CHECK-NEXT:  graph.Assign %v, %x after(%done)
func.func @a_write_waits_for_whoever_reads_a_reference(%x: !t) -> !ref {
  %v = graph.VariableV2 {shape = #graph.shape<4>, shared_name = "v"} : () -> !ref
  %read = graph.deref %v : (!ref) -> !t
  %y = graph.Exp %read : (!t) -> !t
  %done = graph.done %y : !t
  %written = graph.Assign %v, %x after(%done) : (!ref, !t) -> !ref
  func.return %written : !ref
}

!bool = tensor<i1>

// CHECK-LABEL: @a_loop_carries_only_what_changes_and_is_used(
// CHECK-NEXT:  graph.While %x : (tensor<4xf32>) -> tensor<4xf32>
// CHECK:       ^{{.*}}(%now: tensor<4xf32>):
// CHECK-NEXT:  %next = graph.Mul %now, %w :
// CHECK-NEXT:  graph.yield %next : tensor<4xf32>
// CHECK:       func.return %{{.*}}, %w :
func.func @a_loop_carries_only_what_changes_and_is_used(%x: !t, %w: !t, %go: !bool) -> (!t, !t) {
  %y, %same, %unused = graph.While %x, %w, %x : (!t, !t, !t) -> (!t, !t, !t) {
  ^bb0(%a: !t, %b: !t, %c: !t):
    graph.yield %go : !bool
  } {
  ^bb0(%now: !t, %weight: !t, %sum: !t):
    %ready = graph.done %now : !t
    %next = graph.Mul %now, %weight after(%ready) : (!t, !t) -> !t
    %passed = graph.Identity %weight : (!t) -> !t
    %more = graph.AddV2 %sum, %next : (!t, !t) -> !t
    graph.yield %next, %passed, %more : !t, !t, !t
  }
  func.return %y, %same : !t, !t
}

// CHECK-LABEL: @unused_state_stays_for_a_check_and_fixed_state_waits_for_it(
// CHECK-NEXT:  %[[loop:.*]] = graph.While %x :
// CHECK:       graph.CheckNumerics %now
// CHECK:       %[[finished:.*]] = graph.done %[[loop]]
// CHECK-NEXT:  graph.Identity %w after(%[[finished]])
func.func @unused_state_stays_for_a_check_and_fixed_state_waits_for_it(%x: !t, %w: !t, %go: !bool) -> !t {
  %unused, %same = graph.While %x, %w : (!t, !t) -> (!t, !t) {
  ^bb0(%a: !t, %b: !t):
    graph.yield %go : !bool
  } {
  ^bb0(%now: !t, %weight: !t):
    %checked = graph.CheckNumerics %now {message = "now"} : (!t) -> !t
    %next = graph.Exp %checked : (!t) -> !t
    graph.yield %next, %weight : !t, !t
  }
  func.return %same : !t
}

// CHECK-LABEL: @a_branch_loses_an_unused_result_but_not_its_check(
// CHECK-NEXT:  graph.If %go : (tensor<i1>) -> tensor<4xf32>
// CHECK-NEXT:  %checked = graph.CheckNumerics
// CHECK-NEXT:  %[[done:.*]] = graph.done %checked
// CHECK-NEXT:  graph.yield %x, %[[done]] :
// CHECK-NEXT:  } {
// CHECK-NEXT:  graph.yield %x :
func.func @a_branch_loses_an_unused_result_but_not_its_check(%x: !t, %go: !bool) -> !t {
  %y, %unused = graph.If %go : (!bool) -> (!t, !t) {
    %checked = graph.CheckNumerics %x {message = "x"} : (!t) -> !t
    %negated = graph.Neg %checked : (!t) -> !t
    graph.yield %x, %negated : !t, !t
  } {
    %other = graph.Exp %x : (!t) -> !t
    graph.yield %x, %other : !t, !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @constants_leave_their_waiting_to_their_users(
// CHECK:       %w = graph.Const {value
// CHECK-NEXT:  %root = graph.Sqrt %w :
// CHECK-NEXT:  %y = graph.Mul %x, %root after(%check)
// CHECK-NEXT:  %fetched = graph.Neg %w after(%check)
func.func @constants_leave_their_waiting_to_their_users(%x: !t, %go: !bool) -> (!t, !t) {
  %check = graph.Assert %go, %x : (!bool, !t) -> !graph.control
  %w = graph.Const after(%check) {value = dense<2.0> : !t} : () -> !t
  %root = graph.Sqrt %w : (!t) -> !t
  %y = graph.Mul %x, %root : (!t, !t) -> !t
  %fetched = graph.Neg %w : (!t) -> !t
  func.return %y, %fetched : !t, !t
}

// CHECK-LABEL: @drop_stop_gradient(
// CHECK-NEXT:  func.return %x
func.func @drop_stop_gradient(%x: !t) -> !t {
  %y = graph.StopGradient %x : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @no_drop_stop_gradient__it_waits(
// CHECK:       graph.StopGradient %x after
func.func @no_drop_stop_gradient__it_waits(%x: !t, %go: !bool) -> !t {
  %check = graph.Assert %go, %x : (!bool, !t) -> !graph.control
  %y = graph.StopGradient %x after(%check) : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @drop_sum_of_one(
// CHECK-NEXT:  func.return %x
func.func @drop_sum_of_one(%x: !t) -> !t {
  %y = graph.AddN %x : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @no_drop_sum_of_one(
// CHECK-NEXT:  graph.AddN %x, %w
func.func @no_drop_sum_of_one(%x: !t, %w: !t) -> !t {
  %y = graph.AddN %x, %w : (!t, !t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @no_drop_identity__it_stands_for_one_side_of_a_switch(
// CHECK:       %pivot = graph.Identity %true
func.func @no_drop_identity__it_stands_for_one_side_of_a_switch(%x: !t, %go: !bool) -> !t {
  %false, %true = graph.Switch %go, %go : (!bool, !bool) -> (!bool, !bool)
  %pivot = graph.Identity %true : (!bool) -> !bool
  %taken = graph.done %pivot : !bool
  %y = graph.Neg %x after(%taken) : (!t) -> !t
  func.return %y : !t
}
