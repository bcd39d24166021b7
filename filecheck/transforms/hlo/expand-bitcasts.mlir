// RUN: tfopt --expand-bitcasts --numerics exact %s | filecheck %s

// CHECK-LABEL: @split(
// CHECK:       stablehlo.bitcast_convert %x : (tensor<3xf32>) -> tensor<3xui32>
// CHECK:       stablehlo.shift_right_logical {{.*}} : tensor<3x4xui32>
// CHECK:       stablehlo.convert {{.*}} -> tensor<3x4xui8>
func.func @split(%x: tensor<3xf32>) -> tensor<3x4xui8> {
  %y = stablehlo.bitcast_convert %x : (tensor<3xf32>) -> tensor<3x4xui8>
  func.return %y : tensor<3x4xui8>
}

// CHECK-LABEL: @join(
// CHECK:       stablehlo.shift_left {{.*}} : tensor<3x8xui8>
// CHECK:       stablehlo.reduce({{.*}} across dimensions = [1]
func.func @join(%x: tensor<3x8xi1>) -> tensor<3xui8> {
  %y = stablehlo.bitcast_convert %x : (tensor<3x8xi1>) -> tensor<3xui8>
  func.return %y : tensor<3xui8>
}

// CHECK-LABEL: @the_same_width_stays(
// CHECK-NEXT:  stablehlo.bitcast_convert %x
// CHECK-NEXT:  func.return
func.func @the_same_width_stays(%x: tensor<3xf32>) -> tensor<3xi32> {
  %y = stablehlo.bitcast_convert %x : (tensor<3xf32>) -> tensor<3xi32>
  func.return %y : tensor<3xi32>
}
