// RUN: tfopt --hoist-reductions %s | filecheck %s

!matrix = memref<4x8xf32>

// CHECK-LABEL: @once_per_row(
// CHECK-NEXT:  loop.parallel (%i to 4) {
// CHECK:         %sum = loop.reduce add (%k to 8)
// CHECK:         loop.parallel ([[J:%\w+]] to 8) {
// CHECK-NEXT:      loop.store %sum, %y[%i * 8 + [[J]]]
func.func @once_per_row(%x: !matrix, %y: !matrix) {
  loop.parallel (%i to 4, %j to 8) {
    %zero = loop.constant 0.0 : f32
    %sum = loop.reduce add (%k to 8) carry(%partial = %zero : f32) {
      %v = loop.load %x[%i * 8 + %k] : !matrix, f32
      %next = loop.add %partial, %v : f32
      loop.yield %next : f32
    }
    loop.store %sum, %y[%i * 8 + %j] : !matrix, f32
  }
  func.return
}

// CHECK-LABEL: @the_initial_value_needs_every_axis(
// CHECK-NEXT:  loop.parallel (%i to 4, %j to 8) {
// CHECK-NOT:   loop.parallel
func.func @the_initial_value_needs_every_axis(%x: !matrix, %y: !matrix) {
  loop.parallel (%i to 4, %j to 8) {
    %own = loop.load %x[%i * 8 + %j] : !matrix, f32
    %sum = loop.reduce add (%k to 8) carry(%partial = %own : f32) {
      %v = loop.load %x[%i * 8 + %k] : !matrix, f32
      %next = loop.add %partial, %v : f32
      loop.yield %next : f32
    }
    loop.store %sum, %y[%i * 8 + %j] : !matrix, f32
  }
  func.return
}

// CHECK-LABEL: @a_cheap_invariant_keeps_the_nest_perfect(
// CHECK-NEXT:  loop.parallel (%i to 4, %j to 8) {
// CHECK-NOT:   loop.parallel
func.func @a_cheap_invariant_keeps_the_nest_perfect(%x: !matrix, %y: !matrix) {
  loop.parallel (%i to 4, %j to 8) {
    %v = loop.load %x[%i] : !matrix, f32
    loop.store %v, %y[%i * 8 + %j] : !matrix, f32
  }
  func.return
}
