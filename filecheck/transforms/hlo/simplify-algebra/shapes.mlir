// A function is named after the rule that fires in it, or with `no_` after one that declines.
// tests/test_rules.py also runs each of them, before and after the pass.
// RUN: tfopt --simplify-algebra %s | filecheck %s

// --- Tensors without elements ---

// CHECK-LABEL: @empty_result(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<>
// CHECK-NEXT: func.return [[A]]
func.func @empty_result(%x: tensor<0x3xf32>) -> tensor<0x3xf32> {
  %0 = stablehlo.exponential %x : tensor<0x3xf32>
  func.return %0 : tensor<0x3xf32>
}

// CHECK-LABEL: @no_empty_result__not_empty(
// CHECK-NEXT: stablehlo.exponential
// CHECK-NEXT: func.return
func.func @no_empty_result__not_empty(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %0 = stablehlo.exponential %x : tensor<1x3xf32>
  func.return %0 : tensor<1x3xf32>
}

// CHECK-LABEL: @concatenate_empty(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.concatenate %x, %x, dim = 0
// CHECK-NEXT: func.return [[A]]
func.func @concatenate_empty(%x: tensor<6xf32>, %y: tensor<0xf32>) -> tensor<12xf32> {
  %0 = stablehlo.concatenate %y, %x, %x, dim = 0 : (tensor<0xf32>, tensor<6xf32>, tensor<6xf32>) -> tensor<12xf32>
  func.return %0 : tensor<12xf32>
}

// CHECK-LABEL: @no_concatenate_empty__none_empty(
// CHECK-NEXT: stablehlo.concatenate
// CHECK-NEXT: func.return
func.func @no_concatenate_empty__none_empty(%x: tensor<6xf32>, %y: tensor<1xf32>) -> tensor<7xf32> {
  %0 = stablehlo.concatenate %y, %x, dim = 0 : (tensor<1xf32>, tensor<6xf32>) -> tensor<7xf32>
  func.return %0 : tensor<7xf32>
}

// CHECK-LABEL: @reduce_empty(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.broadcast_in_dim %v, dims = []
// CHECK-NEXT: func.return [[A]]
func.func @reduce_empty(%x: tensor<0x3xf32>, %v: tensor<f32>) -> tensor<3xf32> {
  %0 = stablehlo.reduce(%x init: %v) applies stablehlo.add across dimensions = [0] : (tensor<0x3xf32>, tensor<f32>) -> tensor<3xf32>
  func.return %0 : tensor<3xf32>
}

// CHECK-LABEL: @no_reduce_empty__not_empty(
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: func.return
func.func @no_reduce_empty__not_empty(%x: tensor<2x3xf32>, %v: tensor<f32>) -> tensor<3xf32> {
  %0 = stablehlo.reduce(%x init: %v) applies stablehlo.add across dimensions = [0] : (tensor<2x3xf32>, tensor<f32>) -> tensor<3xf32>
  func.return %0 : tensor<3xf32>
}

// CHECK-LABEL: @scatter_empty(
// CHECK-NEXT: func.return %x
func.func @scatter_empty(%x: tensor<6xf32>, %at: tensor<0x1xi32>, %y: tensor<0xf32>) -> tensor<6xf32> {
  %0 = "stablehlo.scatter"(%x, %at, %y) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%1: tensor<f32>, %2: tensor<f32>):
    %3 = stablehlo.add %1, %2 : tensor<f32>
    stablehlo.return %3 : tensor<f32>
  }) : (tensor<6xf32>, tensor<0x1xi32>, tensor<0xf32>) -> tensor<6xf32>
  func.return %0 : tensor<6xf32>
}

// CHECK-LABEL: @no_scatter_empty__one_update(
// CHECK-NEXT: stablehlo.scatter
// CHECK-NEXT: ^bb
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: stablehlo.return
// CHECK-NEXT: }
// CHECK-NEXT: func.return
func.func @no_scatter_empty__one_update(%x: tensor<6xf32>, %at: tensor<1x1xi32>, %y: tensor<1xf32>) -> tensor<6xf32> {
  %0 = "stablehlo.scatter"(%x, %at, %y) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%1: tensor<f32>, %2: tensor<f32>):
    %3 = stablehlo.add %1, %2 : tensor<f32>
    stablehlo.return %3 : tensor<f32>
  }) : (tensor<6xf32>, tensor<1x1xi32>, tensor<1xf32>) -> tensor<6xf32>
  func.return %0 : tensor<6xf32>
}

// CHECK-LABEL: @pad_empty(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.broadcast_in_dim %v, dims = []
// CHECK-NEXT: func.return [[A]]
func.func @pad_empty(%x: tensor<0xf32>, %v: tensor<f32>) -> tensor<3xf32> {
  %0 = stablehlo.pad %x, %v, low = [1], high = [2], interior = [3] : (tensor<0xf32>, tensor<f32>) -> tensor<3xf32>
  func.return %0 : tensor<3xf32>
}

// CHECK-LABEL: @no_pad_empty__not_empty(
// CHECK-NEXT: stablehlo.pad
// CHECK-NEXT: func.return
func.func @no_pad_empty__not_empty(%x: tensor<1xf32>, %v: tensor<f32>) -> tensor<4xf32> {
  %0 = stablehlo.pad %x, %v, low = [1], high = [2], interior = [0] : (tensor<1xf32>, tensor<f32>) -> tensor<4xf32>
  func.return %0 : tensor<4xf32>
}

// CHECK-LABEL: @update_empty(
// CHECK-NEXT: func.return %x
func.func @update_empty(%x: tensor<6xf32>, %y: tensor<0xf32>, %at: tensor<i32>) -> tensor<6xf32> {
  %0 = stablehlo.dynamic_update_slice %x, %y, %at : (tensor<6xf32>, tensor<0xf32>, tensor<i32>) -> tensor<6xf32>
  func.return %0 : tensor<6xf32>
}

// CHECK-LABEL: @no_update_empty__not_empty(
// CHECK-NEXT: stablehlo.dynamic_update_slice
// CHECK-NEXT: func.return
func.func @no_update_empty__not_empty(%x: tensor<6xf32>, %y: tensor<1xf32>, %at: tensor<i32>) -> tensor<6xf32> {
  %0 = stablehlo.dynamic_update_slice %x, %y, %at : (tensor<6xf32>, tensor<1xf32>, tensor<i32>) -> tensor<6xf32>
  func.return %0 : tensor<6xf32>
}

// CHECK-LABEL: @contract_empty(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0.0>
// CHECK-NEXT: func.return [[A]]
func.func @contract_empty(%x: tensor<2x0xf32>, %y: tensor<0x3xf32>) -> tensor<2x3xf32> {
  %0 = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<2x0xf32>, tensor<0x3xf32>) -> tensor<2x3xf32>
  func.return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @no_contract_empty__not_empty(
// CHECK-NEXT: stablehlo.dot_general
// CHECK-NEXT: func.return
func.func @no_contract_empty__not_empty(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> tensor<2xf32> {
  %0 = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  func.return %0 : tensor<2xf32>
}

// --- Broadcasts and iotas ---

// CHECK-LABEL: @pick_from_constant(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<3.0>
// CHECK-NEXT: func.return [[A]]
func.func @pick_from_constant(%at: tensor<i32>) -> tensor<2xf32> {
  %0 = stablehlo.constant dense<3.0> : tensor<6xf32>
  %1 = stablehlo.dynamic_slice %0, %at, sizes = [2] : (tensor<6xf32>, tensor<i32>) -> tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// CHECK-LABEL: @no_pick_from_constant__varied(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.dynamic_slice
// CHECK-NEXT: func.return
func.func @no_pick_from_constant__varied(%at: tensor<i32>) -> tensor<2xi32> {
  %0 = stablehlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = stablehlo.dynamic_slice %0, %at, sizes = [2] : (tensor<3xi32>, tensor<i32>) -> tensor<2xi32>
  func.return %1 : tensor<2xi32>
}

// CHECK-LABEL: @pick_from_scalar(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.broadcast_in_dim %v, dims = []
// CHECK-NEXT: func.return [[A]]
func.func @pick_from_scalar(%v: tensor<f32>) -> tensor<6xf32> {
  %0 = stablehlo.broadcast_in_dim %v, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
  %1 = stablehlo.reshape %0 : (tensor<2x3xf32>) -> tensor<6xf32>
  %2 = stablehlo.reverse %1, dims = [0] : tensor<6xf32>
  func.return %2 : tensor<6xf32>
}

// CHECK-LABEL: @no_pick_from_scalar__vector(
// CHECK-NEXT: stablehlo.broadcast_in_dim
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: func.return
func.func @no_pick_from_scalar__vector(%x: tensor<3xf32>) -> tensor<6xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.reshape %0 : (tensor<2x3xf32>) -> tensor<6xf32>
  func.return %1 : tensor<6xf32>
}

// CHECK-LABEL: @merge_broadcasts(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.broadcast_in_dim %x, dims = [0]
// CHECK-NEXT: func.return [[A]]
func.func @merge_broadcasts(%x: tensor<3xf32>) -> tensor<3x4x2xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [2, 0] : (tensor<2x3xf32>) -> tensor<3x4x2xf32>
  func.return %1 : tensor<3x4x2xf32>
}

// CHECK-LABEL: @no_merge_broadcasts__negated_between(
// CHECK-NEXT: stablehlo.broadcast_in_dim
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: stablehlo.broadcast_in_dim
// CHECK-NEXT: func.return
func.func @no_merge_broadcasts__negated_between(%x: tensor<3xf32>, %y: tensor<2x3xf32>) -> tensor<2x3x4xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.add %0, %y : tensor<2x3xf32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<2x3xf32>) -> tensor<2x3x4xf32>
  func.return %2 : tensor<2x3x4xf32>
}

