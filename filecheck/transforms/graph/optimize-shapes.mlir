// RUN: tfopt --optimize-shapes %s | filecheck %s
// RUN: tfopt --optimize-shapes --numerics fast %s | filecheck %s --check-prefix=FAST

// CHECK-LABEL: @product_of_shape(
// CHECK-NEXT: graph.Size %x
// CHECK-NEXT: func.return
func.func @product_of_shape(%x: tensor<?x3xf32>) -> tensor<i32> {
  %0 = graph.Shape %x : (tensor<?x3xf32>) -> tensor<2xi32>
  %1 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.Prod %0, %1 : (tensor<2xi32>, tensor<i32>) -> tensor<i32>
  func.return %2 : tensor<i32>
}

// CHECK-LABEL: @no_product_of_shape__keeps_dims(
// CHECK-NEXT: graph.Shape %x
// CHECK-NEXT: dense<0> : tensor<i32>
// CHECK-NEXT: graph.Prod
// CHECK-NEXT: func.return
func.func @no_product_of_shape__keeps_dims(%x: tensor<?x3xf32>) -> tensor<1xi32> {
  %0 = graph.Shape %x : (tensor<?x3xf32>) -> tensor<2xi32>
  %1 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.Prod %0, %1 {keep_dims = true} : (tensor<2xi32>, tensor<i32>) -> tensor<1xi32>
  func.return %2 : tensor<1xi32>
}

