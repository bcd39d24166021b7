// This file is written as tfopt prints it, so a round trip must give it back.
// RUN: %{without-comments} %s > %t
// RUN: tfopt %s | tfopt | diff -u %t -

builtin.module {
  func.func @elementwise(%x: tensor<6xf32>) -> tensor<6xi32> {
    // NaN, a NaN with a payload, both infinities, and both zeros.
    %special = stablehlo.constant dense<[0x7FC00000, 0xFFC00123, 0x7F800000, 0xFF800000, 0.0, -0.0]> : tensor<6xf32>
    %lowest = stablehlo.constant dense<0xFF800000> : tensor<6xf32>
    %zero = stablehlo.constant dense<-0.0> : tensor<6xf32>
    %sum = stablehlo.add %x, %special : tensor<6xf32>
    %exp = stablehlo.exponential %sum : tensor<6xf32>
    %less = stablehlo.compare LT, %exp, %zero, FLOAT : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xi1>
    %picked = stablehlo.select %less, %x, %lowest : tensor<6xi1>, tensor<6xf32>
    %y = stablehlo.convert %picked : (tensor<6xf32>) -> tensor<6xi32>
    func.return %y : tensor<6xi32>
  }

  func.func @movement(%x: tensor<3xf32>, %fill: tensor<f32>) -> tensor<8xf32> {
    %wide = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
    %turned = stablehlo.transpose %wide, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
    %flat = stablehlo.reshape %turned : (tensor<3x2xf32>) -> tensor<6xf32>
    %odd = stablehlo.slice %flat [1:6:2] : (tensor<6xf32>) -> tensor<3xf32>
    %padded = stablehlo.pad %odd, %fill, low = [1], high = [-1], interior = [1] : (tensor<3xf32>, tensor<f32>) -> tensor<5xf32>
    %y = stablehlo.concatenate %padded, %x, dim = 0 : (tensor<5xf32>, tensor<3xf32>) -> tensor<8xf32>
    func.return %y : tensor<8xf32>
  }

  func.func @contractions(%x: tensor<2x8x4xf32>, %w: tensor<6x2x3xf32>) {
    %gram = stablehlo.dot_general %x, %x, batching_dims = [0] x [0], contracting_dims = [2] x [2] : (tensor<2x8x4xf32>, tensor<2x8x4xf32>) -> tensor<2x8x8xf32>
    %grouped = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[o, i, 0]->[b, f, 0], window = {stride = [2], pad = [[1, 2]], rhs_dilate = [2]} {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<2x8x4xf32>, tensor<6x2x3xf32>) -> tensor<2x6x4xf32>
    func.return
  }

  func.func @reductions(%x: tensor<4xf32>, %start: tensor<f32>) {
    %sum = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    %pooled = "stablehlo.reduce_window"(%x, %start) <{window_dimensions = array<i64: 2>, window_strides = array<i64: 2>}> ({
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %larger = stablehlo.maximum %a, %b : tensor<f32>
      stablehlo.return %larger : tensor<f32>
    }) : (tensor<4xf32>, tensor<f32>) -> tensor<2xf32>
    func.return
  }

  func.func @fusion(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = hlo.fusion(%x) : (tensor<4xf32>) -> tensor<4xf32> {
    ^bb0(%inside: tensor<4xf32>):
      %negated = stablehlo.negate %inside : tensor<4xf32>
      stablehlo.return %negated : tensor<4xf32>
    } loc("kernel")
    func.return %y : tensor<4xf32>
  }
}
