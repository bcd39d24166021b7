// RUN: tfopt --invert-divisors %s | filecheck %s
// RUN: tfopt --numerics exact --invert-divisors %s | filecheck %s --check-prefix=EXACT

// EXACT-NOT: loop.mul

// CHECK-LABEL: @by_a_sum
// CHECK:       %[[RECIPROCAL:.*]] = loop.div
// CHECK-NEXT:  loop.parallel
// CHECK:       loop.mul %{{.*}}, %[[RECIPROCAL]]
func.func @by_a_sum(%x: memref<4x100xf32>, %y: memref<4x100xf32>) {
  loop.parallel (%i to 4) {
    %zero = loop.constant 0.0 : f32
    %total = loop.reduce add (%k to 100) carry(%so_far = %zero : f32) {
      %a = loop.load %x[%i * 100 + %k] : memref<4x100xf32>, f32
      %next = loop.add %so_far, %a : f32
      loop.yield %next : f32
    }
    loop.parallel (%j to 100) {
      %b = loop.load %x[%i * 100 + %j] : memref<4x100xf32>, f32
      %share = loop.div %b, %total : f32
      loop.store %share, %y[%i * 100 + %j] : memref<4x100xf32>, f32
    }
  }
  func.return
}

// CHECK-LABEL: @no_reciprocal__of_a_maximum
// CHECK:       loop.div %b, %total
func.func @no_reciprocal__of_a_maximum(%x: memref<4x100xf32>, %y: memref<4x100xf32>) {
  loop.parallel (%i to 4) {
    %zero = loop.constant 0.0 : f32
    %total = loop.reduce max (%k to 100) carry(%so_far = %zero : f32) {
      %a = loop.load %x[%i * 100 + %k] : memref<4x100xf32>, f32
      %next = loop.max %so_far, %a : f32
      loop.yield %next : f32
    }
    loop.parallel (%j to 100) {
      %b = loop.load %x[%i * 100 + %j] : memref<4x100xf32>, f32
      %share = loop.div %b, %total : f32
      loop.store %share, %y[%i * 100 + %j] : memref<4x100xf32>, f32
    }
  }
  func.return
}
