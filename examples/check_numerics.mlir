// tf.debugging.check_numerics(x, "Bad!"), for debug_stripper.py.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = graph.CheckNumerics %x {message = "Bad!"} : (tensor<f32>) -> tensor<f32>
  func.return %y : tensor<f32>
}
