// RUN: tfopt --fuse --insert-copies %s | filecheck %s

// A copy is a kernel that returns its argument.
!t = tensor<8xf32>
!part = tensor<2xf32>
!int = tensor<i32>

// CHECK-LABEL: @an_input_is_copied_before_it_is_updated(
// CHECK-NEXT:  %[[COPY:\w+]] = hlo.fusion(%x)
// CHECK-NEXT:  ^bb0
// CHECK-NEXT:  stablehlo.return
// CHECK:       hlo.fusion(%[[COPY]], %u, %i)
func.func @an_input_is_copied_before_it_is_updated(%x: !t, %u: !part, %i: !int) -> !t {
  %y = stablehlo.dynamic_update_slice %x, %u, %i : (!t, !part, !int) -> !t
  func.return %y : !t
}

// CHECK-LABEL:   @a_tensor_that_ends_here_is_updated_in_place(
// CHECK-COUNT-2: hlo.fusion
// CHECK-NOT:     hlo.fusion
func.func @a_tensor_that_ends_here_is_updated_in_place(%x: !t, %u: !part, %i: !int) -> !t {
  %e = stablehlo.exponential %x : !t
  %y = stablehlo.dynamic_update_slice %e, %u, %i : (!t, !part, !int) -> !t
  func.return %y : !t
}

// CHECK-LABEL:   @a_tensor_that_is_needed_later_is_copied(
// CHECK-COUNT-3: hlo.fusion
// CHECK-NOT:     hlo.fusion
func.func @a_tensor_that_is_needed_later_is_copied(%x: !t, %u: !part, %i: !int) -> (!t, !t) {
  %e = stablehlo.exponential %x : !t
  %y = stablehlo.dynamic_update_slice %e, %u, %i : (!t, !part, !int) -> !t
  func.return %y, %e : !t, !t
}

// CHECK-LABEL: @each_result_has_a_buffer_of_its_own(
// CHECK-NEXT:  %[[E:\w+]] = hlo.fusion(%x)
// CHECK:       %[[AGAIN:\w+]] = hlo.fusion(%[[E]])
// CHECK:       %[[X:\w+]] = hlo.fusion(%x)
// CHECK:       func.return %[[E]], %[[AGAIN]], %[[X]]
func.func @each_result_has_a_buffer_of_its_own(%x: !t) -> (!t, !t, !t) {
  %e = stablehlo.exponential %x : !t
  func.return %e, %e, %x : !t, !t, !t
}

// CHECK-LABEL:   @state_that_swaps_places_goes_through_copies(
// CHECK:         } do {
// CHECK-COUNT-4: hlo.fusion
// CHECK-NOT:     hlo.fusion
// CHECK:         stablehlo.return {{%\w+}}, {{%\w+}}
func.func @state_that_swaps_places_goes_through_copies(%x: !t, %more: tensor<i1>) -> !t {
  %r:2 = stablehlo.while(%a = %x, %b = %x) : !t, !t cond {
    stablehlo.return %more : tensor<i1>
  } do {
    stablehlo.return %b, %a : !t, !t
  }
  func.return %r#0 : !t
}

// Small state stays out of the caller's buffer until the end, so that it can be in registers.
// CHECK-LABEL: @state_is_updated_in_place_through_a_branch(
// CHECK:       } do {
// CHECK-NEXT:  stablehlo.if
// CHECK-NEXT:  hlo.fusion(%a, %u, %i)
// CHECK-NOT:   hlo.fusion
// CHECK:       stablehlo.return %next
// CHECK:       hlo.fusion(%r)
func.func @state_is_updated_in_place_through_a_branch(%x: !t, %u: !part, %i: !int, %p: tensor<i1>) -> !t {
  %r = stablehlo.while(%a = %x) : !t cond {
    stablehlo.return %p : tensor<i1>
  } do {
    %next = "stablehlo.if"(%p) ({
      %updated = stablehlo.dynamic_update_slice %a, %u, %i : (!t, !part, !int) -> !t
      stablehlo.return %updated : !t
    }, {
      stablehlo.return %a : !t
    }) : (tensor<i1>) -> !t
    stablehlo.return %next : !t
  }
  func.return %r : !t
}
