// RUN: tfopt --expand-ops --numerics exact %s | filecheck %s

!f = tensor<f32>
!p = tensor<i1>

// Where windows abut, each element asks its window whether it was found: nothing is scattered.
// CHECK-LABEL: @abutting_windows(
// CHECK-NOT:   stablehlo.reduce_window
// CHECK:       stablehlo.compare EQ, {{.*}} -> tensor<4x2xi1>
// CHECK-NOT:   stablehlo.scatter
// CHECK:       func.return
func.func @abutting_windows(%x: tensor<8xf32>, %dy: tensor<4xf32>, %zero: !f) -> tensor<8xf32> {
  %dx = "stablehlo.select_and_scatter"(%x, %dy, %zero) <{window_dimensions = array<i64: 2>, window_strides = array<i64: 2>}> ({
  ^bb0(%a: !f, %b: !f):
    %stays = stablehlo.compare GE, %a, %b : (!f, !f) -> !p
    stablehlo.return %stays : !p
  }, {
  ^bb0(%a: !f, %b: !f):
    %sum = stablehlo.add %a, %b : !f
    stablehlo.return %sum : !f
  }) : (tensor<8xf32>, tensor<4xf32>, !f) -> tensor<8xf32>
  func.return %dx : tensor<8xf32>
}

// CHECK-LABEL: @overlapping_windows(
// CHECK:       stablehlo.reduce_window
// CHECK:       "stablehlo.scatter"({{.*}}, %dy)
func.func @overlapping_windows(%x: tensor<8xf32>, %dy: tensor<3xf32>, %zero: !f) -> tensor<8xf32> {
  %dx = "stablehlo.select_and_scatter"(%x, %dy, %zero) <{window_dimensions = array<i64: 3>, window_strides = array<i64: 2>}> ({
  ^bb0(%a: !f, %b: !f):
    %stays = stablehlo.compare GE, %a, %b : (!f, !f) -> !p
    stablehlo.return %stays : !p
  }, {
  ^bb0(%a: !f, %b: !f):
    %sum = stablehlo.add %a, %b : !f
    stablehlo.return %sum : !f
  }) : (tensor<8xf32>, tensor<3xf32>, !f) -> tensor<8xf32>
  func.return %dx : tensor<8xf32>
}

// CHECK-LABEL: @top_k(
// CHECK:       "stablehlo.sort"(%x, {{.*}}is_stable = true
// CHECK:       stablehlo.compare GT, {{.*}}, TOTALORDER
// CHECK:       stablehlo.slice {{.*}} [0:2]
func.func @top_k(%x: tensor<8xf32>) -> tensor<2xi32> {
  %values, %indices = chlo.top_k(%x, k = 2) : tensor<8xf32> -> (tensor<2xf32>, tensor<2xi32>)
  func.return %indices : tensor<2xi32>
}

// CHECK-LABEL: @top_k_of_a_long_row_sorts_only_maxima_and_the_best_blocks(
// CHECK:       applies stablehlo.maximum {{.*}} -> tensor<1x128xi32>
// CHECK:       }) : (tensor<1x128xi32>, tensor<1x128xi32>) ->
// CHECK:       "stablehlo.gather"{{.*}} -> tensor<1x4x32xi32>
// CHECK:       }) : (tensor<1x128xi32>, tensor<1x128xi32>) ->
func.func @top_k_of_a_long_row_sorts_only_maxima_and_the_best_blocks(%x: tensor<4096xf32>) -> tensor<4xi32> {
  %values, %indices = chlo.top_k(%x, k = 4) : tensor<4096xf32> -> (tensor<4xf32>, tensor<4xi32>)
  func.return %indices : tensor<4xi32>
}

// CHECK-LABEL: @map_with_a_captured_value(
// CHECK-NEXT:  [[K:%\w+]] = stablehlo.broadcast_in_dim %k
// CHECK-NEXT:  stablehlo.multiply %x, [[K]] : tensor<8xf32>
func.func @map_with_a_captured_value(%x: tensor<8xf32>, %k: !f) -> tensor<8xf32> {
  %y = "stablehlo.map"(%x) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: !f):
    %product = stablehlo.multiply %a, %k : !f
    stablehlo.return %product : !f
  }) : (tensor<8xf32>) -> tensor<8xf32>
  func.return %y : tensor<8xf32>
}

// CHECK-LABEL: @batch_groups_and_a_reversed_window(
// CHECK-NEXT:  stablehlo.reverse %w, dims = [0]
// CHECK:       window = {} {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<3x5x4xf32>,
func.func @batch_groups_and_a_reversed_window(%x: tensor<6x5x2xf32>, %w: tensor<3x2x4xf32>) -> tensor<3x3x4xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {reverse = [true]} {batch_group_count = 2 : i64, feature_group_count = 1 : i64} : (tensor<6x5x2xf32>, tensor<3x2x4xf32>) -> tensor<3x3x4xf32>
  func.return %y : tensor<3x3x4xf32>
}

// CHECK-LABEL: @a_depthwise_filters_gradient(
// CHECK-NOT:   stablehlo.transpose
// CHECK:       dim_numbers = [0, 1, f, b]x[0, 1, o, i]->[1, b, f, 0]
// CHECK-SAME:  feature_group_count = 4
func.func @a_depthwise_filters_gradient(%x: tensor<2x7x4xf32>, %dy: tensor<2x5x4xf32>) -> tensor<3x1x4xf32> {
  %y = stablehlo.convolution(%x, %dy) dim_numbers = [f, 0, b]x[i, 0, o]->[0, b, f], window = {} {batch_group_count = 4 : i64, feature_group_count = 1 : i64} : (tensor<2x7x4xf32>, tensor<2x5x4xf32>) -> tensor<3x1x4xf32>
  func.return %y : tensor<3x1x4xf32>
}

// CHECK-LABEL: @a_plain_convolution_stays(
// CHECK-NEXT:  %y = stablehlo.convolution(%x, %w)
func.func @a_plain_convolution_stays(%x: tensor<6x5x2xi8>, %w: tensor<3x2x4xi8>) -> tensor<6x3x4xi32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {reverse = [false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<6x5x2xi8>, tensor<3x2x4xi8>) -> tensor<6x3x4xi32>
  func.return %y : tensor<6x3x4xi32>
}

// CHECK-LABEL: @a_shape_from_a_dimension(
// CHECK-NEXT:  stablehlo.iota dim = 0 : tensor<8xf32>
// CHECK-NEXT:  func.return
func.func @a_shape_from_a_dimension(%x: tensor<8xf32>) -> tensor<8xf32> {
  %size = stablehlo.get_dimension_size %x, dim = 0 : (tensor<8xf32>) -> tensor<i32>
  %shape = stablehlo.reshape %size : (tensor<i32>) -> tensor<1xi32>
  %y = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<8xf32>
  func.return %y : tensor<8xf32>
}

// CHECK-LABEL: @a_wider_region(
// CHECK-NEXT:  [[X:%\w+]] = stablehlo.convert %x
// CHECK-NEXT:  [[ZERO:%\w+]] = stablehlo.convert %zero
// CHECK-NEXT:  stablehlo.reduce([[X]] init: [[ZERO]]) applies stablehlo.add
func.func @a_wider_region(%x: tensor<8xbf16>, %zero: tensor<bf16>) -> !f {
  %y = stablehlo.reduce(%x init: %zero) across dimensions = [0] : (tensor<8xbf16>, tensor<bf16>) -> !f
   reducer(%a: !f, %b: !f) {
    %sum = stablehlo.add %a, %b : !f
    stablehlo.return %sum : !f
  }
  func.return %y : !f
}
