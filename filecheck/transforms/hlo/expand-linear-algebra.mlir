// RUN: tfopt --expand-linear-algebra %s | filecheck %s

!small = tensor<4x4xf16>
!large = tensor<128x128xf32>

// CHECK-LABEL: @a_small_solve_is_one_loop_in_single_precision(
// CHECK:       stablehlo.while{{.*}} tensor<1x4x4xf32> cond
// CHECK-NOT:   stablehlo.while
// CHECK:       stablehlo.dot_general {{.*}} -> tensor<1x1x4xf32>
// CHECK:       stablehlo.dynamic_update_slice
// CHECK-NOT:   stablehlo.triangular_solve
func.func @a_small_solve_is_one_loop_in_single_precision(%a: !small, %b: !small) -> !small {
  %x = "stablehlo.triangular_solve"(%a, %b) <{left_side = true, lower = true, transpose_a = #stablehlo<transpose NO_TRANSPOSE>, unit_diagonal = false}> : (!small, !small) -> !small
  func.return %x : !small
}

// CHECK-LABEL: @a_large_cholesky_goes_by_blocks(
// CHECK:       stablehlo.while{{.*}} tensor<1x129x129xf32> cond
// CHECK:       stablehlo.dot_general {{.*}} (tensor<1x43x129xf32>, tensor<1x129x129xf32>)
// CHECK:       stablehlo.while{{.*}} tensor<1x43x129xf32> cond
// CHECK:       stablehlo.sqrt
// CHECK-NOT:   cholesky
func.func @a_large_cholesky_goes_by_blocks(%a: !large) -> !large {
  %l = stablehlo.cholesky %a, lower = true : !large
  func.return %l : !large
}

// CHECK-LABEL: @a_large_lu_updates_the_rest_with_one_dot(
// CHECK:       stablehlo.while{{.*}} tensor<1x129x129xf32>, tensor<1x1x129xi32> cond
// CHECK:       stablehlo.dot_general {{.*}} (tensor<1x129x43xf32>, tensor<1x43x129xf32>)
// CHECK-NOT:   hlo.lu
func.func @a_large_lu_updates_the_rest_with_one_dot(%a: !large) -> !large {
  %lu:3 = hlo.lu %a : (!large) -> (!large, tensor<128xi32>, tensor<i32>)
  func.return %lu#0 : !large
}

// CHECK-LABEL: @an_empty_matrix_needs_no_loop(
// CHECK-NEXT:  return %a
func.func @an_empty_matrix_needs_no_loop(%a: tensor<0x0xf32>) -> tensor<0x0xf32> {
  %l = stablehlo.cholesky %a : tensor<0x0xf32>
  func.return %l : tensor<0x0xf32>
}
