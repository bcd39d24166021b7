// RUN: tfopt --merge-reductions --numerics exact %s | filecheck %s

!f = tensor<f32>
!row = tensor<4xf32>
!square = tensor<4x4xf32>

// The square moves up, past the user of the first sum.
// CHECK-LABEL: @three_in_one_pass(
// CHECK-NEXT:  %xx = stablehlo.multiply
// CHECK-NEXT:  stablehlo.reduce(%x init: %a), (%xx init: %a), (%x init: %b) across dimensions = [1]
// CHECK-NEXT:    stablehlo.add
// CHECK-NEXT:    stablehlo.add
// CHECK-NEXT:    stablehlo.maximum
// CHECK:       stablehlo.negate
// CHECK-NEXT:  func.return
func.func @three_in_one_pass(%x: !square, %a: !f, %b: !f) -> (!row, !row, !row) {
  %sum = stablehlo.reduce(%x init: %a) applies stablehlo.add across dimensions = [1] : (!square, !f) -> !row
  %negated = stablehlo.negate %sum : !row
  %xx = stablehlo.multiply %x, %x : !square
  %squares = stablehlo.reduce(%xx init: %a) applies stablehlo.add across dimensions = [1] : (!square, !f) -> !row
  %peak = stablehlo.reduce(%x init: %b) applies stablehlo.maximum across dimensions = [1] : (!square, !f) -> !row
  func.return %negated, %squares, %peak : !row, !row, !row
}

// CHECK-LABEL: @one_needs_the_other(
// CHECK-COUNT-2: applies
func.func @one_needs_the_other(%x: !square, %a: !f) -> !row {
  %peak = stablehlo.reduce(%x init: %a) applies stablehlo.maximum across dimensions = [1] : (!square, !f) -> !row
  %wide = stablehlo.broadcast_in_dim %peak, dims = [0] : (!row) -> !square
  %below = stablehlo.subtract %x, %wide : !square
  %sum = stablehlo.reduce(%below init: %a) applies stablehlo.add across dimensions = [1] : (!square, !f) -> !row
  func.return %sum : !row
}

// CHECK-LABEL: @other_dimensions_or_another_tensor(
// CHECK-COUNT-3: applies
func.func @other_dimensions_or_another_tensor(%x: !square, %y: !square, %a: !f) -> (!row, !row, !row) {
  %rows = stablehlo.reduce(%x init: %a) applies stablehlo.add across dimensions = [1] : (!square, !f) -> !row
  %columns = stablehlo.reduce(%x init: %a) applies stablehlo.add across dimensions = [0] : (!square, !f) -> !row
  %other = stablehlo.reduce(%y init: %a) applies stablehlo.add across dimensions = [1] : (!square, !f) -> !row
  func.return %rows, %columns, %other : !row, !row, !row
}
