// RUN: tfopt --unroll-loops %s | filecheck %s

!buffer = memref<64xf32>

// Both rows run in one loop, and load their weight once.
// CHECK-LABEL: @copies_share_an_inner_loop(
// CHECK:       [[FIRST:%\w+]], [[SECOND:%\w+]] = loop.reduce add ([[K:%\w+]] to 8)
// CHECK-NEXT:    [[A:%\w+]] = loop.load %x{{\[}}[[K]]]
// CHECK-NEXT:    [[W:%\w+]] = loop.load %w
// CHECK-NEXT:    loop.fma [[A]], [[W]],
// CHECK-NEXT:    [[B:%\w+]] = loop.load %x{{\[}}[[K]] + 8]
// CHECK-NEXT:    loop.fma [[B]], [[W]],
// CHECK-NEXT:    loop.yield
// CHECK:       loop.store [[FIRST]], %y[0]
// CHECK-NEXT:  loop.store [[SECOND]], %y[1]
func.func @copies_share_an_inner_loop(%x: !buffer, %w: !buffer, %y: !buffer, %zero: f32) {
  loop.parallel (%i to 2 unroll) {
    %sum = loop.reduce add (%k to 8) carry(%partial = %zero : f32) {
      %a = loop.load %x[%i * 8 + %k] : !buffer, f32
      %b = loop.load %w[%k] : !buffer, f32
      %next = loop.fma %a, %b, %partial : f32
      loop.yield %next : f32
    }
    loop.store %sum, %y[%i] : !buffer, f32
  }
  func.return
}

// CHECK-LABEL: @steps_of_a_reduction_form_a_chain(
// CHECK-NEXT:  loop.reduce add (%k to 8) carry(%partial =
// CHECK-NEXT:    [[A:%\w+]] = loop.load %x[%k * 2]
// CHECK-NEXT:    [[ONE:%\w+]] = loop.add %partial, [[A]]
// CHECK-NEXT:    [[B:%\w+]] = loop.load %x[%k * 2 + 1]
// CHECK-NEXT:    [[TWO:%\w+]] = loop.add [[ONE]], [[B]]
// CHECK-NEXT:    loop.yield [[TWO]]
func.func @steps_of_a_reduction_form_a_chain(%x: !buffer, %zero: f32) -> f32 {
  %sum = loop.reduce add (%k to 8, %l to 2 unroll) carry(%partial = %zero : f32) {
    %v = loop.load %x[%k * 2 + %l] : !buffer, f32
    %next = loop.add %partial, %v : f32
    loop.yield %next : f32
  }
  func.return %sum : f32
}

// CHECK-LABEL: @a_load_is_not_shared_across_a_store(
// CHECK:       loop.store {{%\w+}}, %x[0]
// CHECK-NEXT:  [[STORED:%\w+]] = loop.load %x[0]
// CHECK-NEXT:  loop.store [[STORED]], %y[0]
func.func @a_load_is_not_shared_across_a_store(%x: !buffer, %y: !buffer) {
  loop.parallel (%i to 2 unroll) {
    %before = loop.load %x[%i] : !buffer, f32
    %negated = loop.neg %before : f32
    loop.store %negated, %x[%i] : !buffer, f32
    %after = loop.load %x[%i] : !buffer, f32
    loop.store %after, %y[%i] : !buffer, f32
  }
  func.return
}

// CHECK-LABEL: @other_axes_stay(
// CHECK-NEXT:  loop.parallel (%i to 2, %j to 8 vector)
// CHECK-NEXT:  loop.store
// CHECK-NOT:   loop.store
func.func @other_axes_stay(%y: !buffer, %v: f32) {
  loop.parallel (%i to 2, %j to 8 vector) {
    loop.store %v, %y[%i * 8 + %j] : !buffer, f32
  }
  func.return
}
