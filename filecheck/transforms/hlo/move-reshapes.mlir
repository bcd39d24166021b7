// RUN: tfopt --move-reshapes --numerics exact %s | filecheck %s

!wide = tensor<2x3xf32>
!tall = tensor<3x2xf32>
!cube = tensor<2x3x4xf32>
!flat = tensor<6x4xf32>
!turned = tensor<3x4x2xf32>

// CHECK-LABEL: @transposes_meet_and_cancel(
// CHECK-NEXT:  [[SUM:%\w+]] = stablehlo.add %x, %y
// CHECK-NEXT:  [[BIAS:%\w+]] = stablehlo.broadcast_in_dim %b, dims = [2]
// CHECK-NEXT:  [[Z:%\w+]] = stablehlo.subtract [[SUM]], [[BIAS]]
// CHECK-NEXT:  func.return [[Z]]
func.func @transposes_meet_and_cancel(%x: !cube, %y: !cube, %b: tensor<4xf32>) -> !cube {
  %xt = stablehlo.transpose %x, dims = [1, 2, 0] : (!cube) -> !turned
  %yt = stablehlo.transpose %y, dims = [1, 2, 0] : (!cube) -> !turned
  %sum = stablehlo.add %xt, %yt : !turned
  %bias = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<4xf32>) -> !turned
  %zt = stablehlo.subtract %sum, %bias : !turned
  %z = stablehlo.transpose %zt, dims = [2, 0, 1] : (!turned) -> !cube
  func.return %z : !cube
}

// CHECK-LABEL: @constants_and_iotas_are_transposed(
// CHECK-NEXT:  stablehlo.constant dense<{{\[}}[1.0, 3.0, 5.0], [2.0, 4.0, 6.0]]>
// CHECK-NEXT:  stablehlo.iota dim = 1 : tensor<2x3xf32>
// CHECK-NEXT:  stablehlo.clamp
// CHECK-NEXT:  stablehlo.transpose
func.func @constants_and_iotas_are_transposed(%x: !wide) -> !tall {
  %xt = stablehlo.transpose %x, dims = [1, 0] : (!wide) -> !tall
  %c = stablehlo.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : !tall
  %rows = stablehlo.iota dim = 0 : !tall
  %y = stablehlo.clamp %xt, %c, %rows : !tall
  func.return %y : !tall
}

// CHECK-LABEL: @a_reshape_that_keeps_the_broadcast_dimension(
// CHECK-NEXT:  [[BIAS:%\w+]] = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<4xf32>) -> tensor<6x4xf32>
// CHECK-NEXT:  stablehlo.add %x, [[BIAS]]
// CHECK-NEXT:  stablehlo.reshape
func.func @a_reshape_that_keeps_the_broadcast_dimension(%x: !flat, %b: tensor<4xf32>) -> !cube {
  %cube = stablehlo.reshape %x : (!flat) -> !cube
  %bias = stablehlo.broadcast_in_dim %b, dims = [2] : (tensor<4xf32>) -> !cube
  %y = stablehlo.add %cube, %bias : !cube
  func.return %y : !cube
}

// CHECK-LABEL: @a_reshape_that_splits_it(
// CHECK:       stablehlo.add %cube, %bias
func.func @a_reshape_that_splits_it(%x: !flat, %b: tensor<3xf32>) -> !cube {
  %cube = stablehlo.reshape %x : (!flat) -> !cube
  %bias = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<3xf32>) -> !cube
  %y = stablehlo.add %cube, %bias : !cube
  func.return %y : !cube
}

// CHECK-LABEL: @no_rearrangement_is_added(
// CHECK:       stablehlo.add %xt, %reshaped
// CHECK:       stablehlo.negate %shared
func.func @no_rearrangement_is_added(%x: !wide, %y: !wide) -> (!tall, !tall, !tall) {
  %xt = stablehlo.transpose %x, dims = [1, 0] : (!wide) -> !tall
  %reshaped = stablehlo.reshape %y : (!wide) -> !tall
  %sum = stablehlo.add %xt, %reshaped : !tall
  %shared = stablehlo.transpose %y, dims = [1, 0] : (!wide) -> !tall
  %negated = stablehlo.negate %shared : !tall
  func.return %sum, %shared, %negated : !tall, !tall, !tall
}
