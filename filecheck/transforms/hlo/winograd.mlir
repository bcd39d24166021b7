// RUN: tfopt --winograd --target avx2 %s | filecheck %s
// RUN: tfopt --winograd --target avx2 --numerics exact %s | filecheck %s --check-prefix=EXACT

// EXACT-NOT: hlo.block_transform

!images = tensor<4x14x14x64xf32>
!filters = tensor<3x3x64x64xf32>

// Tiles of 4x4 cover 16x16, so the image gets two more rows and columns of padding.
// CHECK-LABEL: @many_features(
// CHECK:       [[PADDED:%\w+]] = stablehlo.pad %x, {{.*}} low = [0, 1, 1, 0], high = [0, 3, 3, 0]
// CHECK-NEXT:  hlo.block_transform [[PADDED]], dim = 1, stride = 4
// CHECK:       hlo.block_transform %w, dim = 0, stride = 3
// CHECK:       stablehlo.dot_general {{.*}} (tensor<6x6x64x64xf32>, tensor<6x6x64x64xf32>)
// CHECK:       hlo.block_transform {{.*}} dim = 2, stride = 6
// CHECK:       hlo.mend_convolution {{%\w+}}, %w, {{%\w+}}
// CHECK-NEXT:  func.return
func.func @many_features(%x: !images, %w: !filters) -> !images {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {pad = [[1, 1], [1, 1]]} : (!images, !filters) -> !images
  func.return %y : !images
}

// Larger tiles would spend their time on fetching weights. Constant ones are transformed now.
// CHECK-LABEL: @few_pixels(
// CHECK:       stablehlo.dot_general {{.*}} (tensor<4x4x9x128xf32>, tensor<4x4x128x128xf32>)
func.func @few_pixels(%x: tensor<1x8x8x128xf32>) -> tensor<1x6x6x128xf32> {
  %w = stablehlo.constant dense<0.5> : tensor<3x3x128x128xf32>
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} : (tensor<1x8x8x128xf32>, tensor<3x3x128x128xf32>) -> tensor<1x6x6x128xf32>
  func.return %y : tensor<1x6x6x128xf32>
}

// CHECK-LABEL: @few_features(
// CHECK-NEXT:  stablehlo.convolution
func.func @few_features(%x: tensor<1x34x34x3xf32>, %w: tensor<3x3x3x16xf32>) -> tensor<1x32x32x16xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} : (tensor<1x34x34x3xf32>, tensor<3x3x3x16xf32>) -> tensor<1x32x32x16xf32>
  func.return %y : tensor<1x32x32x16xf32>
}

// Transforming the many outputs would cost more than the few products that it saves.
// CHECK-LABEL: @first_layer(
// CHECK-NEXT:  stablehlo.convolution
func.func @first_layer(%x: tensor<1x226x226x3xf32>, %w: tensor<3x3x3x64xf32>) -> tensor<1x224x224x64xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} : (tensor<1x226x226x3xf32>, tensor<3x3x3x64xf32>) -> tensor<1x224x224x64xf32>
  func.return %y : tensor<1x224x224x64xf32>
}

// CHECK-LABEL: @strided(
// CHECK-NEXT:  stablehlo.convolution
func.func @strided(%x: !images, %w: !filters) -> tensor<4x6x6x64xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 2]} : (!images, !filters) -> tensor<4x6x6x64xf32>
  func.return %y : tensor<4x6x6x64xf32>
}

// A filter of one row is transformed along that row alone, and can have more points.
// CHECK-LABEL: @one_row(
// CHECK:       hlo.block_transform {{.*}} dim = 2, stride = 3
// CHECK:       stablehlo.dot_general {{.*}} (tensor<1x9x102x128xf32>, tensor<1x9x128x128xf32>)
func.func @one_row(%x: tensor<1x17x24x128xf32>) -> tensor<1x17x18x128xf32> {
  %w = stablehlo.constant dense<0.5> : tensor<1x7x128x128xf32>
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} : (tensor<1x17x24x128xf32>, tensor<1x7x128x128xf32>) -> tensor<1x17x18x128xf32>
  func.return %y : tensor<1x17x18x128xf32>
}

// In two dimensions, so many points would make the error too large.
// CHECK-LABEL: @large_square(
// CHECK-NEXT:  stablehlo.convolution
func.func @large_square(%x: !images, %w: tensor<7x7x64x64xf32>) -> tensor<4x8x8x64xf32> {
  %y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} : (!images, tensor<7x7x64x64xf32>) -> tensor<4x8x8x64xf32>
  func.return %y : tensor<4x8x8x64xf32>
}
