// RUN: tfopt --cascade-sums=steps=10 %s | filecheck %s

!row = memref<1003xf32>

// CHECK-LABEL: @a_long_sum_is_taken_in_blocks(
// CHECK:       loop.reduce add (%{{\w+}} to 10) carry(%{{\w+}} = %start : f32)
// CHECK:       loop.reduce add (%{{\w+}} to 10)
// CHECK:       loop.reduce add (%{{\w+}} to 10)
// CHECK:       loop.reduce add (%{{\w+}} to 3)
func.func @a_long_sum_is_taken_in_blocks(%x: !row, %start: f32) {
  %sum = loop.reduce add (%k to 1003) carry(%total = %start : f32) {
    %v = loop.load %x[%k] : !row, f32
    %next = loop.add %total, %v : f32
    loop.yield %next : f32
  }
  loop.store %sum, %x[0] : !row, f32
  func.return
}

// CHECK-LABEL: @a_maximum_does_not_round(
// CHECK-NEXT:  loop.reduce max (%k to 1003)
func.func @a_maximum_does_not_round(%x: !row, %start: f32) {
  %top = loop.reduce max (%k to 1003) carry(%best = %start : f32) {
    %v = loop.load %x[%k] : !row, f32
    %next = loop.max %best, %v : f32
    loop.yield %next : f32
  }
  loop.store %top, %x[0] : !row, f32
  func.return
}
