// RUN: tfopt --expand-batch-norm --numerics exact %s | filecheck %s

// The variance is that of the centered values, and 16-bit floats are widened.
// CHECK-LABEL: @training(
// CHECK:       [[X:%\w+]] = stablehlo.convert %x : {{.*}} -> tensor<4x3xf32>
// CHECK:       stablehlo.reduce([[X]] init: {{.*}}) applies stablehlo.add across dimensions = [0]
// CHECK:       [[CENTERED:%\w+]] = stablehlo.subtract [[X]]
// CHECK-NEXT:  stablehlo.multiply [[CENTERED]], [[CENTERED]]
func.func @training(%x: tensor<4x3xf16>, %v: tensor<3xf16>) -> tensor<4x3xf16> {
  %y:3 = "stablehlo.batch_norm_training"(%x, %v, %v) <{epsilon = 0.001 : f32, feature_index = 1 : i64}> : (tensor<4x3xf16>, tensor<3xf16>, tensor<3xf16>) -> (tensor<4x3xf16>, tensor<3xf16>, tensor<3xf16>)
  func.return %y#0 : tensor<4x3xf16>
}

// CHECK-LABEL: @inference_is_not_widened_or_regrouped(
// CHECK-NOT:   stablehlo.convert
// CHECK:       stablehlo.subtract %x
// CHECK:       stablehlo.sqrt
// CHECK:       stablehlo.divide
// CHECK:       stablehlo.multiply
// CHECK:       stablehlo.add
func.func @inference_is_not_widened_or_regrouped(%x: tensor<4x3xf32>, %v: tensor<3xf32>) -> tensor<4x3xf32> {
  %y = "stablehlo.batch_norm_inference"(%x, %v, %v, %v, %v) <{epsilon = 0.001 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}
