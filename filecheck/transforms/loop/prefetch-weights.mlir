// RUN: tfopt --tile-loops --prefetch-weights --prefetch-weights --target avx2 %s | filecheck %s

!small = memref<4096xf32>
!large = memref<131072xf32>

// Sixteen rows make tiles of 6, 5 and 5. They share a loop over the panels, and each fetches a
// third of the next one.
// CHECK-LABEL: @panels_from_memory(
// CHECK-NEXT:  loop.parallel ([[PANEL:%\w+]] to 32) tiled
// CHECK-NEXT:  loop.parallel ({{%\w+}} to 6 unroll, {{%\w+}} to 16 vector) tiled
// CHECK:       loop.prefetch %w{{\[}}[[PANEL]] * 4096 + {{%\w+}} * 6 + 4096]
// CHECK-NEXT:  loop.load %w
// CHECK:       loop.parallel ([[TILE:%\w+]] to 2, {{%\w+}} to 5 unroll, {{%\w+}} to 16 vector) tiled
// CHECK:       loop.prefetch %w{{\[}}[[PANEL]] * 4096 + [[TILE]] * 1536 + {{%\w+}} * 6 + 5632]
// CHECK-NEXT:  loop.load %w
func.func @panels_from_memory(%x: !small, %w: !large, %y: !large) {
  loop.parallel (%i to 16, %panel to 32, %j to 16) {
    %zero = loop.constant 0.0 : f32
    %sum = loop.reduce add (%k to 256) carry(%partial = %zero : f32) {
      %a = loop.load %x[%i * 256 + %k] : !small, f32
      %b = loop.load %w[%panel * 4096 + %k * 16 + %j] : !large, f32
      %next = loop.fma %a, %b, %partial : f32
      loop.yield %next : f32
    }
    loop.store %sum, %y[%i * 512 + %panel * 16 + %j] : !large, f32
  }
  func.return
}

// CHECK-LABEL: @weights_that_fit_the_cache(
// CHECK-NOT:   loop.prefetch
func.func @weights_that_fit_the_cache(%x: !small, %w: !small, %y: !small) {
  loop.parallel (%i to 16, %j to 16) {
    %zero = loop.constant 0.0 : f32
    %sum = loop.reduce add (%k to 256) carry(%partial = %zero : f32) {
      %a = loop.load %x[%i * 256 + %k] : !small, f32
      %b = loop.load %w[%k * 16 + %j] : !small, f32
      %next = loop.fma %a, %b, %partial : f32
      loop.yield %next : f32
    }
    loop.store %sum, %y[%i * 16 + %j] : !small, f32
  }
  func.return
}
