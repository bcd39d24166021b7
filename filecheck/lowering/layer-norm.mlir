// A layer norm of a million elements is one kernel with no temporary.
// RUN: tfopt -O --lower-to loop --target avx2 %s | filecheck %s

// CHECK:      tfopt.arena_bytes = 0 :
// CHECK-NEXT: func.func private @kernel0(
// CHECK-NOT:  @kernel1
// CHECK:      func.func @main
// CHECK-NEXT: func.call @kernel0
// CHECK-NEXT: func.return
!matrix = tensor<2048x512xf32>
!column = tensor<2048x1xf32>
!rows = tensor<2048xf32>
!features = tensor<512xf32>
func.func @main(%x: !matrix, %scale: !features, %offset: !features) -> !matrix {
  %mean = func.call @mean(%x) : (!matrix) -> !column
  %means = stablehlo.broadcast_in_dim %mean, dims = [0, 1] : (!column) -> !matrix
  %centred = stablehlo.subtract %x, %means : !matrix
  %squares = stablehlo.multiply %centred, %centred : !matrix
  %variance = func.call @mean(%squares) : (!matrix) -> !column
  %epsilon = stablehlo.constant dense<1.0e-05> : !column
  %guarded = stablehlo.add %variance, %epsilon : !column
  %factor = stablehlo.rsqrt %guarded : !column
  %factors = stablehlo.broadcast_in_dim %factor, dims = [0, 1] : (!column) -> !matrix
  %scales = stablehlo.broadcast_in_dim %scale, dims = [1] : (!features) -> !matrix
  %offsets = stablehlo.broadcast_in_dim %offset, dims = [1] : (!features) -> !matrix
  %normal = stablehlo.multiply %centred, %factors : !matrix
  %scaled = stablehlo.multiply %normal, %scales : !matrix
  %y = stablehlo.add %scaled, %offsets : !matrix
  func.return %y : !matrix
}

func.func private @mean(%x: !matrix) -> !column {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (!matrix, tensor<f32>) -> !rows
  %kept = stablehlo.broadcast_in_dim %sum, dims = [0] : (!rows) -> !column
  %count = stablehlo.constant dense<512.0> : !column
  %mean = stablehlo.divide %kept, %count : !column
  func.return %mean : !column
}