// CHECK-LABEL: @broadcast_of_iota(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.iota dim = 1
// CHECK-NEXT: func.return [[A]]
func.func @broadcast_of_iota(%x: tensor<f32>) -> tensor<2x3xi32> {
  %0 = stablehlo.iota dim = 0 : tensor<3xi32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [1] : (tensor<3xi32>) -> tensor<2x3xi32>
  func.return %1 : tensor<2x3xi32>
}

// CHECK-LABEL: @no_broadcast_of_iota__stretched(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0>
// CHECK-NEXT: func.return [[A]]
func.func @no_broadcast_of_iota__stretched(%x: tensor<f32>) -> tensor<2x3xi32> {
  %0 = stablehlo.iota dim = 0 : tensor<1xi32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [1] : (tensor<1xi32>) -> tensor<2x3xi32>
  func.return %1 : tensor<2x3xi32>
}

// CHECK-LABEL: @broadcast_to_reshape(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.transpose %x, dims = [1, 0]
// CHECK-NEXT: [[B:%\w+]] = stablehlo.reshape [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @broadcast_to_reshape(%x: tensor<2x3xf32>) -> tensor<3x1x2xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [2, 0] : (tensor<2x3xf32>) -> tensor<3x1x2xf32>
  func.return %0 : tensor<3x1x2xf32>
}

// CHECK-LABEL: @no_broadcast_to_reshape__larger(
// CHECK-NEXT: stablehlo.broadcast_in_dim
// CHECK-NEXT: func.return
func.func @no_broadcast_to_reshape__larger(%x: tensor<2x3xf32>) -> tensor<3x2x2xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [2, 0] : (tensor<2x3xf32>) -> tensor<3x2x2xf32>
  func.return %0 : tensor<3x2x2xf32>
}

// CHECK-LABEL: @broadcast_of_reshape(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.broadcast_in_dim %x, dims = [1, 0]
// CHECK-NEXT: func.return [[A]]
func.func @broadcast_of_reshape(%x: tensor<1x3xf32>) -> tensor<3x4xf32> {
  %0 = stablehlo.reshape %x : (tensor<1x3xf32>) -> tensor<3x1xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x4xf32>
  func.return %1 : tensor<3x4xf32>
}

// CHECK-LABEL: @no_broadcast_of_reshape__split(
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: stablehlo.broadcast_in_dim
// CHECK-NEXT: func.return
func.func @no_broadcast_of_reshape__split(%x: tensor<6xf32>) -> tensor<2x3x4xf32> {
  %0 = stablehlo.reshape %x : (tensor<6xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<2x3xf32>) -> tensor<2x3x4xf32>
  func.return %1 : tensor<2x3x4xf32>
}

// CHECK-LABEL: @reshape_of_broadcast(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.broadcast_in_dim %x, dims = [1]
// CHECK-NEXT: func.return [[A]]
func.func @reshape_of_broadcast(%x: tensor<3xf32>) -> tensor<2x3x1xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [2] : (tensor<3xf32>) -> tensor<2x1x3xf32>
  %1 = stablehlo.reshape %0 : (tensor<2x1x3xf32>) -> tensor<2x3x1xf32>
  func.return %1 : tensor<2x3x1xf32>
}

// CHECK-LABEL: @no_reshape_of_broadcast__regrouped(
// CHECK-NEXT: stablehlo.broadcast_in_dim
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: func.return
func.func @no_reshape_of_broadcast__regrouped(%x: tensor<3xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.reshape %0 : (tensor<2x3xf32>) -> tensor<3x2xf32>
  func.return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: @transpose_of_broadcast(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.broadcast_in_dim %x, dims = [1, 2]
// CHECK-NEXT: func.return [[A]]
func.func @transpose_of_broadcast(%x: tensor<2x3xf32>) -> tensor<4x2x3xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [0, 1] : (tensor<2x3xf32>) -> tensor<2x3x4xf32>
  %1 = stablehlo.transpose %0, dims = [2, 0, 1] : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  func.return %1 : tensor<4x2x3xf32>
}

// CHECK-LABEL: @no_transpose_of_broadcast__argument(
// CHECK-NEXT: stablehlo.transpose
// CHECK-NEXT: func.return
func.func @no_transpose_of_broadcast__argument(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  func.return %0 : tensor<3x2xf32>
}

// CHECK-LABEL: @slice_of_broadcast(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.slice %x [0:1, 1:6:2]
// CHECK-NEXT: [[B:%\w+]] = stablehlo.broadcast_in_dim [[A]], dims = [1, 2]
// CHECK-NEXT: func.return [[B]]
func.func @slice_of_broadcast(%x: tensor<1x6xf32>) -> tensor<2x2x3xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1, 2] : (tensor<1x6xf32>) -> tensor<3x4x6xf32>
  %1 = stablehlo.slice %0 [0:2, 1:3, 1:6:2] : (tensor<3x4x6xf32>) -> tensor<2x2x3xf32>
  func.return %1 : tensor<2x2x3xf32>
}

// CHECK-LABEL: @no_slice_of_broadcast__argument(
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: func.return
func.func @no_slice_of_broadcast__argument(%x: tensor<6xf32>) -> tensor<2xf32> {
  %0 = stablehlo.slice %x [1:3] : (tensor<6xf32>) -> tensor<2xf32>
  func.return %0 : tensor<2xf32>
}

// CHECK-LABEL: @compute_before_broadcast(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.multiply %x, %y
// CHECK-NEXT: [[B:%\w+]] = stablehlo.broadcast_in_dim %v, dims = []
// CHECK-NEXT: [[C:%\w+]] = stablehlo.add [[A]], [[B]]
// CHECK-NEXT: [[D:%\w+]] = stablehlo.exponential [[C]]
// CHECK-NEXT: [[E:%\w+]] = stablehlo.constant dense<3.0>
// CHECK-NEXT: [[F:%\w+]] = stablehlo.multiply [[D]], [[E]]
// CHECK-NEXT: [[G:%\w+]] = stablehlo.broadcast_in_dim [[F]], dims = [1]
// CHECK-NEXT: func.return [[G]]
func.func @compute_before_broadcast(%x: tensor<3xf32>, %y: tensor<3xf32>, %v: tensor<f32>) -> tensor<2x3xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.broadcast_in_dim %y, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<2x3xf32>
  %3 = stablehlo.broadcast_in_dim %v, dims = [] : (tensor<f32>) -> tensor<2x3xf32>
  %4 = stablehlo.add %2, %3 : tensor<2x3xf32>
  %5 = stablehlo.exponential %4 : tensor<2x3xf32>
  %6 = stablehlo.constant dense<3.0> : tensor<2x3xf32>
  %7 = stablehlo.multiply %5, %6 : tensor<2x3xf32>
  func.return %7 : tensor<2x3xf32>
}

// CHECK-LABEL: @no_compute_before_broadcast__across(
// CHECK-NEXT: stablehlo.broadcast_in_dim
// CHECK-NEXT: stablehlo.broadcast_in_dim
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_compute_before_broadcast__across(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3x3xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<3xf32>) -> tensor<3x3xf32>
  %1 = stablehlo.broadcast_in_dim %y, dims = [1] : (tensor<3xf32>) -> tensor<3x3xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<3x3xf32>
  func.return %2 : tensor<3x3xf32>
}

// CHECK-LABEL: @no_compute_before_broadcast__varied_constant(
// CHECK-NEXT: stablehlo.broadcast_in_dim
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_compute_before_broadcast__varied_constant(%v: tensor<f32>) -> tensor<3xf32> {
  %0 = stablehlo.broadcast_in_dim %v, dims = [] : (tensor<f32>) -> tensor<3xf32>
  %1 = stablehlo.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<3xf32>
  func.return %2 : tensor<3xf32>
}

// CHECK-LABEL: @iota_of_one(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0>
// CHECK-NEXT: func.return [[A]]
func.func @iota_of_one(%x: tensor<f32>) -> tensor<3x1xi32> {
  %0 = stablehlo.iota dim = 1 : tensor<3x1xi32>
  func.return %0 : tensor<3x1xi32>
}

// CHECK-LABEL: @no_iota_of_one__other_axis(
// CHECK-NEXT: stablehlo.iota
// CHECK-NEXT: func.return
func.func @no_iota_of_one__other_axis(%x: tensor<f32>) -> tensor<3x1xi32> {
  %0 = stablehlo.iota dim = 0 : tensor<3x1xi32>
  func.return %0 : tensor<3x1xi32>
}

