// RUN: tfopt --cse --numerics exact %s | filecheck %s --check-prefixes=CHECK,EXACT
// RUN: tfopt --cse --numerics fast %s | filecheck %s --check-prefixes=CHECK,FAST

!t = tensor<2x2xf32>
!scalar = tensor<f32>
!ints = tensor<2xi32>
!text = tensor<!graph.type<"string">>

// v1 = a*2 + c*4; v2 = b*2 + c*4. As in a GraphDef, each node has its own name and constants.
// CHECK-LABEL: @four_multiplies_become_three(
// CHECK-NEXT:  %two = graph.Const
// CHECK-NEXT:  %a2 = graph.Mul %a, %two
// CHECK-NEXT:  %four = graph.Const
// CHECK-NEXT:  %c4 = graph.Mul %c, %four
// CHECK-NEXT:  %v1 = graph.AddV2 %a2, %c4
// CHECK-NEXT:  %b2 = graph.Mul %b, %two
// CHECK-NEXT:  %v2 = graph.AddV2 %b2, %c4
// CHECK-NEXT:  func.return %v1, %v2
func.func @four_multiplies_become_three(%a: !t, %b: !t, %c: !t) -> (!t, !t) {
  %two = graph.Const {value = dense<2.0> : !scalar} : () -> !scalar loc("mul/y")
  %a2 = graph.Mul %a, %two : (!t, !scalar) -> !t loc("mul")
  %four = graph.Const {value = dense<4.0> : !scalar} : () -> !scalar loc("mul_1/y")
  %c4 = graph.Mul %c, %four : (!t, !scalar) -> !t loc("mul_1")
  %v1 = graph.AddV2 %a2, %c4 : (!t, !t) -> !t loc("v1")
  %two_again = graph.Const {value = dense<2.0> : !scalar} : () -> !scalar loc("mul_2/y")
  %b2 = graph.Mul %b, %two_again : (!t, !scalar) -> !t loc("mul_2")
  %four_again = graph.Const {value = dense<4.0> : !scalar} : () -> !scalar loc("mul_3/y")
  %c4_again = graph.Mul %c, %four_again : (!t, !scalar) -> !t loc("mul_3")
  %v2 = graph.AddV2 %b2, %c4_again : (!t, !t) -> !t loc("v2")
  func.return %v1, %v2 : !t, !t
}

// CHECK-LABEL: @a_default_equals_its_stated_value(
// CHECK:       func.return %plain, %plain, %transposed
func.func @a_default_equals_its_stated_value(%x: !t) -> (!t, !t, !t) {
  %plain = graph.MatMul %x, %x : (!t, !t) -> !t
  %stated = graph.MatMul %x, %x {transpose_b = false} : (!t, !t) -> !t
  %transposed = graph.MatMul %x, %x {transpose_b = true} : (!t, !t) -> !t
  func.return %plain, %stated, %transposed : !t, !t, !t
}

// CHECK-LABEL: @constants_are_compared_by_their_bits(
// CHECK:       func.return %zero, %negative, %nan, %nan :
func.func @constants_are_compared_by_their_bits() -> (!t, !t, !t, !t) {
  %zero = graph.Const {value = dense<0.0> : !t} : () -> !t
  %negative = graph.Const {value = dense<-0.0> : !t} : () -> !t
  %nan = graph.Const {value = dense<0x7FC00000> : !t} : () -> !t
  %nan_again = graph.Const {value = dense<0x7FC00000> : !t} : () -> !t
  func.return %zero, %negative, %nan, %nan_again : !t, !t, !t, !t
}

// CHECK-LABEL: @opaque_ops_stay_apart(
// CHECK:       func.return %first, %second
func.func @opaque_ops_stay_apart(%x: !t) -> (!t, !t) {
  %first = graph.opaque %x {op_type = "RandomShuffle"} : (!t) -> !t
  %second = graph.opaque %x {op_type = "RandomShuffle"} : (!t) -> !t
  func.return %first, %second : !t, !t
}

// CHECK-LABEL: @devices_and_controls_keep_ops_apart(
// CHECK:       func.return %plain, %placed, %waiting
func.func @devices_and_controls_keep_ops_apart(%x: !t) -> (!t, !t, !t) {
  %check = graph.opaque %x {op_type = "Audit"} : (!t) -> !graph.control
  %plain = graph.Neg %x : (!t) -> !t
  %placed = graph.Neg %x {device = "/device:GPU:0"} : (!t) -> !t
  %waiting = graph.Neg %x after(%check) : (!t) -> !t
  func.return %plain, %placed, %waiting : !t, !t, !t
}

