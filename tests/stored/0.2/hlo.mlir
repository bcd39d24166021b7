builtin.module attributes {tfopt.arena_bytes = 1712128 : i64} {
  func.func @main(%0: tensor<4x12x12x64xf32>, %1: tensor<3x3x64x64xf32>, %2: tensor<32x32xf32>, %3: tensor<8xf32>) -> (tensor<4x12x12x64xf32>, tensor<64x32xf32>, tensor<8xf32>) {
    %4 = hlo.fusion(%0) attributes {offsets = [1511424 : i64]} : (tensor<4x12x12x64xf32>) -> tensor<4x14x14x64xf32> {
    ^bb0(%5: tensor<4x12x12x64xf32>):
      %6 = stablehlo.constant dense<0.0> : tensor<f32>
      %7 = stablehlo.pad %5, %6, low = [0, 1, 1, 0], high = [0, 1, 1, 0], interior = [0, 0, 0, 0] : (tensor<4x12x12x64xf32>, tensor<f32>) -> tensor<4x14x14x64xf32>
      stablehlo.return %7 : tensor<4x14x14x64xf32>
    }
    %5 = hlo.fusion(%1) attributes {offsets = [0 : i64]} : (tensor<3x3x64x64xf32>) -> tensor<6x6x64x64xf32> {
    ^bb0(%6: tensor<3x3x64x64xf32>):
      %7 = hlo.block_transform %6, dim = 0, stride = 3 {matrix = dense<[[1.1377778, 0.0, 0.0], [-0.68840337, -0.4302521, -0.26890758], [-0.68840337, 0.4302521, -0.26890758], [0.11951447, 0.17927171, 0.26890758], [0.11951447, -0.17927171, 0.26890758], [0.0, 0.0, 1.0]]> : tensor<6x3xf32>} : (tensor<3x3x64x64xf32>) -> tensor<6x3x64x64xf32>
      %8 = hlo.block_transform %7, dim = 1, stride = 3 {matrix = dense<[[1.1377778, 0.0, 0.0], [-0.68840337, -0.4302521, -0.26890758], [-0.68840337, 0.4302521, -0.26890758], [0.11951447, 0.17927171, 0.26890758], [0.11951447, -0.17927171, 0.26890758], [0.0, 0.0, 1.0]]> : tensor<6x3xf32>} : (tensor<6x3x64x64xf32>) -> tensor<6x6x64x64xf32>
      stablehlo.return %8 : tensor<6x6x64x64xf32>
    }
    %6 = hlo.fusion(%4) attributes {offsets = [1179648 : i64]} : (tensor<4x14x14x64xf32>) -> tensor<6x6x36x64xf32> {
    ^bb0(%7: tensor<4x14x14x64xf32>):
      %8 = hlo.block_transform %7, dim = 1, stride = 4 {matrix = dense<[[0.87890625, 0.0, -2.640625, 0.0, 1.0, 0.0], [0.0, -1.40625, -2.25, 0.625, 1.0, 0.0], [0.0, 1.40625, -2.25, -0.625, 1.0, 0.0], [0.0, -0.5859375, -0.390625, 1.5, 1.0, 0.0], [0.0, 0.5859375, -0.390625, -1.5, 1.0, 0.0], [0.0, 0.87890625, 0.0, -2.640625, 0.0, 1.0]]> : tensor<6x6xf32>} : (tensor<4x14x14x64xf32>) -> tensor<4x18x14x64xf32>
      %9 = hlo.block_transform %8, dim = 2, stride = 4 {matrix = dense<[[0.87890625, 0.0, -2.640625, 0.0, 1.0, 0.0], [0.0, -1.40625, -2.25, 0.625, 1.0, 0.0], [0.0, 1.40625, -2.25, -0.625, 1.0, 0.0], [0.0, -0.5859375, -0.390625, 1.5, 1.0, 0.0], [0.0, 0.5859375, -0.390625, -1.5, 1.0, 0.0], [0.0, 0.87890625, 0.0, -2.640625, 0.0, 1.0]]> : tensor<6x6xf32>} : (tensor<4x18x14x64xf32>) -> tensor<4x18x18x64xf32>
      %10 = stablehlo.reshape %9 : (tensor<4x18x18x64xf32>) -> tensor<4x3x6x3x6x64xf32>
      %11 = stablehlo.transpose %10, dims = [2, 4, 0, 1, 3, 5] : (tensor<4x3x6x3x6x64xf32>) -> tensor<6x6x4x3x3x64xf32>
      %12 = stablehlo.reshape %11 : (tensor<6x6x4x3x3x64xf32>) -> tensor<6x6x36x64xf32>
      stablehlo.return %12 : tensor<6x6x36x64xf32>
    }
    %7 = hlo.fusion(%5) attributes {offsets = [589824 : i64]} : (tensor<6x6x64x64xf32>) -> tensor<6x6x4x64x16xf32> {
    ^bb0(%8: tensor<6x6x64x64xf32>):
      %9 = stablehlo.reshape %8 : (tensor<6x6x64x64xf32>) -> tensor<6x6x64x4x16xf32>
      %10 = stablehlo.transpose %9, dims = [0, 1, 3, 2, 4] : (tensor<6x6x64x4x16xf32>) -> tensor<6x6x4x64x16xf32>
      stablehlo.return %10 : tensor<6x6x4x64x16xf32>
    }
    %8 = hlo.fusion(%6, %7) attributes {offsets = [0 : i64]} : (tensor<6x6x36x64xf32>, tensor<6x6x4x64x16xf32>) -> tensor<6x6x36x64xf32> {
    ^bb0(%9: tensor<6x6x36x64xf32>, %10: tensor<6x6x4x64x16xf32>):
      %11 = stablehlo.transpose %10, dims = [0, 1, 3, 2, 4] : (tensor<6x6x4x64x16xf32>) -> tensor<6x6x64x4x16xf32>
      %12 = stablehlo.reshape %11 : (tensor<6x6x64x4x16xf32>) -> tensor<6x6x64x64xf32>
      %13 = stablehlo.dot_general %9, %12, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2] : (tensor<6x6x36x64xf32>, tensor<6x6x64x64xf32>) -> tensor<6x6x36x64xf32>
      stablehlo.return %13 : tensor<6x6x36x64xf32>
    }
    %9 = hlo.fusion(%8) attributes {offsets = [331776 : i64]} : (tensor<6x6x36x64xf32>) -> tensor<4x12x12x64xf32> {
    ^bb0(%10: tensor<6x6x36x64xf32>):
      %11 = stablehlo.reshape %10 : (tensor<6x6x36x64xf32>) -> tensor<6x6x4x3x3x64xf32>
      %12 = stablehlo.transpose %11, dims = [2, 3, 0, 4, 1, 5] : (tensor<6x6x4x3x3x64xf32>) -> tensor<4x3x6x3x6x64xf32>
      %13 = stablehlo.reshape %12 : (tensor<4x3x6x3x6x64xf32>) -> tensor<4x18x18x64xf32>
      %14 = hlo.block_transform %13, dim = 1, stride = 6 {matrix = dense<[[1.0, 1.0, 1.0, 1.0, 1.0, 0.0], [0.0, 0.625, -0.625, 1.5, -1.5, 0.0], [0.0, 0.390625, 0.390625, 2.25, 2.25, 0.0], [0.0, 0.24414062, -0.24414062, 3.375, -3.375, 1.0]]> : tensor<4x6xf32>} : (tensor<4x18x18x64xf32>) -> tensor<4x12x18x64xf32>
      %15 = hlo.block_transform %14, dim = 2, stride = 6 {matrix = dense<[[1.0, 1.0, 1.0, 1.0, 1.0, 0.0], [0.0, 0.625, -0.625, 1.5, -1.5, 0.0], [0.0, 0.390625, 0.390625, 2.25, 2.25, 0.0], [0.0, 0.24414062, -0.24414062, 3.375, -3.375, 1.0]]> : tensor<4x6xf32>} : (tensor<4x12x18x64xf32>) -> tensor<4x12x12x64xf32>
      stablehlo.return %15 : tensor<4x12x12x64xf32>
    }
    %10 = hlo.fusion(%4, %1, %9) : (tensor<4x14x14x64xf32>, tensor<3x3x64x64xf32>, tensor<4x12x12x64xf32>) -> tensor<4x12x12x64xf32> {
    ^bb0(%11: tensor<4x14x14x64xf32>, %12: tensor<3x3x64x64xf32>, %13: tensor<4x12x12x64xf32>):
      %14 = hlo.mend_convolution %11, %12, %13 : (tensor<4x14x14x64xf32>, tensor<3x3x64x64xf32>, tensor<4x12x12x64xf32>) -> tensor<4x12x12x64xf32>
      stablehlo.return %14 : tensor<4x12x12x64xf32>
    }
    %11 = hlo.fusion() attributes {offsets = [64 : i64]} : () -> tensor<i32> {
      %12 = stablehlo.constant dense<0> : tensor<i32>
      stablehlo.return %12 : tensor<i32>
    }
    %12 = hlo.fusion(%3) attributes {offsets = [0 : i64]} : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%13: tensor<8xf32>):
      stablehlo.return %13 : tensor<8xf32>
    }
    %13, %14 = stablehlo.while(%15 = %11, %16 = %12) : tensor<i32>, tensor<8xf32> cond {
      %17 = hlo.fusion(%15) attributes {offsets = [128 : i64]} : (tensor<i32>) -> tensor<i1> {
      ^bb0(%18: tensor<i32>):
        %19 = stablehlo.constant dense<5> : tensor<i32>
        %20 = stablehlo.compare LT, %18, %19 : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %20 : tensor<i1>
      }
      stablehlo.return %17 : tensor<i1>
    } do {
      %18 = hlo.fusion(%15) attributes {offsets = [64 : i64]} : (tensor<i32>) -> tensor<i32> {
      ^bb0(%19: tensor<i32>):
        %20 = stablehlo.constant dense<1> : tensor<i32>
        %21 = stablehlo.add %19, %20 : tensor<i32>
        stablehlo.return %21 : tensor<i32>
      }
      %19 = hlo.fusion(%16) attributes {offsets = [0 : i64]} : (tensor<8xf32>) -> tensor<8xf32> {
      ^bb0(%20: tensor<8xf32>):
        %21 = stablehlo.tanh %20 : tensor<8xf32>
        %22 = stablehlo.multiply %21, %20 : tensor<8xf32>
        %23 = stablehlo.add %22, %20 : tensor<8xf32>
        stablehlo.return %23 : tensor<8xf32>
      }
      stablehlo.return %18, %19 : tensor<i32>, tensor<8xf32>
    }
    %20 = hlo.fusion(%2) : (tensor<32x32xf32>) -> tensor<64x32xf32> {
    ^bb0(%21: tensor<32x32xf32>):
      %22 = stablehlo.transpose %21, dims = [1, 0] : (tensor<32x32xf32>) -> tensor<32x32xf32>
      %23 = stablehlo.negate %21 : tensor<32x32xf32>
      %24 = stablehlo.concatenate %22, %23, dim = 0 : (tensor<32x32xf32>, tensor<32x32xf32>) -> tensor<64x32xf32>
      stablehlo.return %24 : tensor<64x32xf32>
    }
    %21 = hlo.fusion(%14) : (tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%22: tensor<8xf32>):
      stablehlo.return %22 : tensor<8xf32>
    }
    func.return %10, %20, %21 : tensor<4x12x12x64xf32>, tensor<64x32xf32>, tensor<8xf32>
  }
}
