// RUN: tfopt --cse %s | filecheck %s

!t = tensor<2x2xf32>
!scalar = tensor<f32>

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
