// A function is named after the rewrite that fires in it, or with `no_` after one that declines.
// RUN: tfopt --simplify-arithmetic %s | filecheck %s

// --- Signs ---

// CHECK-LABEL: @involution(
// CHECK-NEXT: func.return %x
func.func @involution(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Neg %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Neg %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @involution__through_moves(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<[1, 0]>
// CHECK-NEXT: [[B:%\w+]] = graph.Const {value = dense<24>
// CHECK-NEXT: [[C:%\w+]] = graph.Transpose %x, [[A]]
// CHECK-NEXT: [[D:%\w+]] = graph.Reshape [[C]], [[B]]
// CHECK-NEXT: func.return [[D]]
func.func @involution__through_moves(%x: tensor<4x6xi1>) -> tensor<24xi1> {
  %0 = graph.LogicalNot %x : (tensor<4x6xi1>) -> tensor<4x6xi1>
  %1 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = graph.Transpose %0, %1 : (tensor<4x6xi1>, tensor<2xi32>) -> tensor<6x4xi1>
  %3 = graph.Const {value = dense<24> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.Reshape %2, %3 : (tensor<6x4xi1>, tensor<1xi32>) -> tensor<24xi1>
  %5 = graph.LogicalNot %4 : (tensor<24xi1>) -> tensor<24xi1>
  func.return %5 : tensor<24xi1>
}

// CHECK-LABEL: @no_involution__of_two_functions(
// CHECK-NEXT: graph.Invert
// CHECK-NEXT: graph.Neg
// CHECK-NEXT: func.return
func.func @no_involution__of_two_functions(%x: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %0 = graph.Invert %x : (tensor<4x6xi32>) -> tensor<4x6xi32>
  %1 = graph.Neg %0 : (tensor<4x6xi32>) -> tensor<4x6xi32>
  func.return %1 : tensor<4x6xi32>
}

// CHECK-LABEL: @no_involution__after_a_control(
// CHECK-NEXT: graph.done
// CHECK-NEXT: graph.Neg
// CHECK-NEXT: graph.Neg
// CHECK-NEXT: func.return
func.func @no_involution__after_a_control(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.done %y : tensor<4x6xf32>
  %1 = graph.Neg %x after(%0) : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.Neg %1 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %2 : tensor<4x6xf32>
}

// CHECK-LABEL: @idempotent(
// CHECK-NEXT: [[A:%\w+]] = graph.Relu %x
// CHECK-NEXT: func.return [[A]]
func.func @idempotent(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Relu %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Relu %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @idempotent__check(
// CHECK-NEXT: [[A:%\w+]] = graph.CheckNumerics %x {message = "first"}
// CHECK-NEXT: func.return [[A]]
func.func @idempotent__check(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.CheckNumerics %x {message = "first"} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.CheckNumerics %0 {message = "second"} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_idempotent(
// CHECK-NEXT: graph.Floor
// CHECK-NEXT: graph.Relu
// CHECK-NEXT: func.return
func.func @no_idempotent(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Floor %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Relu %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @add_negation(
// CHECK-NEXT: [[A:%\w+]] = graph.Sub %y, %x
// CHECK-NEXT: func.return [[A]]
func.func @add_negation(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Neg %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.AddV2 %0, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_add_negation(
// CHECK-NEXT: graph.Abs
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
func.func @no_add_negation(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Abs %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.AddV2 %0, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @subtract_negation(
// CHECK-NEXT: [[A:%\w+]] = graph.AddV2 %x, %y
// CHECK-NEXT: func.return [[A]]
func.func @subtract_negation(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Neg %y : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Sub %x, %0 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_subtract_negation__on_the_left(
// CHECK-NEXT: graph.Neg
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: func.return
func.func @no_subtract_negation__on_the_left(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Neg %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Sub %0, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @not_equality(
// CHECK-NEXT: [[A:%\w+]] = graph.NotEqual %x, %y
// CHECK-NEXT: func.return [[A]]
func.func @not_equality(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xi1> {
  %0 = graph.Equal %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xi1>
  %1 = graph.LogicalNot %0 : (tensor<4x6xi1>) -> tensor<4x6xi1>
  func.return %1 : tensor<4x6xi1>
}

// CHECK-LABEL: @not_equality__of_any_shapes(
// CHECK-NEXT: [[A:%\w+]] = graph.Equal %x, %y {incompatible_shape_error = false}
// CHECK-NEXT: func.return [[A]]
func.func @not_equality__of_any_shapes(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<*xi1> {
  %0 = graph.NotEqual %x, %y {incompatible_shape_error = false} : (tensor<?xi32>, tensor<?xi32>) -> tensor<*xi1>
  %1 = graph.LogicalNot %0 : (tensor<*xi1>) -> tensor<*xi1>
  func.return %1 : tensor<*xi1>
}

// CHECK-LABEL: @no_not_equality__shared(
// CHECK-NEXT: graph.Equal
// CHECK-NEXT: graph.LogicalNot
// CHECK-NEXT: func.return
func.func @no_not_equality__shared(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> (tensor<4x6xi1>, tensor<4x6xi1>) {
  %0 = graph.Equal %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xi1>
  %1 = graph.LogicalNot %0 : (tensor<4x6xi1>) -> tensor<4x6xi1>
  func.return %1, %0 : tensor<4x6xi1>, tensor<4x6xi1>
}

// CHECK-LABEL: @not_integer_ordering(
// CHECK-NEXT: [[A:%\w+]] = graph.GreaterEqual %x, %y
// CHECK-NEXT: [[B:%\w+]] = graph.Greater %x, %y
// CHECK-NEXT: [[C:%\w+]] = graph.LessEqual %x, %y
// CHECK-NEXT: [[D:%\w+]] = graph.Less %x, %y
// CHECK-NEXT: func.return [[A]], [[B]], [[C]], [[D]]
func.func @not_integer_ordering(%x: tensor<4x6xi32>, %y: tensor<4x6xi32>) -> (tensor<4x6xi1>, tensor<4x6xi1>, tensor<4x6xi1>, tensor<4x6xi1>) {
  %0 = graph.Less %x, %y : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi1>
  %1 = graph.LogicalNot %0 : (tensor<4x6xi1>) -> tensor<4x6xi1>
  %2 = graph.LessEqual %x, %y : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi1>
  %3 = graph.LogicalNot %2 : (tensor<4x6xi1>) -> tensor<4x6xi1>
  %4 = graph.Greater %x, %y : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi1>
  %5 = graph.LogicalNot %4 : (tensor<4x6xi1>) -> tensor<4x6xi1>
  %6 = graph.GreaterEqual %x, %y : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi1>
  %7 = graph.LogicalNot %6 : (tensor<4x6xi1>) -> tensor<4x6xi1>
  func.return %1, %3, %5, %7 : tensor<4x6xi1>, tensor<4x6xi1>, tensor<4x6xi1>, tensor<4x6xi1>
}

// CHECK-LABEL: @no_not_integer_ordering__of_floats(
// CHECK-NEXT: graph.Less
// CHECK-NEXT: graph.LogicalNot
// CHECK-NEXT: func.return
func.func @no_not_integer_ordering__of_floats(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xi1> {
  %0 = graph.Less %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xi1>
  %1 = graph.LogicalNot %0 : (tensor<4x6xi1>) -> tensor<4x6xi1>
  func.return %1 : tensor<4x6xi1>
}

// --- Sums and products ---

// CHECK-LABEL: @add_numbers(
// CHECK-NEXT: [[A:%\w+]] = graph.AddV2 %x, %y
// CHECK-NEXT: func.return [[A]]
func.func @add_numbers(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Add %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %0 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_add_numbers(
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
func.func @no_add_numbers(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.AddV2 %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %0 : tensor<4x6xf32>
}

// CHECK-LABEL: @single_addend(
// CHECK-NEXT: func.return %x
func.func @single_addend(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.AddN %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %0 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_single_addend(
// CHECK-NEXT: graph.AddN
// CHECK-NEXT: func.return
func.func @no_single_addend(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.AddN %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %0 : tensor<4x6xf32>
}

// CHECK-LABEL: @repeated_addend(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<3.0>
// CHECK-NEXT: [[B:%\w+]] = graph.Mul %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @repeated_addend(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.AddN %x, %x, %x : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %0 : tensor<4x6xf32>
}

// CHECK-LABEL: @repeated_addend__of_integers(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<5>
// CHECK-NEXT: [[B:%\w+]] = graph.Mul %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @repeated_addend__of_integers(%x: tensor<4x6xi8>) -> tensor<4x6xi8> {
  %0 = graph.AddN %x, %x, %x, %x, %x : (tensor<4x6xi8>, tensor<4x6xi8>, tensor<4x6xi8>, tensor<4x6xi8>, tensor<4x6xi8>) -> tensor<4x6xi8>
  func.return %0 : tensor<4x6xi8>
}

// CHECK-LABEL: @no_repeated_addend(
// CHECK-NEXT: graph.AddN
// CHECK-NEXT: func.return
func.func @no_repeated_addend(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.AddN %x, %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %0 : tensor<4x6xf32>
}

// CHECK-LABEL: @square(
// CHECK-NEXT: [[A:%\w+]] = graph.Square %x
// CHECK-NEXT: func.return [[A]]
func.func @square(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Mul %x, %x : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %0 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_square(
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: func.return
func.func @no_square(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Mul %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %0 : tensor<4x6xf32>
}

// CHECK-LABEL: @squared_difference(
// CHECK-NEXT: [[A:%\w+]] = graph.SquaredDifference %x, %y
// CHECK-NEXT: func.return [[A]]
func.func @squared_difference(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Sub %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Square %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_squared_difference__complex(
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: graph.Square
// CHECK-NEXT: func.return
func.func @no_squared_difference__complex(%x: tensor<4x6xcomplex<f32>>, %y: tensor<4x6xcomplex<f32>>) -> tensor<4x6xcomplex<f32>> {
  %0 = graph.Sub %x, %y : (tensor<4x6xcomplex<f32>>, tensor<4x6xcomplex<f32>>) -> tensor<4x6xcomplex<f32>>
  %1 = graph.Square %0 : (tensor<4x6xcomplex<f32>>) -> tensor<4x6xcomplex<f32>>
  func.return %1 : tensor<4x6xcomplex<f32>>
}

// CHECK-LABEL: @no_squared_difference__without_a_kernel(
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: graph.Square
// CHECK-NEXT: func.return
func.func @no_squared_difference__without_a_kernel(%x: tensor<4x6xi8>, %y: tensor<4x6xi8>) -> tensor<4x6xi8> {
  %0 = graph.Sub %x, %y : (tensor<4x6xi8>, tensor<4x6xi8>) -> tensor<4x6xi8>
  %1 = graph.Square %0 : (tensor<4x6xi8>) -> tensor<4x6xi8>
  func.return %1 : tensor<4x6xi8>
}

// CHECK-LABEL: @common_factor__of_integers(
// CHECK-NEXT: [[A:%\w+]] = graph.Sub %a, %b
// CHECK-NEXT: [[B:%\w+]] = graph.Mul [[A]], %x
// CHECK-NEXT: func.return [[B]]
func.func @common_factor__of_integers(%a: tensor<?xi32>, %b: tensor<?xi32>, %x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = graph.Mul %x, %a : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %1 = graph.Mul %b, %x : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %2 = graph.Sub %0, %1 : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  func.return %2 : tensor<?xi32>
}

// CHECK-LABEL: @factor_out_of_add_n__of_integers(
// CHECK-NEXT: [[A:%\w+]] = graph.AddN %a, %b, %c
// CHECK-NEXT: [[B:%\w+]] = graph.Mul [[A]], %x
// CHECK-NEXT: func.return [[B]]
func.func @factor_out_of_add_n__of_integers(%a: tensor<4x6xi32>, %b: tensor<4x6xi32>, %c: tensor<4x6xi32>, %x: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %0 = graph.Mul %x, %a : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  %1 = graph.Mul %b, %x : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  %2 = graph.Mul %c, %x : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  %3 = graph.AddN %0, %1, %2 : (tensor<4x6xi32>, tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  func.return %3 : tensor<4x6xi32>
}

// CHECK-LABEL: @no_factor_out_of_add_n__that_broadcasts(
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: graph.AddN
// CHECK-NEXT: func.return
func.func @no_factor_out_of_add_n__that_broadcasts(%a: tensor<6xi32>, %b: tensor<4x6xi32>, %x: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %0 = graph.Mul %x, %a : (tensor<4x6xi32>, tensor<6xi32>) -> tensor<4x6xi32>
  %1 = graph.Mul %b, %x : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  %2 = graph.AddN %0, %1 : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  func.return %2 : tensor<4x6xi32>
}

// CHECK-LABEL: @regroup_sum__of_integers(
// CHECK-NEXT: [[A:%\w+]] = graph.AddN %a, %b, %c
// CHECK-NEXT: func.return [[A]]
func.func @regroup_sum__of_integers(%a: tensor<4x6xi32>, %b: tensor<4x6xi32>, %c: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %0 = graph.AddV2 %a, %b : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  %1 = graph.AddV2 %0, %c : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  func.return %1 : tensor<4x6xi32>
}

// CHECK-LABEL: @no_regroup_sum__shared(
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
func.func @no_regroup_sum__shared(%a: tensor<4x6xi32>, %b: tensor<4x6xi32>, %c: tensor<4x6xi32>) -> (tensor<4x6xi32>, tensor<4x6xi32>) {
  %0 = graph.AddV2 %a, %b : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  %1 = graph.AddV2 %0, %c : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  func.return %1, %0 : tensor<4x6xi32>, tensor<4x6xi32>
}

// CHECK-LABEL: @no_regroup_sum__of_unknown_sizes(
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
func.func @no_regroup_sum__of_unknown_sizes(%a: tensor<?xi32>, %b: tensor<?xi32>, %c: tensor<?xi32>) -> tensor<?xi32> {
  %0 = graph.AddV2 %a, %b : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %1 = graph.AddV2 %0, %c : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  func.return %1 : tensor<?xi32>
}

// CHECK-LABEL: @no_regroup_sum__across_devices(
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
func.func @no_regroup_sum__across_devices(%a: tensor<4x6xi32>, %b: tensor<4x6xi32>, %c: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %0 = graph.AddV2 %a, %b {device = "/cpu:1"} : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  %1 = graph.AddV2 %0, %c : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  func.return %1 : tensor<4x6xi32>
}

// CHECK-LABEL: @no_regroup_sum__with_a_guard(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: graph.Log
// CHECK-NEXT: func.return
func.func @no_regroup_sum__with_a_guard(%t: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Sub %0, %t : (tensor<f32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.Const {value = dense<1.0e-09> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.AddV2 %1, %2 : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  %4 = graph.Log %3 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %4 : tensor<4x6xf32>
}

// CHECK-LABEL: @regroup_product__of_integers(
// CHECK-NEXT: [[A:%\w+]] = graph.Mul %b, %a
// CHECK-NEXT: [[B:%\w+]] = graph.Mul [[A]], %x
// CHECK-NEXT: func.return [[B]]
func.func @regroup_product__of_integers(%x: tensor<4x6xi32>, %a: tensor<6xi32>, %b: tensor<i32>) -> tensor<4x6xi32> {
  %0 = graph.Mul %x, %a : (tensor<4x6xi32>, tensor<6xi32>) -> tensor<4x6xi32>
  %1 = graph.Mul %0, %b : (tensor<4x6xi32>, tensor<i32>) -> tensor<4x6xi32>
  func.return %1 : tensor<4x6xi32>
}

// --- Powers ---

// CHECK-LABEL: @power_zero(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<1.0>
// CHECK-NEXT: func.return [[A]]
func.func @power_zero(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Const {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Pow %x, %0 : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @power_zero__of_unknown_size(
// CHECK-NEXT: [[A:%\w+]] = graph.OnesLike %x
// CHECK-NEXT: func.return [[A]]
func.func @power_zero__of_unknown_size(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = graph.Const {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Pow %x, %0 : (tensor<?xf32>, tensor<f32>) -> tensor<?xf32>
  func.return %1 : tensor<?xf32>
}

// CHECK-LABEL: @no_power_zero(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Pow
// CHECK-NEXT: func.return
func.func @no_power_zero(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Const {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Pow %0, %x : (tensor<f32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @power_one(
// CHECK-NEXT: func.return %x
func.func @power_one(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Pow %x, %0 : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_power_one__that_broadcasts(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Pow
// CHECK-NEXT: func.return
func.func @no_power_one__that_broadcasts(%x: tensor<?xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %1 = graph.Pow %x, %0 : (tensor<?xf32>, tensor<3xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @power_two(
// CHECK-NEXT: [[A:%\w+]] = graph.Square %x
// CHECK-NEXT: func.return [[A]]
func.func @power_two(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Pow %x, %0 : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @power_two__of_integers(
// CHECK-NEXT: [[A:%\w+]] = graph.Square %x
// CHECK-NEXT: func.return [[A]]
func.func @power_two__of_integers(%x: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %0 = graph.Const {value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.Pow %x, %0 : (tensor<4x6xi32>, tensor<i32>) -> tensor<4x6xi32>
  func.return %1 : tensor<4x6xi32>
}

// CHECK-LABEL: @no_power_two__that_broadcasts(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Pow
// CHECK-NEXT: func.return
func.func @no_power_two__that_broadcasts(%x: tensor<f32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<2.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = graph.Pow %x, %0 : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// CHECK-LABEL: @power_three(
// CHECK-NEXT: [[A:%\w+]] = graph.Square %x
// CHECK-NEXT: [[B:%\w+]] = graph.Mul %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @power_three(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Const {value = dense<3.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Pow %x, %0 : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_power_three__mixed(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Pow
// CHECK-NEXT: func.return
func.func @no_power_three__mixed(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<[3.0, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = graph.Pow %x, %0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// CHECK-LABEL: @power_minus_one(
// CHECK-NEXT: [[A:%\w+]] = graph.Reciprocal %x
// CHECK-NEXT: func.return [[A]]
func.func @power_minus_one(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Const {value = dense<-1.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Pow %x, %0 : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_power_minus_one__of_integers(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Pow
// CHECK-NEXT: func.return
func.func @no_power_minus_one__of_integers(%x: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %0 = graph.Const {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.Pow %x, %0 : (tensor<4x6xi32>, tensor<i32>) -> tensor<4x6xi32>
  func.return %1 : tensor<4x6xi32>
}

// CHECK-LABEL: @divide_by_sqrt(
// CHECK-NEXT: [[A:%\w+]] = graph.Rsqrt %x
// CHECK-NEXT: [[B:%\w+]] = graph.Mul %y, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @divide_by_sqrt(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Sqrt %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.RealDiv %y, %0 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_divide_by_sqrt__without_nans(
// CHECK-NEXT: graph.Sqrt
// CHECK-NEXT: graph.DivNoNan
// CHECK-NEXT: func.return
func.func @no_divide_by_sqrt__without_nans(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Sqrt %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.DivNoNan %y, %0 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @xdivy_by_sqrt(
// CHECK-NEXT: [[A:%\w+]] = graph.Rsqrt %x
// CHECK-NEXT: [[B:%\w+]] = graph.MulNoNan [[A]], %y
// CHECK-NEXT: func.return [[B]]
func.func @xdivy_by_sqrt(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Sqrt %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Xdivy %y, %0 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_xdivy_by_sqrt__shared(
// CHECK-NEXT: graph.Sqrt
// CHECK-NEXT: graph.Xdivy
// CHECK-NEXT: func.return
func.func @no_xdivy_by_sqrt__shared(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> (tensor<4x6xf32>, tensor<4x6xf32>) {
  %0 = graph.Sqrt %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Xdivy %y, %0 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1, %0 : tensor<4x6xf32>, tensor<4x6xf32>
}

// CHECK-LABEL: @log_one_plus(
// CHECK-NEXT: [[A:%\w+]] = graph.Log1p %x
// CHECK-NEXT: func.return [[A]]
func.func @log_one_plus(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.AddV2 %0, %x : (tensor<f32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.Log %1 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %2 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_log_one_plus__that_broadcasts(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: graph.Log
// CHECK-NEXT: func.return
func.func @no_log_one_plus__that_broadcasts(%x: tensor<f32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = graph.AddV2 %0, %x : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = graph.Log %1 : (tensor<2xf32>) -> tensor<2xf32>
  func.return %2 : tensor<2xf32>
}

// CHECK-LABEL: @no_log_one_plus__shared(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: graph.Log
// CHECK-NEXT: func.return
func.func @no_log_one_plus__shared(%x: tensor<4x6xf32>) -> (tensor<4x6xf32>, tensor<4x6xf32>) {
  %0 = graph.Const {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.AddV2 %0, %x : (tensor<f32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.Log %1 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %2, %1 : tensor<4x6xf32>, tensor<4x6xf32>
}

// CHECK-LABEL: @exp_minus_one(
// CHECK-NEXT: [[A:%\w+]] = graph.Expm1 %x
// CHECK-NEXT: func.return [[A]]
func.func @exp_minus_one(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Exp %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Const {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %2 = graph.Sub %0, %1 : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  func.return %2 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_exp_minus_one__that_broadcasts(
// CHECK-NEXT: graph.Exp
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: func.return
func.func @no_exp_minus_one__that_broadcasts(%x: tensor<f32>) -> tensor<2xf32> {
  %0 = graph.Exp %x : (tensor<f32>) -> tensor<f32>
  %1 = graph.Const {value = dense<1.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %2 = graph.Sub %0, %1 : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %2 : tensor<2xf32>
}

// --- Extrema ---

// CHECK-LABEL: @extreme_of_monotonic(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<1>
// CHECK-NEXT: [[B:%\w+]] = graph.Max %x, [[A]]
// CHECK-NEXT: [[C:%\w+]] = graph.Tanh [[B]]
// CHECK-NEXT: func.return [[C]]
func.func @extreme_of_monotonic(%x: tensor<4x6xf32>) -> tensor<4xf32> {
  %0 = graph.Tanh %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.Max %0, %1 : (tensor<4x6xf32>, tensor<i32>) -> tensor<4xf32>
  func.return %2 : tensor<4xf32>
}

// CHECK-LABEL: @extreme_of_monotonic__falling(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<-1>
// CHECK-NEXT: [[B:%\w+]] = graph.Min %x, [[A]] {keep_dims = true}
// CHECK-NEXT: [[C:%\w+]] = graph.Neg [[B]]
// CHECK-NEXT: func.return [[C]]
func.func @extreme_of_monotonic__falling(%x: tensor<?x6xf32>) -> tensor<?x1xf32> {
  %0 = graph.Neg %x : (tensor<?x6xf32>) -> tensor<?x6xf32>
  %1 = graph.Const {value = dense<-1> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Max %0, %1 {keep_dims = true} : (tensor<?x6xf32>, tensor<1xi32>) -> tensor<?x1xf32>
  func.return %2 : tensor<?x1xf32>
}

// CHECK-LABEL: @no_extreme_of_monotonic__maybe_empty(
// CHECK-NEXT: graph.Tanh
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Max
// CHECK-NEXT: func.return
func.func @no_extreme_of_monotonic__maybe_empty(%x: tensor<?x6xf32>) -> tensor<6xf32> {
  %0 = graph.Tanh %x : (tensor<?x6xf32>) -> tensor<?x6xf32>
  %1 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.Max %0, %1 : (tensor<?x6xf32>, tensor<i32>) -> tensor<6xf32>
  func.return %2 : tensor<6xf32>
}

// CHECK-LABEL: @no_extreme_of_monotonic__of_squares(
// CHECK-NEXT: graph.Square
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Max
// CHECK-NEXT: func.return
func.func @no_extreme_of_monotonic__of_squares(%x: tensor<4x6xf32>) -> tensor<4xf32> {
  %0 = graph.Square %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.Max %0, %1 : (tensor<4x6xf32>, tensor<i32>) -> tensor<4xf32>
  func.return %2 : tensor<4xf32>
}

// CHECK-LABEL: @no_extreme_of_monotonic__of_integers(
// CHECK-NEXT: graph.Neg
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Max
// CHECK-NEXT: func.return
func.func @no_extreme_of_monotonic__of_integers(%x: tensor<4x6xi32>) -> tensor<4xi32> {
  %0 = graph.Neg %x : (tensor<4x6xi32>) -> tensor<4x6xi32>
  %1 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.Max %0, %1 : (tensor<4x6xi32>, tensor<i32>) -> tensor<4xi32>
  func.return %2 : tensor<4xi32>
}

// --- Transposes ---

// CHECK-LABEL: @conjugate_of_reals(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<[1, 0]>
// CHECK-NEXT: [[B:%\w+]] = graph.Transpose %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @conjugate_of_reals(%x: tensor<4x6xf32>) -> tensor<6x4xf32> {
  %0 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.ConjugateTranspose %x, %0 : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<6x4xf32>
  func.return %1 : tensor<6x4xf32>
}

// CHECK-LABEL: @no_conjugate_of_reals(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.ConjugateTranspose
// CHECK-NEXT: func.return
func.func @no_conjugate_of_reals(%x: tensor<4x6xcomplex<f32>>) -> tensor<6x4xcomplex<f32>> {
  %0 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.ConjugateTranspose %x, %0 : (tensor<4x6xcomplex<f32>>, tensor<2xi32>) -> tensor<6x4xcomplex<f32>>
  func.return %1 : tensor<6x4xcomplex<f32>>
}

// CHECK-LABEL: @conjugate_of_transpose(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<[1, 0]>
// CHECK-NEXT: [[B:%\w+]] = graph.ConjugateTranspose %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @conjugate_of_transpose(%x: tensor<4x6xcomplex<f32>>) -> tensor<6x4xcomplex<f32>> {
  %0 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Transpose %x, %0 : (tensor<4x6xcomplex<f32>>, tensor<2xi32>) -> tensor<6x4xcomplex<f32>>
  %2 = graph.Conj %1 : (tensor<6x4xcomplex<f32>>) -> tensor<6x4xcomplex<f32>>
  func.return %2 : tensor<6x4xcomplex<f32>>
}

// CHECK-LABEL: @no_conjugate_of_transpose__shared(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Transpose
// CHECK-NEXT: graph.Conj
// CHECK-NEXT: func.return
func.func @no_conjugate_of_transpose__shared(%x: tensor<4x6xcomplex<f32>>) -> (tensor<6x4xcomplex<f32>>, tensor<6x4xcomplex<f32>>) {
  %0 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Transpose %x, %0 : (tensor<4x6xcomplex<f32>>, tensor<2xi32>) -> tensor<6x4xcomplex<f32>>
  %2 = graph.Conj %1 : (tensor<6x4xcomplex<f32>>) -> tensor<6x4xcomplex<f32>>
  func.return %2, %1 : tensor<6x4xcomplex<f32>>, tensor<6x4xcomplex<f32>>
}

// CHECK-LABEL: @transpose_of_conjugate(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<[1, 0]>
// CHECK-NEXT: [[B:%\w+]] = graph.Transpose %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @transpose_of_conjugate(%x: tensor<4x6xcomplex<f32>>) -> tensor<6x4xcomplex<f32>> {
  %0 = graph.Conj %x : (tensor<4x6xcomplex<f32>>) -> tensor<4x6xcomplex<f32>>
  %1 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = graph.ConjugateTranspose %0, %1 : (tensor<4x6xcomplex<f32>>, tensor<2xi32>) -> tensor<6x4xcomplex<f32>>
  func.return %2 : tensor<6x4xcomplex<f32>>
}

// CHECK-LABEL: @no_transpose_of_conjugate(
// CHECK-NEXT: graph.Neg
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Transpose
// CHECK-NEXT: func.return
func.func @no_transpose_of_conjugate(%x: tensor<4x6xcomplex<f32>>) -> tensor<6x4xcomplex<f32>> {
  %0 = graph.Neg %x : (tensor<4x6xcomplex<f32>>) -> tensor<4x6xcomplex<f32>>
  %1 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = graph.Transpose %0, %1 : (tensor<4x6xcomplex<f32>>, tensor<2xi32>) -> tensor<6x4xcomplex<f32>>
  func.return %2 : tensor<6x4xcomplex<f32>>
}

// CHECK-LABEL: @merge_transposes(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<[1, 0, 2]>
// CHECK-NEXT: [[B:%\w+]] = graph.Transpose %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @merge_transposes(%x: tensor<2x3x4xf32>) -> tensor<3x2x4xf32> {
  %0 = graph.Const {value = dense<[1, 2, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %1 = graph.Transpose %x, %0 : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  %2 = graph.Const {value = dense<[0, 2, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %3 = graph.Transpose %1, %2 : (tensor<3x4x2xf32>, tensor<3xi32>) -> tensor<3x2x4xf32>
  func.return %3 : tensor<3x2x4xf32>
}

// CHECK-LABEL: @merge_transposes__inverse(
// CHECK-NEXT: [[A:%\w+]] = graph.Conj %x
// CHECK-NEXT: func.return [[A]]
func.func @merge_transposes__inverse(%x: tensor<2x3x4xcomplex<f32>>) -> tensor<2x3x4xcomplex<f32>> {
  %0 = graph.Const {value = dense<[1, 2, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %1 = graph.ConjugateTranspose %x, %0 : (tensor<2x3x4xcomplex<f32>>, tensor<3xi32>) -> tensor<3x4x2xcomplex<f32>>
  %2 = graph.Const {value = dense<[2, 0, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %3 = graph.Transpose %1, %2 : (tensor<3x4x2xcomplex<f32>>, tensor<3xi32>) -> tensor<2x3x4xcomplex<f32>>
  func.return %3 : tensor<2x3x4xcomplex<f32>>
}

// CHECK-LABEL: @no_merge_transposes(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Transpose
// CHECK-NEXT: graph.Exp
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Transpose
// CHECK-NEXT: func.return
func.func @no_merge_transposes(%x: tensor<2x3x4xf32>) -> tensor<3x2x4xf32> {
  %0 = graph.Const {value = dense<[1, 2, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %1 = graph.Transpose %x, %0 : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  %2 = graph.Exp %1 : (tensor<3x4x2xf32>) -> tensor<3x4x2xf32>
  %3 = graph.Const {value = dense<[0, 2, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %4 = graph.Transpose %2, %3 : (tensor<3x4x2xf32>, tensor<3xi32>) -> tensor<3x2x4xf32>
  func.return %4 : tensor<3x2x4xf32>
}

// CHECK-LABEL: @identity_transpose(
// CHECK-NEXT: func.return %x
func.func @identity_transpose(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = graph.Const {value = dense<[0, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Transpose %x, %0 : (tensor<?x?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  func.return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: @no_identity_transpose(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Transpose
// CHECK-NEXT: func.return
func.func @no_identity_transpose(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Transpose %x, %0 : (tensor<4x4xf32>, tensor<2xi32>) -> tensor<4x4xf32>
  func.return %1 : tensor<4x4xf32>
}

// CHECK-LABEL: @transposed_left(
// CHECK-NEXT: [[A:%\w+]] = graph.MatMul %x, %y {transpose_a = true}
// CHECK-NEXT: func.return [[A]]
func.func @transposed_left(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<6x6xf32> {
  %0 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Transpose %x, %0 : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<6x4xf32>
  %2 = graph.MatMul %1, %y : (tensor<6x4xf32>, tensor<4x6xf32>) -> tensor<6x6xf32>
  func.return %2 : tensor<6x6xf32>
}

// CHECK-LABEL: @transposed_left__of_batches(
// CHECK-NEXT: [[A:%\w+]] = graph.BatchMatMulV2 %x, %y {adj_x = true}
// CHECK-NEXT: func.return [[A]]
func.func @transposed_left__of_batches(%x: tensor<2x4x6xf32>, %y: tensor<2x4x6xf32>) -> tensor<2x6x6xf32> {
  %0 = graph.Const {value = dense<[0, 2, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %1 = graph.Transpose %x, %0 : (tensor<2x4x6xf32>, tensor<3xi32>) -> tensor<2x6x4xf32>
  %2 = graph.BatchMatMulV2 %1, %y : (tensor<2x6x4xf32>, tensor<2x4x6xf32>) -> tensor<2x6x6xf32>
  func.return %2 : tensor<2x6x6xf32>
}

// CHECK-LABEL: @no_transposed_left__of_unknown_rank(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Transpose
// CHECK-NEXT: graph.BatchMatMulV2
// CHECK-NEXT: func.return
func.func @no_transposed_left__of_unknown_rank(%x: tensor<*xf32>, %y: tensor<*xf32>) -> tensor<*xf32> {
  %0 = graph.Const {value = dense<[0, 2, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %1 = graph.Transpose %x, %0 : (tensor<*xf32>, tensor<3xi32>) -> tensor<?x?x?xf32>
  %2 = graph.BatchMatMulV2 %1, %y : (tensor<?x?x?xf32>, tensor<*xf32>) -> tensor<*xf32>
  func.return %2 : tensor<*xf32>
}

// CHECK-LABEL: @transposed_right(
// CHECK-NEXT: [[A:%\w+]] = graph.MatMul %x, %y
// CHECK-NEXT: func.return [[A]]
func.func @transposed_right(%x: tensor<4x6xf32>, %y: tensor<6x2xf32>) -> tensor<4x2xf32> {
  %0 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Transpose %y, %0 : (tensor<6x2xf32>, tensor<2xi32>) -> tensor<2x6xf32>
  %2 = graph.MatMul %x, %1 {transpose_b = true} : (tensor<4x6xf32>, tensor<2x6xf32>) -> tensor<4x2xf32>
  func.return %2 : tensor<4x2xf32>
}

// CHECK-LABEL: @no_transposed_right__of_the_batch(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Transpose
// CHECK-NEXT: graph.BatchMatMulV2
// CHECK-NEXT: func.return
func.func @no_transposed_right__of_the_batch(%x: tensor<3x3x3xf32>, %y: tensor<3x3x3xf32>) -> tensor<3x3x3xf32> {
  %0 = graph.Const {value = dense<[1, 0, 2]> : tensor<3xi32>} : () -> tensor<3xi32>
  %1 = graph.Transpose %y, %0 : (tensor<3x3x3xf32>, tensor<3xi32>) -> tensor<3x3x3xf32>
  %2 = graph.BatchMatMulV2 %x, %1 : (tensor<3x3x3xf32>, tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  func.return %2 : tensor<3x3x3xf32>
}

// --- Conversions ---

// CHECK-LABEL: @same_type(
// CHECK-NEXT: func.return %x, %x
func.func @same_type(%x: tensor<4x6xf32>) -> (tensor<4x6xf32>, tensor<4x6xf32>) {
  %0 = graph.Cast %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Bitcast %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %0, %1 : tensor<4x6xf32>, tensor<4x6xf32>
}

// CHECK-LABEL: @no_same_type(
// CHECK-NEXT: graph.Bitcast
// CHECK-NEXT: func.return
func.func @no_same_type(%x: tensor<4x6xf32>) -> tensor<4x6xi32> {
  %0 = graph.Bitcast %x : (tensor<4x6xf32>) -> tensor<4x6xi32>
  func.return %0 : tensor<4x6xi32>
}

// CHECK-LABEL: @cast_and_back(
// CHECK-NEXT: func.return %x
func.func @cast_and_back(%x: tensor<4x6xf16>) -> tensor<4x6xf16> {
  %0 = graph.Cast %x : (tensor<4x6xf16>) -> tensor<4x6xf32>
  %1 = graph.Cast %0 : (tensor<4x6xf32>) -> tensor<4x6xf16>
  func.return %1 : tensor<4x6xf16>
}

// CHECK-LABEL: @no_cast_and_back__lossy(
// CHECK-NEXT: graph.Cast
// CHECK-NEXT: graph.Cast
// CHECK-NEXT: func.return
func.func @no_cast_and_back__lossy(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Cast %x : (tensor<4x6xf32>) -> tensor<4x6xf16>
  %1 = graph.Cast %0 : (tensor<4x6xf16>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @merge_bitcasts(
// CHECK-NEXT: [[A:%\w+]] = graph.Bitcast %x
// CHECK-NEXT: func.return [[A]]
func.func @merge_bitcasts(%x: tensor<4x6xf32>) -> tensor<4x6x4xi8> {
  %0 = graph.Bitcast %x : (tensor<4x6xf32>) -> tensor<4x6xi32>
  %1 = graph.Bitcast %0 : (tensor<4x6xi32>) -> tensor<4x6x4xi8>
  func.return %1 : tensor<4x6x4xi8>
}

// CHECK-LABEL: @no_merge_bitcasts__of_three_widths(
// CHECK-NEXT: graph.Bitcast
// CHECK-NEXT: graph.Bitcast
// CHECK-NEXT: func.return
func.func @no_merge_bitcasts__of_three_widths(%x: tensor<4x6xf32>) -> tensor<4x6x2x2xi8> {
  %0 = graph.Bitcast %x : (tensor<4x6xf32>) -> tensor<4x6x2xi16>
  %1 = graph.Bitcast %0 : (tensor<4x6x2xi16>) -> tensor<4x6x2x2xi8>
  func.return %1 : tensor<4x6x2x2xi8>
}

// CHECK-LABEL: @widen_last(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<[1, 0]>
// CHECK-NEXT: [[B:%\w+]] = graph.Transpose %x, [[A]]
// CHECK-NEXT: [[C:%\w+]] = graph.Cast [[B]]
// CHECK-NEXT: func.return [[C]]
func.func @widen_last(%x: tensor<4x6xui8>) -> tensor<6x4xf32> {
  %0 = graph.Cast %x : (tensor<4x6xui8>) -> tensor<4x6xf32>
  %1 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = graph.Transpose %0, %1 : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<6x4xf32>
  func.return %2 : tensor<6x4xf32>
}

// CHECK-LABEL: @no_widen_last__narrowing(
// CHECK-NEXT: graph.Cast
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Transpose
// CHECK-NEXT: func.return
func.func @no_widen_last__narrowing(%x: tensor<4x6xf32>) -> tensor<6x4xf16> {
  %0 = graph.Cast %x : (tensor<4x6xf32>) -> tensor<4x6xf16>
  %1 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = graph.Transpose %0, %1 : (tensor<4x6xf16>, tensor<2xi32>) -> tensor<6x4xf16>
  func.return %2 : tensor<6x4xf16>
}

// CHECK-LABEL: @narrow_first(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<1>
// CHECK-NEXT: [[B:%\w+]] = graph.Cast %x
// CHECK-NEXT: [[C:%\w+]] = graph.ReverseV2 [[B]], [[A]]
// CHECK-NEXT: func.return [[C]]
func.func @narrow_first(%x: tensor<4x6xf32>) -> tensor<4x6xf16> {
  %0 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %1 = graph.ReverseV2 %x, %0 : (tensor<4x6xf32>, tensor<1xi32>) -> tensor<4x6xf32>
  %2 = graph.Cast %1 : (tensor<4x6xf32>) -> tensor<4x6xf16>
  func.return %2 : tensor<4x6xf16>
}

// CHECK-LABEL: @no_narrow_first__widening(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Transpose
// CHECK-NEXT: graph.Cast
// CHECK-NEXT: func.return
func.func @no_narrow_first__widening(%x: tensor<4x6xf32>) -> tensor<6x4xf64> {
  %0 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Transpose %x, %0 : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<6x4xf32>
  %2 = graph.Cast %1 : (tensor<6x4xf32>) -> tensor<6x4xf64>
  func.return %2 : tensor<6x4xf64>
}

// --- Reshapes ---

// CHECK-LABEL: @unchanged_shape(
// CHECK-NEXT: func.return %x
func.func @unchanged_shape(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Const {value = dense<[4, 6]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.BroadcastTo %x, %0 : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @unchanged_shape__of_a_batch(
// CHECK-NEXT: func.return %x
func.func @unchanged_shape__of_a_batch(%x: tensor<?x6xf32>) -> tensor<?x6xf32> {
  %0 = graph.Const {value = dense<[-1, 6]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Reshape %x, %0 : (tensor<?x6xf32>, tensor<2xi32>) -> tensor<?x6xf32>
  func.return %1 : tensor<?x6xf32>
}

// CHECK-LABEL: @no_unchanged_shape__of_unknown_size(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.BroadcastTo
// CHECK-NEXT: func.return
func.func @no_unchanged_shape__of_unknown_size(%x: tensor<?xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<3> : tensor<1xi32>} : () -> tensor<1xi32>
  %1 = graph.BroadcastTo %x, %0 : (tensor<?xf32>, tensor<1xi32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @merge_reshapes(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<[3, 8]>
// CHECK-NEXT: [[B:%\w+]] = graph.Exp %x
// CHECK-NEXT: [[C:%\w+]] = graph.Reshape [[B]], [[A]]
// CHECK-NEXT: func.return [[C]]
func.func @merge_reshapes(%x: tensor<4x6xf32>) -> tensor<3x8xf32> {
  %0 = graph.Const {value = dense<[2, 12]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Reshape %x, %0 : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<2x12xf32>
  %2 = graph.Exp %1 : (tensor<2x12xf32>) -> tensor<2x12xf32>
  %3 = graph.Const {value = dense<[3, 8]> : tensor<2xi32>} : () -> tensor<2xi32>
  %4 = graph.Reshape %2, %3 : (tensor<2x12xf32>, tensor<2xi32>) -> tensor<3x8xf32>
  func.return %4 : tensor<3x8xf32>
}

// CHECK-LABEL: @merge_reshapes__undone(
// CHECK-NEXT: [[A:%\w+]] = graph.Relu %x
// CHECK-NEXT: func.return [[A]]
func.func @merge_reshapes__undone(%x: tensor<?x6xf32>) -> tensor<?x6xf32> {
  %0 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.ExpandDims %x, %0 : (tensor<?x6xf32>, tensor<i32>) -> tensor<?x1x6xf32>
  %2 = graph.Relu %1 : (tensor<?x1x6xf32>) -> tensor<?x1x6xf32>
  %3 = graph.Squeeze %2 {squeeze_dims = array<i64: 1>} : (tensor<?x1x6xf32>) -> tensor<?x6xf32>
  func.return %3 : tensor<?x6xf32>
}

// CHECK-LABEL: @no_merge_reshapes__that_may_fail(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Reshape
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Reshape
// CHECK-NEXT: func.return
func.func @no_merge_reshapes__that_may_fail(%x: tensor<?xf32>) -> tensor<1x?xf32> {
  %0 = graph.Const {value = dense<[-1, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Reshape %x, %0 : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x3xf32>
  %2 = graph.Const {value = dense<[1, -1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %3 = graph.Reshape %1, %2 : (tensor<?x3xf32>, tensor<2xi32>) -> tensor<1x?xf32>
  func.return %3 : tensor<1x?xf32>
}

// CHECK-LABEL: @times_ones(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<[4, 3]>
// CHECK-NEXT: [[B:%\w+]] = graph.BroadcastTo %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @times_ones(%x: tensor<4x1xf32>) -> tensor<4x3xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %1 = graph.Mul %x, %0 : (tensor<4x1xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  func.return %1 : tensor<4x3xf32>
}

// CHECK-LABEL: @no_times_ones__of_unknown_size(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: func.return
func.func @no_times_ones__of_unknown_size(%x: tensor<?xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %1 = graph.Mul %x, %0 : (tensor<?xf32>, tensor<3xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @pack_of_copies(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<[3, 4, 6]>
// CHECK-NEXT: [[B:%\w+]] = graph.BroadcastTo %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @pack_of_copies(%x: tensor<4x6xf32>) -> tensor<3x4x6xf32> {
  %0 = graph.Pack %x, %x, %x : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<3x4x6xf32>
  func.return %0 : tensor<3x4x6xf32>
}

// CHECK-LABEL: @pack_of_copies__nested(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<[4, 1, 6, 1]>
// CHECK-NEXT: [[B:%\w+]] = graph.Reshape %x, [[A]]
// CHECK-NEXT: [[C:%\w+]] = graph.Const {value = dense<[4, 2, 6, 3]>
// CHECK-NEXT: [[D:%\w+]] = graph.BroadcastTo [[B]], [[C]]
// CHECK-NEXT: func.return [[D]]
func.func @pack_of_copies__nested(%x: tensor<4x6xf32>) -> tensor<4x2x6x3xf32> {
  %0 = graph.Pack %x, %x {axis = 1 : i64} : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x2x6xf32>
  %1 = graph.Pack %0, %0, %0 {axis = -1 : i64} : (tensor<4x2x6xf32>, tensor<4x2x6xf32>, tensor<4x2x6xf32>) -> tensor<4x2x6x3xf32>
  func.return %1 : tensor<4x2x6x3xf32>
}

// CHECK-LABEL: @no_pack_of_copies__at_more_cost(
// CHECK-NEXT: graph.Pack
// CHECK-NEXT: func.return
func.func @no_pack_of_copies__at_more_cost(%x: tensor<4x6xf32>) -> tensor<4x2x6xf32> {
  %0 = graph.Pack %x, %x {axis = 1 : i64} : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x2x6xf32>
  func.return %0 : tensor<4x2x6xf32>
}

// CHECK-LABEL: @no_pack_of_copies__mixed(
// CHECK-NEXT: graph.Pack
// CHECK-NEXT: func.return
func.func @no_pack_of_copies__mixed(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<3x4x6xf32> {
  %0 = graph.Pack %x, %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<3x4x6xf32>
  func.return %0 : tensor<3x4x6xf32>
}

// CHECK-LABEL: @tile_fewer_dimensions(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<[2, 6, 12, 5]>
// CHECK-NEXT: [[B:%\w+]] = graph.Const {value = dense<[6, 4, 5]>
// CHECK-NEXT: [[C:%\w+]] = graph.Reshape %x, [[B]]
// CHECK-NEXT: [[D:%\w+]] = graph.Const {value = dense<[1, 2, 3]>
// CHECK-NEXT: [[E:%\w+]] = graph.Tile [[C]], [[D]]
// CHECK-NEXT: [[F:%\w+]] = graph.Reshape [[E]], [[A]]
// CHECK-NEXT: func.return [[F]]
func.func @tile_fewer_dimensions(%x: tensor<2x3x4x5xf32>) -> tensor<2x6x12x5xf32> {
  %0 = graph.Const {value = dense<[2, 3, 1, 4, 1, 5]> : tensor<6xi32>} : () -> tensor<6xi32>
  %1 = graph.Reshape %x, %0 : (tensor<2x3x4x5xf32>, tensor<6xi32>) -> tensor<2x3x1x4x1x5xf32>
  %2 = graph.Const {value = dense<[1, 1, 2, 1, 3, 1]> : tensor<6xi32>} : () -> tensor<6xi32>
  %3 = graph.Tile %1, %2 : (tensor<2x3x1x4x1x5xf32>, tensor<6xi32>) -> tensor<2x3x2x4x3x5xf32>
  %4 = graph.Const {value = dense<[2, 6, 12, 5]> : tensor<4xi32>} : () -> tensor<4xi32>
  %5 = graph.Reshape %3, %4 : (tensor<2x3x2x4x3x5xf32>, tensor<4xi32>) -> tensor<2x6x12x5xf32>
  func.return %5 : tensor<2x6x12x5xf32>
}

// CHECK-LABEL: @no_tile_fewer_dimensions(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Reshape
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Tile
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Reshape
// CHECK-NEXT: func.return
func.func @no_tile_fewer_dimensions(%x: tensor<4x6xf32>) -> tensor<8x6xf32> {
  %0 = graph.Const {value = dense<[4, 1, 6]> : tensor<3xi32>} : () -> tensor<3xi32>
  %1 = graph.Reshape %x, %0 : (tensor<4x6xf32>, tensor<3xi32>) -> tensor<4x1x6xf32>
  %2 = graph.Const {value = dense<[1, 2, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %3 = graph.Tile %1, %2 : (tensor<4x1x6xf32>, tensor<3xi32>) -> tensor<4x2x6xf32>
  %4 = graph.Const {value = dense<[8, 6]> : tensor<2xi32>} : () -> tensor<2xi32>
  %5 = graph.Reshape %3, %4 : (tensor<4x2x6xf32>, tensor<2xi32>) -> tensor<8x6xf32>
  func.return %5 : tensor<8x6xf32>
}

// --- Pieces ---

// CHECK-LABEL: @unary_after_join(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<0>
// CHECK-NEXT: [[B:%\w+]] = graph.ConcatV2 %x, %y, [[A]]
// CHECK-NEXT: [[C:%\w+]] = graph.Neg [[B]]
// CHECK-NEXT: [[D:%\w+]] = graph.Exp [[C]]
// CHECK-NEXT: func.return [[D]]
func.func @unary_after_join(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<8x6xf32> {
  %0 = graph.Neg %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Exp %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.Neg %y : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %3 = graph.Exp %2 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %4 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %5 = graph.ConcatV2 %1, %3, %4 : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<i32>) -> tensor<8x6xf32>
  func.return %5 : tensor<8x6xf32>
}

// CHECK-LABEL: @unary_after_join__axis_first(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<1>
// CHECK-NEXT: [[B:%\w+]] = graph.Concat [[A]], %x, %y
// CHECK-NEXT: [[C:%\w+]] = graph.Tanh [[B]]
// CHECK-NEXT: func.return [[C]]
func.func @unary_after_join__axis_first(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x12xf32> {
  %0 = graph.Tanh %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Tanh %y : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %3 = graph.Concat %2, %0, %1 : (tensor<i32>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x12xf32>
  func.return %3 : tensor<4x12xf32>
}

// CHECK-LABEL: @no_unary_after_join__of_two_slopes(
// CHECK-NEXT: graph.LeakyRelu
// CHECK-NEXT: graph.LeakyRelu
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.ConcatV2
// CHECK-NEXT: func.return
func.func @no_unary_after_join__of_two_slopes(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<8x6xf32> {
  %0 = graph.LeakyRelu %x {alpha = 5.000000e-01 : f32} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.LeakyRelu %y : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %3 = graph.ConcatV2 %0, %1, %2 : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<i32>) -> tensor<8x6xf32>
  func.return %3 : tensor<8x6xf32>
}

// CHECK-LABEL: @no_unary_after_join__of_layers(
// CHECK-NEXT: graph.MatMul
// CHECK-NEXT: graph.Relu
// CHECK-NEXT: graph.MatMul
// CHECK-NEXT: graph.Relu
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.ConcatV2
// CHECK-NEXT: func.return
func.func @no_unary_after_join__of_layers(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>, %w: tensor<6x2xf32>) -> tensor<8x2xf32> {
  %0 = graph.MatMul %x, %w : (tensor<4x6xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
  %1 = graph.Relu %0 : (tensor<4x2xf32>) -> tensor<4x2xf32>
  %2 = graph.MatMul %y, %w : (tensor<4x6xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
  %3 = graph.Relu %2 : (tensor<4x2xf32>) -> tensor<4x2xf32>
  %4 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %5 = graph.ConcatV2 %1, %3, %4 : (tensor<4x2xf32>, tensor<4x2xf32>, tensor<i32>) -> tensor<8x2xf32>
  func.return %5 : tensor<8x2xf32>
}

// CHECK-LABEL: @unary_before_split(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<1>
// CHECK-NEXT: [[B:%\w+]] = graph.Neg %x
// CHECK-NEXT: [[C:%\w+]] = graph.Exp [[B]]
// CHECK-NEXT: [[D:%\w+]], [[E:%\w+]] = graph.Split [[A]], [[C]] {num_split = 2 : i64}
// CHECK-NEXT: func.return [[D]], [[E]]
func.func @unary_before_split(%x: tensor<4x6xf32>) -> (tensor<4x3xf32>, tensor<4x3xf32>) {
  %0 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %1, %2 = graph.Split %0, %x {num_split = 2 : i64} : (tensor<i32>, tensor<4x6xf32>) -> (tensor<4x3xf32>, tensor<4x3xf32>)
  %3 = graph.Neg %1 : (tensor<4x3xf32>) -> tensor<4x3xf32>
  %4 = graph.Exp %3 : (tensor<4x3xf32>) -> tensor<4x3xf32>
  %5 = graph.Neg %2 : (tensor<4x3xf32>) -> tensor<4x3xf32>
  %6 = graph.Exp %5 : (tensor<4x3xf32>) -> tensor<4x3xf32>
  func.return %4, %6 : tensor<4x3xf32>, tensor<4x3xf32>
}

// CHECK-LABEL: @no_unary_before_split(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Split
// CHECK-NEXT: graph.Exp
// CHECK-NEXT: func.return
func.func @no_unary_before_split(%x: tensor<4x6xf32>) -> (tensor<4x3xf32>, tensor<4x3xf32>) {
  %0 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %1, %2 = graph.Split %0, %x {num_split = 2 : i64} : (tensor<i32>, tensor<4x6xf32>) -> (tensor<4x3xf32>, tensor<4x3xf32>)
  %3 = graph.Exp %1 : (tensor<4x3xf32>) -> tensor<4x3xf32>
  func.return %3, %2 : tensor<4x3xf32>, tensor<4x3xf32>
}

// CHECK-LABEL: @slice_of_pack(
// CHECK-NEXT: func.return %y
func.func @slice_of_pack(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>, %z: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Pack %x, %y, %z : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<3x4x6xf32>
  %1 = graph.Const {value = dense<-2> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {shrink_axis_mask = 1 : i64} : (tensor<3x4x6xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4x6xf32>
  func.return %4 : tensor<4x6xf32>
}

// CHECK-LABEL: @slice_of_pack__keeping_the_axis(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<1>
// CHECK-NEXT: [[B:%\w+]] = graph.ExpandDims %z, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @slice_of_pack__keeping_the_axis(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>, %z: tensor<4x6xf32>) -> tensor<4x1x6xf32> {
  %0 = graph.Pack %x, %y, %z {axis = 1 : i64} : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x3x6xf32>
  %1 = graph.Const {value = dense<[0, 2, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %2 = graph.Const {value = dense<[4, 1, -1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %3 = graph.Slice %0, %1, %2 : (tensor<4x3x6xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<4x1x6xf32>
  func.return %3 : tensor<4x1x6xf32>
}

// CHECK-LABEL: @slice_of_pack__after_an_ellipsis(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<2>
// CHECK-NEXT: [[B:%\w+]] = graph.ExpandDims %y, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @slice_of_pack__after_an_ellipsis(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>, %z: tensor<4x6xf32>) -> tensor<4x6x1xf32> {
  %0 = graph.Pack %x, %y, %z {axis = -1 : i64} : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6x3xf32>
  %1 = graph.Const {value = dense<[0, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = graph.Const {value = dense<[0, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %3 = graph.Const {value = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {ellipsis_mask = 1 : i64} : (tensor<4x6x3xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<4x6x1xf32>
  func.return %4 : tensor<4x6x1xf32>
}

// CHECK-LABEL: @slice_of_pack__keeping_a_check(
// CHECK-NEXT: [[A:%\w+]] = graph.CheckNumerics %y {message = "y"}
// CHECK-NEXT: [[B:%\w+]] = graph.done [[A]]
// CHECK-NEXT: [[C:%\w+]] = graph.Identity %x after([[B]])
// CHECK-NEXT: func.return [[C]]
func.func @slice_of_pack__keeping_a_check(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.CheckNumerics %y {message = "y"} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Pack %x, %0 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<2x4x6xf32>
  %2 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %5 = graph.StridedSlice %1, %2, %3, %4 {shrink_axis_mask = 1 : i64} : (tensor<2x4x6xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4x6xf32>
  func.return %5 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_slice_of_pack__of_a_part(
// CHECK-NEXT: graph.Pack
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Slice
// CHECK-NEXT: func.return
func.func @no_slice_of_pack__of_a_part(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>, %z: tensor<4x6xf32>) -> tensor<1x2x6xf32> {
  %0 = graph.Pack %x, %y, %z : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<3x4x6xf32>
  %1 = graph.Const {value = dense<[1, 0, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %2 = graph.Const {value = dense<[1, 2, 6]> : tensor<3xi32>} : () -> tensor<3xi32>
  %3 = graph.Slice %0, %1, %2 : (tensor<3x4x6xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<1x2x6xf32>
  func.return %3 : tensor<1x2x6xf32>
}

// CHECK-LABEL: @no_slice_of_pack__out_of_range(
// CHECK-NEXT: graph.Pack
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.StridedSlice
// CHECK-NEXT: func.return
func.func @no_slice_of_pack__out_of_range(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>, %z: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Pack %x, %y, %z : (tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<3x4x6xf32>
  %1 = graph.Const {value = dense<3> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {shrink_axis_mask = 1 : i64} : (tensor<3x4x6xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4x6xf32>
  func.return %4 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_slice_of_pack__of_unknown_sizes(
// CHECK-NEXT: graph.Pack
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.StridedSlice
// CHECK-NEXT: func.return
func.func @no_slice_of_pack__of_unknown_sizes(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = graph.Pack %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<2x?xf32>
  %1 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {shrink_axis_mask = 1 : i64} : (tensor<2x?xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  func.return %4 : tensor<?xf32>
}

// CHECK-LABEL: @unpack_of_pack(
// CHECK-NEXT: func.return %x, %y
func.func @unpack_of_pack(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> (tensor<4x6xf32>, tensor<4x6xf32>) {
  %0 = graph.Pack %x, %y {axis = 2 : i64} : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6x2xf32>
  %1, %2 = graph.Unpack %0 {num = 2 : i64, axis = -1 : i64} : (tensor<4x6x2xf32>) -> (tensor<4x6xf32>, tensor<4x6xf32>)
  func.return %1, %2 : tensor<4x6xf32>, tensor<4x6xf32>
}

// CHECK-LABEL: @no_unpack_of_pack__on_another_axis(
// CHECK-NEXT: graph.Pack
// CHECK-NEXT: graph.Unpack
// CHECK-NEXT: func.return
func.func @no_unpack_of_pack__on_another_axis(%x: tensor<2xf32>, %y: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = graph.Pack %x, %y : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %1, %2 = graph.Unpack %0 {num = 2 : i64, axis = 1 : i64} : (tensor<2x2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  func.return %1, %2 : tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @segments_of_unique_rows(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<4>
// CHECK-NEXT: [[B:%\w+]] = graph.FloorMod %i, [[A]]
// CHECK-NEXT: [[C:%\w+]] = graph.Const {value = dense<[0, 0, 1, 2]>
// CHECK-NEXT: [[D:%\w+]] = graph.SparseSegmentSum %x, [[B]], [[C]]
// CHECK-NEXT: func.return [[D]]
func.func @segments_of_unique_rows(%x: tensor<4x6xf32>, %i: tensor<4xi32>) -> tensor<3x6xf32> {
  %0 = graph.Const {value = dense<4> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.FloorMod %i, %0 : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  %2, %3 = graph.Unique %1 : (tensor<4xi32>) -> (tensor<?xi32>, tensor<4xi32>)
  %4 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %5 = graph.GatherV2 %x, %2, %4 : (tensor<4x6xf32>, tensor<?xi32>, tensor<i32>) -> tensor<?x6xf32>
  %6 = graph.Const {value = dense<[0, 0, 1, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %7 = graph.SparseSegmentSum %5, %3, %6 : (tensor<?x6xf32>, tensor<4xi32>, tensor<4xi32>) -> tensor<3x6xf32>
  func.return %7 : tensor<3x6xf32>
}

// CHECK-LABEL: @no_segments_of_unique_rows__of_columns(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.FloorMod
// CHECK-NEXT: graph.Unique
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.GatherV2
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.SparseSegmentSum
// CHECK-NEXT: func.return
func.func @no_segments_of_unique_rows__of_columns(%x: tensor<4x6xf32>, %i: tensor<4xi32>) -> tensor<3x?xf32> {
  %0 = graph.Const {value = dense<4> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.FloorMod %i, %0 : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  %2, %3 = graph.Unique %1 : (tensor<4xi32>) -> (tensor<?xi32>, tensor<4xi32>)
  %4 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %5 = graph.GatherV2 %x, %2, %4 : (tensor<4x6xf32>, tensor<?xi32>, tensor<i32>) -> tensor<4x?xf32>
  %6 = graph.Const {value = dense<[0, 0, 1, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %7 = graph.SparseSegmentSum %5, %3, %6 : (tensor<4x?xf32>, tensor<4xi32>, tensor<4xi32>) -> tensor<3x?xf32>
  func.return %7 : tensor<3x?xf32>
}

// CHECK-LABEL: @widened_indices(
// CHECK-NEXT: [[A:%\w+]] = graph.Const {value = dense<4>
// CHECK-NEXT: [[B:%\w+]] = graph.FloorMod %i, [[A]]
// CHECK-NEXT: [[C:%\w+]] = graph.Const {value = dense<[0, 0, 1, 2]>
// CHECK-NEXT: [[D:%\w+]] = graph.SparseSegmentMean %x, [[B]], [[C]]
// CHECK-NEXT: func.return [[D]]
func.func @widened_indices(%x: tensor<4x6xf32>, %i: tensor<4xi32>) -> tensor<3x6xf32> {
  %0 = graph.Const {value = dense<4> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.FloorMod %i, %0 : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  %2 = graph.Cast %1 : (tensor<4xi32>) -> tensor<4xi64>
  %3 = graph.Const {value = dense<[0, 0, 1, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %4 = graph.SparseSegmentMean %x, %2, %3 : (tensor<4x6xf32>, tensor<4xi64>, tensor<4xi32>) -> tensor<3x6xf32>
  func.return %4 : tensor<3x6xf32>
}

// CHECK-LABEL: @no_widened_indices__of_bytes(
// CHECK-NEXT: graph.Cast
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.SparseSegmentMean
// CHECK-NEXT: func.return
func.func @no_widened_indices__of_bytes(%x: tensor<4x6xf32>, %i: tensor<4xui8>) -> tensor<3x6xf32> {
  %0 = graph.Cast %i : (tensor<4xui8>) -> tensor<4xi64>
  %1 = graph.Const {value = dense<[0, 0, 1, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %2 = graph.SparseSegmentMean %x, %0, %1 : (tensor<4x6xf32>, tensor<4xi64>, tensor<4xi32>) -> tensor<3x6xf32>
  func.return %2 : tensor<3x6xf32>
}
