// Both syntaxes are read, and what is printed reads back.
// RUN: tfopt %s | tfopt - | filecheck %s

!m = tensor<2x2xf32>
!half = tensor<2x2xcomplex<f32>>
!info = tensor<i32>

func.func @main(%a: !m) {
  // CHECK-COUNT-2: stablehlo.fft %a, type = RFFT, length = [2, 2] : (tensor<2x2xf32>) -> tensor<2x2xcomplex<f32>>
  %0 = stablehlo.fft %a, type = RFFT, length = [2, 2] : (!m) -> !half
  %1 = "stablehlo.fft"(%a) <{fft_length = array<i64: 2, 2>, fft_type = #stablehlo<fft_type RFFT>}> : (!m) -> !half

  // CHECK-COUNT-2: stablehlo.cholesky %a, lower = true : tensor<2x2xf32>
  // CHECK-COUNT-2: stablehlo.cholesky %a : tensor<2x2xf32>
  %2 = stablehlo.cholesky %a, lower = true : !m
  %3 = "stablehlo.cholesky"(%a) <{lower = true}> : (!m) -> !m
  %4 = stablehlo.cholesky %a, lower = false : !m
  %5 = "stablehlo.cholesky"(%a) : (!m) -> !m

  // CHECK-NEXT: "stablehlo.triangular_solve"(%a, %a) <{left_side = true, lower = false, transpose_a = #stablehlo<transpose TRANSPOSE>, unit_diagonal = true}>
  %6 = "stablehlo.triangular_solve"(%a, %a) <{left_side = true, lower = false, transpose_a = #stablehlo<transpose TRANSPOSE>, unit_diagonal = true}> : (!m, !m) -> !m

  // CHECK-NEXT: hlo.try_cholesky %a {lower = true} : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<i32>)
  %7:2 = hlo.try_cholesky %a {lower = true} : (!m) -> (!m, !info)

  // CHECK-NEXT: stablehlo.custom_call @lapack_spotrf_ffi(%a) {backend_config = "", mhlo.backend_config = {uplo = 76 : ui8}, output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>]} : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<i32>)
  %8:2 = stablehlo.custom_call @lapack_spotrf_ffi(%a) {backend_config = "", mhlo.backend_config = {uplo = 76 : ui8}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], []) {i=2, j=2, k=2, l=2}, custom>} : (!m) -> (!m, !info)

  // CHECK-NEXT: stablehlo.custom_call @"my target"() {api_version = 2 : i32, has_side_effect = true} : () -> ()
  "stablehlo.custom_call"() <{api_version = 2 : i32, call_target_name = "my target", has_side_effect = true}> : () -> ()

  // A hint gives its operand.
  // CHECK-NEXT: stablehlo.negate %a
  %9 = stablehlo.custom_call @Sharding(%a) {mhlo.sharding = "{replicated}"} : (!m) -> !m
  %10 = stablehlo.negate %9 : !m
  func.return
}
