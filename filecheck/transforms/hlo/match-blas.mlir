// RUN: tfopt --match-blas=min-work=100 %s | filecheck %s

// CHECK-LABEL: @main
// CHECK-NEXT: hlo.c_call %a, %b {callee = "cblas_sgemm", config = {transpose_a = false, transpose_b = true}}
// CHECK-NEXT: stablehlo.dot_general %small
// CHECK-NEXT: stablehlo.dot_general %ints
// CHECK-NEXT: stablehlo.dot_general %a, %a, batching_dims
func.func @main(%a: tensor<8x16xf32>, %b: tensor<4x16xf32>, %small: tensor<4x4xf32>, %ints: tensor<8x8xi32>)
    -> (tensor<8x4xf32>, tensor<4x4xf32>, tensor<8x8xi32>, tensor<8xf32>) {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [1] : (tensor<8x16xf32>, tensor<4x16xf32>) -> tensor<8x4xf32>
  %1 = stablehlo.dot_general %small, %small, contracting_dims = [1] x [0] : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = stablehlo.dot_general %ints, %ints, contracting_dims = [1] x [0] : (tensor<8x8xi32>, tensor<8x8xi32>) -> tensor<8x8xi32>
  %3 = stablehlo.dot_general %a, %a, batching_dims = [0] x [0], contracting_dims = [1] x [1] : (tensor<8x16xf32>, tensor<8x16xf32>) -> tensor<8xf32>
  return %0, %1, %2, %3 : tensor<8x4xf32>, tensor<4x4xf32>, tensor<8x8xi32>, tensor<8xf32>
}
