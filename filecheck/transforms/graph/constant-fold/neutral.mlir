// RUN: tfopt --constant-fold %s | filecheck %s

// CHECK-LABEL: @evaluate__after_a_rule(
// CHECK-NEXT: dense<0> : tensor<3xi32>
// CHECK-NEXT: func.return
func.func @evaluate__after_a_rule(%x: tensor<3xi32>, %y: tensor<3xi32>) -> tensor<3xi32> {
  %0 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.Mul %x, %0 : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
  %2 = graph.Neg %1 : (tensor<3xi32>) -> tensor<3xi32>
  %3 = graph.Mul %y, %2 : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  func.return %3 : tensor<3xi32>
}

// CHECK-LABEL: @no_evaluate__error(
// CHECK-NEXT: dense<1> : tensor<i32>
// CHECK-NEXT: dense<0> : tensor<i32>
// CHECK-NEXT: graph.FloorDiv
// CHECK-NEXT: func.return
func.func @no_evaluate__error() -> tensor<i32> {
  %0 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.FloorDiv %0, %1 : (tensor<i32>, tensor<i32>) -> tensor<i32>
  func.return %2 : tensor<i32>
}

// CHECK-LABEL: @multiply_by_one(
// CHECK-NEXT: func.return %x
func.func @multiply_by_one(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %1 = graph.Mul %0, %x : (tensor<3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  func.return %1 : tensor<?x3xf32>
}

// CHECK-LABEL: @multiply_by_one__broadcast(
// CHECK-NEXT: dense<[2, 3]> : tensor<2xi64>
// CHECK-NEXT: graph.BroadcastTo %x
// CHECK-NEXT: func.return
func.func @multiply_by_one__broadcast(%x: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %1 = graph.Mul %x, %0 : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  func.return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @no_multiply_by_one__may_broadcast(
// CHECK-NEXT: dense<1.0> : tensor<3xf32>
// CHECK-NEXT: graph.Mul %x
// CHECK-NEXT: func.return
func.func @no_multiply_by_one__may_broadcast(%x: tensor<?xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %1 = graph.Mul %x, %0 : (tensor<?xf32>, tensor<3xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @divide_by_one(
// CHECK-NEXT: func.return %x
func.func @divide_by_one(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.RealDiv %x, %0 : (tensor<*xf32>, tensor<f32>) -> tensor<*xf32>
  func.return %1 : tensor<*xf32>
}

// CHECK-LABEL: @no_divide_by_one__floor(
// CHECK-NEXT: dense<1.0> : tensor<f32>
// CHECK-NEXT: graph.FloorDiv %x
// CHECK-NEXT: func.return
func.func @no_divide_by_one__floor(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.FloorDiv %x, %0 : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @add_zero(
// CHECK-NEXT: func.return %x
func.func @add_zero(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.AddV2 %0, %x : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @no_add_zero(
// CHECK-NEXT: dense<0.0> : tensor<3xf32>
// CHECK-NEXT: graph.AddV2 %x
// CHECK-NEXT: func.return
func.func @no_add_zero(%x: tensor<?xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<0.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %1 = graph.AddV2 %x, %0 : (tensor<?xf32>, tensor<3xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @add_to_zero(
// CHECK-NEXT: func.return %x
func.func @add_to_zero(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Add %0, %x : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @no_add_to_zero(
// CHECK-NEXT: dense<1.0> : tensor<f32>
// CHECK-NEXT: graph.Add
// CHECK-NEXT: func.return
func.func @no_add_to_zero(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Add %0, %x : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @subtract_zero(
// CHECK-NEXT: func.return %x
func.func @subtract_zero(%x: tensor<3xi32>) -> tensor<3xi32> {
  %0 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.Sub %x, %0 : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
  func.return %1 : tensor<3xi32>
}

// CHECK-LABEL: @no_subtract_zero(
// CHECK-NEXT: dense<0> : tensor<1xi32>
// CHECK-NEXT: graph.Sub %x
// CHECK-NEXT: func.return
func.func @no_subtract_zero(%x: tensor<*xi32>) -> tensor<*xi32> {
  %0 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %1 = graph.Sub %x, %0 : (tensor<*xi32>, tensor<1xi32>) -> tensor<*xi32>
  func.return %1 : tensor<*xi32>
}

// CHECK-LABEL: @add_zero_bias(
// CHECK-NEXT: func.return %x
func.func @add_zero_bias(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = graph.Const {value = dense<0.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %1 = graph.BiasAdd %x, %0 : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  func.return %1 : tensor<?x3xf32>
}

// CHECK-LABEL: @no_add_zero_bias__may_not_fit(
// CHECK-NEXT: dense<0.0> : tensor<3xf32>
// CHECK-NEXT: graph.BiasAdd %x
// CHECK-NEXT: func.return
func.func @no_add_zero_bias__may_not_fit(%x: tensor<3x?xf32>) -> tensor<3x?xf32> {
  %0 = graph.Const {value = dense<0.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %1 = graph.BiasAdd %x, %0 : (tensor<3x?xf32>, tensor<3xf32>) -> tensor<3x?xf32>
  func.return %1 : tensor<3x?xf32>
}

// CHECK-LABEL: @and_true(
// CHECK-NEXT: func.return %x
func.func @and_true(%x: tensor<?xi1>) -> tensor<?xi1> {
  %0 = graph.Const {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %1 = graph.LogicalAnd %x, %0 : (tensor<?xi1>, tensor<i1>) -> tensor<?xi1>
  func.return %1 : tensor<?xi1>
}

// CHECK-LABEL: @no_and_true(
// CHECK-NEXT: dense<[true, false]> : tensor<2xi1>
// CHECK-NEXT: graph.LogicalAnd %x
// CHECK-NEXT: func.return
func.func @no_and_true(%x: tensor<2xi1>) -> tensor<2xi1> {
  %0 = graph.Const {value = dense<[true, false]> : tensor<2xi1>} : () -> tensor<2xi1>
  %1 = graph.LogicalAnd %x, %0 : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  func.return %1 : tensor<2xi1>
}

// CHECK-LABEL: @or_false(
// CHECK-NEXT: func.return %x
func.func @or_false(%x: tensor<?xi1>) -> tensor<?xi1> {
  %0 = graph.Const {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  %1 = graph.LogicalOr %0, %x : (tensor<i1>, tensor<?xi1>) -> tensor<?xi1>
  func.return %1 : tensor<?xi1>
}

// CHECK-LABEL: @no_or_false(
// CHECK-NEXT: dense<[true, false]> : tensor<2xi1>
// CHECK-NEXT: graph.LogicalOr %x
// CHECK-NEXT: func.return
func.func @no_or_false(%x: tensor<2xi1>) -> tensor<2xi1> {
  %0 = graph.Const {value = dense<[true, false]> : tensor<2xi1>} : () -> tensor<2xi1>
  %1 = graph.LogicalOr %x, %0 : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  func.return %1 : tensor<2xi1>
}

// CHECK-LABEL: @and_false(
// CHECK-NEXT: dense<false> : tensor<3xi1>
// CHECK-NEXT: func.return
func.func @and_false(%x: tensor<3xi1>) -> tensor<3xi1> {
  %0 = graph.Const {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  %1 = graph.LogicalAnd %x, %0 : (tensor<3xi1>, tensor<i1>) -> tensor<3xi1>
  func.return %1 : tensor<3xi1>
}

// CHECK-LABEL: @no_and_false(
// CHECK-NEXT: dense<false> : tensor<i1>
// CHECK-NEXT: graph.LogicalAnd %x
// CHECK-NEXT: func.return
func.func @no_and_false(%x: tensor<?xi1>) -> tensor<?xi1> {
  %0 = graph.Const {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  %1 = graph.LogicalAnd %x, %0 : (tensor<?xi1>, tensor<i1>) -> tensor<?xi1>
  func.return %1 : tensor<?xi1>
}

// CHECK-LABEL: @or_true(
// CHECK-NEXT: dense<true> : tensor<3xi1>
// CHECK-NEXT: func.return
func.func @or_true(%x: tensor<3xi1>) -> tensor<3xi1> {
  %0 = graph.Const {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %1 = graph.LogicalOr %x, %0 : (tensor<3xi1>, tensor<i1>) -> tensor<3xi1>
  func.return %1 : tensor<3xi1>
}

// CHECK-LABEL: @no_or_true(
// CHECK-NEXT: dense<true> : tensor<i1>
// CHECK-NEXT: graph.LogicalOr %x
// CHECK-NEXT: func.return
func.func @no_or_true(%x: tensor<?xi1>) -> tensor<?xi1> {
  %0 = graph.Const {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %1 = graph.LogicalOr %x, %0 : (tensor<?xi1>, tensor<i1>) -> tensor<?xi1>
  func.return %1 : tensor<?xi1>
}

// CHECK-LABEL: @subtract_from_zero(
// CHECK-NEXT: graph.Neg %x
// CHECK-NEXT: func.return
func.func @subtract_from_zero(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Sub %0, %x : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @no_subtract_from_zero__unsigned(
// CHECK-NEXT: dense<0> : tensor<ui8>
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: func.return
func.func @no_subtract_from_zero__unsigned(%x: tensor<3xui8>) -> tensor<3xui8> {
  %0 = graph.Const {value = dense<0> : tensor<ui8>} : () -> tensor<ui8>
  %1 = graph.Sub %0, %x : (tensor<ui8>, tensor<3xui8>) -> tensor<3xui8>
  func.return %1 : tensor<3xui8>
}

// CHECK-LABEL: @divide_one(
// CHECK-NEXT: graph.Reciprocal %x
// CHECK-NEXT: func.return
func.func @divide_one(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.RealDiv %0, %x : (tensor<f32>, tensor<3xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @no_divide_one__integers(
// CHECK-NEXT: dense<1> : tensor<i32>
// CHECK-NEXT: graph.Div
// CHECK-NEXT: func.return
func.func @no_divide_one__integers(%x: tensor<3xi32>) -> tensor<3xi32> {
  %0 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.Div %0, %x : (tensor<i32>, tensor<3xi32>) -> tensor<3xi32>
  func.return %1 : tensor<3xi32>
}

// CHECK-LABEL: @multiply_by_zero(
// CHECK-NEXT: dense<0> : tensor<3xi32>
// CHECK-NEXT: func.return
func.func @multiply_by_zero(%x: tensor<3xi32>) -> tensor<3xi32> {
  %0 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.Mul %x, %0 : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
  func.return %1 : tensor<3xi32>
}

// CHECK-LABEL: @no_multiply_by_zero__floats(
// CHECK-NEXT: dense<0.0> : tensor<f32>
// CHECK-NEXT: graph.Mul %x
// CHECK-NEXT: func.return
func.func @no_multiply_by_zero__floats(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Mul %x, %0 : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @no_multiply_by_zero__shape_error(
// CHECK-NEXT: dense<3> : tensor<1xi32>
// CHECK-NEXT: graph.Reshape %x
// CHECK-NEXT: dense<0> : tensor<i32>
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: func.return
func.func @no_multiply_by_zero__shape_error(%x: tensor<?xi32>) -> tensor<3xi32> {
  %0 = graph.Const {value = dense<3> : tensor<1xi32>} : () -> tensor<1xi32>
  %1 = graph.Reshape %x, %0 : (tensor<?xi32>, tensor<1xi32>) -> tensor<3xi32>
  %2 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %3 = graph.Mul %1, %2 : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
  func.return %3 : tensor<3xi32>
}

// CHECK-LABEL: @matmul_by_zero(
// CHECK-NEXT: dense<0> : tensor<2x4xi32>
// CHECK-NEXT: func.return
func.func @matmul_by_zero(%x: tensor<2x3xi32>) -> tensor<2x4xi32> {
  %0 = graph.Const {value = dense<0> : tensor<3x4xi32>} : () -> tensor<3x4xi32>
  %1 = graph.MatMul %x, %0 : (tensor<2x3xi32>, tensor<3x4xi32>) -> tensor<2x4xi32>
  func.return %1 : tensor<2x4xi32>
}

// CHECK-LABEL: @no_matmul_by_zero__floats(
// CHECK-NEXT: dense<0.0> : tensor<3x4xf32>
// CHECK-NEXT: graph.MatMul %x
// CHECK-NEXT: func.return
func.func @no_matmul_by_zero__floats(%x: tensor<2x3xf32>) -> tensor<2x4xf32> {
  %0 = graph.Const {value = dense<0.0> : tensor<3x4xf32>} : () -> tensor<3x4xf32>
  %1 = graph.MatMul %x, %0 : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  func.return %1 : tensor<2x4xf32>
}

// CHECK-LABEL: @matmul_of_zero(
// CHECK-NEXT: dense<0> : tensor<4x2xi32>
// CHECK-NEXT: func.return
func.func @matmul_of_zero(%x: tensor<3x2xi32>) -> tensor<4x2xi32> {
  %0 = graph.Const {value = dense<0> : tensor<4x3xi32>} : () -> tensor<4x3xi32>
  %1 = graph.MatMul %0, %x : (tensor<4x3xi32>, tensor<3x2xi32>) -> tensor<4x2xi32>
  func.return %1 : tensor<4x2xi32>
}

// CHECK-LABEL: @no_matmul_of_zero__may_not_fit(
// CHECK-NEXT: dense<0> : tensor<4x3xi32>
// CHECK-NEXT: graph.MatMul
// CHECK-NEXT: func.return
func.func @no_matmul_of_zero__may_not_fit(%x: tensor<?x2xi32>) -> tensor<4x2xi32> {
  %0 = graph.Const {value = dense<0> : tensor<4x3xi32>} : () -> tensor<4x3xi32>
  %1 = graph.MatMul %0, %x : (tensor<4x3xi32>, tensor<?x2xi32>) -> tensor<4x2xi32>
  func.return %1 : tensor<4x2xi32>
}

// CHECK-LABEL: @divide_by_constant(
// CHECK-NEXT: dense<[0.25, 0.1]> : tensor<2xf32>
// CHECK-NEXT: graph.Mul %x
// CHECK-NEXT: func.return
func.func @divide_by_constant(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<[4.0, 10.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = graph.RealDiv %x, %0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// CHECK-LABEL: @no_divide_by_constant__subnormal_inverse(
// CHECK-NEXT: dense<[4.0, 3.0e+38]> : tensor<2xf32>
// CHECK-NEXT: graph.RealDiv %x
// CHECK-NEXT: func.return
func.func @no_divide_by_constant__subnormal_inverse(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<[4.0, 3.0e+38]> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = graph.RealDiv %x, %0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// CHECK-LABEL: @no_divide_by_constant__zero(
// CHECK-NEXT: dense<[4.0, 0.0]> : tensor<2xf32>
// CHECK-NEXT: graph.RealDiv %x
// CHECK-NEXT: func.return
func.func @no_divide_by_constant__zero(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<[4.0, 0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = graph.RealDiv %x, %0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// CHECK-LABEL: @unfill_operand(
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.Exp %x
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: func.return
func.func @unfill_operand(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = graph.Shape %x : (tensor<?x3xf32>) -> tensor<2xi32>
  %1 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %2 = graph.Fill %0, %1 : (tensor<2xi32>, tensor<f32>) -> tensor<?x?xf32>
  %3 = graph.Exp %x : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %4 = graph.Sub %2, %3 : (tensor<?x?xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  func.return %4 : tensor<?x3xf32>
}

// CHECK-LABEL: @unfill_operand__ones(
// CHECK-NEXT: graph.Exp %x
// CHECK-NEXT: func.return
func.func @unfill_operand__ones(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = graph.Exp %x : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = graph.OnesLike %x : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %2 = graph.Mul %0, %1 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  func.return %2 : tensor<?x?xf32>
}

// CHECK-LABEL: @unfill_operand__broadcast(
// CHECK-NEXT: dense<0.0> : tensor<f32>
// CHECK-NEXT: graph.SelectV2 %p, %x
// CHECK-NEXT: func.return
func.func @unfill_operand__broadcast(%p: tensor<3xi1>, %x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = graph.Const {value = dense<[2, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.BroadcastTo %p, %0 : (tensor<3xi1>, tensor<2xi32>) -> tensor<2x3xi1>
  %2 = graph.Const {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.SelectV2 %1, %x, %2 : (tensor<2x3xi1>, tensor<2x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  func.return %3 : tensor<2x3xf32>
}

// CHECK-LABEL: @no_unfill_operand__may_not_fit(
// CHECK-NEXT: dense<1> : tensor<2xi32>
// CHECK-NEXT: graph.BroadcastTo %y
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: func.return
func.func @no_unfill_operand__may_not_fit(%y: tensor<?xf32>, %x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = graph.Const {value = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.BroadcastTo %y, %0 : (tensor<?xf32>, tensor<2xi32>) -> tensor<1x1xf32>
  %2 = graph.Mul %1, %x : (tensor<1x1xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  func.return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: @no_unfill_operand__other_shape(
// CHECK-NEXT: graph.OnesLike %y
// CHECK-NEXT: graph.Mul %x
// CHECK-NEXT: func.return
func.func @no_unfill_operand__other_shape(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = graph.OnesLike %y : (tensor<?xf32>) -> tensor<?xf32>
  %1 = graph.Mul %x, %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  func.return %1 : tensor<?xf32>
}

// CHECK-LABEL: @select_constant(
// CHECK-NEXT: graph.Exp %x
// CHECK-NEXT: func.return
func.func @select_constant(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = graph.Exp %x : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %1 = graph.Sin %x : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %2 = graph.Const {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %3 = graph.Select %2, %0, %1 : (tensor<i1>, tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  func.return %3 : tensor<?x3xf32>
}

// CHECK-LABEL: @select_constant__broadcast(
// CHECK-NEXT: dense<[2, 3]> : tensor<2xi64>
// CHECK-NEXT: graph.BroadcastTo %y
// CHECK-NEXT: func.return
func.func @select_constant__broadcast(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = graph.Const {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  %1 = graph.SelectV2 %0, %x, %y : (tensor<i1>, tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  func.return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @no_select_constant__may_broadcast(
// CHECK-NEXT: dense<true> : tensor<i1>
// CHECK-NEXT: graph.SelectV2
// CHECK-NEXT: func.return
func.func @no_select_constant__may_broadcast(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = graph.Const {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %1 = graph.SelectV2 %0, %x, %y : (tensor<i1>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  func.return %1 : tensor<?xf32>
}

// CHECK-LABEL: @no_select_constant__mixed(
// CHECK-NEXT: dense<[true, false]> : tensor<2xi1>
// CHECK-NEXT: graph.Select
// CHECK-NEXT: func.return
func.func @no_select_constant__mixed(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<[true, false]> : tensor<2xi1>} : () -> tensor<2xi1>
  %1 = graph.Select %0, %x, %y : (tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %1 : tensor<2xf32>
}
