// RUN: tfopt -O --lower-to hlo %s | filecheck %s --check-prefix=DEFAULT
// RUN: tfopt -O --lower-to hlo --numerics fast %s | filecheck %s --check-prefix=FAST

// Two sums share a pass over %x. Scaling one of them takes a kernel of its own, unless the factor
// may move inside the sum.

// DEFAULT:     hlo.fusion
// DEFAULT:       stablehlo.reduce
// DEFAULT:     hlo.fusion
// DEFAULT:       stablehlo.multiply
// DEFAULT-NOT: hlo.fusion

// FAST:     hlo.fusion
// FAST-NOT: hlo.fusion
func.func @main(%x: tensor<64x256xf32>, %y: tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %squares = stablehlo.multiply %x, %x : tensor<64x256xf32>
  %energy = stablehlo.reduce(%squares init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<64x256xf32>, tensor<f32>) -> tensor<64xf32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<64x256xf32>, tensor<f32>) -> tensor<64xf32>
  %scaled = stablehlo.multiply %sum, %y : tensor<64xf32>
  func.return %energy, %scaled : tensor<64xf32>, tensor<64xf32>
}
