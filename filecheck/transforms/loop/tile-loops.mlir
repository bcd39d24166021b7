// RUN: tfopt --tile-loops --target avx2 %s | filecheck %s --check-prefixes=CHECK,AVX2
// RUN: tfopt --tile-loops --target avx512 %s | filecheck %s --check-prefixes=CHECK,AVX512

!buffer = memref<4096xf32>

// CHECK-LABEL: @four_vectors_at_a_time_and_a_remainder(
// AVX2-NEXT:   loop.parallel ({{%\w+}} to 8, {{%\w+}} to 32 vector) tiled
// AVX512-NEXT: loop.parallel ({{%\w+}} to 4, {{%\w+}} to 64 vector) tiled
// CHECK:       loop.parallel ([[LANE:%\w+]] to 5 vector) tiled
// CHECK-NEXT:  loop.load %x{{\[}}[[LANE]] + 256]
func.func @four_vectors_at_a_time_and_a_remainder(%x: !buffer, %y: !buffer) {
  loop.parallel (%i to 261) {
    %v = loop.load %x[%i] : !buffer, f32
    loop.store %v, %y[%i] : !buffer, f32
  }
  func.return
}

// CHECK-LABEL: @the_contiguous_axis_goes_innermost(
// CHECK-NEXT:  loop.parallel ({{%\w+}} to 5, {{%\w+}} to 16 vector) tiled
func.func @the_contiguous_axis_goes_innermost(%x: !buffer, %y: !buffer) {
  loop.parallel (%j to 16, %i to 5) {
    %v = loop.load %x[%i * 32 + %j] : !buffer, f32
    loop.store %v, %y[%i * 16 + %j] : !buffer, f32
  }
  func.return
}

// The accumulators take 12 of 16 registers, or 24 of 32.
// CHECK-LABEL: @a_product_gets_a_register_tile(
// AVX2-NEXT:   to 6 unroll, {{%\w+}} to 16 vector) tiled
// AVX512-NEXT: to 6 unroll, {{%\w+}} to 64 vector) tiled
// CHECK:       loop.reduce add (%k to 20)
// CHECK-NOT:   loop.parallel
func.func @a_product_gets_a_register_tile(%x: !buffer, %w: !buffer, %y: !buffer) {
  loop.parallel (%i to 24, %j to 64) {
    %zero = loop.constant 0.0 : f32
    %sum = loop.reduce add (%k to 20) carry(%partial = %zero : f32) {
      %a = loop.load %x[%i * 20 + %k] : !buffer, f32
      %b = loop.load %w[%k * 64 + %j] : !buffer, f32
      %next = loop.fma %a, %b, %partial : f32
      loop.yield %next : f32
    }
    loop.store %sum, %y[%i * 64 + %j] : !buffer, f32
  }
  func.return
}

// CHECK-LABEL: @a_sum_of_rows_is_vectorized_along_the_row(
// CHECK-NEXT:  loop.parallel (%i to 16) tiled
// CHECK:       loop.reduce add ({{.*}} vector)
func.func @a_sum_of_rows_is_vectorized_along_the_row(%x: !buffer, %y: !buffer) {
  loop.parallel (%i to 16) {
    %zero = loop.constant 0.0 : f32
    %sum = loop.reduce add (%k to 256) carry(%partial = %zero : f32) {
      %v = loop.load %x[%i * 256 + %k] : !buffer, f32
      %next = loop.add %partial, %v : f32
      loop.yield %next : f32
    }
    loop.store %sum, %y[%i] : !buffer, f32
  }
  func.return
}

// CHECK-LABEL: @a_strided_copy_stays_scalar(
// CHECK-NEXT:  loop.parallel (%i to 64) tiled
func.func @a_strided_copy_stays_scalar(%x: !buffer, %y: !buffer) {
  loop.parallel (%i to 64) {
    %v = loop.load %x[%i * 3] : !buffer, f32
    loop.store %v, %y[%i * 5] : !buffer, f32
  }
  func.return
}

// CHECK-LABEL: @a_chosen_schedule_stays(
// CHECK-NEXT:  loop.parallel (%i to 256) tiled
func.func @a_chosen_schedule_stays(%x: !buffer, %y: !buffer) {
  loop.parallel (%i to 256) tiled {
    %v = loop.load %x[%i] : !buffer, f32
    loop.store %v, %y[%i] : !buffer, f32
  }
  func.return
}

// A transposition goes by blocks, so that each line that it reads is used up before it is dropped.
// CHECK-LABEL: @a_transposition_is_blocked(
// CHECK-NEXT:  loop.parallel (%{{\w+}} to 32, %{{\w+}} to 32, %{{\w+}} to 4, %{{\w+}} to 16 vector, %{{\w+}} to 4 unroll)
func.func @a_transposition_is_blocked(%x: memref<512x512xf32>, %y: memref<512x512xf32>) {
  loop.parallel (%i to 512, %j to 512) {
    %v = loop.load %x[%j * 512 + %i] : memref<512x512xf32>, f32
    loop.store %v, %y[%i * 512 + %j] : memref<512x512xf32>, f32
  }
  func.return
}

// Each pass over a row waits for the one before, so four rows go side by side, a vector of each.
// CHECK-LABEL: @short_rows_go_together(
// CHECK-NEXT:  loop.parallel (%{{\w+}} to 4096, %{{\w+}} to 4 unroll)
func.func @short_rows_go_together(%x: memref<16384x128xf32>, %y: memref<16384x128xf32>) {
  loop.parallel (%i to 16384) {
    %zero = loop.constant 0.0 : f32
    %total = loop.reduce add (%k to 128) carry(%sum = %zero : f32) {
      %a = loop.load %x[%i * 128 + %k] : memref<16384x128xf32>, f32
      %next = loop.add %sum, %a : f32
      loop.yield %next : f32
    }
    loop.parallel (%j to 128) {
      loop.store %total, %y[%i * 128 + %j] : memref<16384x128xf32>, f32
    }
  }
  func.return
}
