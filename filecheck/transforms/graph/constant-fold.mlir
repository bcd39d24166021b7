// RUN: tfopt --constant-fold %s | filecheck %s
// RUN: tfopt --constant-fold='max-bytes=64 max-work=100' %s | filecheck %s --check-prefix=TIGHT

!pair = tensor<2xf32>
!image = tensor<4x32x32x3xf32>
!filter = tensor<1x1x3x3xf32>
#unit = array<i64: 1, 1, 1, 1>

// Each constant convolution sums three channels: 1 becomes 3 * 2 = 6, and then 3 * 6 * 2 = 36.
// CHECK-LABEL: @one_convolution_of_three_is_left(
// CHECK-NEXT:  [[FOLDED:%\w+]] = graph.Const {value = dense<36.0> : tensor<4x32x32x3xf32>}
// CHECK-NEXT:  [[Y:%\w+]] = graph.Conv2D [[FOLDED]], %fed
// CHECK-NEXT:  func.return [[Y]]
func.func @one_convolution_of_three_is_left(%fed: !filter) -> !image {
  %ones = graph.Const {value = dense<1.0> : !image} : () -> !image
  %twos = graph.Const {value = dense<2.0> : !filter} : () -> !filter
  %a = graph.Conv2D %ones, %twos {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  %b = graph.Conv2D %a, %twos {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  %c = graph.Conv2D %b, %fed {strides = #unit, padding = "SAME"} : (!image, !filter) -> !image
  func.return %c : !image
}

// CHECK-LABEL: @keeps_the_name_and_a_shared_input(
// CHECK-NEXT:  %c = graph.Const {value = dense<[1.0, 2.0]>
// CHECK-NEXT:  [[Y:%\w+]] = graph.Const {value = dense<[-1.0, -2.0]> {{.*}} loc("negated")
// CHECK-NEXT:  func.return %c, [[Y]]
func.func @keeps_the_name_and_a_shared_input() -> (!pair, !pair) {
  %c = graph.Const {value = dense<[1.0, 2.0]> : !pair} : () -> !pair
  %y = graph.Neg %c : (!pair) -> !pair loc("negated")
  func.return %c, %y : !pair, !pair
}

// CHECK-LABEL: @gives_infinity_and_negative_zero(
// CHECK-NEXT:  graph.Const {value = dense<[0xFF800000, -0.0]>
// CHECK-NEXT:  func.return
func.func @gives_infinity_and_negative_zero() -> !pair {
  %a = graph.Const {value = dense<[-1.0, 0.0]> : !pair} : () -> !pair
  %b = graph.Const {value = dense<[0.0, -1.0]> : !pair} : () -> !pair
  %y = graph.RealDiv %a, %b : (!pair, !pair) -> !pair
  func.return %y : !pair
}

// CHECK-LABEL: @only_a_static_shape_is_constant(
// CHECK-NEXT:  graph.Const {value = dense<[2, 3]> : tensor<2xi32>}
// CHECK-NEXT:  graph.Shape %dynamic
func.func @only_a_static_shape_is_constant(%static: tensor<2x3xf32>, %dynamic: tensor<?x3xf32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %a = graph.Shape %static : (tensor<2x3xf32>) -> tensor<2xi32>
  %b = graph.Shape %dynamic : (tensor<?x3xf32>) -> tensor<2xi32>
  func.return %a, %b : tensor<2xi32>, tensor<2xi32>
}

// CHECK-LABEL: @opaque_ops_and_those_that_wait_stay(
// CHECK:       %check = graph.opaque %c
// CHECK-NEXT:  graph.Neg %c after(%check)
func.func @opaque_ops_and_those_that_wait_stay() -> !pair {
  %c = graph.Const {value = dense<1.0> : !pair} : () -> !pair
  %check = graph.opaque %c {op_type = "Audit"} : (!pair) -> !graph.control
  %y = graph.Neg %c after(%check) : (!pair) -> !pair
  func.return %y : !pair
}

// CHECK-LABEL: @max_bytes(
// CHECK-NEXT:  graph.Const {value = dense<{{.*}}[51, 52, 53, 54, 55]]> : tensor<5x5xi32>}
// CHECK-NEXT:  func.return
// TIGHT-LABEL: @max_bytes(
// TIGHT:       graph.AddV2
func.func @max_bytes() -> tensor<5x5xi32> {
  %tens = graph.Const {value = dense<[[10], [20], [30], [40], [50]]> : tensor<5x1xi32>} : () -> tensor<5x1xi32>
  %units = graph.Const {value = dense<[1, 2, 3, 4, 5]> : tensor<5xi32>} : () -> tensor<5xi32>
  %y = graph.AddV2 %tens, %units : (tensor<5x1xi32>, tensor<5xi32>) -> tensor<5x5xi32>
  func.return %y : tensor<5x5xi32>
}

// TIGHT-LABEL: @max_bytes_allows_what_does_not_grow(
// TIGHT-NEXT:  graph.Const {value = dense<[-1, -2,
// TIGHT-NEXT:  func.return
func.func @max_bytes_allows_what_does_not_grow() -> tensor<10xi64> {
  %c = graph.Const {value = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]> : tensor<10xi64>} : () -> tensor<10xi64>
  %y = graph.Neg %c : (tensor<10xi64>) -> tensor<10xi64>
  func.return %y : tensor<10xi64>
}

// Every tensor here has 64 bytes, but the product takes 512 multiplications.
// CHECK-LABEL: @max_work(
// CHECK-NEXT:  graph.Const {value = dense<8> : tensor<8x8xi8>}
// CHECK-NEXT:  func.return
// TIGHT-LABEL: @max_work(
// TIGHT:       graph.MatMul
func.func @max_work() -> tensor<8x8xi8> {
  %c = graph.Const {value = dense<1> : tensor<8x8xi8>} : () -> tensor<8x8xi8>
  %y = graph.MatMul %c, %c : (tensor<8x8xi8>, tensor<8x8xi8>) -> tensor<8x8xi8>
  func.return %y : tensor<8x8xi8>
}

// CHECK-LABEL: @a_splat_of_any_size_is_cheap(
// CHECK-NEXT:  graph.Const {value = dense<7.0> : tensor<100000x100000xf32>}
// CHECK-NEXT:  func.return
// TIGHT-LABEL: @a_splat_of_any_size_is_cheap(
// TIGHT-NOT:   graph.Fill
func.func @a_splat_of_any_size_is_cheap() -> tensor<100000x100000xf32> {
  %dims = graph.Const {value = dense<100000> : tensor<2xi32>} : () -> tensor<2xi32>
  %seven = graph.Const {value = dense<7.0> : tensor<f32>} : () -> tensor<f32>
  %y = graph.Fill %dims, %seven : (tensor<2xi32>, tensor<f32>) -> tensor<100000x100000xf32>
  func.return %y : tensor<100000x100000xf32>
}

// CHECK-LABEL: @hlo_folds_too(
// CHECK-NEXT:  [[Y:%\w+]] = stablehlo.constant dense<[1.0, 4.0]>
// CHECK-NEXT:  func.return [[Y]]
func.func @hlo_folds_too() -> !pair {
  %c = stablehlo.constant dense<[1.0, 2.0]> : !pair
  %y = stablehlo.multiply %c, %c : !pair
  func.return %y : !pair
}

// CHECK-LABEL: @an_hlo_broadcast_is_cheaper_than_its_result(
// CHECK:       stablehlo.broadcast_in_dim %c
func.func @an_hlo_broadcast_is_cheaper_than_its_result() -> tensor<3x2xf32> {
  %c = stablehlo.constant dense<[1.0, 2.0]> : !pair
  %y = stablehlo.broadcast_in_dim %c, dims = [1] : (!pair) -> tensor<3x2xf32>
  func.return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @the_shape_of_a_checked_tensor_waits(
// CHECK:       [[DONE:%\w+]] = graph.done %checked
// CHECK:       graph.Identity %{{\w+}} after([[DONE]])
func.func @the_shape_of_a_checked_tensor_waits(%x: tensor<4xf32>) -> tensor<1xi32> {
  %checked = graph.CheckNumerics %x {message = "x"} : (tensor<4xf32>) -> tensor<4xf32>
  %shape = graph.Shape %checked : (tensor<4xf32>) -> tensor<1xi32>
  func.return %shape : tensor<1xi32>
}