// --- Reshapes, transposes, reverses, slices, pads and concatenations ---

// CHECK-LABEL: @move_nothing(
// CHECK-NEXT: func.return %x
func.func @move_nothing(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = stablehlo.reshape %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.slice %0 [0:2, 0:3] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = stablehlo.concatenate %1, dim = 0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
  func.return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: @no_move_nothing__other_shape(
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: func.return
func.func @no_move_nothing__other_shape(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.reshape %x : (tensor<2x3xf32>) -> tensor<3x2xf32>
  func.return %0 : tensor<3x2xf32>
}

// CHECK-LABEL: @merge_reshapes(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.reshape %x
// CHECK-NEXT: func.return [[A]]
func.func @merge_reshapes(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.reshape %x : (tensor<2x3xf32>) -> tensor<6xf32>
  %1 = stablehlo.reshape %0 : (tensor<6xf32>) -> tensor<3x2xf32>
  func.return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: @no_merge_reshapes__transposed_between(
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: stablehlo.transpose
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: func.return
func.func @no_merge_reshapes__transposed_between(%x: tensor<6xf32>) -> tensor<6xf32> {
  %0 = stablehlo.reshape %x : (tensor<6xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.transpose %0, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %2 = stablehlo.reshape %1 : (tensor<3x2xf32>) -> tensor<6xf32>
  func.return %2 : tensor<6xf32>
}

// CHECK-LABEL: @merge_transposes(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.transpose %x, dims = [1, 2, 0]
// CHECK-NEXT: func.return [[A]]
func.func @merge_transposes(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0, 2] : (tensor<2x3x4xf32>) -> tensor<3x2x4xf32>
  %1 = stablehlo.transpose %0, dims = [0, 2, 1] : (tensor<3x2x4xf32>) -> tensor<3x4x2xf32>
  func.return %1 : tensor<3x4x2xf32>
}

// CHECK-LABEL: @no_merge_transposes__reshaped_between(
// CHECK-NEXT: stablehlo.transpose
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: stablehlo.transpose
// CHECK-NEXT: func.return
func.func @no_merge_transposes__reshaped_between(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = stablehlo.reshape %0 : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  func.return %2 : tensor<3x2xf32>
}

// CHECK-LABEL: @transpose_to_reshape(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.reshape %x
// CHECK-NEXT: func.return [[A]]
func.func @transpose_to_reshape(%x: tensor<2x1x3xf32>) -> tensor<1x2x3xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0, 2] : (tensor<2x1x3xf32>) -> tensor<1x2x3xf32>
  func.return %0 : tensor<1x2x3xf32>
}

// CHECK-LABEL: @no_transpose_to_reshape__square(
// CHECK-NEXT: stablehlo.transpose
// CHECK-NEXT: func.return
func.func @no_transpose_to_reshape__square(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<3x3xf32>) -> tensor<3x3xf32>
  func.return %0 : tensor<3x3xf32>
}

// CHECK-LABEL: @merge_reverses(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.reverse %x, dims = [1]
// CHECK-NEXT: func.return [[A]]
func.func @merge_reverses(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = stablehlo.reverse %x, dims = [0, 1] : tensor<2x3xf32>
  %1 = stablehlo.reverse %0, dims = [0] : tensor<2x3xf32>
  func.return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @no_merge_reverses__sliced_between(
// CHECK-NEXT: stablehlo.reverse
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: stablehlo.reverse
// CHECK-NEXT: func.return
func.func @no_merge_reverses__sliced_between(%x: tensor<6xf32>) -> tensor<3xf32> {
  %0 = stablehlo.reverse %x, dims = [0] : tensor<6xf32>
  %1 = stablehlo.slice %0 [0:3] : (tensor<6xf32>) -> tensor<3xf32>
  %2 = stablehlo.reverse %1, dims = [0] : tensor<3xf32>
  func.return %2 : tensor<3xf32>
}

// CHECK-LABEL: @reverse_nothing(
// CHECK-NEXT: func.return %x
func.func @reverse_nothing(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %0 = stablehlo.reverse %x, dims = [0] : tensor<1x3xf32>
  func.return %0 : tensor<1x3xf32>
}

// CHECK-LABEL: @no_reverse_nothing__long_axis(
// CHECK-NEXT: stablehlo.reverse
// CHECK-NEXT: func.return
func.func @no_reverse_nothing__long_axis(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %0 = stablehlo.reverse %x, dims = [0, 1] : tensor<1x3xf32>
  func.return %0 : tensor<1x3xf32>
}

// CHECK-LABEL: @merge_slices(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.slice %x [5:20:6]
// CHECK-NEXT: func.return [[A]]
func.func @merge_slices(%x: tensor<20xf32>) -> tensor<3xf32> {
  %0 = stablehlo.slice %x [1:20:2] : (tensor<20xf32>) -> tensor<10xf32>
  %1 = stablehlo.slice %0 [2:10:3] : (tensor<10xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @no_merge_slices__reshaped_between(
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: func.return
func.func @no_merge_slices__reshaped_between(%x: tensor<8xf32>) -> tensor<2x2xf32> {
  %0 = stablehlo.slice %x [0:6] : (tensor<8xf32>) -> tensor<6xf32>
  %1 = stablehlo.reshape %0 : (tensor<6xf32>) -> tensor<2x3xf32>
  %2 = stablehlo.slice %1 [0:2, 0:2] : (tensor<2x3xf32>) -> tensor<2x2xf32>
  func.return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: @slice_of_concatenation(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.slice %y [1:6:2]
// CHECK-NEXT: func.return [[A]]
func.func @slice_of_concatenation(%x: tensor<6xf32>, %y: tensor<6xf32>) -> tensor<3xf32> {
  %0 = stablehlo.concatenate %x, %y, dim = 0 : (tensor<6xf32>, tensor<6xf32>) -> tensor<12xf32>
  %1 = stablehlo.slice %0 [7:12:2] : (tensor<12xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @no_slice_of_concatenation__across_parts(
// CHECK-NEXT: stablehlo.concatenate
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: func.return
func.func @no_slice_of_concatenation__across_parts(%x: tensor<6xf32>, %y: tensor<6xf32>) -> tensor<2xf32> {
  %0 = stablehlo.concatenate %x, %y, dim = 0 : (tensor<6xf32>, tensor<6xf32>) -> tensor<12xf32>
  %1 = stablehlo.slice %0 [5:7] : (tensor<12xf32>) -> tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// CHECK-LABEL: @slice_of_pad(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.slice %x [1:6:2]
// CHECK-NEXT: [[B:%\w+]] = stablehlo.broadcast_in_dim %v, dims = []
// CHECK-NEXT: func.return [[A]], [[B]]
func.func @slice_of_pad(%x: tensor<6xf32>, %v: tensor<f32>) -> (tensor<3xf32>, tensor<2xf32>) {
  %0 = stablehlo.pad %x, %v, low = [2], high = [3], interior = [0] : (tensor<6xf32>, tensor<f32>) -> tensor<11xf32>
  %1 = stablehlo.slice %0 [3:8:2] : (tensor<11xf32>) -> tensor<3xf32>
  %2 = stablehlo.slice %0 [8:10] : (tensor<11xf32>) -> tensor<2xf32>
  func.return %1, %2 : tensor<3xf32>, tensor<2xf32>
}

// CHECK-LABEL: @no_slice_of_pad__across_the_edge(
// CHECK-NEXT: stablehlo.pad
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: func.return
func.func @no_slice_of_pad__across_the_edge(%x: tensor<6xf32>, %v: tensor<f32>) -> tensor<3xf32> {
  %0 = stablehlo.pad %x, %v, low = [2], high = [3], interior = [0] : (tensor<6xf32>, tensor<f32>) -> tensor<11xf32>
  %1 = stablehlo.slice %0 [1:4] : (tensor<11xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @no_slice_of_pad__gaps(
// CHECK-NEXT: stablehlo.pad
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: func.return
func.func @no_slice_of_pad__gaps(%x: tensor<6xf32>, %v: tensor<f32>) -> tensor<3xf32> {
  %0 = stablehlo.pad %x, %v, low = [0], high = [0], interior = [1] : (tensor<6xf32>, tensor<f32>) -> tensor<11xf32>
  %1 = stablehlo.slice %0 [1:4] : (tensor<11xf32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @pad_nothing(
// CHECK-NEXT: func.return %x
func.func @pad_nothing(%x: tensor<6xf32>, %v: tensor<f32>) -> tensor<6xf32> {
  %0 = stablehlo.pad %x, %v, low = [0], high = [0], interior = [0] : (tensor<6xf32>, tensor<f32>) -> tensor<6xf32>
  func.return %0 : tensor<6xf32>
}

// CHECK-LABEL: @no_pad_nothing__gaps_and_a_crop(
// CHECK-NEXT: stablehlo.pad
// CHECK-NEXT: func.return
func.func @no_pad_nothing__gaps_and_a_crop(%x: tensor<3xf32>, %v: tensor<f32>) -> tensor<3xf32> {
  %0 = stablehlo.pad %x, %v, low = [0], high = [-2], interior = [1] : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  func.return %0 : tensor<3xf32>
}

// CHECK-LABEL: @crop_before_pad(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.slice %x [2:6]
// CHECK-NEXT: [[B:%\w+]] = stablehlo.pad [[A]], %v, low = [0], high = [2], interior = [0]
// CHECK-NEXT: func.return [[B]]
func.func @crop_before_pad(%x: tensor<6xf32>, %v: tensor<f32>) -> tensor<6xf32> {
  %0 = stablehlo.pad %x, %v, low = [-2], high = [2], interior = [0] : (tensor<6xf32>, tensor<f32>) -> tensor<6xf32>
  func.return %0 : tensor<6xf32>
}

// CHECK-LABEL: @no_crop_before_pad__past_the_end(
// CHECK-NEXT: stablehlo.pad
// CHECK-NEXT: func.return
func.func @no_crop_before_pad__past_the_end(%x: tensor<6xf32>, %v: tensor<f32>) -> tensor<2xf32> {
  %0 = stablehlo.pad %x, %v, low = [-7], high = [3], interior = [0] : (tensor<6xf32>, tensor<f32>) -> tensor<2xf32>
  func.return %0 : tensor<2xf32>
}

// CHECK-LABEL: @merge_pads(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.pad %x, %v, low = [4], high = [2], interior = [1]
// CHECK-NEXT: func.return [[A]]
func.func @merge_pads(%x: tensor<6xf32>, %v: tensor<f32>) -> tensor<17xf32> {
  %0 = stablehlo.pad %x, %v, low = [1], high = [2], interior = [1] : (tensor<6xf32>, tensor<f32>) -> tensor<14xf32>
  %1 = stablehlo.pad %0, %v, low = [3], high = [0], interior = [0] : (tensor<14xf32>, tensor<f32>) -> tensor<17xf32>
  func.return %1 : tensor<17xf32>
}

// CHECK-LABEL: @no_merge_pads__other_fill(
// CHECK-NEXT: stablehlo.pad
// CHECK-NEXT: stablehlo.pad
// CHECK-NEXT: func.return
func.func @no_merge_pads__other_fill(%x: tensor<6xf32>, %v: tensor<f32>, %w: tensor<f32>) -> tensor<12xf32> {
  %0 = stablehlo.pad %x, %v, low = [1], high = [2], interior = [0] : (tensor<6xf32>, tensor<f32>) -> tensor<9xf32>
  %1 = stablehlo.pad %0, %w, low = [3], high = [0], interior = [0] : (tensor<9xf32>, tensor<f32>) -> tensor<12xf32>
  func.return %1 : tensor<12xf32>
}

// CHECK-LABEL: @no_merge_pads__cropped_first(
// CHECK-NEXT: stablehlo.pad
// CHECK-NEXT: stablehlo.pad
// CHECK-NEXT: func.return
func.func @no_merge_pads__cropped_first(%x: tensor<6xf32>, %v: tensor<f32>) -> tensor<11xf32> {
  %0 = stablehlo.pad %x, %v, low = [-1], high = [0], interior = [1] : (tensor<6xf32>, tensor<f32>) -> tensor<10xf32>
  %1 = stablehlo.pad %0, %v, low = [1], high = [0], interior = [0] : (tensor<10xf32>, tensor<f32>) -> tensor<11xf32>
  func.return %1 : tensor<11xf32>
}

// CHECK-LABEL: @merge_concatenations(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.concatenate %x, %y, %x, dim = 0
// CHECK-NEXT: func.return [[A]]
func.func @merge_concatenations(%x: tensor<6xf32>, %y: tensor<6xf32>) -> tensor<18xf32> {
  %0 = stablehlo.concatenate %y, %x, dim = 0 : (tensor<6xf32>, tensor<6xf32>) -> tensor<12xf32>
  %1 = stablehlo.concatenate %x, %0, dim = 0 : (tensor<6xf32>, tensor<12xf32>) -> tensor<18xf32>
  func.return %1 : tensor<18xf32>
}

// CHECK-LABEL: @no_merge_concatenations__other_axis(
// CHECK-NEXT: stablehlo.concatenate
// CHECK-NEXT: stablehlo.concatenate
// CHECK-NEXT: func.return
func.func @no_merge_concatenations__other_axis(%x: tensor<2x3xf32>, %y: tensor<4x3xf32>) -> tensor<4x6xf32> {
  %0 = stablehlo.concatenate %x, %x, dim = 0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  %1 = stablehlo.concatenate %y, %0, dim = 1 : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4x6xf32>
  func.return %1 : tensor<4x6xf32>
}

// CHECK-LABEL: @rejoin_slices(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.slice %x [0:1, 0:3]
// CHECK-NEXT: func.return [[A]]
func.func @rejoin_slices(%x: tensor<2x3xf32>) -> tensor<1x3xf32> {
  %0 = stablehlo.slice %x [0:1, 0:1] : (tensor<2x3xf32>) -> tensor<1x1xf32>
  %1 = stablehlo.slice %x [0:1, 1:3] : (tensor<2x3xf32>) -> tensor<1x2xf32>
  %2 = stablehlo.concatenate %0, %1, dim = 1 : (tensor<1x1xf32>, tensor<1x2xf32>) -> tensor<1x3xf32>
  func.return %2 : tensor<1x3xf32>
}

// CHECK-LABEL: @no_rejoin_slices__rolled(
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: stablehlo.concatenate
// CHECK-NEXT: func.return
func.func @no_rejoin_slices__rolled(%x: tensor<6xf32>) -> tensor<6xf32> {
  %0 = stablehlo.slice %x [2:6] : (tensor<6xf32>) -> tensor<4xf32>
  %1 = stablehlo.slice %x [0:2] : (tensor<6xf32>) -> tensor<2xf32>
  %2 = stablehlo.concatenate %0, %1, dim = 0 : (tensor<4xf32>, tensor<2xf32>) -> tensor<6xf32>
  func.return %2 : tensor<6xf32>
}

// CHECK-LABEL: @no_rejoin_slices__other_row(
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: stablehlo.concatenate
// CHECK-NEXT: func.return
func.func @no_rejoin_slices__other_row(%x: tensor<2x3xf32>) -> tensor<1x3xf32> {
  %0 = stablehlo.slice %x [0:1, 0:1] : (tensor<2x3xf32>) -> tensor<1x1xf32>
  %1 = stablehlo.slice %x [1:2, 1:3] : (tensor<2x3xf32>) -> tensor<1x2xf32>
  %2 = stablehlo.concatenate %0, %1, dim = 1 : (tensor<1x1xf32>, tensor<1x2xf32>) -> tensor<1x3xf32>
  func.return %2 : tensor<1x3xf32>
}

// CHECK-LABEL: @no_rejoin_slices__other_tensor(
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: stablehlo.slice
// CHECK-NEXT: stablehlo.concatenate
// CHECK-NEXT: func.return
func.func @no_rejoin_slices__other_tensor(%x: tensor<6xf32>, %y: tensor<6xf32>) -> tensor<6xf32> {
  %0 = stablehlo.slice %x [0:2] : (tensor<6xf32>) -> tensor<2xf32>
  %1 = stablehlo.slice %y [2:6] : (tensor<6xf32>) -> tensor<4xf32>
  %2 = stablehlo.concatenate %0, %1, dim = 0 : (tensor<2xf32>, tensor<4xf32>) -> tensor<6xf32>
  func.return %2 : tensor<6xf32>
}

// --- Indexing and sorting ---

// Each start is clamped.
// CHECK-LABEL: @slice_at_constant(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.slice %x [0:3, 4:6, 0:2]
// CHECK-NEXT: func.return [[A]]
func.func @slice_at_constant(%x: tensor<3x6x6xf32>, %at: tensor<i32>) -> tensor<3x2x2xf32> {
  %0 = stablehlo.constant dense<5> : tensor<i32>
  %1 = stablehlo.constant dense<-1> : tensor<i32>
  %2 = stablehlo.dynamic_slice %x, %at, %0, %1, sizes = [3, 2, 2] : (tensor<3x6x6xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<3x2x2xf32>
  func.return %2 : tensor<3x2x2xf32>
}

// CHECK-LABEL: @no_slice_at_constant__variable(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.dynamic_slice
// CHECK-NEXT: func.return
func.func @no_slice_at_constant__variable(%x: tensor<3x6xf32>, %at: tensor<i32>) -> tensor<2x2xf32> {
  %0 = stablehlo.constant dense<0> : tensor<i32>
  %1 = stablehlo.dynamic_slice %x, %0, %at, sizes = [2, 2] : (tensor<3x6xf32>, tensor<i32>, tensor<i32>) -> tensor<2x2xf32>
  func.return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: @slice_of_update(
// CHECK-NEXT: func.return %y
func.func @slice_of_update(%x: tensor<6xf32>, %y: tensor<2xf32>, %at: tensor<i32>) -> tensor<2xf32> {
  %0 = stablehlo.dynamic_update_slice %x, %y, %at : (tensor<6xf32>, tensor<2xf32>, tensor<i32>) -> tensor<6xf32>
  %1 = stablehlo.dynamic_slice %0, %at, sizes = [2] : (tensor<6xf32>, tensor<i32>) -> tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// CHECK-LABEL: @no_slice_of_update__other_size(
// CHECK-NEXT: stablehlo.dynamic_update_slice
// CHECK-NEXT: stablehlo.dynamic_slice
// CHECK-NEXT: func.return
func.func @no_slice_of_update__other_size(%x: tensor<6xf32>, %y: tensor<2xf32>, %at: tensor<i32>) -> tensor<3xf32> {
  %0 = stablehlo.dynamic_update_slice %x, %y, %at : (tensor<6xf32>, tensor<2xf32>, tensor<i32>) -> tensor<6xf32>
  %1 = stablehlo.dynamic_slice %0, %at, sizes = [3] : (tensor<6xf32>, tensor<i32>) -> tensor<3xf32>
  func.return %1 : tensor<3xf32>
}

// CHECK-LABEL: @no_slice_of_update__other_start(
// CHECK-NEXT: stablehlo.dynamic_update_slice
// CHECK-NEXT: stablehlo.dynamic_slice
// CHECK-NEXT: func.return
func.func @no_slice_of_update__other_start(%x: tensor<6xf32>, %y: tensor<2xf32>, %at: tensor<i32>, %to: tensor<i32>) -> tensor<2xf32> {
  %0 = stablehlo.dynamic_update_slice %x, %y, %to : (tensor<6xf32>, tensor<2xf32>, tensor<i32>) -> tensor<6xf32>
  %1 = stablehlo.dynamic_slice %0, %at, sizes = [2] : (tensor<6xf32>, tensor<i32>) -> tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// CHECK-LABEL: @update_everything(
// CHECK-NEXT: func.return %y
func.func @update_everything(%x: tensor<6xf32>, %y: tensor<6xf32>, %at: tensor<i32>) -> tensor<6xf32> {
  %0 = stablehlo.dynamic_update_slice %x, %y, %at : (tensor<6xf32>, tensor<6xf32>, tensor<i32>) -> tensor<6xf32>
  func.return %0 : tensor<6xf32>
}

// CHECK-LABEL: @no_update_everything__part(
// CHECK-NEXT: stablehlo.dynamic_update_slice
// CHECK-NEXT: func.return
func.func @no_update_everything__part(%x: tensor<6xf32>, %y: tensor<5xf32>, %at: tensor<i32>) -> tensor<6xf32> {
  %0 = stablehlo.dynamic_update_slice %x, %y, %at : (tensor<6xf32>, tensor<5xf32>, tensor<i32>) -> tensor<6xf32>
  func.return %0 : tensor<6xf32>
}

// CHECK-LABEL: @gather_one_slice(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.slice %at [0:1]
// CHECK-NEXT: [[B:%\w+]] = stablehlo.reshape [[A]]
// CHECK-NEXT: [[C:%\w+]] = stablehlo.slice %at [1:2]
// CHECK-NEXT: [[D:%\w+]] = stablehlo.reshape [[C]]
// CHECK-NEXT: [[E:%\w+]] = stablehlo.dynamic_slice %x, [[D]], [[B]], sizes = [2, 3]
// CHECK-NEXT: func.return [[E]]
func.func @gather_one_slice(%x: tensor<4x6xf32>, %at: tensor<2xi32>) -> tensor<2x3xf32> {
  %0 = "stablehlo.gather"(%x, %at) <{dimension_numbers = #stablehlo.gather<offset_dims = [0, 1], start_index_map = [1, 0], index_vector_dim = 0>, slice_sizes = array<i64: 2, 3>}> : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  func.return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @no_gather_one_slice__two(
// CHECK-NEXT: stablehlo.gather
// CHECK-NEXT: func.return
func.func @no_gather_one_slice__two(%x: tensor<2x3xf32>, %at: tensor<2x1xi32>) -> tensor<2x2xf32> {
  %0 = "stablehlo.gather"(%x, %at) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 1>, slice_sizes = array<i64: 2, 1>}> : (tensor<2x3xf32>, tensor<2x1xi32>) -> tensor<2x2xf32>
  func.return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: @gather_one_slice__constant(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.slice %x [1:3, 3:6]
// CHECK-NEXT: func.return [[A]]
func.func @gather_one_slice__constant(%x: tensor<4x6xf32>) -> tensor<2x3xf32> {
  %0 = stablehlo.constant dense<[9, 1]> : tensor<2xi32>
  %1 = "stablehlo.gather"(%x, %0) <{dimension_numbers = #stablehlo.gather<offset_dims = [0, 1], start_index_map = [1, 0], index_vector_dim = 0>, slice_sizes = array<i64: 2, 3>}> : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  func.return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @gather_evenly_spaced(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.slice %x [0:2, 1:6:2]
// CHECK-NEXT: [[B:%\w+]] = stablehlo.transpose [[A]], dims = [1, 0]
// CHECK-NEXT: func.return [[B]]
func.func @gather_evenly_spaced(%x: tensor<2x6xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.constant dense<[1, 3, 5]> : tensor<3xi32>
  %1 = "stablehlo.gather"(%x, %0) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 1>, slice_sizes = array<i64: 2, 1>}> : (tensor<2x6xf32>, tensor<3xi32>) -> tensor<3x2xf32>
  func.return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: @no_gather_evenly_spaced__uneven(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.gather
// CHECK-NEXT: func.return
func.func @no_gather_evenly_spaced__uneven(%x: tensor<2x6xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.constant dense<[1, 3, 4]> : tensor<3xi32>
  %1 = "stablehlo.gather"(%x, %0) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 1>, slice_sizes = array<i64: 2, 1>}> : (tensor<2x6xf32>, tensor<3xi32>) -> tensor<3x2xf32>
  func.return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: @no_gather_evenly_spaced__clamped(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.gather
// CHECK-NEXT: func.return
func.func @no_gather_evenly_spaced__clamped(%x: tensor<2x6xf32>) -> tensor<3x2xf32> {
  %0 = stablehlo.constant dense<[2, 4, 6]> : tensor<3xi32>
  %1 = "stablehlo.gather"(%x, %0) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 1>, slice_sizes = array<i64: 2, 1>}> : (tensor<2x6xf32>, tensor<3xi32>) -> tensor<3x2xf32>
  func.return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: @scatter_one_window(
// CHECK: stablehlo.dynamic_update_slice %x
func.func @scatter_one_window(%x: tensor<3x6xf32>, %y: tensor<4xf32>) -> tensor<3x6xf32> {
  %0 = stablehlo.constant dense<[2, 1]> : tensor<2xi32>
  %1 = "stablehlo.scatter"(%x, %0, %y) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [0], scatter_dims_to_operand_dims = [1, 0]>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<3x6xf32>, tensor<2xi32>, tensor<4xf32>) -> tensor<3x6xf32>
  func.return %1 : tensor<3x6xf32>
}

// CHECK-LABEL: @scatter_one_window__sum(
// CHECK: stablehlo.slice %x [2:3, 1:5]
// CHECK: stablehlo.add
// CHECK: stablehlo.dynamic_update_slice %x
func.func @scatter_one_window__sum(%x: tensor<3x6xf32>, %y: tensor<4xf32>) -> tensor<3x6xf32> {
  %0 = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %1 = "stablehlo.scatter"(%x, %0, %y) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [0], scatter_dims_to_operand_dims = [1, 0]>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    %2 = stablehlo.add %old, %new : tensor<f32>
    stablehlo.return %2 : tensor<f32>
  }) : (tensor<3x6xf32>, tensor<2xi32>, tensor<4xf32>) -> tensor<3x6xf32>
  func.return %1 : tensor<3x6xf32>
}

// CHECK-LABEL: @no_scatter_one_window__partly_outside(
// CHECK: stablehlo.scatter
func.func @no_scatter_one_window__partly_outside(%x: tensor<3x6xf32>, %y: tensor<4xf32>) -> tensor<3x6xf32> {
  %0 = stablehlo.constant dense<[3, 1]> : tensor<2xi32>
  %1 = "stablehlo.scatter"(%x, %0, %y) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [0], scatter_dims_to_operand_dims = [1, 0]>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<3x6xf32>, tensor<2xi32>, tensor<4xf32>) -> tensor<3x6xf32>
  func.return %1 : tensor<3x6xf32>
}

// CHECK-LABEL: @no_scatter_one_window__other_region(
// CHECK: stablehlo.scatter
func.func @no_scatter_one_window__other_region(%x: tensor<3x6xf32>, %y: tensor<4xf32>) -> tensor<3x6xf32> {
  %0 = stablehlo.constant dense<[1, 1]> : tensor<2xi32>
  %1 = "stablehlo.scatter"(%x, %0, %y) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [0], scatter_dims_to_operand_dims = [1, 0]>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    %2 = stablehlo.divide %old, %new : tensor<f32>
    stablehlo.return %2 : tensor<f32>
  }) : (tensor<3x6xf32>, tensor<2xi32>, tensor<4xf32>) -> tensor<3x6xf32>
  func.return %1 : tensor<3x6xf32>
}

// CHECK-LABEL: @add_updated_zeros(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.dynamic_slice %x, %at, sizes = [2]
// CHECK-NEXT: [[B:%\w+]] = stablehlo.add [[A]], %y
// CHECK-NEXT: [[C:%\w+]] = stablehlo.dynamic_update_slice %x, [[B]], %at
// CHECK-NEXT: func.return [[C]]
func.func @add_updated_zeros(%x: tensor<6xf32>, %y: tensor<2xf32>, %at: tensor<i32>) -> tensor<6xf32> {
  %0 = stablehlo.constant dense<0.0> : tensor<6xf32>
  %1 = stablehlo.dynamic_update_slice %0, %y, %at : (tensor<6xf32>, tensor<2xf32>, tensor<i32>) -> tensor<6xf32>
  %2 = stablehlo.add %x, %1 : tensor<6xf32>
  func.return %2 : tensor<6xf32>
}

// CHECK-LABEL: @no_add_updated_zeros__ones(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.dynamic_update_slice
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: func.return
func.func @no_add_updated_zeros__ones(%x: tensor<6xf32>, %y: tensor<2xf32>, %at: tensor<i32>) -> tensor<6xf32> {
  %0 = stablehlo.constant dense<1.0> : tensor<6xf32>
  %1 = stablehlo.dynamic_update_slice %0, %y, %at : (tensor<6xf32>, tensor<2xf32>, tensor<i32>) -> tensor<6xf32>
  %2 = stablehlo.add %x, %1 : tensor<6xf32>
  func.return %2 : tensor<6xf32>
}

// CHECK-LABEL: @add_scattered(
// CHECK-NEXT: [[A:%\w+]] = "stablehlo.scatter"(%x, %at, %y)
// CHECK-NEXT: ^{{.*}}([[B:%\w+]]{{.*}}, [[C:%\w+]]{{.*}}):
// CHECK-NEXT: [[D:%\w+]] = stablehlo.add [[B]], [[C]]
// CHECK-NEXT: stablehlo.return [[D]]
// CHECK-NEXT: }
// CHECK-NEXT: func.return [[A]]
func.func @add_scattered(%x: tensor<6xi32>, %at: tensor<4x1xi32>, %y: tensor<4xi32>) -> tensor<6xi32> {
  %0 = stablehlo.constant dense<0> : tensor<6xi32>
  %1 = "stablehlo.scatter"(%0, %at, %y) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%2: tensor<i32>, %3: tensor<i32>):
    %4 = stablehlo.add %2, %3 : tensor<i32>
    stablehlo.return %4 : tensor<i32>
  }) : (tensor<6xi32>, tensor<4x1xi32>, tensor<4xi32>) -> tensor<6xi32>
  %5 = stablehlo.add %x, %1 : tensor<6xi32>
  func.return %5 : tensor<6xi32>
}

// CHECK-LABEL: @no_add_scattered__float(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.scatter
// CHECK-NEXT: ^bb
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: stablehlo.return
// CHECK-NEXT: }
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: func.return
func.func @no_add_scattered__float(%x: tensor<6xf32>, %at: tensor<4x1xi32>, %y: tensor<4xf32>) -> tensor<6xf32> {
  %0 = stablehlo.constant dense<0.0> : tensor<6xf32>
  %1 = "stablehlo.scatter"(%0, %at, %y) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%2: tensor<f32>, %3: tensor<f32>):
    %4 = stablehlo.add %2, %3 : tensor<f32>
    stablehlo.return %4 : tensor<f32>
  }) : (tensor<6xf32>, tensor<4x1xi32>, tensor<4xf32>) -> tensor<6xf32>
  %5 = stablehlo.add %x, %1 : tensor<6xf32>
  func.return %5 : tensor<6xf32>
}

// CHECK-LABEL: @no_add_scattered__maximum(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.scatter
// CHECK-NEXT: ^bb
// CHECK-NEXT: stablehlo.maximum
// CHECK-NEXT: stablehlo.return
// CHECK-NEXT: }
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: func.return
func.func @no_add_scattered__maximum(%x: tensor<6xi32>, %at: tensor<4x1xi32>, %y: tensor<4xi32>) -> tensor<6xi32> {
  %0 = stablehlo.constant dense<0> : tensor<6xi32>
  %1 = "stablehlo.scatter"(%0, %at, %y) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%2: tensor<i32>, %3: tensor<i32>):
    %4 = stablehlo.maximum %2, %3 : tensor<i32>
    stablehlo.return %4 : tensor<i32>
  }) : (tensor<6xi32>, tensor<4x1xi32>, tensor<4xi32>) -> tensor<6xi32>
  %5 = stablehlo.add %x, %1 : tensor<6xi32>
  func.return %5 : tensor<6xi32>
}

// CHECK-LABEL: @sort_one_element(
// CHECK-NEXT: func.return %x
func.func @sort_one_element(%x: tensor<1x3xi32>) -> tensor<1x3xi32> {
  %0 = "stablehlo.sort"(%x) <{dimension = 0 : i64}> ({
  ^bb0(%1: tensor<i32>, %2: tensor<i32>):
    %3 = stablehlo.compare LT, %1, %2 : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %3 : tensor<i1>
  }) : (tensor<1x3xi32>) -> tensor<1x3xi32>
  func.return %0 : tensor<1x3xi32>
}

// CHECK-LABEL: @no_sort_one_element__other_axis(
// CHECK-NEXT: stablehlo.sort
// CHECK-NEXT: ^bb
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: stablehlo.return
// CHECK-NEXT: }
// CHECK-NEXT: func.return
func.func @no_sort_one_element__other_axis(%x: tensor<1x3xi32>) -> tensor<1x3xi32> {
  %0 = "stablehlo.sort"(%x) <{dimension = 1 : i64}> ({
  ^bb0(%1: tensor<i32>, %2: tensor<i32>):
    %3 = stablehlo.compare LT, %1, %2 : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %3 : tensor<i1>
  }) : (tensor<1x3xi32>) -> tensor<1x3xi32>
  func.return %0 : tensor<1x3xi32>
}

// CHECK-LABEL: @sort_unused(
// CHECK-NEXT: [[A:%\w+]], [[B:%\w+]] = "stablehlo.sort"(%key, %y)
// CHECK-NEXT: ^{{.*}}([[C:%\w+]]{{.*}}, [[D:%\w+]]{{.*}}, [[E:%\w+]]{{.*}}, [[F:%\w+]]{{.*}}):
// CHECK-NEXT: [[G:%\w+]] = stablehlo.compare LT, [[C]], [[D]]
// CHECK-NEXT: stablehlo.return [[G]]
// CHECK-NEXT: }
// CHECK-NEXT: func.return [[B]]
func.func @sort_unused(%x: tensor<6xf32>, %key: tensor<6xi32>, %y: tensor<6xf32>) -> tensor<6xf32> {
  %0, %1, %2 = "stablehlo.sort"(%x, %key, %y) <{dimension = 0 : i64}> ({
  ^bb0(%3: tensor<f32>, %4: tensor<f32>, %5: tensor<i32>, %6: tensor<i32>, %7: tensor<f32>, %8: tensor<f32>):
    %9 = stablehlo.compare LT, %5, %6 : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %9 : tensor<i1>
  }) : (tensor<6xf32>, tensor<6xi32>, tensor<6xf32>) -> (tensor<6xf32>, tensor<6xi32>, tensor<6xf32>)
  func.return %2 : tensor<6xf32>
}

// CHECK-LABEL: @no_sort_unused__key(
// CHECK-NEXT: stablehlo.sort
// CHECK-NEXT: ^bb
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: stablehlo.return
// CHECK-NEXT: }
// CHECK-NEXT: func.return
func.func @no_sort_unused__key(%key: tensor<6xi32>, %y: tensor<6xf32>) -> tensor<6xf32> {
  %0, %1 = "stablehlo.sort"(%key, %y) <{dimension = 0 : i64}> ({
  ^bb0(%2: tensor<i32>, %3: tensor<i32>, %4: tensor<f32>, %5: tensor<f32>):
    %6 = stablehlo.compare LT, %2, %3 : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %6 : tensor<i1>
  }) : (tensor<6xi32>, tensor<6xf32>) -> (tensor<6xi32>, tensor<6xf32>)
  func.return %1 : tensor<6xf32>
}

// --- Reductions and dots ---

// CHECK-LABEL: @reduce_one_element(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.reshape %x
// CHECK-NEXT: [[B:%\w+]] = stablehlo.broadcast_in_dim %v, dims = []
// CHECK-NEXT: [[C:%\w+]] = stablehlo.add [[A]], [[B]]
// CHECK-NEXT: func.return [[C]]
func.func @reduce_one_element(%x: tensor<3x1xf32>, %v: tensor<f32>) -> tensor<3xf32> {
  %0 = stablehlo.reduce(%x init: %v) applies stablehlo.add across dimensions = [1] : (tensor<3x1xf32>, tensor<f32>) -> tensor<3xf32>
  func.return %0 : tensor<3xf32>
}

// CHECK-LABEL: @no_reduce_one_element__other_axis(
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: func.return
func.func @no_reduce_one_element__other_axis(%x: tensor<3x1xf32>, %v: tensor<f32>) -> tensor<1xf32> {
  %0 = stablehlo.reduce(%x init: %v) applies stablehlo.add across dimensions = [0] : (tensor<3x1xf32>, tensor<f32>) -> tensor<1xf32>
  func.return %0 : tensor<1xf32>
}

// CHECK-LABEL: @reduce_of_reduce(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0xFF800000>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.reduce(%x init: [[A]]) applies stablehlo.maximum across dimensions = [0, 2]
// CHECK-NEXT: func.return [[B]]
func.func @reduce_of_reduce(%x: tensor<2x3x4xf32>) -> tensor<3xf32> {
  %0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %1 = stablehlo.reduce(%x init: %0) applies stablehlo.maximum across dimensions = [0] : (tensor<2x3x4xf32>, tensor<f32>) -> tensor<3x4xf32>
  %2 = stablehlo.reduce(%1 init: %0) applies stablehlo.maximum across dimensions = [1] : (tensor<3x4xf32>, tensor<f32>) -> tensor<3xf32>
  func.return %2 : tensor<3xf32>
}

// CHECK-LABEL: @no_reduce_of_reduce__other_combiner(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: func.return
func.func @no_reduce_of_reduce__other_combiner(%x: tensor<2x3x4xf32>) -> tensor<3xf32> {
  %0 = stablehlo.constant dense<0.0> : tensor<f32>
  %1 = stablehlo.reduce(%x init: %0) applies stablehlo.maximum across dimensions = [0] : (tensor<2x3x4xf32>, tensor<f32>) -> tensor<3x4xf32>
  %2 = stablehlo.reduce(%1 init: %0) applies stablehlo.minimum across dimensions = [1] : (tensor<3x4xf32>, tensor<f32>) -> tensor<3xf32>
  func.return %2 : tensor<3xf32>
}

// CHECK-LABEL: @no_reduce_of_reduce__counted_initial(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: func.return
func.func @no_reduce_of_reduce__counted_initial(%x: tensor<2x3x4xi32>) -> tensor<3xi32> {
  %0 = stablehlo.constant dense<1> : tensor<i32>
  %1 = stablehlo.reduce(%x init: %0) applies stablehlo.add across dimensions = [0] : (tensor<2x3x4xi32>, tensor<i32>) -> tensor<3x4xi32>
  %2 = stablehlo.reduce(%1 init: %0) applies stablehlo.add across dimensions = [1] : (tensor<3x4xi32>, tensor<i32>) -> tensor<3xi32>
  func.return %2 : tensor<3xi32>
}

// CHECK-LABEL: @reduce_of_transpose(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0.0>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.reduce(%x init: [[A]]) applies stablehlo.add across dimensions = [0]
// CHECK-NEXT: [[C:%\w+]] = stablehlo.transpose [[B]], dims = [1, 0]
// CHECK-NEXT: func.return [[C]]
func.func @reduce_of_transpose(%x: tensor<2x3x4xf32>) -> tensor<4x3xf32> {
  %0 = stablehlo.transpose %x, dims = [2, 0, 1] : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  %1 = stablehlo.constant dense<0.0> : tensor<f32>
  %2 = stablehlo.reduce(%0 init: %1) applies stablehlo.add across dimensions = [1] : (tensor<4x2x3xf32>, tensor<f32>) -> tensor<4x3xf32>
  func.return %2 : tensor<4x3xf32>
}

// CHECK-LABEL: @no_reduce_of_transpose__shared(
// CHECK-NEXT: stablehlo.transpose
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: func.return
func.func @no_reduce_of_transpose__shared(%x: tensor<2x3xf32>) -> (tensor<3xf32>, tensor<3x2xf32>) {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = stablehlo.constant dense<0.0> : tensor<f32>
  %2 = stablehlo.reduce(%0 init: %1) applies stablehlo.add across dimensions = [1] : (tensor<3x2xf32>, tensor<f32>) -> tensor<3xf32>
  func.return %2, %0 : tensor<3xf32>, tensor<3x2xf32>
}

// CHECK-LABEL: @reduce_of_reshape(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0.0>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.reduce(%x init: [[A]]) applies stablehlo.add across dimensions = [1]
// CHECK-NEXT: func.return [[B]]
func.func @reduce_of_reshape(%x: tensor<2x6xf32>) -> tensor<2xf32> {
  %0 = stablehlo.reshape %x : (tensor<2x6xf32>) -> tensor<2x2x3xf32>
  %1 = stablehlo.constant dense<0.0> : tensor<f32>
  %2 = stablehlo.reduce(%0 init: %1) applies stablehlo.add across dimensions = [1, 2] : (tensor<2x2x3xf32>, tensor<f32>) -> tensor<2xf32>
  func.return %2 : tensor<2xf32>
}

// CHECK-LABEL: @no_reduce_of_reshape__part_of_a_row(
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: func.return
func.func @no_reduce_of_reshape__part_of_a_row(%x: tensor<2x6xf32>) -> tensor<2x2xf32> {
  %0 = stablehlo.reshape %x : (tensor<2x6xf32>) -> tensor<2x2x3xf32>
  %1 = stablehlo.constant dense<0.0> : tensor<f32>
  %2 = stablehlo.reduce(%0 init: %1) applies stablehlo.add across dimensions = [2] : (tensor<2x2x3xf32>, tensor<f32>) -> tensor<2x2xf32>
  func.return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: @reduce_of_concatenation(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0.0>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.reduce(%x init: [[A]]) applies stablehlo.add across dimensions = [0]
// CHECK-NEXT: [[C:%\w+]] = stablehlo.reduce(%y init: [[A]]) applies stablehlo.add across dimensions = [0]
// CHECK-NEXT: [[D:%\w+]] = stablehlo.add [[B]], [[C]]
// CHECK-NEXT: func.return [[D]]
func.func @reduce_of_concatenation(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> tensor<3xf32> {
  %0 = stablehlo.concatenate %x, %y, dim = 0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  %1 = stablehlo.constant dense<0.0> : tensor<f32>
  %2 = stablehlo.reduce(%0 init: %1) applies stablehlo.add across dimensions = [0] : (tensor<4x3xf32>, tensor<f32>) -> tensor<3xf32>
  func.return %2 : tensor<3xf32>
}

// CHECK-LABEL: @no_reduce_of_concatenation__other_axis(
// CHECK-NEXT: stablehlo.concatenate
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: func.return
func.func @no_reduce_of_concatenation__other_axis(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> tensor<4xf32> {
  %0 = stablehlo.concatenate %x, %y, dim = 0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  %1 = stablehlo.constant dense<0.0> : tensor<f32>
  %2 = stablehlo.reduce(%0 init: %1) applies stablehlo.add across dimensions = [1] : (tensor<4x3xf32>, tensor<f32>) -> tensor<4xf32>
  func.return %2 : tensor<4xf32>
}

// CHECK-LABEL: @no_reduce_of_concatenation__counted_initial(
// CHECK-NEXT: stablehlo.concatenate
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: func.return
func.func @no_reduce_of_concatenation__counted_initial(%x: tensor<6xf32>, %y: tensor<6xf32>) -> tensor<f32> {
  %0 = stablehlo.concatenate %x, %y, dim = 0 : (tensor<6xf32>, tensor<6xf32>) -> tensor<12xf32>
  %1 = stablehlo.constant dense<1.0> : tensor<f32>
  %2 = stablehlo.reduce(%0 init: %1) applies stablehlo.add across dimensions = [0] : (tensor<12xf32>, tensor<f32>) -> tensor<f32>
  func.return %2 : tensor<f32>
}

// CHECK-LABEL: @window_over_whole_axes(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0.0>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.reduce(%x init: [[A]]) applies stablehlo.add across dimensions = [1]
// CHECK-NEXT: [[C:%\w+]] = stablehlo.reshape [[B]]
// CHECK-NEXT: func.return [[C]]
func.func @window_over_whole_axes(%x: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %0 = stablehlo.constant dense<0.0> : tensor<f32>
  %1 = "stablehlo.reduce_window"(%x, %0) <{window_dimensions = array<i64: 1, 3>, window_strides = array<i64: 1, 3>, padding = dense<0> : tensor<2x2xi64>}> ({
  ^bb0(%2: tensor<f32>, %3: tensor<f32>):
    %4 = stablehlo.add %2, %3 : tensor<f32>
    stablehlo.return %4 : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x1xf32>
  func.return %1 : tensor<2x1xf32>
}

// CHECK-LABEL: @no_window_over_whole_axes__padded(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce_window
// CHECK-NEXT: ^bb
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: stablehlo.return
// CHECK-NEXT: }
// CHECK-NEXT: func.return
func.func @no_window_over_whole_axes__padded(%x: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %0 = stablehlo.constant dense<0.0> : tensor<f32>
  %1 = "stablehlo.reduce_window"(%x, %0) <{window_dimensions = array<i64: 1, 3>, window_strides = array<i64: 1, 3>, padding = dense<[[0, 0], [1, 0]]> : tensor<2x2xi64>}> ({
  ^bb0(%2: tensor<f32>, %3: tensor<f32>):
    %4 = stablehlo.add %2, %3 : tensor<f32>
    stablehlo.return %4 : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x1xf32>
  func.return %1 : tensor<2x1xf32>
}

// CHECK-LABEL: @no_window_over_whole_axes__part_of_an_axis(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce_window
// CHECK-NEXT: ^bb
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: stablehlo.return
// CHECK-NEXT: }
// CHECK-NEXT: func.return
func.func @no_window_over_whole_axes__part_of_an_axis(%x: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %0 = stablehlo.constant dense<0.0> : tensor<f32>
  %1 = "stablehlo.reduce_window"(%x, %0) <{window_dimensions = array<i64: 1, 2>, window_strides = array<i64: 1, 2>, padding = dense<0> : tensor<2x2xi64>}> ({
  ^bb0(%2: tensor<f32>, %3: tensor<f32>):
    %4 = stablehlo.add %2, %3 : tensor<f32>
    stablehlo.return %4 : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x1xf32>
  func.return %1 : tensor<2x1xf32>
}

// CHECK-LABEL: @outer_product(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.transpose %x, dims = [2, 0, 1]
// CHECK-NEXT: [[B:%\w+]] = stablehlo.broadcast_in_dim [[A]], dims = [0, 1, 2]
// CHECK-NEXT: [[C:%\w+]] = stablehlo.broadcast_in_dim %y, dims = [0, 2, 1]
// CHECK-NEXT: [[D:%\w+]] = stablehlo.multiply [[B]], [[C]]
// CHECK-NEXT: func.return [[D]]
func.func @outer_product(%x: tensor<3x1x2xf32>, %y: tensor<2x4x1xf32>) -> tensor<2x3x4xf32> {
  %0 = stablehlo.dot_general %x, %y, batching_dims = [2] x [0], contracting_dims = [1] x [2] : (tensor<3x1x2xf32>, tensor<2x4x1xf32>) -> tensor<2x3x4xf32>
  func.return %0 : tensor<2x3x4xf32>
}

// CHECK-LABEL: @no_outer_product__matrix_and_vector(
// CHECK-NEXT: stablehlo.dot_general
// CHECK-NEXT: func.return
func.func @no_outer_product__matrix_and_vector(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> tensor<2xf32> {
  %0 = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  func.return %0 : tensor<2xf32>
}

// CHECK-LABEL: @outer_product__widening(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.convert %x
// CHECK-NEXT: [[B:%\w+]] = stablehlo.broadcast_in_dim [[A]], dims = [0]
// CHECK-NEXT: [[C:%\w+]] = stablehlo.convert %y
// CHECK-NEXT: [[D:%\w+]] = stablehlo.broadcast_in_dim [[C]], dims = [1]
// CHECK-NEXT: [[E:%\w+]] = stablehlo.multiply [[B]], [[D]]
// CHECK-NEXT: func.return [[E]]
func.func @outer_product__widening(%x: tensor<3xi8>, %y: tensor<2xi8>) -> tensor<3x2xi32> {
  %0 = stablehlo.dot_general %x, %y, contracting_dims = [] x [] : (tensor<3xi8>, tensor<2xi8>) -> tensor<3x2xi32>
  func.return %0 : tensor<3x2xi32>
}

// --- Regions ---

// CHECK-LABEL: @negate_twice__in_a_loop(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0>
// CHECK-NEXT: [[B:%\w+]], [[C:%\w+]] = stablehlo.while([[D:%\w+]] = [[A]], [[E:%\w+]] = %x)
// CHECK-NEXT: [[F:%\w+]] = stablehlo.constant dense<3>
// CHECK-NEXT: [[G:%\w+]] = stablehlo.compare LT, [[D]], [[F]]
// CHECK-NEXT: stablehlo.return [[G]]
// CHECK-NEXT: }
// CHECK-NEXT: [[H:%\w+]] = stablehlo.constant dense<1>
// CHECK-NEXT: [[I:%\w+]] = stablehlo.add [[D]], [[H]]
// CHECK-NEXT: stablehlo.return [[I]], [[E]]
// CHECK-NEXT: }
// CHECK-NEXT: func.return [[C]]
func.func @negate_twice__in_a_loop(%x: tensor<6xf32>) -> tensor<6xf32> {
  %0 = stablehlo.constant dense<0> : tensor<i32>
  %1, %2 = stablehlo.while(%3 = %0, %4 = %x) : tensor<i32>, tensor<6xf32> cond {
    %5 = stablehlo.constant dense<3> : tensor<i32>
    %6 = stablehlo.compare LT, %3, %5 : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %6 : tensor<i1>
  } do {
    %7 = stablehlo.constant dense<1> : tensor<i32>
    %8 = stablehlo.add %3, %7 : tensor<i32>
    %9 = stablehlo.negate %4 : tensor<6xf32>
    %10 = stablehlo.negate %9 : tensor<6xf32>
    stablehlo.return %8, %10 : tensor<i32>, tensor<6xf32>
  }
  func.return %2 : tensor<6xf32>
}

// CHECK-LABEL: @times_one__in_a_branch(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<1.0>
// CHECK-NEXT: [[B:%\w+]] = "stablehlo.if"(%p) ({
// CHECK-NEXT: stablehlo.return %x
// CHECK-NEXT: }
// CHECK-NEXT: stablehlo.return [[A]]
// CHECK-NEXT: }
// CHECK-NEXT: func.return [[B]]
func.func @times_one__in_a_branch(%x: tensor<6xf32>, %p: tensor<i1>) -> tensor<6xf32> {
  %0 = stablehlo.constant dense<1.0> : tensor<6xf32>
  %1 = "stablehlo.if"(%p) ({
    %2 = stablehlo.multiply %x, %0 : tensor<6xf32>
    stablehlo.return %2 : tensor<6xf32>
  }, {
    stablehlo.return %0 : tensor<6xf32>
  }) : (tensor<i1>) -> tensor<6xf32>
  func.return %1 : tensor<6xf32>
}

// CHECK-LABEL: @subtract_negated__in_a_reducer(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.reduce(%x init: %v) applies stablehlo.add across dimensions = [0]
// CHECK-NEXT: func.return [[A]]
func.func @subtract_negated__in_a_reducer(%x: tensor<6xf32>, %v: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.reduce(%x init: %v) across dimensions = [0] : (tensor<6xf32>, tensor<f32>) -> tensor<f32> reducer(%1: tensor<f32>, %2: tensor<f32>) {
    %3 = stablehlo.negate %2 : tensor<f32>
    %4 = stablehlo.subtract %1, %3 : tensor<f32>
    stablehlo.return %4 : tensor<f32>
  }
  func.return %0 : tensor<f32>
}

// CHECK-LABEL: @no_common_factor__outside_the_loop(
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.while
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: stablehlo.return
// CHECK-NEXT: }
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: stablehlo.return
// CHECK-NEXT: }
// CHECK-NEXT: func.return
func.func @no_common_factor__outside_the_loop(%x: tensor<6xi32>, %k: tensor<6xi32>) -> tensor<6xi32> {
  %0 = stablehlo.multiply %x, %k : tensor<6xi32>
  %1 = stablehlo.constant dense<0> : tensor<i32>
  %2, %3 = stablehlo.while(%4 = %1, %5 = %x) : tensor<i32>, tensor<6xi32> cond {
    %6 = stablehlo.constant dense<3> : tensor<i32>
    %7 = stablehlo.compare LT, %4, %6 : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %7 : tensor<i1>
  } do {
    %8 = stablehlo.constant dense<1> : tensor<i32>
    %9 = stablehlo.add %4, %8 : tensor<i32>
    %10 = stablehlo.multiply %5, %k : tensor<6xi32>
    %11 = stablehlo.add %0, %10 : tensor<6xi32>
    stablehlo.return %9, %11 : tensor<i32>, tensor<6xi32>
  }
  func.return %3 : tensor<6xi32>
}

// CHECK-LABEL: @no_negate_twice__in_a_kernel(
// CHECK-COUNT-2: stablehlo.negate
func.func @no_negate_twice__in_a_kernel(%x: tensor<6xf32>) -> tensor<6xf32> {
  %0 = hlo.fusion(%x) : (tensor<6xf32>) -> tensor<6xf32> {
  ^bb0(%1: tensor<6xf32>):
    %2 = stablehlo.negate %1 : tensor<6xf32>
    %3 = stablehlo.negate %2 : tensor<6xf32>
    stablehlo.return %3 : tensor<6xf32>
  }
  func.return %0 : tensor<6xf32>
}
