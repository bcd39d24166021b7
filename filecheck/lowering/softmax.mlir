// A softmax of a million elements, as JAX writes it, is one kernel with no temporary.
// RUN: tfopt -O --lower-to loop --target avx2 %s | filecheck %s

// CHECK:      tfopt.arena_bytes = 0 :
// CHECK-NEXT: func.func private @kernel0(
// CHECK:      loop.reduce max
// CHECK:      loop.reduce add
// CHECK-NOT:  @kernel1
// CHECK:      func.func @main
// CHECK-NEXT: func.call @kernel0
// CHECK-NEXT: func.return
!matrix = tensor<1024x1024xf32>
!column = tensor<1024x1xf32>
!rows = tensor<1024xf32>
func.func @main(%x: !matrix) -> !matrix {
  %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %top = stablehlo.reduce(%x init: %lowest) applies stablehlo.maximum across dimensions = [1] : (!matrix, tensor<f32>) -> !rows
  %kept = stablehlo.broadcast_in_dim %top, dims = [0] : (!rows) -> !column
  %tops = stablehlo.broadcast_in_dim %kept, dims = [0, 1] : (!column) -> !matrix
  %shifted = stablehlo.subtract %x, %tops : !matrix
  %weights = stablehlo.exponential %shifted : !matrix
  %sum = stablehlo.reduce(%weights init: %zero) applies stablehlo.add across dimensions = [1] : (!matrix, tensor<f32>) -> !rows
  %sums = stablehlo.broadcast_in_dim %sum, dims = [0] : (!rows) -> !matrix
  %y = stablehlo.divide %weights, %sums : !matrix
  func.return %y : !matrix
}
