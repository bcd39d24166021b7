// A softmax over all of a million elements keeps only partial maxima. The rest is one kernel.
// RUN: tfopt -O --lower-to hlo %s | filecheck %s

// CHECK:     tfopt.arena_bytes = 256 :
// CHECK:     hlo.fusion{{.*}} -> tensor<50xf32>
// CHECK:     hlo.fusion
// CHECK-NOT: hlo.fusion
!row = tensor<1000000xf32>
!scalar = tensor<f32>
func.func @main(%x: !row) -> !row {
  %lowest = stablehlo.constant dense<0xFF800000> : !scalar
  %zero = stablehlo.constant dense<0.0> : !scalar
  %top = stablehlo.reduce(%x init: %lowest) applies stablehlo.maximum across dimensions = [0] : (!row, !scalar) -> !scalar
  %tops = stablehlo.broadcast_in_dim %top, dims = [] : (!scalar) -> !row
  %shifted = stablehlo.subtract %x, %tops : !row
  %weights = stablehlo.exponential %shifted : !row
  %sum = stablehlo.reduce(%weights init: %zero) applies stablehlo.add across dimensions = [0] : (!row, !scalar) -> !scalar
  %sums = stablehlo.broadcast_in_dim %sum, dims = [] : (!scalar) -> !row
  %y = stablehlo.divide %weights, %sums : !row
  func.return %y : !row
}
