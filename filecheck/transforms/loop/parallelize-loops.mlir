// RUN: tfopt --parallelize-loops=min-work=1000 --target avx2 %s | filecheck %s

!buffer = memref<8192xf32>

// CHECK-LABEL: @outer_axes_until_there_are_enough_iterations(
// CHECK-NEXT:  loop.parallel (%i to 2 threads, %j to 512 threads, %k to 8) {
func.func @outer_axes_until_there_are_enough_iterations(%y: !buffer, %v: f32) {
  loop.parallel (%i to 2, %j to 512, %k to 8) {
    loop.store %v, %y[%i * 4096 + %j * 8 + %k] : !buffer, f32
  }
  func.return
}

// CHECK-LABEL: @inner_loops_count_as_work(
// CHECK-NEXT:  loop.parallel (%i to 2 threads) {
// CHECK-NEXT:    loop.parallel (%j to 500) {
func.func @inner_loops_count_as_work(%y: !buffer, %v: f32) {
  loop.parallel (%i to 2) {
    loop.parallel (%j to 500) {
      loop.store %v, %y[%i * 500 + %j] : !buffer, f32
    }
  }
  func.return
}

// CHECK-LABEL: @a_wide_vector_is_several_instructions(
// CHECK-NEXT:  loop.parallel (%i to 250 threads) {
func.func @a_wide_vector_is_several_instructions(%y: !buffer, %v: vector<32xf32>) {
  loop.parallel (%i to 250) {
    loop.store %v, %y[%i * 32] : !buffer, vector<32xf32>
  }
  func.return
}

// CHECK-LABEL: @too_little_work(
// CHECK-NEXT:  loop.parallel (%i to 999) {
func.func @too_little_work(%y: !buffer, %v: f32) {
  loop.parallel (%i to 999) {
    loop.store %v, %y[%i] : !buffer, f32
  }
  func.return
}

// CHECK-LABEL: @a_reduction_is_not_shared(
// CHECK-NEXT:  loop.reduce add (%k to 8192) carry
func.func @a_reduction_is_not_shared(%x: !buffer, %zero: f32) -> f32 {
  %sum = loop.reduce add (%k to 8192) carry(%partial = %zero : f32) {
    %v = loop.load %x[%k] : !buffer, f32
    %next = loop.add %partial, %v : f32
    loop.yield %next : f32
  }
  func.return %sum : f32
}
