// RUN: tfopt --loop-over-blocks --target avx2 %s | filecheck %s

!narrow = tensor<4096x8xf32>
!wide = tensor<4096x512xf32>
!up = tensor<8x512xf32>
!down = tensor<512x8xf32>

// CHECK-LABEL: @a_wide_layer_goes_by_rows(
// CHECK:       stablehlo.while
// CHECK:       [[ROWS:%\w+]] = stablehlo.dynamic_slice %x, {{.*}} sizes = [1024, 8]
// CHECK-NEXT:  stablehlo.dot_general [[ROWS]], %w, {{.*}} -> tensor<1024x512xf32>
// CHECK-NEXT:  stablehlo.tanh
// CHECK-NEXT:  stablehlo.dot_general {{%\w+}}, %v, {{.*}} -> tensor<1024x8xf32>
// CHECK:       stablehlo.dynamic_update_slice
func.func @a_wide_layer_goes_by_rows(%x: !narrow, %w: !up, %v: !down) -> !narrow {
  %a = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (!narrow, !up) -> !wide
  %b = stablehlo.tanh %a : !wide
  %y = stablehlo.dot_general %b, %v, contracting_dims = [1] x [0] : (!wide, !down) -> !narrow
  func.return %y : !narrow
}

// CHECK-LABEL: @the_wide_tensor_is_wanted_anyway(
// CHECK-NOT:   stablehlo.while
func.func @the_wide_tensor_is_wanted_anyway(%x: !narrow, %w: !up, %v: !down) -> (!narrow, !wide) {
  %a = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (!narrow, !up) -> !wide
  %y = stablehlo.dot_general %a, %v, contracting_dims = [1] x [0] : (!wide, !down) -> !narrow
  func.return %y, %a : !narrow, !wide
}
