// RUN: tfopt --optimize-loops --prune %s | filecheck %s

!t = tensor<4xf32>
!some = tensor<?xf32>
!wide = tensor<4096xf32>
!int = tensor<i32>
!byte = tensor<i8>
!bool = tensor<i1>
!stack = tensor<2x!graph.type<"resource">>
!list = tensor<!graph.type<"variant">>

// CHECK-LABEL: @remove_idle_loop(
// CHECK-NEXT:  func.return %x
func.func @remove_idle_loop(%x: !t) -> !t {
  %start = graph.Const {value = dense<5> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<5> : !int} : () -> !int
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.Sin %now : (!t) -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @remove_idle_loop__its_checks_stay(
// CHECK-NEXT:  graph.CheckNumerics
// CHECK-NOT:   graph.While
func.func @remove_idle_loop__its_checks_stay(%x: !t) -> !t {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<0> : !int} : () -> !int
  %checked = graph.CheckNumerics %x {message = "x"} : (!t) -> !t
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.Mul %now, %checked : (!t, !t) -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @no_remove_idle_loop__its_condition_has_an_effect(
// CHECK:       graph.While
func.func @no_remove_idle_loop__its_condition_has_an_effect(%x: !t) -> !t {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<0> : !int} : () -> !int
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    %check = graph.Assert %go, %j : (!bool, !int) -> !graph.control
    graph.yield %go, %check : !bool, !graph.control
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.Sin %now : (!t) -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @inline_single_trip(
// CHECK-NEXT:  %next = graph.Sin %x
// CHECK-NEXT:  func.return %next
func.func @inline_single_trip(%x: !t) -> !t {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<2> : !int} : () -> !int
  %end = graph.Const {value = dense<2> : !int} : () -> !int
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.Sin %now : (!t) -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @no_inline_single_trip__it_may_make_none(
// CHECK:       graph.While
func.func @no_inline_single_trip__it_may_make_none(%x: !t, %may: !bool) -> !t {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<1> : !int} : () -> !int
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    %both = graph.LogicalAnd %go, %may : (!bool, !bool) -> !bool
    graph.yield %both : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.Sin %now : (!t) -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @known_last_count(
// CHECK-NEXT:  dense<12>
// CHECK-NEXT:  func.return
func.func @known_last_count(%x: !t) -> !int {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<3> : !int} : () -> !int
  %end = graph.Const {value = dense<9> : !int} : () -> !int
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.LessEqual %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.Sin %now : (!t) -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %count : !int
}

// CHECK-LABEL: @known_last_count__downwards(
// CHECK:       dense<-1>
// CHECK:       graph.While
func.func @known_last_count__downwards(%x: !t) -> (!int, !t) {
  %start = graph.Const {value = dense<7> : !int} : () -> !int
  %step = graph.Const {value = dense<-2> : !int} : () -> !int
  %end = graph.Const {value = dense<0> : !int} : () -> !int
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Greater %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.Sin %now : (!t) -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %count, %y : !int, !t
}

// CHECK-LABEL: @no_known_last_count__it_wraps(
// CHECK:       graph.While
func.func @no_known_last_count__it_wraps(%x: !t) -> !byte {
  %start = graph.Const {value = dense<1> : !byte} : () -> !byte
  %step = graph.Const {value = dense<100> : !byte} : () -> !byte
  %end = graph.Const {value = dense<110> : !byte} : () -> !byte
  %count, %y = graph.While %start, %x : (!byte, !t) -> (!byte, !t) {
  ^bb0(%j: !byte, %a: !t):
    %go = graph.Less %j, %end : (!byte, !byte) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !byte, %now: !t):
    %later = graph.AddV2 %i, %step : (!byte, !byte) -> !byte
    %next = graph.Sin %now : (!t) -> !t
    graph.yield %later, %next : !byte, !t
  }
  func.return %count : !byte
}

// CHECK-LABEL: @hoist_invariant(
// CHECK:       graph.Exp %w
// CHECK-NEXT:  %two = graph.Const
// CHECK-NEXT:  graph.Mul
// CHECK-NEXT:  graph.While
func.func @hoist_invariant(%x: !t, %w: !t, %end: !int) -> !t {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %two = graph.Const {value = dense<2.0> : !t} : () -> !t
    %e = graph.Exp %w : (!t) -> !t
    %same = graph.Mul %e, %two : (!t, !t) -> !t
    %next = graph.Mul %now, %same : (!t, !t) -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @hoist_invariant__after_the_check_before_its_loop(
// CHECK:       graph.AddV2 %x, %w after(%check)
// CHECK:       graph.While
func.func @hoist_invariant__after_the_check_before_its_loop(%x: !some, %w: !some, %fine: !bool) -> !some {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<3> : !int} : () -> !int
  %check = graph.Assert %fine, %x : (!bool, !some) -> !graph.control
  %count, %y = graph.While %start, %x after(%check) : (!int, !some) -> (!int, !some) {
  ^bb0(%j: !int, %a: !some):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !some):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %same = graph.AddV2 %x, %w : (!some, !some) -> !some
    %next = graph.Mul %now, %same : (!some, !some) -> !some
    graph.yield %later, %next : !int, !some
  }
  func.return %y : !some
}

// CHECK-LABEL: @no_hoist_invariant__its_shapes_may_not_fit(
// CHECK:       graph.While
// CHECK:       graph.AddV2 %x, %w
func.func @no_hoist_invariant__its_shapes_may_not_fit(%x: !some, %w: !some, %end: !int) -> !some {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %count, %y = graph.While %start, %x : (!int, !some) -> (!int, !some) {
  ^bb0(%j: !int, %a: !some):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !some):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %same = graph.AddV2 %x, %w : (!some, !some) -> !some
    %next = graph.Mul %now, %same : (!some, !some) -> !some
    graph.yield %later, %next : !int, !some
  }
  func.return %y : !some
}

// CHECK-LABEL: @no_hoist_invariant__it_may_fail(
// CHECK:       graph.While
// CHECK:       graph.CheckNumerics
func.func @no_hoist_invariant__it_may_fail(%x: !t, %end: !int) -> !t {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %same = graph.CheckNumerics %x {message = "x"} : (!t) -> !t
    %next = graph.Mul %now, %same : (!t, !t) -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @no_hoist_invariant__it_takes_memory(
// CHECK:       graph.While
// CHECK:       graph.Tile
func.func @no_hoist_invariant__it_takes_memory(%x: !wide, %w: !t) -> !wide {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<3> : !int} : () -> !int
  %times = graph.Const {value = dense<1024> : tensor<1xi32>} : () -> tensor<1xi32>
  %count, %y = graph.While %start, %x : (!int, !wide) -> (!int, !wide) {
  ^bb0(%j: !int, %a: !wide):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !wide):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %same = graph.Tile %w, %times : (!t, tensor<1xi32>) -> !wide
    %next = graph.Mul %now, %same : (!wide, !wide) -> !wide
    graph.yield %later, %next : !int, !wide
  }
  func.return %y : !wide
}

// CHECK-LABEL: @drop_stack_pushes(
// CHECK-NOT:   graph.Stack
// CHECK:       graph.Sin %now
func.func @drop_stack_pushes(%x: !t) -> !t {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<3> : !int} : () -> !int
  %size = graph.Const {value = dense<-1> : !int} : () -> !int
  %stack = graph.StackV2 %size {elem_type = f32} : (!int) -> !stack
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %pushed = graph.StackPushV2 %stack, %now : (!stack, !t) -> !t
    %next = graph.Sin %pushed : (!t) -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @no_drop_stack_pushes__it_may_overflow(
// CHECK:       graph.While
// CHECK:       graph.StackPushV2
func.func @no_drop_stack_pushes__it_may_overflow(%x: !t) -> !t {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<3> : !int} : () -> !int
  %size = graph.Const {value = dense<2> : !int} : () -> !int
  %stack = graph.StackV2 %size {elem_type = f32} : (!int) -> !stack
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %pushed = graph.StackPushV2 %stack, %now : (!stack, !t) -> !t
    %next = graph.Sin %pushed : (!t) -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @no_drop_stack_pushes__it_is_popped(
// CHECK:       graph.While
// CHECK:       graph.StackPushV2
func.func @no_drop_stack_pushes__it_is_popped(%x: !t) -> !t {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<3> : !int} : () -> !int
  %size = graph.Const {value = dense<-1> : !int} : () -> !int
  %stack = graph.StackV2 %size {elem_type = f32} : (!int) -> !stack
  %count, %y = graph.While %start, %x : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %pushed = graph.StackPushV2 %stack, %now : (!stack, !t) -> !t
    %next = graph.Sin %pushed : (!t) -> !t
    graph.yield %later, %next : !int, !t
  }
  %full = graph.done %y : !t
  %top = graph.StackPopV2 %stack after(%full) : (!stack) -> !t
  func.return %top : !t
}

// CHECK-LABEL: @drop_list_pushes(
// CHECK-NEXT:  dense<3>
// CHECK-NEXT:  func.return
func.func @drop_list_pushes(%w: !t) -> !int {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<3> : !int} : () -> !int
  %shape = graph.Const {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
  %room = graph.Const {value = dense<3> : !int} : () -> !int
  %empty = graph.EmptyTensorList %shape, %room {element_dtype = f32} : (tensor<1xi32>, !int) -> !list
  %count, %y = graph.While %start, %empty : (!int, !list) -> (!int, !list) {
  ^bb0(%j: !int, %a: !list):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !list):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.TensorListPushBack %now, %w : (!list, !t) -> !list
    graph.yield %later, %next : !int, !list
  }
  func.return %count : !int
}

// CHECK-LABEL: @no_drop_list_pushes__it_overflows(
// CHECK:       graph.While
// CHECK:       graph.TensorListPushBack
func.func @no_drop_list_pushes__it_overflows(%w: !t) -> !int {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<3> : !int} : () -> !int
  %shape = graph.Const {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
  %room = graph.Const {value = dense<2> : !int} : () -> !int
  %empty = graph.EmptyTensorList %shape, %room {element_dtype = f32} : (tensor<1xi32>, !int) -> !list
  %count, %y = graph.While %start, %empty : (!int, !list) -> (!int, !list) {
  ^bb0(%j: !int, %a: !list):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !list):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.TensorListPushBack %now, %w : (!list, !t) -> !list
    graph.yield %later, %next : !int, !list
  }
  func.return %count : !int
}

// CHECK-LABEL: @no_drop_list_pushes__the_shape_differs(
// CHECK:       graph.While
// CHECK:       graph.TensorListPushBack
func.func @no_drop_list_pushes__the_shape_differs(%w: !t) -> !int {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<3> : !int} : () -> !int
  %shape = graph.Const {value = dense<5> : tensor<1xi32>} : () -> tensor<1xi32>
  %room = graph.Const {value = dense<-1> : !int} : () -> !int
  %empty = graph.EmptyTensorList %shape, %room {element_dtype = f32} : (tensor<1xi32>, !int) -> !list
  %count, %y = graph.While %start, %empty : (!int, !list) -> (!int, !list) {
  ^bb0(%j: !int, %a: !list):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !list):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.TensorListPushBack %now, %w : (!list, !t) -> !list
    graph.yield %later, %next : !int, !list
  }
  func.return %count : !int
}

