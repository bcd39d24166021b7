// RUN: tfopt --split-dots %s | filecheck %s

// CHECK-LABEL: @a_deep_product(
// CHECK:       stablehlo.dot_general {{.*}} batching_dims = [1] x [0], contracting_dims = [2] x [1] : (tensor<16x5x1000xf32>, tensor<5x1000x32xf32>)
// CHECK:       stablehlo.reduce
// CHECK-NEXT:  func.return
func.func @a_deep_product(%x: tensor<16x5000xf32>, %w: tensor<5000x32xf32>) -> tensor<16x32xf32> {
  %y = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<16x5000xf32>, tensor<5000x32xf32>) -> tensor<16x32xf32>
  func.return %y : tensor<16x32xf32>
}

// Each weight is read once, so no cache helps.
// CHECK-LABEL: @a_vector(
// CHECK-NEXT:  stablehlo.dot_general %x, %w
func.func @a_vector(%x: tensor<5000xf32>, %w: tensor<5000x32xf32>) -> tensor<32xf32> {
  %y = stablehlo.dot_general %x, %w, contracting_dims = [0] x [0] : (tensor<5000xf32>, tensor<5000x32xf32>) -> tensor<32xf32>
  func.return %y : tensor<32xf32>
}
