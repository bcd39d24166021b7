func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %s = graph.Sigmoid %x : (tensor<4xf32>) -> tensor<4xf32>
  %y = graph.Mul %s, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
