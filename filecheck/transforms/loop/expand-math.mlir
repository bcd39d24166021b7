// RUN: tfopt --expand-math %s | filecheck %s --check-prefixes=CHECK,DEFAULT
// RUN: tfopt --expand-math --numerics exact %s | filecheck %s --check-prefixes=CHECK,EXACT

// CHECK-LABEL: @exp_is_a_polynomial(
// CHECK-NOT:   loop.exp
// CHECK:       loop.fma {{.*}} : f32
// CHECK-NOT:   loop.exp
func.func @exp_is_a_polynomial(%x: f32) -> f32 {
  %y = loop.exp %x : f32
  func.return %y : f32
}

// CHECK-LABEL: @tanh_keeps_the_sign(
// CHECK-NOT:   loop.{{tanh|exp}}
// CHECK:       [[Y:%\w+]] = loop.copysign {{%\w+}}, %x : f64
// CHECK-NEXT:  func.return [[Y]]
func.func @tanh_keeps_the_sign(%x: f64) -> f64 {
  %y = loop.tanh %x : f64
  func.return %y : f64
}

// Only the rare choice needs the 64-bit arithmetic of a huge angle.
// CHECK-LABEL: @sin_sets_huge_angles_aside(
// CHECK:       [[HUGE:%\w+]] = loop.compare gt {{.*}} : (vector<8xf32>, vector<8xf32>) -> vector<8xi1>
// CHECK:       loop.mul {{.*}} : vector<8xui64>
// CHECK-COUNT-3: loop.exact_fma
// CHECK-NOT:   ui64
// CHECK:       loop.rarely [[HUGE]],
func.func @sin_sets_huge_angles_aside(%x: vector<8xf32>) -> vector<8xf32> {
  %y = loop.sin %x : vector<8xf32>
  func.return %y : vector<8xf32>
}

// CHECK-LABEL: @zeta_sums_in_a_loop_of_float64s(
// CHECK:       loop.convert %s : (f32) -> f64
// CHECK:       loop.reduce add (%{{\w+}} to 10)
// CHECK:       [[Y:%\w+]] = loop.convert {{%\w+}} : (f64) -> f32
// CHECK-NEXT:  func.return [[Y]]
func.func @zeta_sums_in_a_loop_of_float64s(%s: f32, %q: f32) -> f32 {
  %y = loop.zeta %s, %q : f32
  func.return %y : f32
}

// A comparison with a NaN is false, which selects the NaN.
// CHECK-LABEL:  @max_with_a_constant(
// DEFAULT:      [[LARGER:%\w+]] = loop.compare gt %zero, %x
// DEFAULT-NEXT: loop.select [[LARGER]], %zero, %x
// DEFAULT-NEXT: func.return
// EXACT:        loop.max %x, %zero
func.func @max_with_a_constant(%x: f32) -> f32 {
  %zero = loop.constant 0.0 : f32
  %y = loop.max %x, %zero : f32
  func.return %y : f32
}

// CHECK-LABEL: @min_keeps_a_nan_on_either_side(
// DEFAULT-DAG: [[NAN:%\w+]] = loop.compare ne %b, %b
// DEFAULT-DAG: [[SMALLER:%\w+]] = loop.compare lt %b, %a
// DEFAULT:     [[PICKED:%\w+]] = loop.select [[SMALLER]], %b, %a
// DEFAULT:     [[QUIET:%\w+]] = loop.constant 0x7FC00000
// DEFAULT:     loop.select [[NAN]], [[QUIET]], [[PICKED]]
// EXACT-NEXT:  loop.min %a, %b
func.func @min_keeps_a_nan_on_either_side(%a: f32, %b: f32) -> f32 {
  %y = loop.min %a, %b : f32
  func.return %y : f32
}

// CHECK-LABEL: @instructions_stay(
// CHECK-NEXT:  loop.max %m, %n
// CHECK-NEXT:  loop.sqrt %x
func.func @instructions_stay(%m: i32, %n: i32, %x: f32) -> (i32, f32) {
  %larger = loop.max %m, %n : i32
  %root = loop.sqrt %x : f32
  func.return %larger, %root : i32, f32
}
