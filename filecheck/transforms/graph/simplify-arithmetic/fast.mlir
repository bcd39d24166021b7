// The rewrites that need `fast`. Each declines by default.
// A function is named after the rewrite that fires in it, or with `no_` after one that declines.
// RUN: tfopt --simplify-arithmetic %s | filecheck %s --check-prefixes=CHECK,DEFAULT
// RUN: tfopt --simplify-arithmetic --numerics fast %s | filecheck %s --check-prefixes=CHECK,FAST

// CHECK-LABEL: @reciprocal_twice(
// DEFAULT-NEXT: graph.Reciprocal
// DEFAULT-NEXT: graph.Reciprocal
// DEFAULT-NEXT: func.return
// FAST-NEXT: func.return %x
func.func @reciprocal_twice(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Reciprocal %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Reciprocal %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @not_ordering(
// DEFAULT-NEXT: graph.Less
// DEFAULT-NEXT: graph.LogicalNot
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.GreaterEqual %x, %y
// FAST-NEXT: func.return [[A]]
func.func @not_ordering(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>) -> tensor<4x6xi1> {
  %0 = graph.Less %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xi1>
  %1 = graph.LogicalNot %0 : (tensor<4x6xi1>) -> tensor<4x6xi1>
  func.return %1 : tensor<4x6xi1>
}

// CHECK-LABEL: @common_factor(
// DEFAULT-NEXT: graph.Mul
// DEFAULT-NEXT: graph.Mul
// DEFAULT-NEXT: graph.AddV2
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.AddV2 %a, %b
// FAST-NEXT: [[B:%\w+]] = graph.Mul [[A]], %x
// FAST-NEXT: func.return [[B]]
func.func @common_factor(%a: tensor<4x6xf32>, %b: tensor<4x6xf32>, %x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Mul %x, %a : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Mul %b, %x : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.AddV2 %0, %1 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %2 : tensor<4x6xf32>
}

// CHECK-LABEL: @common_denominator(
// DEFAULT-NEXT: graph.RealDiv
// DEFAULT-NEXT: graph.RealDiv
// DEFAULT-NEXT: graph.AddV2
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.AddV2 %a, %b
// FAST-NEXT: [[B:%\w+]] = graph.RealDiv [[A]], %x
// FAST-NEXT: func.return [[B]]
func.func @common_denominator(%a: tensor<4x6xf32>, %b: tensor<4x6xf32>, %x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.RealDiv %a, %x : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.RealDiv %b, %x : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.AddV2 %0, %1 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %2 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_common_denominator__of_integers(
// CHECK-NEXT: graph.Div
// CHECK-NEXT: graph.Div
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
func.func @no_common_denominator__of_integers(%a: tensor<4x6xi32>, %b: tensor<4x6xi32>, %x: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %0 = graph.Div %a, %x : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  %1 = graph.Div %b, %x : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  %2 = graph.AddV2 %0, %1 : (tensor<4x6xi32>, tensor<4x6xi32>) -> tensor<4x6xi32>
  func.return %2 : tensor<4x6xi32>
}

// CHECK-LABEL: @factor_out_of_add_n(
// DEFAULT-NEXT: graph.RealDiv
// DEFAULT-NEXT: graph.RealDiv
// DEFAULT-NEXT: graph.AddN
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.AddN %a, %b
// FAST-NEXT: [[B:%\w+]] = graph.RealDiv [[A]], %x
// FAST-NEXT: func.return [[B]]
func.func @factor_out_of_add_n(%a: tensor<4x6xf32>, %b: tensor<4x6xf32>, %x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.RealDiv %a, %x : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.RealDiv %b, %x : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.AddN %0, %1 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %2 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_factor_out_of_add_n__of_a_numerator(
// CHECK-NEXT: graph.RealDiv
// CHECK-NEXT: graph.RealDiv
// CHECK-NEXT: graph.AddN
// CHECK-NEXT: func.return
func.func @no_factor_out_of_add_n__of_a_numerator(%a: tensor<4x6xf32>, %b: tensor<4x6xf32>, %x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.RealDiv %x, %a : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.RealDiv %x, %b : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.AddN %0, %1 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %2 : tensor<4x6xf32>
}

// CHECK-LABEL: @regroup_sum(
// DEFAULT-NEXT: graph.AddV2
// DEFAULT-NEXT: graph.AddN
// DEFAULT-NEXT: graph.AddV2
// DEFAULT-NEXT: graph.AddV2
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.AddV2 %a, %b
// FAST-NEXT: [[B:%\w+]] = graph.AddN %x, %y, %z
// FAST-NEXT: [[C:%\w+]] = graph.AddV2 [[A]], [[B]]
// FAST-NEXT: func.return [[C]]
func.func @regroup_sum(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>, %z: tensor<4x6xf32>, %a: tensor<6xf32>, %b: tensor<6xf32>) -> tensor<4x6xf32> {
  %0 = graph.AddV2 %x, %a : (tensor<4x6xf32>, tensor<6xf32>) -> tensor<4x6xf32>
  %1 = graph.AddN %y, %z : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.AddV2 %0, %1 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %3 = graph.AddV2 %2, %b : (tensor<4x6xf32>, tensor<6xf32>) -> tensor<4x6xf32>
  func.return %3 : tensor<4x6xf32>
}

// CHECK-LABEL: @regroup_product(
// DEFAULT-NEXT: graph.Mul
// DEFAULT-NEXT: graph.Mul
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.Mul %b, %a
// FAST-NEXT: [[B:%\w+]] = graph.Mul [[A]], %x
// FAST-NEXT: func.return [[B]]
func.func @regroup_product(%x: tensor<4x6xf32>, %a: tensor<6xf32>, %b: tensor<f32>) -> tensor<4x6xf32> {
  %0 = graph.Mul %x, %a : (tensor<4x6xf32>, tensor<6xf32>) -> tensor<4x6xf32>
  %1 = graph.Mul %0, %b : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @no_regroup_product__at_equal_cost(
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: func.return
func.func @no_regroup_product__at_equal_cost(%x: tensor<4x6xf32>, %y: tensor<4x6xf32>, %a: tensor<f32>) -> tensor<4x6xf32> {
  %0 = graph.Mul %x, %y : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Mul %0, %a : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @power_half(
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.Pow
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.Sqrt %x
// FAST-NEXT: func.return [[A]]
func.func @power_half(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Const {value = dense<0.5> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Pow %x, %0 : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @power_minus_half(
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.Pow
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.Rsqrt %x
// FAST-NEXT: func.return [[A]]
func.func @power_minus_half(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Const {value = dense<-0.5> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Pow %x, %0 : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @log_softmax(
// DEFAULT-NEXT: graph.Softmax
// DEFAULT-NEXT: graph.Log
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.LogSoftmax %x
// FAST-NEXT: func.return [[A]]
func.func @log_softmax(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = graph.Softmax %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Log %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @extreme_of_monotonic_unchecked(
// DEFAULT-NEXT: graph.Rsqrt
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.Min
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.Const {value = dense<0>
// FAST-NEXT: [[B:%\w+]] = graph.Max %x, [[A]]
// FAST-NEXT: [[C:%\w+]] = graph.Rsqrt [[B]]
// FAST-NEXT: func.return [[C]]
func.func @extreme_of_monotonic_unchecked(%x: tensor<4x6xf32>) -> tensor<6xf32> {
  %0 = graph.Rsqrt %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.Min %0, %1 : (tensor<4x6xf32>, tensor<i32>) -> tensor<6xf32>
  func.return %2 : tensor<6xf32>
}

// CHECK-LABEL: @pool_of_monotonic(
// DEFAULT-NEXT: graph.Relu
// DEFAULT-NEXT: graph.MaxPool
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.MaxPool %x
// FAST-NEXT: [[B:%\w+]] = graph.Relu [[A]]
// FAST-NEXT: func.return [[B]]
func.func @pool_of_monotonic(%x: tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = graph.Relu %x : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %1 = graph.MaxPool %0 {strides = array<i64: 1, 2, 2, 1>, padding = "VALID", ksize = array<i64: 1, 2, 2, 1>} : (tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32>
  func.return %1 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @no_pool_of_monotonic__falling(
// CHECK-NEXT: graph.Neg
// CHECK-NEXT: graph.MaxPool
// CHECK-NEXT: func.return
func.func @no_pool_of_monotonic__falling(%x: tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = graph.Neg %x : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %1 = graph.MaxPool %0 {strides = array<i64: 1, 2, 2, 1>, padding = "VALID", ksize = array<i64: 1, 2, 2, 1>} : (tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32>
  func.return %1 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @no_pool_of_monotonic__of_a_layer(
// CHECK-NEXT: graph.Conv2D
// CHECK-NEXT: graph.Relu
// CHECK-NEXT: graph.MaxPool
// CHECK-NEXT: func.return
func.func @no_pool_of_monotonic__of_a_layer(%x: tensor<1x4x4x2xf32>, %w: tensor<1x1x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = graph.Conv2D %x, %w {strides = array<i64: 1, 1, 1, 1>, padding = "SAME"} : (tensor<1x4x4x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x4x4x2xf32>
  %1 = graph.Relu %0 : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %2 = graph.MaxPool %1 {strides = array<i64: 1, 2, 2, 1>, padding = "VALID", ksize = array<i64: 1, 2, 2, 1>} : (tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32>
  func.return %2 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @position_of_monotonic(
// DEFAULT-NEXT: graph.Exp
// DEFAULT-NEXT: graph.Neg
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.ArgMax
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.Const {value = dense<1>
// FAST-NEXT: [[B:%\w+]] = graph.ArgMin %x, [[A]]
// FAST-NEXT: func.return [[B]]
func.func @position_of_monotonic(%x: tensor<4x6xf32>) -> tensor<4xi64> {
  %0 = graph.Exp %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Neg %0 : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %3 = graph.ArgMax %1, %2 : (tensor<4x6xf32>, tensor<i32>) -> tensor<4xi64>
  func.return %3 : tensor<4xi64>
}

// CHECK-LABEL: @no_position_of_monotonic__with_ties(
// CHECK-NEXT: graph.Relu
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.ArgMin
// CHECK-NEXT: func.return
func.func @no_position_of_monotonic__with_ties(%x: tensor<4x6xf32>) -> tensor<4xi64> {
  %0 = graph.Relu %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %1 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.ArgMin %0, %1 : (tensor<4x6xf32>, tensor<i32>) -> tensor<4xi64>
  func.return %2 : tensor<4xi64>
}

// CHECK-LABEL: @identity_transpose_unchecked(
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.Transpose
// DEFAULT-NEXT: func.return
// FAST-NEXT: func.return %x
func.func @identity_transpose_unchecked(%x: tensor<*xf32>) -> tensor<?x?xf32> {
  %0 = graph.Const {value = dense<[0, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Transpose %x, %0 : (tensor<*xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  func.return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: @transposed_left__adjoint(
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.ConjugateTranspose
// DEFAULT-NEXT: graph.BatchMatMulV2
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.BatchMatMulV2 %x, %y {adj_x = true}
// FAST-NEXT: func.return [[A]]
func.func @transposed_left__adjoint(%x: tensor<2x4x6xcomplex<f32>>, %y: tensor<2x4x6xcomplex<f32>>) -> tensor<2x6x6xcomplex<f32>> {
  %0 = graph.Const {value = dense<[0, 2, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %1 = graph.ConjugateTranspose %x, %0 : (tensor<2x4x6xcomplex<f32>>, tensor<3xi32>) -> tensor<2x6x4xcomplex<f32>>
  %2 = graph.BatchMatMulV2 %1, %y : (tensor<2x6x4xcomplex<f32>>, tensor<2x4x6xcomplex<f32>>) -> tensor<2x6x6xcomplex<f32>>
  func.return %2 : tensor<2x6x6xcomplex<f32>>
}

// CHECK-LABEL: @no_transposed_left__not_adjoint(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Transpose
// CHECK-NEXT: graph.BatchMatMulV2
// CHECK-NEXT: func.return
func.func @no_transposed_left__not_adjoint(%x: tensor<2x4x6xcomplex<f32>>, %y: tensor<2x4x6xcomplex<f32>>) -> tensor<2x6x6xcomplex<f32>> {
  %0 = graph.Const {value = dense<[0, 2, 1]> : tensor<3xi32>} : () -> tensor<3xi32>
  %1 = graph.Transpose %x, %0 : (tensor<2x4x6xcomplex<f32>>, tensor<3xi32>) -> tensor<2x6x4xcomplex<f32>>
  %2 = graph.BatchMatMulV2 %1, %y : (tensor<2x6x4xcomplex<f32>>, tensor<2x4x6xcomplex<f32>>) -> tensor<2x6x6xcomplex<f32>>
  func.return %2 : tensor<2x6x6xcomplex<f32>>
}

// CHECK-LABEL: @input_scale_into_weights(
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.Mul
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.Transpose
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.Conv2D
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.Const {value = dense<[0, 2, 1, 3]>
// FAST-NEXT: [[B:%\w+]] = graph.Transpose %x, [[A]]
// FAST-NEXT: [[C:%\w+]] = graph.Const
// FAST-NEXT: [[D:%\w+]] = graph.Conv2D [[B]], [[C]] {strides = array<i64: 1, 1, 1, 1>, padding = "SAME"}
// FAST-NEXT: func.return [[D]]
func.func @input_scale_into_weights(%x: tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32> {
  %0 = graph.Const {value = dense<0.5> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Mul %0, %x : (tensor<f32>, tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %2 = graph.Const {value = dense<[0, 2, 1, 3]> : tensor<4xi32>} : () -> tensor<4xi32>
  %3 = graph.Transpose %1, %2 : (tensor<1x4x4x2xf32>, tensor<4xi32>) -> tensor<1x4x4x2xf32>
  %4 = graph.Const {value = dense<[[[[0.0, 1.0], [2.0, 3.0]]]]> : tensor<1x1x2x2xf32>} : () -> tensor<1x1x2x2xf32>
  %5 = graph.Conv2D %3, %4 {strides = array<i64: 1, 1, 1, 1>, padding = "SAME"} : (tensor<1x4x4x2xf32>, tensor<1x1x2x2xf32>) -> tensor<1x4x4x2xf32>
  func.return %5 : tensor<1x4x4x2xf32>
}

// CHECK-LABEL: @no_input_scale_into_weights__that_overflows(
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: graph.Const
// CHECK-NEXT: graph.MatMul
// CHECK-NEXT: func.return
func.func @no_input_scale_into_weights__that_overflows(%x: tensor<4x6xf32>) -> tensor<4x2xf32> {
  %0 = graph.Const {value = dense<1.0e+38> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Mul %x, %0 : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
  %2 = graph.Const {value = dense<[[0.0, 1.0], [2.0, 3.0], [4.0, 5.0], [6.0, 7.0], [8.0, 9.0], [10.0, 11.0]]> : tensor<6x2xf32>} : () -> tensor<6x2xf32>
  %3 = graph.MatMul %1, %2 : (tensor<4x6xf32>, tensor<6x2xf32>) -> tensor<4x2xf32>
  func.return %3 : tensor<4x2xf32>
}

// CHECK-LABEL: @merge_reshapes_unchecked(
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.Reshape
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.Reshape
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.Const {value = dense<[1, -1]>
// FAST-NEXT: [[B:%\w+]] = graph.Reshape %x, [[A]]
// FAST-NEXT: func.return [[B]]
func.func @merge_reshapes_unchecked(%x: tensor<?xf32>) -> tensor<1x?xf32> {
  %0 = graph.Const {value = dense<[-1, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Reshape %x, %0 : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x3xf32>
  %2 = graph.Const {value = dense<[1, -1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %3 = graph.Reshape %1, %2 : (tensor<?x3xf32>, tensor<2xi32>) -> tensor<1x?xf32>
  func.return %3 : tensor<1x?xf32>
}

// CHECK-LABEL: @slice_of_pack_unchecked(
// DEFAULT-NEXT: graph.Pack
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.StridedSlice
// DEFAULT-NEXT: func.return
// FAST-NEXT: func.return %y
func.func @slice_of_pack_unchecked(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = graph.Pack %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<2x?xf32>
  %1 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {shrink_axis_mask = 1 : i64} : (tensor<2x?xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  func.return %4 : tensor<?xf32>
}

// CHECK-LABEL: @unpack_of_pack_unchecked(
// DEFAULT-NEXT: graph.Pack
// DEFAULT-NEXT: graph.Unpack
// DEFAULT-NEXT: func.return
// FAST-NEXT: func.return %x, %y
func.func @unpack_of_pack_unchecked(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = graph.Pack %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<2x?xf32>
  %1, %2 = graph.Unpack %0 {num = 2 : i64} : (tensor<2x?xf32>) -> (tensor<?xf32>, tensor<?xf32>)
  func.return %1, %2 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @segments_of_unique_rows_unchecked(
// DEFAULT: graph.Unique
// DEFAULT: graph.GatherV2
// FAST-NOT: graph.Unique
// FAST: graph.SparseSegmentSum %x
func.func @segments_of_unique_rows_unchecked(%x: tensor<4x?xf32>) -> tensor<3x?xf32> {
  %0 = graph.Const {value = dense<[3, 1, 3, 0]> : tensor<4xi32>} : () -> tensor<4xi32>
  %1, %2 = graph.Unique %0 : (tensor<4xi32>) -> (tensor<?xi32>, tensor<4xi32>)
  %3 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %4 = graph.GatherV2 %x, %1, %3 : (tensor<4x?xf32>, tensor<?xi32>, tensor<i32>) -> tensor<?x?xf32>
  %5 = graph.Const {value = dense<[0, 0, 1, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %6 = graph.SparseSegmentSum %4, %2, %5 : (tensor<?x?xf32>, tensor<4xi32>, tensor<4xi32>) -> tensor<3x?xf32>
  func.return %6 : tensor<3x?xf32>
}

// CHECK-LABEL: @narrowed_indices(
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.FloorMod
// DEFAULT-NEXT: graph.Cast
// DEFAULT-NEXT: graph.Const
// DEFAULT-NEXT: graph.SparseSegmentSum
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = graph.Const {value = dense<4>
// FAST-NEXT: [[B:%\w+]] = graph.FloorMod %i, [[A]]
// FAST-NEXT: [[C:%\w+]] = graph.Const {value = dense<[0, 0, 1, 2]>
// FAST-NEXT: [[D:%\w+]] = graph.SparseSegmentSum %x, [[B]], [[C]]
// FAST-NEXT: func.return [[D]]
func.func @narrowed_indices(%x: tensor<4x6xf32>, %i: tensor<4xi64>) -> tensor<3x6xf32> {
  %0 = graph.Const {value = dense<4> : tensor<i64>} : () -> tensor<i64>
  %1 = graph.FloorMod %i, %0 : (tensor<4xi64>, tensor<i64>) -> tensor<4xi64>
  %2 = graph.Cast %1 : (tensor<4xi64>) -> tensor<4xi32>
  %3 = graph.Const {value = dense<[0, 0, 1, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %4 = graph.SparseSegmentSum %x, %2, %3 : (tensor<4x6xf32>, tensor<4xi32>, tensor<4xi32>) -> tensor<3x6xf32>
  func.return %4 : tensor<3x6xf32>
}
