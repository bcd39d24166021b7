builtin.module attributes {tfopt.variables = ["v"], tfopt.checks = ["node 'guard' (CheckNumerics): square : Tensor had Inf and NaN values", "node 'guard' (CheckNumerics): square : Tensor had Inf values", "node 'guard' (CheckNumerics): square : Tensor had NaN values"], tfopt.arena_bytes = 256 : i64} {
  graph.variable "v" = dense<0.0> : tensor<3xf32>
  func.func @main(%x: tensor<3xf32>, %n: tensor<i32>, %0: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<32xi64>) {
    %1 = hlo.fusion() attributes {offsets = [0 : i64]} : () -> tensor<i32> {
      %2 = stablehlo.constant dense<0> : tensor<i32>
      stablehlo.return %2 : tensor<i32>
    }
    %2 = hlo.fusion(%x) : (tensor<3xf32>) -> tensor<3xf32> {
    ^bb0(%3: tensor<3xf32>):
      stablehlo.return %3 : tensor<3xf32>
    }
    %3 = hlo.fusion() : () -> tensor<32xi64> {
      %4 = stablehlo.constant dense<0> : tensor<32xi64>
      stablehlo.return %4 : tensor<32xi64>
    }
    %4, %5, %6, %7 = stablehlo.while(%8 = %1, %9 = %2, %10 = %3, %11 = %0) : tensor<i32>, tensor<3xf32>, tensor<32xi64>, tensor<3xf32> cond {
      %12 = hlo.fusion(%8, %n, %10) attributes {offsets = [64 : i64]} : (tensor<i32>, tensor<i32>, tensor<32xi64>) -> tensor<i1> {
      ^bb0(%13: tensor<i32>, %14: tensor<i32>, %15: tensor<32xi64>):
        %16 = stablehlo.compare LT, %13, %14 : (tensor<i32>, tensor<i32>) -> tensor<i1>
        %17 = stablehlo.slice %15 [0:1] : (tensor<32xi64>) -> tensor<1xi64>
        %18 = stablehlo.reshape %17 : (tensor<1xi64>) -> tensor<i64>
        %19 = stablehlo.constant dense<0> : tensor<i64>
        %20 = stablehlo.compare EQ, %18, %19 : (tensor<i64>, tensor<i64>) -> tensor<i1>
        %21 = stablehlo.and %16, %20 : tensor<i1>
        stablehlo.return %21 : tensor<i1>
      }
      stablehlo.return %12 : tensor<i1>
    } do {
      %13 = hlo.fusion(%8) attributes {offsets = [0 : i64]} : (tensor<i32>) -> tensor<i32> {
      ^bb0(%14: tensor<i32>):
        %15 = stablehlo.constant dense<1> : tensor<i32>
        %16 = stablehlo.add %14, %15 : tensor<i32>
        stablehlo.return %16 : tensor<i32>
      }
      %14 = hlo.fusion(%9) : (tensor<3xf32>) -> tensor<3xf32> {
      ^bb0(%15: tensor<3xf32>):
        %16 = stablehlo.multiply %15, %15 : tensor<3xf32>
        stablehlo.return %16 : tensor<3xf32>
      }
      %15, %16 = hlo.fusion(%14) attributes {offsets = [64 : i64, 128 : i64]} : (tensor<3xf32>) -> (tensor<i1>, tensor<i1>) {
      ^bb0(%17: tensor<3xf32>):
        %18 = stablehlo.constant dense<0x7F800000> : tensor<3xf32>
        %19 = stablehlo.compare EQ, %17, %18 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
        %20 = stablehlo.compare NE, %17, %17 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
        %21 = stablehlo.constant dense<false> : tensor<i1>
        %22, %23 = stablehlo.reduce(%19 init: %21), (%20 init: %21) across dimensions = [0] : (tensor<3xi1>, tensor<3xi1>, tensor<i1>, tensor<i1>) -> (tensor<i1>, tensor<i1>) reducer(%24: tensor<i1>, %25: tensor<i1>) (%26: tensor<i1>, %27: tensor<i1>) {
          %28 = stablehlo.or %24, %25 : tensor<i1>
          %29 = stablehlo.or %26, %27 : tensor<i1>
          stablehlo.return %28, %29 : tensor<i1>, tensor<i1>
        }
        stablehlo.return %22, %23 : tensor<i1>, tensor<i1>
      } loc("guard")
      %17 = hlo.fusion(%15, %16, %10) attributes {offsets = [192 : i64]} : (tensor<i1>, tensor<i1>, tensor<32xi64>) -> tensor<i1> {
      ^bb0(%18: tensor<i1>, %19: tensor<i1>, %20: tensor<32xi64>):
        %21 = stablehlo.and %18, %19 : tensor<i1>
        %22 = stablehlo.slice %20 [0:1] : (tensor<32xi64>) -> tensor<1xi64>
        %23 = stablehlo.reshape %22 : (tensor<1xi64>) -> tensor<i64>
        %24 = stablehlo.constant dense<0> : tensor<i64>
        %25 = stablehlo.compare EQ, %23, %24 : (tensor<i64>, tensor<i64>) -> tensor<i1>
        %26 = stablehlo.and %21, %25 : tensor<i1>
        stablehlo.return %26 : tensor<i1>
      } loc("guard")
      %18 = "stablehlo.if"(%17) ({
        %19 = stablehlo.constant dense<[1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<32xi64>
        %20 = hlo.fusion(%19) : (tensor<32xi64>) -> tensor<32xi64> {
        ^bb0(%21: tensor<32xi64>):
          stablehlo.return %21 : tensor<32xi64>
        }
        stablehlo.return %20 : tensor<32xi64>
      }, {
        stablehlo.return %10 : tensor<32xi64>
      }) : (tensor<i1>) -> tensor<32xi64>
      %21 = hlo.fusion(%18, %15) attributes {offsets = [64 : i64]} : (tensor<32xi64>, tensor<i1>) -> tensor<i1> {
      ^bb0(%22: tensor<32xi64>, %23: tensor<i1>):
        %24 = stablehlo.constant dense<0> : tensor<i64>
        %25 = stablehlo.slice %22 [0:1] : (tensor<32xi64>) -> tensor<1xi64>
        %26 = stablehlo.reshape %25 : (tensor<1xi64>) -> tensor<i64>
        %27 = stablehlo.compare EQ, %26, %24 : (tensor<i64>, tensor<i64>) -> tensor<i1>
        %28 = stablehlo.and %23, %27 : tensor<i1>
        stablehlo.return %28 : tensor<i1>
      } loc("guard")
      %22 = "stablehlo.if"(%21) ({
        %23 = stablehlo.constant dense<[2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<32xi64>
        %24 = hlo.fusion(%23) : (tensor<32xi64>) -> tensor<32xi64> {
        ^bb0(%25: tensor<32xi64>):
          stablehlo.return %25 : tensor<32xi64>
        }
        stablehlo.return %24 : tensor<32xi64>
      }, {
        stablehlo.return %18 : tensor<32xi64>
      }) : (tensor<i1>) -> tensor<32xi64>
      %25 = hlo.fusion(%22, %16) attributes {offsets = [128 : i64]} : (tensor<32xi64>, tensor<i1>) -> tensor<i1> {
      ^bb0(%26: tensor<32xi64>, %27: tensor<i1>):
        %28 = stablehlo.constant dense<0> : tensor<i64>
        %29 = stablehlo.slice %26 [0:1] : (tensor<32xi64>) -> tensor<1xi64>
        %30 = stablehlo.reshape %29 : (tensor<1xi64>) -> tensor<i64>
        %31 = stablehlo.compare EQ, %30, %28 : (tensor<i64>, tensor<i64>) -> tensor<i1>
        %32 = stablehlo.and %27, %31 : tensor<i1>
        stablehlo.return %32 : tensor<i1>
      } loc("guard")
      %26 = "stablehlo.if"(%25) ({
        %27 = stablehlo.constant dense<[3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<32xi64>
        %28 = hlo.fusion(%27) : (tensor<32xi64>) -> tensor<32xi64> {
        ^bb0(%29: tensor<32xi64>):
          stablehlo.return %29 : tensor<32xi64>
        }
        stablehlo.return %28 : tensor<32xi64>
      }, {
        stablehlo.return %22 : tensor<32xi64>
      }) : (tensor<i1>) -> tensor<32xi64>
      %29 = hlo.fusion(%11, %14, %26) : (tensor<3xf32>, tensor<3xf32>, tensor<32xi64>) -> tensor<3xf32> {
      ^bb0(%30: tensor<3xf32>, %31: tensor<3xf32>, %32: tensor<32xi64>):
        %33 = stablehlo.constant dense<0> : tensor<i64>
        %34 = stablehlo.add %30, %31 : tensor<3xf32>
        %35 = stablehlo.slice %32 [0:1] : (tensor<32xi64>) -> tensor<1xi64>
        %36 = stablehlo.reshape %35 : (tensor<1xi64>) -> tensor<i64>
        %37 = stablehlo.compare EQ, %36, %33 : (tensor<i64>, tensor<i64>) -> tensor<i1>
        %38 = stablehlo.broadcast_in_dim %37, dims = [] : (tensor<i1>) -> tensor<3xi1>
        %39 = stablehlo.select %38, %34, %30 : tensor<3xi1>, tensor<3xf32>
        stablehlo.return %39 : tensor<3xf32>
      }
      stablehlo.return %13, %14, %26, %29 : tensor<i32>, tensor<3xf32>, tensor<32xi64>, tensor<3xf32>
    }
    func.return %5, %7, %6 : tensor<3xf32>, tensor<3xf32>, tensor<32xi64>
  }
}