// CHECK-LABEL: @ratio_of_sizes(
// CHECK-NEXT: graph.Size %x
// CHECK-NEXT: dense<2> : tensor<i32>
// CHECK-NEXT: graph.Sum %x
// CHECK-NEXT: graph.Size
// CHECK-NEXT: graph.Div
// CHECK-NEXT: func.return
// FAST-LABEL: @ratio_of_sizes(
// FAST-NEXT: dense<3> : tensor<i32>
// FAST-NEXT: func.return
func.func @ratio_of_sizes(%x: tensor<?x2x3xf32>) -> tensor<i32> {
  %0 = graph.Size %x : (tensor<?x2x3xf32>) -> tensor<i32>
  %1 = graph.Const {value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.Sum %x, %1 : (tensor<?x2x3xf32>, tensor<i32>) -> tensor<?x2xf32>
  %3 = graph.Size %2 : (tensor<?x2xf32>) -> tensor<i32>
  %4 = graph.Div %0, %3 : (tensor<i32>, tensor<i32>) -> tensor<i32>
  func.return %4 : tensor<i32>
}

// CHECK-LABEL: @no_ratio_of_sizes__unrelated(
// CHECK-NEXT: graph.Size %x
// CHECK-NEXT: graph.Size %y
// CHECK-NEXT: graph.Div
// CHECK-NEXT: func.return
func.func @no_ratio_of_sizes__unrelated(%x: tensor<?x3xf32>, %y: tensor<?xf32>) -> tensor<i32> {
  %0 = graph.Size %x : (tensor<?x3xf32>) -> tensor<i32>
  %1 = graph.Size %y : (tensor<?xf32>) -> tensor<i32>
  %2 = graph.Div %0, %1 : (tensor<i32>, tensor<i32>) -> tensor<i32>
  func.return %2 : tensor<i32>
}

// CHECK-LABEL: @reshape_to_constant(
// CHECK-NEXT: graph.Exp %x
// CHECK-NEXT: dense<[-1, 6]> : tensor<2xi32>
// CHECK-NEXT: graph.Reshape
// CHECK-NEXT: func.return
func.func @reshape_to_constant(%x: tensor<?x2x3xf32>) -> tensor<?x?xf32> {
  %0 = graph.Exp %x : (tensor<?x2x3xf32>) -> tensor<?x2x3xf32>
  %1 = graph.Shape %x : (tensor<?x2x3xf32>) -> tensor<3xi32>
  %2 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %5 = graph.StridedSlice %1, %2, %3, %4 {shrink_axis_mask = 1 : i64} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %6 = graph.Const {value = dense<6> : tensor<i32>} : () -> tensor<i32>
  %7 = graph.Pack %5, %6 : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %8 = graph.Reshape %0, %7 : (tensor<?x2x3xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  func.return %8 : tensor<?x?xf32>
}

// CHECK-LABEL: @reshape_to_constant__flatten(
// CHECK-NEXT: dense<[-1, 6]> : tensor<2xi32>
// CHECK-NEXT: graph.Reshape %x
// CHECK-NEXT: func.return
func.func @reshape_to_constant__flatten(%x: tensor<?x2x3xf32>) -> tensor<?x?xf32> {
  %0 = graph.Shape %x : (tensor<?x2x3xf32>) -> tensor<3xi32>
  %1 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {shrink_axis_mask = 1 : i64} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %5 = graph.Const {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %6 = graph.Pack %4, %5 : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %7 = graph.Reshape %x, %6 : (tensor<?x2x3xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  func.return %7 : tensor<?x?xf32>
}

// CHECK-LABEL: @reshape_to_constant__product(
// CHECK-NEXT: dense<[-1, 3]> : tensor<2xi32>
// CHECK-NEXT: graph.Reshape %x
// CHECK-NEXT: func.return
func.func @reshape_to_constant__product(%x: tensor<?x?x3xf32>) -> tensor<?x?xf32> {
  %0 = graph.Shape %x : (tensor<?x?x3xf32>) -> tensor<3xi32>
  %1 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {shrink_axis_mask = 1 : i64} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %5 = graph.Shape %x : (tensor<?x?x3xf32>) -> tensor<3xi32>
  %6 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %7 = graph.Const {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %8 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %9 = graph.StridedSlice %5, %6, %7, %8 {shrink_axis_mask = 1 : i64} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %10 = graph.Mul %4, %9 : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %11 = graph.Const {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %12 = graph.Pack %10, %11 : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %13 = graph.Reshape %x, %12 : (tensor<?x?x3xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  func.return %13 : tensor<?x?xf32>
}

// CHECK-LABEL: @reshape_to_constant__after_a_check(
// CHECK-NEXT: graph.CheckNumerics %x
// CHECK-NEXT: graph.done
// CHECK-NEXT: dense<[-1, 6]> : tensor<2xi32>
// CHECK-NEXT: graph.Reshape %x
// CHECK-NEXT: graph.Identity
// CHECK-NEXT: func.return
func.func @reshape_to_constant__after_a_check(%x: tensor<?x2x3xf32>) -> tensor<?x?xf32> {
  %0 = graph.CheckNumerics %x {message = "x"} : (tensor<?x2x3xf32>) -> tensor<?x2x3xf32>
  %1 = graph.Shape %0 : (tensor<?x2x3xf32>) -> tensor<3xi32>
  %2 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %5 = graph.StridedSlice %1, %2, %3, %4 {shrink_axis_mask = 1 : i64} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %6 = graph.Const {value = dense<6> : tensor<i32>} : () -> tensor<i32>
  %7 = graph.Pack %5, %6 : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %8 = graph.Reshape %x, %7 : (tensor<?x2x3xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  func.return %8 : tensor<?x?xf32>
}

// CHECK-LABEL: @no_reshape_to_constant__may_not_fit(
// CHECK-NEXT: graph.Shape %y
// CHECK-NEXT: dense<0> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: graph.StridedSlice
// CHECK-NEXT: dense<6> : tensor<i32>
// CHECK-NEXT: graph.Pack
// CHECK-NEXT: graph.Reshape %x
// CHECK-NEXT: func.return
func.func @no_reshape_to_constant__may_not_fit(%x: tensor<?x2x3xf32>, %y: tensor<?xf32>) -> tensor<?x?xf32> {
  %0 = graph.Shape %y : (tensor<?xf32>) -> tensor<1xi32>
  %1 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {shrink_axis_mask = 1 : i64} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %5 = graph.Const {value = dense<6> : tensor<i32>} : () -> tensor<i32>
  %6 = graph.Pack %4, %5 : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %7 = graph.Reshape %x, %6 : (tensor<?x2x3xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  func.return %7 : tensor<?x?xf32>
}

// CHECK-LABEL: @no_reshape_to_constant__two_unknown(
// CHECK-NEXT: graph.Shape %x
// CHECK-NEXT: dense<0> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: graph.StridedSlice
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: dense<2> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: graph.StridedSlice
// CHECK-NEXT: dense<2> : tensor<i32>
// CHECK-NEXT: dense<3> : tensor<i32>
// CHECK-NEXT: graph.Pack
// CHECK-NEXT: graph.Reshape %x
// CHECK-NEXT: func.return
func.func @no_reshape_to_constant__two_unknown(%x: tensor<?x?x6xf32>) -> tensor<?x?x?x?xf32> {
  %0 = graph.Shape %x : (tensor<?x?x6xf32>) -> tensor<3xi32>
  %1 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {shrink_axis_mask = 1 : i64} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %5 = graph.Shape %x : (tensor<?x?x6xf32>) -> tensor<3xi32>
  %6 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %7 = graph.Const {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %8 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %9 = graph.StridedSlice %5, %6, %7, %8 {shrink_axis_mask = 1 : i64} : (tensor<3xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %10 = graph.Const {value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %11 = graph.Const {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %12 = graph.Pack %4, %9, %10, %11 : (tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4xi32>
  %13 = graph.Reshape %x, %12 : (tensor<?x?x6xf32>, tensor<4xi32>) -> tensor<?x?x?x?xf32>
  func.return %13 : tensor<?x?x?x?xf32>
}

// CHECK-LABEL: @share_sizes(
// CHECK-NEXT: graph.Shape %x
// CHECK-NEXT: func.return
func.func @share_sizes(%x: tensor<?x?xf32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %0 = graph.Shape %x : (tensor<?x?xf32>) -> tensor<2xi32>
  %1 = graph.Exp %x : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %2 = graph.Shape %1 : (tensor<?x?xf32>) -> tensor<2xi32>
  func.return %0, %2 : tensor<2xi32>, tensor<2xi32>
}

// CHECK-LABEL: @share_sizes__one_dimension(
// CHECK-NEXT: graph.Shape %x
// CHECK-NEXT: dense<0> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: graph.StridedSlice
// CHECK-NEXT: func.return
func.func @share_sizes__one_dimension(%x: tensor<?x?xf32>) -> (tensor<i32>, tensor<i32>) {
  %0 = graph.Shape %x : (tensor<?x?xf32>) -> tensor<2xi32>
  %1 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {shrink_axis_mask = 1 : i64} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %5 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %6 = graph.Transpose %x, %5 : (tensor<?x?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %7 = graph.Shape %6 : (tensor<?x?xf32>) -> tensor<2xi32>
  %8 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %9 = graph.Const {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %10 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %11 = graph.StridedSlice %7, %8, %9, %10 {shrink_axis_mask = 1 : i64} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  func.return %4, %11 : tensor<i32>, tensor<i32>
}

// CHECK-LABEL: @no_share_sizes(
// CHECK-NEXT: graph.Shape %x
// CHECK-NEXT: dense<[1, 0]> : tensor<2xi32>
// CHECK-NEXT: graph.Transpose %x
// CHECK-NEXT: graph.Shape
// CHECK-NEXT: func.return
func.func @no_share_sizes(%x: tensor<?x?xf32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %0 = graph.Shape %x : (tensor<?x?xf32>) -> tensor<2xi32>
  %1 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = graph.Transpose %x, %1 : (tensor<?x?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %3 = graph.Shape %2 : (tensor<?x?xf32>) -> tensor<2xi32>
  func.return %0, %3 : tensor<2xi32>, tensor<2xi32>
}
