// RUN: tfopt --vectorize-loops %s | filecheck %s

!buffer = memref<64xf32>

// CHECK-LABEL: @only_what_varies_is_widened(
// CHECK-NEXT:  loop.parallel (%i to 4) {
// CHECK-NEXT:  %v = loop.load %x[%i * 8] : {{.*}}, vector<8xf32>
// CHECK-NEXT:  %scale = loop.load %x[%i] : {{.*}}, f32
// CHECK-NEXT:  [[SPLAT:%\w+]] = loop.broadcast %scale
// CHECK-NEXT:  %product = loop.mul %v, [[SPLAT]] : vector<8xf32>
// CHECK-NEXT:  loop.store %product, %y[%i * 8] : {{.*}}, vector<8xf32>
func.func @only_what_varies_is_widened(%x: !buffer, %y: !buffer) {
  loop.parallel (%i to 4, %j to 8 vector) {
    %v = loop.load %x[%i * 8 + %j] : !buffer, f32
    %scale = loop.load %x[%i] : !buffer, f32
    %product = loop.mul %v, %scale : f32
    loop.store %product, %y[%i * 8 + %j] : !buffer, f32
  }
  func.return
}

// CHECK-LABEL: @a_stride_becomes_a_gather(
// CHECK:       loop.lanes : {{.*}}vector<8xi64>
// CHECK:       loop.constant 3 : i64
// CHECK:       [[OFFSETS:%\w+]] = loop.mul
// CHECK:       loop.load %x[1] lanes([[OFFSETS]])
// CHECK-NEXT:  loop.store %v, %y[0] :
func.func @a_stride_becomes_a_gather(%x: !buffer, %y: !buffer) {
  loop.parallel (%j to 8 vector) {
    %v = loop.load %x[%j * 3 + 1] : !buffer, f32
    loop.store %v, %y[%j] : !buffer, f32
  }
  func.return
}

// The lanes start from the identity, so that the initial value counts once.
// CHECK-LABEL: @a_reduction_keeps_a_sum_per_lane(
// CHECK-NEXT:  [[IDENTITY:%\w+]] = loop.constant -0.0
// CHECK-NEXT:  [[START:%\w+]] = loop.broadcast [[IDENTITY]]
// CHECK-NEXT:  %sum = loop.reduce add (%k to 8) carry(%partial = [[START]] : vector<8xf32>)
// CHECK:       [[LANES:%\w+]] = loop.combine add %sum
// CHECK-NEXT:  [[TOTAL:%\w+]] = loop.add [[LANES]], %initial : f32
// CHECK-NEXT:  func.return [[TOTAL]]
func.func @a_reduction_keeps_a_sum_per_lane(%x: !buffer, %initial: f32) -> f32 {
  %sum = loop.reduce add (%k to 8, %l to 8 vector) carry(%partial = %initial : f32) {
    %v = loop.load %x[%k * 8 + %l] : !buffer, f32
    %next = loop.add %partial, %v : f32
    loop.yield %next : f32
  }
  func.return %sum : f32
}

// CHECK-LABEL: @lanes_pass_through_an_inner_loop(
// CHECK:       loop.reduce add (%k to 8) carry({{.*}} : vector<8xf32>)
// CHECK-NOT:   loop.combine
// CHECK:       loop.store %sum, %y[0] : {{.*}}, vector<8xf32>
func.func @lanes_pass_through_an_inner_loop(%x: !buffer, %y: !buffer, %initial: f32) {
  loop.parallel (%j to 8 vector) {
    %sum = loop.reduce add (%k to 8) carry(%partial = %initial : f32) {
      %v = loop.load %x[%k * 8 + %j] : !buffer, f32
      %next = loop.add %partial, %v : f32
      loop.yield %next : f32
    }
    loop.store %sum, %y[%j] : !buffer, f32
  }
  func.return
}

// CHECK-LABEL: @other_axes_stay(
// CHECK-NEXT:  loop.parallel (%i to 8, %j to 8 unroll)
// CHECK-NOT:   vector
func.func @other_axes_stay(%y: !buffer, %v: f32) {
  loop.parallel (%i to 8, %j to 8 unroll) {
    loop.store %v, %y[%i * 8 + %j] : !buffer, f32
  }
  func.return
}