// CHECK-LABEL: @no_drop_list_pushes__it_is_read(
// CHECK:       graph.While
// CHECK:       graph.TensorListPushBack
func.func @no_drop_list_pushes__it_is_read(%w: !t) -> !int {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %end = graph.Const {value = dense<3> : !int} : () -> !int
  %shape = graph.Const {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
  %room = graph.Const {value = dense<-1> : !int} : () -> !int
  %empty = graph.EmptyTensorList %shape, %room {element_dtype = f32} : (tensor<1xi32>, !int) -> !list
  %count, %y = graph.While %start, %empty : (!int, !list) -> (!int, !list) {
  ^bb0(%j: !int, %a: !list):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !list):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.TensorListPushBack %now, %w : (!list, !t) -> !list
    graph.yield %later, %next : !int, !list
  }
  %length = graph.TensorListLength %y : (!list) -> !int
  func.return %length : !int
}

// CHECK-LABEL: @merge_counters(
// CHECK:       %[[n:.*]] = graph.While %start : 
// CHECK:       func.return %[[n]], %[[n]]
func.func @merge_counters(%end: !int) -> (!int, !int) {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %count, %y = graph.While %start, %start : (!int, !int) -> (!int, !int) {
  ^bb0(%j: !int, %a: !int):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !int):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.AddV2 %step, %now : (!int, !int) -> !int
    graph.yield %later, %next : !int, !int
  }
  func.return %count, %y : !int, !int
}

