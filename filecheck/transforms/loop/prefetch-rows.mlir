// RUN: tfopt --prefetch-rows=target=avx2 %s | filecheck %s

// CHECK-LABEL: @large
// CHECK:       loop.prefetch %x[%i * 128 + %j * 32 + 128]
// CHECK-NEXT:  loop.prefetch %x[%i * 128 + %j * 32 + 144]
// CHECK-NEXT:  loop.prefetch %y[%i * 128 + %j * 32 + 128]
// CHECK-NEXT:  loop.prefetch %y[%i * 128 + %j * 32 + 144]
func.func @large(%x: memref<4096x128xf32>, %y: memref<4096x128xf32>) {
  loop.parallel (%i to 4096) {
    %zero = loop.constant 0.0 : f32
    %total = loop.reduce add (%k to 4, %kv to 32 vector) carry(%so_far = %zero : f32) {
      %a = loop.load %x[%i * 128 + %k * 32 + %kv] : memref<4096x128xf32>, f32
      %next = loop.add %so_far, %a : f32
      loop.yield %next : f32
    }
    loop.parallel (%j to 4, %jv to 32 vector) {
      %b = loop.load %x[%i * 128 + %j * 32 + %jv] : memref<4096x128xf32>, f32
      %share = loop.div %b, %total : f32
      loop.store %share, %y[%i * 128 + %j * 32 + %jv] : memref<4096x128xf32>, f32
    }
  }
  func.return
}

// CHECK-LABEL: @no_prefetch__in_the_cache
// CHECK-NOT:   loop.prefetch
func.func @no_prefetch__in_the_cache(%x: memref<64x128xf32>, %y: memref<64x128xf32>) {
  loop.parallel (%i to 64) {
    %zero = loop.constant 0.0 : f32
    %total = loop.reduce add (%k to 4, %kv to 32 vector) carry(%so_far = %zero : f32) {
      %a = loop.load %x[%i * 128 + %k * 32 + %kv] : memref<64x128xf32>, f32
      %next = loop.add %so_far, %a : f32
      loop.yield %next : f32
    }
    loop.parallel (%j to 4, %jv to 32 vector) {
      %b = loop.load %x[%i * 128 + %j * 32 + %jv] : memref<64x128xf32>, f32
      %share = loop.div %b, %total : f32
      loop.store %share, %y[%i * 128 + %j * 32 + %jv] : memref<64x128xf32>, f32
    }
  }
  func.return
}
