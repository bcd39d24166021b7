// RUN: tfopt --widen-floats --numerics exact %s | filecheck %s

!h = tensor<f16>
!row = tensor<4xf16>

// CHECK-LABEL: @each_op_is_rounded(
// CHECK:       [[SUM:%\w+]] = stablehlo.add {{.*}} : tensor<4xf32>
// CHECK-NEXT:  [[ROUNDED:%\w+]] = stablehlo.convert [[SUM]] : (tensor<4xf32>) -> tensor<4xf16>
// CHECK-NEXT:  [[WIDE:%\w+]] = stablehlo.convert [[ROUNDED]] : (tensor<4xf16>) -> tensor<4xf32>
// CHECK-NEXT:  stablehlo.sqrt [[WIDE]]
func.func @each_op_is_rounded(%x: !row, %y: !row) -> !row {
  %sum = stablehlo.add %x, %y : !row
  %root = stablehlo.sqrt %sum : !row
  func.return %root : !row
}

// CHECK-LABEL: @sums_are_rounded_once(
// CHECK:       stablehlo.dot_general {{.*}} : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
// CHECK:       applies stablehlo.add {{.*}} : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
func.func @sums_are_rounded_once(%x: !row) -> !h {
  %dot = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0] : (!row, !row) -> !h
  %sum = stablehlo.reduce(%x init: %dot) applies stablehlo.add across dimensions = [0] : (!row, !h) -> !h
  func.return %sum : !h
}

// CHECK-LABEL: @any_other_reducer_is_widened_inside(
// CHECK-NEXT:  stablehlo.reduce(%x init: %start) {{.*}} -> tensor<f16> reducer
// CHECK:       stablehlo.subtract {{.*}} : tensor<f32>
func.func @any_other_reducer_is_widened_inside(%x: !row, %start: !h) -> !h {
  %y = stablehlo.reduce(%x init: %start) across dimensions = [0] : (!row, !h) -> !h reducer(%a: !h, %b: !h) {
    %c = stablehlo.subtract %a, %b : !h
    stablehlo.return %c : !h
  }
  func.return %y : !h
}

// CHECK-LABEL: @ops_on_the_bits_stay(
// CHECK-NOT:   f32
// CHECK:       stablehlo.reduce_precision %next, format = e4m3 : tensor<4xf16>
// CHECK-NOT:   f32
func.func @ops_on_the_bits_stay(%x: !row, %y: !row) -> !row {
  %less = stablehlo.compare LT, %x, %y, TOTALORDER : (!row, !row) -> tensor<4xi1>
  %least = stablehlo.select %less, %x, %y : tensor<4xi1>, !row
  %next = chlo.next_after %least, %y : !row, !row -> !row
  %short = stablehlo.reduce_precision %next, format = e4m3 : !row
  func.return %short : !row
}