// CHECK-LABEL: @hlo_reductions_need_the_same_combiner(
// CHECK:       func.return %sum, %sum, %max
func.func @hlo_reductions_need_the_same_combiner(%x: !t, %start: !scalar) -> (!scalar, !scalar, !scalar) {
  %sum = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0, 1] : (!t, !scalar) -> !scalar
  %again = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0, 1] : (!t, !scalar) -> !scalar
  %max = stablehlo.reduce(%x init: %start) applies stablehlo.maximum across dimensions = [0, 1] : (!t, !scalar) -> !scalar
  func.return %sum, %again, %max : !scalar, !scalar, !scalar
}

// CHECK-LABEL: @a_branch_shares_outer_ops_that_cannot_fail(
// CHECK:       graph.If
// CHECK-NEXT:  %inner = graph.CheckNumerics %outer
func.func @a_branch_shares_outer_ops_that_cannot_fail(%x: tensor<f32>) -> tensor<f32> {
  %outer = graph.Exp %x : (tensor<f32>) -> tensor<f32>
  %dead = graph.CheckNumerics %outer {message = "x"} : (tensor<f32>) -> tensor<f32>
  %y = graph.If %x : (tensor<f32>) -> tensor<f32> {
    %again = graph.Exp %x : (tensor<f32>) -> tensor<f32>
    %inner = graph.CheckNumerics %again {message = "x"} : (tensor<f32>) -> tensor<f32>
    graph.yield %inner : tensor<f32>
  } {
    graph.yield %x : tensor<f32>
  }
  func.return %y : tensor<f32>
}

// CHECK-LABEL: @numbers_commute_and_strings_do_not(
// CHECK:       func.return %xy, %xy, %st, %ts
func.func @numbers_commute_and_strings_do_not(%x: !t, %y: !t, %s: !text, %t: !text) -> (!t, !t, !text, !text) {
  %xy = graph.Add %x, %y : (!t, !t) -> !t
  %yx = graph.Add %y, %x : (!t, !t) -> !t
  %st = graph.Add %s, %t : (!text, !text) -> !text
  %ts = graph.Add %t, %s : (!text, !text) -> !text
  func.return %xy, %yx, %st, %ts : !t, !t, !text, !text
}

// CHECK-LABEL: @floats_commute_as_the_level_allows(
// EXACT:       func.return %xy, %xy, %xxy, %yxx, %xyy, %max, %other_max
// FAST:        func.return %xy, %xy, %xxy, %xxy, %xyy, %max, %max
func.func @floats_commute_as_the_level_allows(%x: !t, %y: !t) -> (!t, !t, !t, !t, !t, !t, !t) {
  %xy = graph.AddN %x, %y : (!t, !t) -> !t
  %yx = graph.AddN %y, %x : (!t, !t) -> !t
  %xxy = graph.AddN %x, %x, %y : (!t, !t, !t) -> !t
  %yxx = graph.AddN %y, %x, %x : (!t, !t, !t) -> !t
  %xyy = graph.AddN %x, %y, %y : (!t, !t, !t) -> !t
  %max = graph.Maximum %x, %y : (!t, !t) -> !t
  %other_max = graph.Maximum %y, %x : (!t, !t) -> !t
  func.return %xy, %yx, %xxy, %yxx, %xyy, %max, %other_max : !t, !t, !t, !t, !t, !t, !t
}

// CHECK-LABEL: @integers_commute_exactly(
// CHECK:       func.return %ijk, %ijk
func.func @integers_commute_exactly(%i: !ints, %j: !ints, %k: !ints) -> (!ints, !ints) {
  %ijk = graph.AddN %i, %j, %k : (!ints, !ints, !ints) -> !ints
  %kji = graph.AddN %k, %j, %i : (!ints, !ints, !ints) -> !ints
  func.return %ijk, %kji : !ints, !ints
}

// CHECK-LABEL: @equal_asserts_are_one_and_controls_have_no_order(
// CHECK-NEXT:  %first = graph.Assert %p
// CHECK-NEXT:  %other = graph.Assert %q
// CHECK-NEXT:  %y = graph.Neg %x after(%first, %other)
// CHECK-NEXT:  func.return %y, %y
func.func @equal_asserts_are_one_and_controls_have_no_order(%p: tensor<i1>, %q: tensor<i1>, %x: !t) -> (!t, !t) {
  %first = graph.Assert %p, %x : (tensor<i1>, !t) -> !graph.control
  %other = graph.Assert %q, %x : (tensor<i1>, !t) -> !graph.control
  %again = graph.Assert %p, %x : (tensor<i1>, !t) -> !graph.control
  %y = graph.Neg %x after(%first, %other) : (!t) -> !t
  %z = graph.Neg %x after(%other, %again) : (!t) -> !t
  func.return %y, %z : !t, !t
}

// CHECK-LABEL: @only_fast_loses_a_repeated_print(
// EXACT:       func.return %first, %again
// FAST:        func.return %first, %first
func.func @only_fast_loses_a_repeated_print(%x: !t) -> (!t, !t) {
  %first = graph.Print %x, %x : (!t, !t) -> !t
  %again = graph.Print %x, %x : (!t, !t) -> !t
  func.return %first, %again : !t, !t
}
