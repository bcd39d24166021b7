// RUN: tfopt --fuse %s | filecheck %s

!row = tensor<64xf32>
!matrix = tensor<64x64xf32>
!scalar = tensor<f32>

// CHECK-LABEL: @a_chain_is_one_kernel(
// CHECK-NEXT:  hlo.fusion(%x)
// CHECK-NOT:   hlo.fusion
// CHECK:       stablehlo.transpose
// CHECK-NEXT:  stablehlo.exponential
// CHECK-NEXT:  stablehlo.add
// CHECK-NOT:   hlo.fusion
func.func @a_chain_is_one_kernel(%x: !matrix) -> !matrix {
  %t = stablehlo.transpose %x, dims = [1, 0] : (!matrix) -> !matrix
  %e = stablehlo.exponential %t : !matrix
  %y = stablehlo.add %e, %x : !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @a_product_takes_its_epilogue(
// CHECK-NEXT:  hlo.fusion(
// CHECK-NOT:   hlo.fusion
// CHECK:       stablehlo.dot_general
// CHECK-NOT:   hlo.fusion
// CHECK:       stablehlo.tanh
// CHECK-NOT:   hlo.fusion
func.func @a_product_takes_its_epilogue(%x: !matrix, %w: !matrix, %b: !row) -> !matrix {
  %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (!matrix, !matrix) -> !matrix
  %bias = stablehlo.broadcast_in_dim %b, dims = [1] : (!row) -> !matrix
  %sum = stablehlo.add %p, %bias : !matrix
  %y = stablehlo.tanh %sum : !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @a_row_is_reduced_and_used_in_one_kernel(
// CHECK:       hlo.fusion(
// CHECK-NOT:   hlo.fusion
// CHECK:       stablehlo.reduce
// CHECK-NOT:   hlo.fusion
// CHECK:       stablehlo.divide
// CHECK-NOT:   hlo.fusion
func.func @a_row_is_reduced_and_used_in_one_kernel(%x: !matrix, %zero: !scalar) -> !matrix {
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (!matrix, !scalar) -> !row
  %spread = stablehlo.broadcast_in_dim %sums, dims = [0] : (!row) -> !matrix
  %y = stablehlo.divide %x, %spread : !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @a_splat_moves_into_its_kernel(
// CHECK-NEXT:  hlo.fusion(%x) :
// CHECK:       stablehlo.constant dense<2.0>
func.func @a_splat_moves_into_its_kernel(%x: !row) -> !row {
  %two = stablehlo.constant dense<2.0> : !row
  %y = stablehlo.multiply %x, %two : !row
  func.return %y : !row
}

// In the rest, fusing would compute something many times.

// CHECK-LABEL: @the_operand_of_a_product_is_stored(
// CHECK:       stablehlo.exponential
// CHECK:       hlo.fusion(
// CHECK-NOT:   stablehlo.exponential
// CHECK:       stablehlo.dot_general
func.func @the_operand_of_a_product_is_stored(%x: !matrix, %w: !matrix) -> !matrix {
  %e = stablehlo.exponential %x : !matrix
  %y = stablehlo.dot_general %e, %w, contracting_dims = [1] x [0] : (!matrix, !matrix) -> !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @a_shared_product_is_computed_once(
// CHECK:       stablehlo.dot_general
// CHECK-NOT:   stablehlo.dot_general
func.func @a_shared_product_is_computed_once(%x: !matrix, %w: !matrix) -> (!matrix, !matrix) {
  %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (!matrix, !matrix) -> !matrix
  %a = stablehlo.tanh %p : !matrix
  %b = stablehlo.negate %p : !matrix
  func.return %a, %b : !matrix, !matrix
}

// CHECK-LABEL: @sums_of_columns_are_stored(
// CHECK:       stablehlo.reduce
// CHECK:       hlo.fusion(
// CHECK-NOT:   stablehlo.reduce
// CHECK:       stablehlo.divide
func.func @sums_of_columns_are_stored(%x: !matrix, %zero: !scalar) -> !matrix {
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (!matrix, !scalar) -> !row
  %spread = stablehlo.broadcast_in_dim %sums, dims = [1] : (!row) -> !matrix
  %y = stablehlo.divide %x, %spread : !matrix
  func.return %y : !matrix
}

// Kernels with several results, and producers inside a product.

// CHECK-LABEL: @a_shared_producer_joins_its_users(
// CHECK-NEXT:  %{{\w+}}, %{{\w+}} = hlo.fusion(%x)
// CHECK-NEXT:  ^bb0
// CHECK-NEXT:  stablehlo.exponential
// CHECK-NOT:   hlo.fusion
func.func @a_shared_producer_joins_its_users(%x: !row) -> (!row, !row) {
  %e = stablehlo.exponential %x : !row
  %a = stablehlo.negate %e : !row
  %b = stablehlo.tanh %e : !row
  func.return %a, %b : !row, !row
}

// CHECK-LABEL: @users_stay_apart_if_one_waits_for_the_other(
// CHECK-COUNT-1: stablehlo.exponential
// CHECK:         hlo.fusion
// CHECK-NOT:     stablehlo.exponential
func.func @users_stay_apart_if_one_waits_for_the_other(%x: !matrix) -> !matrix {
  %e = stablehlo.exponential %x : !matrix
  %a = stablehlo.negate %e : !matrix
  %p = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (!matrix, !matrix) -> !matrix
  %y = stablehlo.add %p, %e : !matrix
  func.return %y : !matrix
}

// CHECK-LABEL: @a_producer_goes_into_a_reduction(
// CHECK-NEXT:  hlo.fusion(
// CHECK-NOT:   hlo.fusion
func.func @a_producer_goes_into_a_reduction(%x: !matrix, %zero: !scalar) -> !row {
  %e = stablehlo.exponential %x : !matrix
  %y = stablehlo.reduce(%e init: %zero) applies stablehlo.add across dimensions = [0] : (!matrix, !scalar) -> !row
  func.return %y : !row
}

// CHECK-LABEL: @a_product_takes_a_producer_that_it_reads_once(
// CHECK-NEXT:  hlo.fusion(
// CHECK-NOT:   hlo.fusion
func.func @a_product_takes_a_producer_that_it_reads_once(%x: !matrix, %v: !row) -> !row {
  %e = stablehlo.exponential %x : !matrix
  %y = stablehlo.dot_general %e, %v, contracting_dims = [1] x [0] : (!matrix, !row) -> !row
  func.return %y : !row
}

// CHECK-LABEL: @a_convolution_reads_a_slice_where_it_lies(
// CHECK-NEXT:  hlo.fusion(
// CHECK-NOT:   hlo.fusion
func.func @a_convolution_reads_a_slice_where_it_lies(%x: tensor<1x20x8xf32>, %w: tensor<3x4x8xf32>) -> tensor<1x18x8xf32> {
  %half = stablehlo.slice %x [0:1, 0:20, 4:8] : (tensor<1x20x8xf32>) -> tensor<1x20x4xf32>
  %y = stablehlo.convolution(%half, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} : (tensor<1x20x4xf32>, tensor<3x4x8xf32>) -> tensor<1x18x8xf32>
  func.return %y : tensor<1x18x8xf32>
}

// CHECK-LABEL: @a_mask_is_made_wherever_it_is_needed(
// CHECK:       hlo.fusion(%x, %zero)
// CHECK:       stablehlo.compare
// CHECK:       hlo.fusion(%x, %zero)
// CHECK:       stablehlo.compare
func.func @a_mask_is_made_wherever_it_is_needed(%x: !matrix, %zero: !scalar) -> (!row, !row) {
  %i = stablehlo.iota dim = 0 : tensor<64x64xi32>
  %j = stablehlo.iota dim = 1 : tensor<64x64xi32>
  %mask = stablehlo.compare GE, %i, %j : (tensor<64x64xi32>, tensor<64x64xi32>) -> tensor<64x64xi1>
  %none = stablehlo.constant dense<0.0> : !matrix
  %lower = stablehlo.select %mask, %x, %none : tensor<64x64xi1>, !matrix
  %a = stablehlo.reduce(%lower init: %zero) applies stablehlo.add across dimensions = [0] : (!matrix, !scalar) -> !row
  %upper = stablehlo.select %mask, %none, %x : tensor<64x64xi1>, !matrix
  %b = stablehlo.reduce(%upper init: %zero) applies stablehlo.add across dimensions = [1] : (!matrix, !scalar) -> !row
  func.return %a, %b : !row, !row
}
