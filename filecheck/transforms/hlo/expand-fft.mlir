// RUN: tfopt --expand-fft %s | filecheck %s

// CHECK-LABEL: @a_short_length_is_one_dot(
// CHECK:       stablehlo.dot_general {{.*}} (tensor<2x5x12x1xf32>, tensor<2x12x24xf32>)
// CHECK-NOT:   stablehlo.dot_general
// CHECK:       stablehlo.complex
func.func @a_short_length_is_one_dot(%x: tensor<5x12xf32>) -> tensor<5x7xcomplex<f32>> {
  %y = stablehlo.fft %x, type = RFFT, length = [12] : (tensor<5x12xf32>) -> tensor<5x7xcomplex<f32>>
  func.return %y : tensor<5x7xcomplex<f32>>
}

!smooth = tensor<1000xcomplex<f32>>

// CHECK-LABEL: @a_dot_for_each_factor(
// CHECK:       stablehlo.dot_general {{.*}} (tensor<2x1x40x25xf32>, tensor<2x40x80xf32>)
// CHECK:       stablehlo.multiply
// CHECK:       stablehlo.dot_general {{.*}} (tensor<2x1x25x40xf32>, tensor<2x25x50xf32>)
// CHECK-NOT:   stablehlo.dot_general
func.func @a_dot_for_each_factor(%x: !smooth) -> !smooth {
  %y = stablehlo.fft %x, type = FFT, length = [1000] : (!smooth) -> !smooth
  func.return %y : !smooth
}

!prime = tensor<509xcomplex<f64>>

// CHECK-LABEL:   @a_large_prime_is_a_convolution(
// CHECK:         stablehlo.pad {{.*}} -> tensor<2x1x1024x1xf64>
// CHECK-COUNT-4: stablehlo.dot_general {{.*}} tensor<2x32x64xf64>)
// CHECK-NOT:     stablehlo.dot_general
func.func @a_large_prime_is_a_convolution(%x: !prime) -> !prime {
  %y = stablehlo.fft %x, type = IFFT, length = [509] : (!prime) -> !prime
  func.return %y : !prime
}

// CHECK-LABEL: @an_empty_batch_needs_no_work(
// CHECK-NEXT:  stablehlo.constant dense<> : tensor<0x8xf32>
// CHECK-NEXT:  return
func.func @an_empty_batch_needs_no_work(%x: tensor<0x5xcomplex<f32>>) -> tensor<0x8xf32> {
  %y = stablehlo.fft %x, type = IRFFT, length = [8] : (tensor<0x5xcomplex<f32>>) -> tensor<0x8xf32>
  func.return %y : tensor<0x8xf32>
}
