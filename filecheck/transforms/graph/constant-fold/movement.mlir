// RUN: tfopt --constant-fold %s | filecheck %s
// RUN: tfopt --constant-fold --numerics fast %s | filecheck %s --check-prefix=FAST

// CHECK-LABEL: @idle_reshape(
// CHECK-NEXT: func.return %x
func.func @idle_reshape(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = graph.Const {value = dense<[-1, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Reshape %x, %0 : (tensor<?x3xf32>, tensor<2xi32>) -> tensor<?x3xf32>
  func.return %1 : tensor<?x3xf32>
}

// CHECK-LABEL: @no_idle_reshape__checks_a_size(
// CHECK-NEXT: dense<[2, 3]> : tensor<2xi32>
// CHECK-NEXT: graph.Reshape %x
// CHECK-NEXT: func.return
func.func @no_idle_reshape__checks_a_size(%x: tensor<?x3xf32>) -> tensor<2x3xf32> {
  %0 = graph.Const {value = dense<[2, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Reshape %x, %0 : (tensor<?x3xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  func.return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @idle_squeeze(
// CHECK-NEXT: func.return %x
func.func @idle_squeeze(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = graph.Squeeze %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  func.return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @no_idle_squeeze(
// CHECK-NEXT: graph.Squeeze %x
// CHECK-NEXT: func.return
func.func @no_idle_squeeze(%x: tensor<?x3xf32>) -> tensor<*xf32> {
  %0 = graph.Squeeze %x : (tensor<?x3xf32>) -> tensor<*xf32>
  func.return %0 : tensor<*xf32>
}

// CHECK-LABEL: @idle_tile(
// CHECK-NEXT: func.return %x
func.func @idle_tile(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = graph.Const {value = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Tile %x, %0 : (tensor<?x3xf32>, tensor<2xi32>) -> tensor<?x3xf32>
  func.return %1 : tensor<?x3xf32>
}

// CHECK-LABEL: @no_idle_tile__checks_the_rank(
// CHECK-NEXT: dense<1> : tensor<2xi32>
// CHECK-NEXT: graph.Tile %x
// CHECK-NEXT: func.return
func.func @no_idle_tile__checks_the_rank(%x: tensor<*xf32>) -> tensor<?x?xf32> {
  %0 = graph.Const {value = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Tile %x, %0 : (tensor<*xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  func.return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: @idle_pad(
// CHECK-NEXT: func.return %x
func.func @idle_pad(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = graph.Const {value = dense<0> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %1 = graph.Pad %x, %0 : (tensor<?xf32>, tensor<1x2xi32>) -> tensor<?xf32>
  func.return %1 : tensor<?xf32>
}

// CHECK-LABEL: @no_idle_pad(
// CHECK-NEXT: dense<{{\[\[}}0, 1]]> : tensor<1x2xi32>
// CHECK-NEXT: graph.Pad %x
// CHECK-NEXT: func.return
func.func @no_idle_pad(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = graph.Const {value = dense<[[0, 1]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %1 = graph.Pad %x, %0 : (tensor<?xf32>, tensor<1x2xi32>) -> tensor<?xf32>
  func.return %1 : tensor<?xf32>
}

// CHECK-LABEL: @idle_slice(
// CHECK-NEXT: func.return %x
func.func @idle_slice(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = graph.Const {value = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Const {value = dense<[-1, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = graph.Slice %x, %0, %1 : (tensor<?x3xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x3xf32>
  func.return %2 : tensor<?x3xf32>
}

// CHECK-LABEL: @no_idle_slice__out_of_range(
// CHECK-NEXT: dense<1> : tensor<1xi32>
// CHECK-NEXT: dense<3> : tensor<1xi32>
// CHECK-NEXT: graph.Slice %x
// CHECK-NEXT: func.return
func.func @no_idle_slice__out_of_range(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %1 = graph.Const {value = dense<3> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Slice %x, %0, %1 : (tensor<3xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xf32>
  func.return %2 : tensor<3xf32>
}

// CHECK-LABEL: @idle_strided_slice(
// CHECK-NEXT: func.return %x
func.func @idle_strided_slice(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = graph.Const {value = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Const {value = dense<[0, 9]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = graph.Const {value = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
  %3 = graph.StridedSlice %x, %0, %1, %2 {end_mask = 1 : i64} : (tensor<?x3xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x3xf32>
  func.return %3 : tensor<?x3xf32>
}

// CHECK-LABEL: @no_idle_strided_slice__reverses(
// CHECK-NEXT: dense<0> : tensor<1xi32>
// CHECK-NEXT: dense<0> : tensor<1xi32>
// CHECK-NEXT: dense<-1> : tensor<1xi32>
// CHECK-NEXT: graph.StridedSlice %x
// CHECK-NEXT: func.return
func.func @no_idle_strided_slice__reverses(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %1 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %2 = graph.Const {value = dense<-1> : tensor<1xi32>} : () -> tensor<1xi32>
  %3 = graph.StridedSlice %x, %0, %1, %2 {begin_mask = 1 : i64, end_mask = 1 : i64} : (tensor<3xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xf32>
  func.return %3 : tensor<3xf32>
}

// CHECK-LABEL: @idle_transpose(
// CHECK-NEXT: func.return %x
func.func @idle_transpose(%x: tensor<1x?x1xf32>) -> tensor<1x?x1xf32> {
  %0 = graph.Const {value = dense<[2, 1, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %1 = graph.Transpose %x, %0 : (tensor<1x?x1xf32>, tensor<3xi32>) -> tensor<1x?x1xf32>
  func.return %1 : tensor<1x?x1xf32>
}

// CHECK-LABEL: @no_idle_transpose__square(
// CHECK-NEXT: dense<[1, 0]> : tensor<2xi32>
// CHECK-NEXT: graph.Transpose %x
// CHECK-NEXT: func.return
func.func @no_idle_transpose__square(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Transpose %x, %0 : (tensor<3x3xf32>, tensor<2xi32>) -> tensor<3x3xf32>
  func.return %1 : tensor<3x3xf32>
}

// CHECK-LABEL: @idle_reverse(
// CHECK-NEXT: func.return %x
func.func @idle_reverse(%x: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %0 = graph.Const {value = dense<-1> : tensor<1xi32>} : () -> tensor<1xi32>
  %1 = graph.ReverseV2 %x, %0 : (tensor<?x1xf32>, tensor<1xi32>) -> tensor<?x1xf32>
  func.return %1 : tensor<?x1xf32>
}

// CHECK-LABEL: @no_idle_reverse(
// CHECK-NEXT: dense<0> : tensor<1xi32>
// CHECK-NEXT: graph.ReverseV2 %x
// CHECK-NEXT: func.return
func.func @no_idle_reverse(%x: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %0 = graph.Const {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %1 = graph.ReverseV2 %x, %0 : (tensor<?x1xf32>, tensor<1xi32>) -> tensor<?x1xf32>
  func.return %1 : tensor<?x1xf32>
}

// CHECK-LABEL: @idle_shuffle(
// CHECK-NEXT: func.return %x
func.func @idle_shuffle(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %0 = graph.RandomShuffle %x {seed = 1 : i64} : (tensor<1x3xf32>) -> tensor<1x3xf32>
  func.return %0 : tensor<1x3xf32>
}

// CHECK-LABEL: @no_idle_shuffle(
// CHECK-NEXT: graph.RandomShuffle %x
// CHECK-NEXT: func.return
func.func @no_idle_shuffle(%x: tensor<3x1xf32>) -> tensor<3x1xf32> {
  %0 = graph.RandomShuffle %x {seed = 1 : i64} : (tensor<3x1xf32>) -> tensor<3x1xf32>
  func.return %0 : tensor<3x1xf32>
}

// CHECK-LABEL: @idle_split(
// CHECK-NEXT: func.return %x
func.func @idle_split(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.Split %0, %x {num_split = 1 : i64} : (tensor<i32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  func.return %1 : tensor<?x3xf32>
}

// CHECK-LABEL: @no_idle_split(
// CHECK-NEXT: dense<0> : tensor<i32>
// CHECK-NEXT: graph.Split
// CHECK-NEXT: func.return
func.func @no_idle_split(%x: tensor<4xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1, %2 = graph.Split %0, %x {num_split = 2 : i64} : (tensor<i32>, tensor<4xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  func.return %1, %2 : tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @idle_split_v(
// CHECK-NEXT: func.return %x
func.func @idle_split_v(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = graph.Const {value = dense<3> : tensor<1xi32>} : () -> tensor<1xi32>
  %1 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.SplitV %x, %0, %1 {num_split = 1 : i64} : (tensor<?x3xf32>, tensor<1xi32>, tensor<i32>) -> tensor<?x3xf32>
  func.return %2 : tensor<?x3xf32>
}

// CHECK-LABEL: @no_idle_split_v__checks_a_size(
// CHECK-NEXT: dense<3> : tensor<1xi32>
// CHECK-NEXT: dense<0> : tensor<i32>
// CHECK-NEXT: graph.SplitV %x
// CHECK-NEXT: func.return
func.func @no_idle_split_v__checks_a_size(%x: tensor<?x3xf32>) -> tensor<3x3xf32> {
  %0 = graph.Const {value = dense<3> : tensor<1xi32>} : () -> tensor<1xi32>
  %1 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %2 = graph.SplitV %x, %0, %1 {num_split = 1 : i64} : (tensor<?x3xf32>, tensor<1xi32>, tensor<i32>) -> tensor<3x3xf32>
  func.return %2 : tensor<3x3xf32>
}

// CHECK-LABEL: @reduce_units(
// CHECK-NEXT: func.return %x
func.func @reduce_units(%x: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %0 = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.Mean %x, %0 {keep_dims = true} : (tensor<?x1xf32>, tensor<i32>) -> tensor<?x1xf32>
  func.return %1 : tensor<?x1xf32>
}

// CHECK-LABEL: @reduce_units__squeezes(
// CHECK-NEXT: graph.Squeeze %x
// CHECK-NEXT: func.return
func.func @reduce_units__squeezes(%x: tensor<1x?x1xf32>) -> tensor<?xf32> {
  %0 = graph.Const {value = dense<[0, -1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Max %x, %0 : (tensor<1x?x1xf32>, tensor<2xi32>) -> tensor<?xf32>
  func.return %1 : tensor<?xf32>
}

// CHECK-LABEL: @no_reduce_units(
// CHECK-NEXT: dense<0> : tensor<i32>
// CHECK-NEXT: graph.Sum %x
// CHECK-NEXT: func.return
func.func @no_reduce_units(%x: tensor<?x1xf32>) -> tensor<1xf32> {
  %0 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.Sum %x, %0 : (tensor<?x1xf32>, tensor<i32>) -> tensor<1xf32>
  func.return %1 : tensor<1xf32>
}

// CHECK-LABEL: @reduce_all_axes(
// CHECK-NEXT: dense<[1, 0]> : tensor<2xi32>
// CHECK-NEXT: dense<[0, 1]> : tensor<2xi32>
// CHECK-NEXT: graph.Select %flip
// CHECK-NEXT: graph.Sum %x
// CHECK-NEXT: func.return
// FAST-LABEL: @reduce_all_axes(
// FAST-NEXT: dense<[0, 1]> : tensor<2xi32>
// FAST-NEXT: graph.Sum %x
// FAST-NEXT: func.return
func.func @reduce_all_axes(%x: tensor<2x3xf32>, %flip: tensor<i1>) -> tensor<*xf32> {
  %0 = graph.Const {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.Const {value = dense<[0, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = graph.Select %flip, %0, %1 : (tensor<i1>, tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %3 = graph.Sum %x, %2 : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<*xf32>
  func.return %3 : tensor<*xf32>
}

// CHECK-LABEL: @pack_one(
// CHECK-NEXT: dense<-1> : tensor<i32>
// CHECK-NEXT: graph.ExpandDims %x
// CHECK-NEXT: func.return
func.func @pack_one(%x: tensor<?x3xf32>) -> tensor<?x3x1xf32> {
  %0 = graph.Pack %x {axis = -1 : i64} : (tensor<?x3xf32>) -> tensor<?x3x1xf32>
  func.return %0 : tensor<?x3x1xf32>
}

// CHECK-LABEL: @no_pack_one(
// CHECK-NEXT: graph.Pack %x, %x
// CHECK-NEXT: func.return
func.func @no_pack_one(%x: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = graph.Pack %x, %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  func.return %0 : tensor<2x3xf32>
}