// CHECK-LABEL: @no_merge_counters(
// CHECK:       graph.While %start, %start
func.func @no_merge_counters(%end: !int) -> (!int, !int) {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %count, %y = graph.While %start, %start : (!int, !int) -> (!int, !int) {
  ^bb0(%j: !int, %a: !int):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !int):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.Sub %now, %step : (!int, !int) -> !int
    graph.yield %later, %next : !int, !int
  }
  func.return %count, %y : !int, !int
}

// CHECK-LABEL: @drop_idle_values__a_constant_that_each_trip_makes_anew(
// CHECK-NEXT:  %ones = graph.Const
// CHECK-NEXT:  func.return %ones
func.func @drop_idle_values__a_constant_that_each_trip_makes_anew(%end: !int) -> !t {
  %start = graph.Const {value = dense<0> : !int} : () -> !int
  %step = graph.Const {value = dense<1> : !int} : () -> !int
  %ones = graph.Const {value = dense<1.0> : !t} : () -> !t
  %count, %y = graph.While %start, %ones : (!int, !t) -> (!int, !t) {
  ^bb0(%j: !int, %a: !t):
    %go = graph.Less %j, %end : (!int, !int) -> !bool
    graph.yield %go : !bool
  } {
  ^bb0(%i: !int, %now: !t):
    %later = graph.AddV2 %i, %step : (!int, !int) -> !int
    %next = graph.Const {value = dense<1.0> : !t} : () -> !t
    graph.yield %later, %next : !int, !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @take_known_branch(
// CHECK-NEXT:  %checked = graph.CheckNumerics
// CHECK-NEXT:  graph.done %checked
// CHECK-NEXT:  graph.Neg %x
// CHECK-NOT:   graph.If
func.func @take_known_branch(%x: !t) -> !t {
  %yes = graph.Const {value = dense<true> : !bool} : () -> !bool
  %checked = graph.CheckNumerics %x {message = "x"} : (!t) -> !t
  %y = graph.If %yes : (!bool) -> !t {
    %negated = graph.Neg %x : (!t) -> !t
    graph.yield %negated : !t
  } {
    graph.yield %checked : !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @forward_common_result(
// CHECK-NEXT:  %[[y:.*]] = graph.If %go : (tensor<i1>) -> tensor<4xf32>
// CHECK:       func.return %x, %[[y]]
func.func @forward_common_result(%x: !t, %w: !t, %go: !bool) -> (!t, !t) {
  %same, %y = graph.If %go : (!bool) -> (!t, !t) {
    graph.yield %x, %w : !t, !t
  } {
    graph.yield %x, %x : !t, !t
  }
  func.return %same, %y : !t, !t
}
