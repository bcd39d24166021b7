// RUN: tfopt --legalize-arithmetic --target sse2 %s | filecheck %s --check-prefixes=CHECK,SSE2
// RUN: tfopt --legalize-arithmetic --target neon %s | filecheck %s --check-prefixes=CHECK,NEON

// CHECK-LABEL: @bfloat16_is_the_top_of_a_float32(
// CHECK-NEXT:  loop.bitcast %x : (bf16) -> ui16
// CHECK:       [[BITS:%\w+]] = loop.shl
// CHECK-NEXT:  loop.bitcast [[BITS]] : (i32) -> f32
func.func @bfloat16_is_the_top_of_a_float32(%x: bf16) -> f32 {
  %y = loop.convert %x : (bf16) -> f32
  func.return %y : f32
}

// CHECK-LABEL: @a_float64_is_rounded_in_one_step(
// CHECK-NOT:   f32
// CHECK:       loop.bitcast {{.*}} : (vector<4xui16>) -> vector<4xf16>
func.func @a_float64_is_rounded_in_one_step(%x: vector<4xf64>) -> vector<4xf16> {
  %y = loop.convert %x : (vector<4xf64>) -> vector<4xf16>
  func.return %y : vector<4xf16>
}

// CHECK-LABEL: @floor_stays_where_it_is_an_instruction(
// CHECK-NEXT:  loop.convert %x : (f64) -> f32
// NEON-NEXT:   loop.floor
// SSE2-NOT:    loop.floor
// SSE2:        loop.copysign
func.func @floor_stays_where_it_is_an_instruction(%x: f64) -> f32 {
  %narrow = loop.convert %x : (f64) -> f32
  %y = loop.floor %narrow : f32
  func.return %y : f32
}

// CHECK-LABEL: @an_exact_fma_needs_wider_numbers_without_the_instruction(
// NEON-NEXT:   loop.exact_fma
// SSE2:        loop.mul {{.*}} : f64
// SSE2-NEXT:   loop.add {{.*}} : f64
func.func @an_exact_fma_needs_wider_numbers_without_the_instruction(%x: f32) -> f32 {
  %y = loop.exact_fma %x, %x, %x : f32
  func.return %y : f32
}
