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
