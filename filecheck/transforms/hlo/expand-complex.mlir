// RUN: tfopt --expand-complex --cse --numerics exact %s | filecheck %s

!z = tensor<complex<f32>>
!row = tensor<4xcomplex<f32>>

// CHECK-LABEL: @a_chain_stays_split(
// CHECK-NEXT:  [[A:%\w+]] = stablehlo.real %x
// CHECK-NEXT:  [[B:%\w+]] = stablehlo.imag %x
// CHECK-NOT:   stablehlo.{{complex|real|imag}}
// CHECK:       stablehlo.multiply [[A]], [[A]] : tensor<4xf32>
// CHECK-NOT:   stablehlo.{{complex|real|imag}}
// CHECK:       stablehlo.reverse {{.*}}tensor<4xf32>
// CHECK-NOT:   stablehlo.{{complex|real|imag}}
// CHECK:       stablehlo.add {{.*}} : tensor<4xf32>
// CHECK-NEXT:  stablehlo.add {{.*}} : tensor<4xf32>
// CHECK-NEXT:  [[Y:%\w+]] = stablehlo.complex
// CHECK-NEXT:  func.return [[Y]]
func.func @a_chain_stays_split(%x: !row) -> !row {
  %square = stablehlo.multiply %x, %x : !row
  %reversed = stablehlo.reverse %square, dims = [0] : !row
  %y = stablehlo.add %reversed, %x : !row
  func.return %y : !row
}

// CHECK-LABEL: @a_dot_is_four_real_ones_and_a_sum_is_two(
// CHECK-COUNT-4: stablehlo.dot_general {{.*}} -> tensor<f32>
// CHECK-COUNT-2: applies stablehlo.add {{.*}} -> tensor<f32>
func.func @a_dot_is_four_real_ones_and_a_sum_is_two(%x: !row, %y: !row) -> !z {
  %dot = stablehlo.dot_general %x, %y, contracting_dims = [0] x [0] : (!row, !row) -> !z
  %sum = stablehlo.reduce(%x init: %dot) applies stablehlo.add across dimensions = [0] : (!row, !z) -> !z
  func.return %sum : !z
}

// CHECK-LABEL: @inside_a_region(
// CHECK-NEXT:  stablehlo.reduce(%x init: %start) {{.*}} reducer
// CHECK:       stablehlo.multiply {{.*}} : tensor<f32>
func.func @inside_a_region(%x: !row, %start: !z) -> !z {
  %y = stablehlo.reduce(%x init: %start) applies stablehlo.multiply across dimensions = [0] : (!row, !z) -> !z
  func.return %y : !z
}

// CHECK-LABEL: @values_that_only_move_stay_whole(
// CHECK-NEXT:  stablehlo.reverse %x
// CHECK-NEXT:  stablehlo.select %which, %x, %reversed
// CHECK-NEXT:  func.return
func.func @values_that_only_move_stay_whole(%x: !row, %which: tensor<4xi1>) -> !row {
  %reversed = stablehlo.reverse %x, dims = [0] : !row
  %y = stablehlo.select %which, %x, %reversed : tensor<4xi1>, !row
  func.return %y : !row
}
