// RUN: tfopt --fuse --pack-weights --target avx2 %s | filecheck %s

// Six rows by two vectors make a tile, so the 16 columns of doubles are cut into two panels.
// CHECK-LABEL: @constant_weights_are_packed_now(
// CHECK-NEXT:  [[PACKED:%\w+]] = stablehlo.constant
// CHECK-SAME:  [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], [16.0, 17.0,
// CHECK-SAME:  [8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0], [24.0, 25.0,
// CHECK-SAME:  tensor<2x2x8xf64>
// CHECK-NEXT:  hlo.fusion(%x, [[PACKED]])
// CHECK-NOT:   hlo.fusion
func.func @constant_weights_are_packed_now(%x: tensor<6x2xf64>) -> tensor<6x16xf64> {
  %w = stablehlo.constant dense<[
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    [16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31]
  ]> : tensor<2x16xf64>
  %y = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<6x2xf64>, tensor<2x16xf64>) -> tensor<6x16xf64>
  func.return %y : tensor<6x16xf64>
}

// CHECK-LABEL: @fed_filters_are_packed_by_a_kernel(
// CHECK-NEXT:  [[PACKED:%\w+]] = hlo.fusion(%w) {{.*}} -> tensor<4x3x8x16xf32>
// CHECK:       hlo.fusion(%x, [[PACKED]])
// CHECK:       stablehlo.convolution
func.func @fed_filters_are_packed_by_a_kernel(%x: tensor<1x62x8xf32>, %w: tensor<3x8x64xf32>) -> tensor<1x60x64xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} {feature_group_count = 1 : i64, batch_group_count = 1 : i64} : (tensor<1x62x8xf32>, tensor<3x8x64xf32>) -> tensor<1x60x64xf32>
  func.return %y : tensor<1x60x64xf32>
}

// CHECK-LABEL: @panels_stay_within_groups(
// CHECK-NEXT:  hlo.fusion(%w) {{.*}} -> tensor<2x3x4x40xf32>
func.func @panels_stay_within_groups(%x: tensor<1x62x8xf32>, %w: tensor<3x4x80xf32>) -> tensor<1x60x80xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} {feature_group_count = 2 : i64, batch_group_count = 1 : i64} : (tensor<1x62x8xf32>, tensor<3x4x80xf32>) -> tensor<1x60x80xf32>
  func.return %y : tensor<1x60x80xf32>
}

// CHECK-LABEL: @one_row_does_not_repay_a_copy(
// CHECK-NEXT:  hlo.fusion(%x, %w)
func.func @one_row_does_not_repay_a_copy(%x: tensor<1x8xf32>, %w: tensor<8x256xf32>) -> tensor<1x256xf32> {
  %y = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<1x8xf32>, tensor<8x256xf32>) -> tensor<1x256xf32>
  func.return %y : tensor<1x256xf32>
}

// CHECK-LABEL: @one_panel_is_in_order_already(
// CHECK-NEXT:  hlo.fusion(%x, %w)
func.func @one_panel_is_in_order_already(%x: tensor<60x8xf32>, %w: tensor<8x8xf32>) -> tensor<60x8xf32> {
  %y = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<60x8xf32>, tensor<8x8xf32>) -> tensor<60x8xf32>
  func.return %y : tensor<60x8xf32>
}
