// RUN: tfopt --expand-custom-calls %s | filecheck %s

!m = tensor<3x3xf32>

// CHECK-LABEL: @getrf(
// CHECK-NEXT:  hlo.lu %a
// CHECK:       stablehlo.add
// CHECK-NOT:   custom_call
func.func @getrf(%a: !m) -> (!m, tensor<3xi32>) {
  %y:3 = stablehlo.custom_call @lapack_sgetrf_ffi(%a) : (!m) -> (!m, tensor<3xi32>, tensor<i32>)
  func.return %y#0, %y#1 : !m, tensor<3xi32>
}

// CHECK-LABEL: @trsm(
// CHECK-NEXT:  "stablehlo.triangular_solve"(%a, %b) <{left_side = false, lower = true, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = true}>
func.func @trsm(%a: !m, %b: !m) -> !m {
  %x = stablehlo.custom_call @lapack_strsm_ffi(%a, %b) {mhlo.backend_config = {diag = 85 : ui8, side = 82 : ui8, trans_x = 67 : ui8, uplo = 76 : ui8}} : (!m, !m) -> !m
  func.return %x : !m
}

// CHECK-LABEL: @an_unknown_call_that_nothing_uses(
// CHECK-NEXT:  stablehlo.custom_call @mine(%a)
func.func @an_unknown_call_that_nothing_uses(%a: !m) -> !m {
  %x = stablehlo.custom_call @mine(%a) : (!m) -> !m
  func.return %a : !m
}
