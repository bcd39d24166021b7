module @jit_lstm attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<11x24xf32>, %arg1: tensor<7x5xf32>) -> (tensor<7x6xf32> {jax.result_info = "result[0]"}, tensor<7xi32> {jax.result_info = "result[1]"}) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<7x6xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %3:6 = stablehlo.while(%iterArg = %arg1, %iterArg_2 = %arg0, %iterArg_3 = %c, %iterArg_4 = %0, %iterArg_5 = %1, %iterArg_6 = %2) : tensor<7x5xf32>, tensor<11x24xf32>, tensor<i32>, tensor<6xf32>, tensor<6xf32>, tensor<7x6xf32>
    cond {
      %c_7 = stablehlo.constant dense<7> : tensor<i32>
      %6 = stablehlo.compare LT, %iterArg_3, %c_7, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %6 : tensor<i1>
    } do {
      %6 = func.call @dynamic_index_in_dim(%iterArg, %iterArg_3) : (tensor<7x5xf32>, tensor<i32>) -> tensor<5xf32>
      %7:3 = func.call @closed_call(%iterArg_2, %iterArg_4, %iterArg_5, %6) : (tensor<11x24xf32>, tensor<6xf32>, tensor<6xf32>, tensor<5xf32>) -> (tensor<6xf32>, tensor<6xf32>, tensor<6xf32>)
      %8 = func.call @dynamic_update_index_in_dim(%iterArg_6, %7#2, %iterArg_3) : (tensor<7x6xf32>, tensor<6xf32>, tensor<i32>) -> tensor<7x6xf32>
      %c_7 = stablehlo.constant dense<1> : tensor<i32>
      %9 = stablehlo.add %iterArg_3, %c_7 : tensor<i32>
      stablehlo.return %iterArg, %iterArg_2, %9, %7#0, %7#1, %8 : tensor<7x5xf32>, tensor<11x24xf32>, tensor<i32>, tensor<6xf32>, tensor<6xf32>, tensor<7x6xf32>
    }
    %4 = call @log_softmax(%3#5) : (tensor<7x6xf32>) -> tensor<7x6xf32>
    %5 = call @argmax(%3#5) : (tensor<7x6xf32>) -> tensor<7xi32>
    return %4, %5 : tensor<7x6xf32>, tensor<7xi32>
  }
  func.func private @dynamic_index_in_dim(%arg0: tensor<7x5xf32>, %arg1: tensor<i32>) -> tensor<5xf32> {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = stablehlo.dynamic_slice %arg0, %arg1, %c, sizes = [1, 5] : (tensor<7x5xf32>, tensor<i32>, tensor<i32>) -> tensor<1x5xf32>
    %1 = stablehlo.reshape %0 : (tensor<1x5xf32>) -> tensor<5xf32>
    return %1 : tensor<5xf32>
  }
  func.func private @closed_call(%arg0: tensor<11x24xf32>, %arg1: tensor<6xf32>, %arg2: tensor<6xf32>, %arg3: tensor<5xf32>) -> (tensor<6xf32>, tensor<6xf32>, tensor<6xf32>) {
    %0 = stablehlo.concatenate %arg3, %arg1, dim = 0 : (tensor<5xf32>, tensor<6xf32>) -> tensor<11xf32>
    %1 = stablehlo.dot_general %0, %arg0, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<11xf32>, tensor<11x24xf32>) -> tensor<24xf32>
    %2 = stablehlo.slice %1 [0:6] : (tensor<24xf32>) -> tensor<6xf32>
    %3 = stablehlo.slice %1 [6:12] : (tensor<24xf32>) -> tensor<6xf32>
    %4 = stablehlo.slice %1 [12:18] : (tensor<24xf32>) -> tensor<6xf32>
    %5 = stablehlo.slice %1 [18:24] : (tensor<24xf32>) -> tensor<6xf32>
    %6 = stablehlo.negate %3 : tensor<6xf32>
    %7 = stablehlo.exponential %6 : tensor<6xf32>
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %9 = stablehlo.add %8, %7 : tensor<6xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %10 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %11 = stablehlo.divide %10, %9 : tensor<6xf32>
    %12 = stablehlo.multiply %11, %arg2 : tensor<6xf32>
    %13 = stablehlo.negate %2 : tensor<6xf32>
    %14 = stablehlo.exponential %13 : tensor<6xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %15 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %16 = stablehlo.add %15, %14 : tensor<6xf32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %17 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %18 = stablehlo.divide %17, %16 : tensor<6xf32>
    %19 = stablehlo.tanh %5 : tensor<6xf32>
    %20 = stablehlo.multiply %18, %19 : tensor<6xf32>
    %21 = stablehlo.add %12, %20 : tensor<6xf32>
    %22 = stablehlo.negate %4 : tensor<6xf32>
    %23 = stablehlo.exponential %22 : tensor<6xf32>
    %cst_3 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %24 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %25 = stablehlo.add %24, %23 : tensor<6xf32>
    %cst_4 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %26 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<6xf32>
    %27 = stablehlo.divide %26, %25 : tensor<6xf32>
    %28 = stablehlo.tanh %21 : tensor<6xf32>
    %29 = stablehlo.multiply %27, %28 : tensor<6xf32>
    return %29, %21, %29 : tensor<6xf32>, tensor<6xf32>, tensor<6xf32>
  }
  func.func private @dynamic_update_index_in_dim(%arg0: tensor<7x6xf32>, %arg1: tensor<6xf32>, %arg2: tensor<i32>) -> tensor<7x6xf32> {
    %0 = stablehlo.broadcast_in_dim %arg1, dims = [1] : (tensor<6xf32>) -> tensor<1x6xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.dynamic_update_slice %arg0, %0, %arg2, %c : (tensor<7x6xf32>, tensor<1x6xf32>, tensor<i32>, tensor<i32>) -> tensor<7x6xf32>
    return %1 : tensor<7x6xf32>
  }
  func.func private @log_softmax(%arg0: tensor<7x6xf32>) -> tensor<7x6xf32> {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [1] : (tensor<7x6xf32>, tensor<f32>) -> tensor<7xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<7xf32>
    %2 = stablehlo.maximum %1, %0 : tensor<7xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<7xf32>) -> tensor<7x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<7x1xf32>) -> tensor<7x6xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<7x6xf32>
    %6 = stablehlo.exponential %5 : tensor<7x6xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_1) applies stablehlo.add across dimensions = [1] : (tensor<7x6xf32>, tensor<f32>) -> tensor<7xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0] : (tensor<7xf32>) -> tensor<7x1xf32>
    %9 = stablehlo.log %8 : tensor<7x1xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<7x1xf32>) -> tensor<7x6xf32>
    %11 = stablehlo.subtract %5, %10 : tensor<7x6xf32>
    return %11 : tensor<7x6xf32>
  }
  func.func private @argmax(%arg0: tensor<7x6xf32>) -> tensor<7xi32> {
    %0 = stablehlo.iota dim = 1 : tensor<7x6xi32>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1:2 = stablehlo.reduce(%arg0 init: %cst), (%0 init: %c) across dimensions = [1] : (tensor<7x6xf32>, tensor<7x6xi32>, tensor<f32>, tensor<i32>) -> (tensor<7xf32>, tensor<7xi32>)
     reducer(%arg1: tensor<f32>, %arg3: tensor<f32>) (%arg2: tensor<i32>, %arg4: tensor<i32>)  {
      %2 = stablehlo.compare GT, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %3 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %4 = stablehlo.or %2, %3 : tensor<i1>
      %5 = stablehlo.compare EQ, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %6 = stablehlo.compare LT, %arg2, %arg4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %7 = stablehlo.and %5, %6 : tensor<i1>
      %8 = stablehlo.or %4, %7 : tensor<i1>
      %9 = stablehlo.select %4, %arg1, %arg3 : tensor<i1>, tensor<f32>
      %10 = stablehlo.select %8, %arg2, %arg4 : tensor<i1>, tensor<i32>
      stablehlo.return %9, %10 : tensor<f32>, tensor<i32>
    }
    return %1#1 : tensor<7xi32>
  }
}
