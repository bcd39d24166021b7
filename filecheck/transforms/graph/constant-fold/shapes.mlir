// RUN: tfopt --constant-fold %s | filecheck %s

// CHECK-LABEL: @materialize_shape__one_dimension(
// CHECK-NEXT: dense<7> : tensor<i32>
// CHECK-NEXT: func.return
func.func @materialize_shape__one_dimension(%x: tensor<?x7xf32>) -> tensor<i32> {
  %0 = graph.Exp %x : (tensor<?x7xf32>) -> tensor<?x7xf32>
  %1 = graph.Shape %0 : (tensor<?x7xf32>) -> tensor<2xi32>
  %2 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %5 = graph.StridedSlice %1, %2, %3, %4 {shrink_axis_mask = 1 : i64} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  func.return %5 : tensor<i32>
}

// CHECK-LABEL: @materialize_shape__product(
// CHECK-NEXT: dense<21> : tensor<i32>
// CHECK-NEXT: func.return
func.func @materialize_shape__product(%x: tensor<?x7x3xf32>) -> tensor<i32> {
  %0 = graph.Shape %x : (tensor<?x7x3xf32>) -> tensor<3xi32>
  %1 = graph.Const {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %3 = graph.GatherV2 %0, %1, %2 : (tensor<3xi32>, tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  %4 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %5 = graph.Prod %3, %4 : (tensor<2xi32>, tensor<i32>) -> tensor<i32>
  func.return %5 : tensor<i32>
}

// CHECK-LABEL: @materialize_shape__rank_and_size(
// CHECK-NEXT: dense<2> : tensor<i32>
// CHECK-NEXT: dense<6> : tensor<i32>
// CHECK-NEXT: func.return
func.func @materialize_shape__rank_and_size(%x: tensor<?x7xf32>, %y: tensor<2x3xf32>) -> (tensor<i32>, tensor<i32>) {
  %0 = graph.Rank %x : (tensor<?x7xf32>) -> tensor<i32>
  %1 = graph.Size %y : (tensor<2x3xf32>) -> tensor<i32>
  func.return %0, %1 : tensor<i32>, tensor<i32>
}

// CHECK-LABEL: @materialize_shape__one_of_several(
// CHECK-NEXT: dense<[2, 3]> : tensor<2xi32>
// CHECK-NEXT: graph.ShapeN %x, %y
// CHECK-NEXT: func.return
func.func @materialize_shape__one_of_several(%x: tensor<?x7xf32>, %y: tensor<2x3xf32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %0, %1 = graph.ShapeN %x, %y : (tensor<?x7xf32>, tensor<2x3xf32>) -> (tensor<2xi32>, tensor<2xi32>)
  func.return %0, %1 : tensor<2xi32>, tensor<2xi32>
}

// CHECK-LABEL: @materialize_shape__after_a_check(
// CHECK-NEXT: graph.CheckNumerics %x
// CHECK-NEXT: graph.done
// CHECK-NEXT: dense<7> : tensor<i32>
// CHECK-NEXT: graph.Identity
// CHECK-NEXT: func.return
func.func @materialize_shape__after_a_check(%x: tensor<?x7xf32>) -> tensor<i32> {
  %0 = graph.CheckNumerics %x {message = "x"} : (tensor<?x7xf32>) -> tensor<?x7xf32>
  %1 = graph.Shape %0 : (tensor<?x7xf32>) -> tensor<2xi32>
  %2 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %5 = graph.StridedSlice %1, %2, %3, %4 {shrink_axis_mask = 1 : i64} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  func.return %5 : tensor<i32>
}

// CHECK-LABEL: @materialize_shape__of_what_runs_anyway(
// CHECK-NEXT: graph.AddV2 %x, %y
// CHECK-NEXT: dense<3> : tensor<1xi32>
// CHECK-NEXT: func.return
func.func @materialize_shape__of_what_runs_anyway(%x: tensor<?xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tensor<1xi32>) {
  %0 = graph.AddV2 %x, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<3xf32>
  %1 = graph.Shape %0 : (tensor<3xf32>) -> tensor<1xi32>
  func.return %0, %1 : tensor<3xf32>, tensor<1xi32>
}

// CHECK-LABEL: @no_materialize_shape__unknown(
// CHECK-NEXT: graph.Shape %x
// CHECK-NEXT: dense<0> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: graph.StridedSlice
// CHECK-NEXT: func.return
func.func @no_materialize_shape__unknown(%x: tensor<?x7xf32>) -> tensor<i32> {
  %0 = graph.Shape %x : (tensor<?x7xf32>) -> tensor<2xi32>
  %1 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {shrink_axis_mask = 1 : i64} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  func.return %4 : tensor<i32>
}

// CHECK-LABEL: @no_materialize_shape__shape_error(
// CHECK-NEXT: graph.AddV2 %x, %y
// CHECK-NEXT: graph.Shape
// CHECK-NEXT: func.return
func.func @no_materialize_shape__shape_error(%x: tensor<?xf32>, %y: tensor<3xf32>) -> tensor<1xi32> {
  %0 = graph.AddV2 %x, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<3xf32>
  %1 = graph.Shape %0 : (tensor<3xf32>) -> tensor<1xi32>
  func.return %1 : tensor<1xi32>
}

// CHECK-LABEL: @no_materialize_shape__out_of_range(
// CHECK-NEXT: graph.Shape %x
// CHECK-NEXT: dense<2> : tensor<1xi32>
// CHECK-NEXT: dense<3> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: graph.StridedSlice
// CHECK-NEXT: func.return
func.func @no_materialize_shape__out_of_range(%x: tensor<?x7xf32>) -> tensor<i32> {
  %0 = graph.Shape %x : (tensor<?x7xf32>) -> tensor<2xi32>
  %1 = graph.Const {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<3> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.StridedSlice %0, %1, %2, %3 {shrink_axis_mask = 1 : i64} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  func.return %4 : tensor<i32>
}

// CHECK-LABEL: @materialize_fill(
// CHECK-NEXT: dense<0.0> : tensor<2x3xf32>
// CHECK-NEXT: dense<1.0> : tensor<2x3xf32>
// CHECK-NEXT: func.return
func.func @materialize_fill(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %0 = graph.ZerosLike %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = graph.OnesLike %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  func.return %0, %1 : tensor<2x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @no_materialize_fill(
// CHECK-NEXT: graph.ZerosLike %x
// CHECK-NEXT: func.return
func.func @no_materialize_fill(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = graph.ZerosLike %x : (tensor<?x3xf32>) -> tensor<?x3xf32>
  func.return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: @drop_reshape(
// CHECK-NEXT: graph.Exp %x
// CHECK-NEXT: func.return
func.func @drop_reshape(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = graph.Exp %x : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = graph.Shape %x : (tensor<?x?xf32>) -> tensor<2xi32>
  %2 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %5 = graph.StridedSlice %1, %2, %3, %4 {shrink_axis_mask = 1 : i64} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %6 = graph.Shape %x : (tensor<?x?xf32>) -> tensor<2xi32>
  %7 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %8 = graph.Const {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %9 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %10 = graph.StridedSlice %6, %7, %8, %9 {shrink_axis_mask = 1 : i64} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %11 = graph.Pack %5, %10 : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %12 = graph.Reshape %0, %11 : (tensor<?x?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  func.return %12 : tensor<?x?xf32>
}

// CHECK-LABEL: @no_drop_reshape(
// CHECK-NEXT: graph.Exp %x
// CHECK-NEXT: graph.Shape %x
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: dense<2> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: graph.StridedSlice
// CHECK-NEXT: graph.Shape %x
// CHECK-NEXT: dense<0> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: graph.StridedSlice
// CHECK-NEXT: graph.Pack
// CHECK-NEXT: graph.Reshape
// CHECK-NEXT: func.return
func.func @no_drop_reshape(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = graph.Exp %x : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = graph.Shape %x : (tensor<?x?xf32>) -> tensor<2xi32>
  %2 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.Const {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %4 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %5 = graph.StridedSlice %1, %2, %3, %4 {shrink_axis_mask = 1 : i64} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %6 = graph.Shape %x : (tensor<?x?xf32>) -> tensor<2xi32>
  %7 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %8 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %9 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %10 = graph.StridedSlice %6, %7, %8, %9 {shrink_axis_mask = 1 : i64} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %11 = graph.Pack %5, %10 : (tensor<i32>, tensor<i32>) -> tensor<2xi32>
  %12 = graph.Reshape %0, %11 : (tensor<?x?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  func.return %12 : tensor<?x?xf32>
}

// CHECK-LABEL: @materialize_gradient_axes(
// CHECK-NEXT: graph.Mul %x, %y
// CHECK-NEXT: dense<0> : tensor<1xi32>
// CHECK-NEXT: graph.Sum
// CHECK-NEXT: func.return
func.func @materialize_gradient_axes(%x: tensor<?x3xf32>, %y: tensor<3xf32>) -> (tensor<?x?xf32>, tensor<?xf32>) {
  %0 = graph.Mul %x, %y : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %1 = graph.Shape %x : (tensor<?x3xf32>) -> tensor<2xi32>
  %2 = graph.Shape %y : (tensor<3xf32>) -> tensor<1xi32>
  %3, %4 = graph.BroadcastGradientArgs %1, %2 : (tensor<2xi32>, tensor<1xi32>) -> (tensor<?xi32>, tensor<?xi32>)
  %5 = graph.Sum %0, %3 : (tensor<?x3xf32>, tensor<?xi32>) -> tensor<*xf32>
  %6 = graph.Reshape %5, %1 : (tensor<*xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %7 = graph.Sum %0, %4 : (tensor<?x3xf32>, tensor<?xi32>) -> tensor<*xf32>
  %8 = graph.Reshape %7, %2 : (tensor<*xf32>, tensor<1xi32>) -> tensor<?xf32>
  func.return %6, %8 : tensor<?x?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @no_materialize_gradient_axes__either_may_stretch(
// CHECK-NEXT: graph.Mul %x, %y
// CHECK-NEXT: graph.Shape %x
// CHECK-NEXT: graph.Shape %y
// CHECK-NEXT: graph.BroadcastGradientArgs
// CHECK-NEXT: graph.Sum
// CHECK-NEXT: func.return
func.func @no_materialize_gradient_axes__either_may_stretch(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = graph.Mul %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = graph.Shape %x : (tensor<?xf32>) -> tensor<1xi32>
  %2 = graph.Shape %y : (tensor<?xf32>) -> tensor<1xi32>
  %3, %4 = graph.BroadcastGradientArgs %1, %2 : (tensor<1xi32>, tensor<1xi32>) -> (tensor<?xi32>, tensor<?xi32>)
  %5 = graph.Sum %0, %3 {keep_dims = true} : (tensor<?xf32>, tensor<?xi32>) -> tensor<?xf32>
  func.return %5 : tensor<?xf32>
}

// CHECK-LABEL: @no_materialize_gradient_axes__rank_depends_on_sizes(
// CHECK-NEXT: graph.Shape %x
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: graph.BroadcastGradientArgs
// CHECK-NEXT: graph.Sum %x
// CHECK-NEXT: func.return
func.func @no_materialize_gradient_axes__rank_depends_on_sizes(%x: tensor<?xf32>) -> tensor<*xf32> {
  %0 = graph.Shape %x : (tensor<?xf32>) -> tensor<1xi32>
  %1 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %2, %3 = graph.BroadcastGradientArgs %0, %1 : (tensor<1xi32>, tensor<1xi32>) -> (tensor<?xi32>, tensor<?xi32>)
  %4 = graph.Sum %x, %2 : (tensor<?xf32>, tensor<?xi32>) -> tensor<*xf32>
  func.return %4 : tensor<*xf32>
}

// CHECK-LABEL: @merge_concats(
// CHECK-NEXT: dense<0> : tensor<i32>
// CHECK-NEXT: graph.ConcatV2 %x, %y, %x, %y
// CHECK-NEXT: func.return
func.func @merge_concats(%x: tensor<?x2xf32>, %y: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %0 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.ConcatV2 %y, %x, %0 : (tensor<?x2xf32>, tensor<?x2xf32>, tensor<i32>) -> tensor<?x2xf32>
  %2 = graph.Const {value = dense<-2> : tensor<i32>} : () -> tensor<i32>
  %3 = graph.ConcatV2 %x, %1, %2 : (tensor<?x2xf32>, tensor<?x2xf32>, tensor<i32>) -> tensor<?x2xf32>
  %4 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %5 = graph.ConcatV2 %3, %y, %4 : (tensor<?x2xf32>, tensor<?x2xf32>, tensor<i32>) -> tensor<?x2xf32>
  func.return %5 : tensor<?x2xf32>
}

// CHECK-LABEL: @no_merge_concats__other_axis(
// CHECK-NEXT: dense<1> : tensor<i32>
// CHECK-NEXT: graph.ConcatV2 %x, %x
// CHECK-NEXT: dense<0> : tensor<i32>
// CHECK-NEXT: graph.ConcatV2
// CHECK-NEXT: func.return
func.func @no_merge_concats__other_axis(%x: tensor<2x1xf32>, %y: tensor<3x2xf32>) -> tensor<5x2xf32> {
  %0 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.ConcatV2 %x, %x, %0 : (tensor<2x1xf32>, tensor<2x1xf32>, tensor<i32>) -> tensor<2x2xf32>
  %2 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %3 = graph.ConcatV2 %1, %y, %2 : (tensor<2x2xf32>, tensor<3x2xf32>, tensor<i32>) -> tensor<5x2xf32>
  func.return %3 : tensor<5x2xf32>
}
