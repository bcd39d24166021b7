// A function is named after the rule that fires in it, or with `no_` after one that declines.
// tests/test_rules.py also runs each of them, before and after the pass.
// RUN: tfopt --simplify-algebra %s | filecheck %s

!floats = tensor<2048xf32>
!ints = tensor<2048xi32>
!naturals = tensor<2048xui32>
!bools = tensor<2048xi1>
!complexes = tensor<2048xcomplex<f32>>

// --- Sums, products and quotients ---

// CHECK-LABEL: @add_zero(
// CHECK-NEXT: func.return %x
func.func @add_zero(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<0.0> : !floats
  %1 = stablehlo.add %0, %x : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_add_zero__of_one(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: func.return
func.func @no_add_zero__of_one(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<1.0> : !floats
  %1 = stablehlo.add %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @add_zero__broadcast(
// CHECK-NEXT: func.return %i
func.func @add_zero__broadcast(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<0> : tensor<i32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<i32>) -> !ints
  %2 = stablehlo.add %i, %1 : !ints
  func.return %2 : !ints
}

// CHECK-LABEL: @times_one(
// CHECK-NEXT: func.return %x
func.func @times_one(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<1.0> : !floats
  %1 = stablehlo.multiply %x, %0 : !floats
  func.return %1 : !floats
}

// (Inf + 0i) * 1 has a NaN part.
// CHECK-LABEL: @no_times_one__complex(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_times_one__complex(%w: !complexes) -> !complexes {
  %0 = stablehlo.constant dense<(1.0,0.0)> : !complexes
  %1 = stablehlo.multiply %w, %0 : !complexes
  func.return %1 : !complexes
}

// CHECK-LABEL: @times_one__boolean(
// CHECK-NEXT: func.return %p
func.func @times_one__boolean(%p: !bools) -> !bools {
  %0 = stablehlo.constant dense<true> : !bools
  %1 = stablehlo.multiply %p, %0 : !bools
  func.return %1 : !bools
}

// CHECK-LABEL: @times_zero(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0>
// CHECK-NEXT: func.return [[A]]
func.func @times_zero(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<0> : !ints
  %1 = stablehlo.multiply %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @no_times_zero__float(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_times_zero__float(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<0.0> : !floats
  %1 = stablehlo.multiply %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @subtract_self(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0>
// CHECK-NEXT: func.return [[A]]
func.func @subtract_self(%i: !ints) -> !ints {
  %0 = stablehlo.subtract %i, %i : !ints
  func.return %0 : !ints
}

// CHECK-LABEL: @no_subtract_self__float(
// CHECK-NEXT: stablehlo.subtract
// CHECK-NEXT: func.return
func.func @no_subtract_self__float(%x: !floats) -> !floats {
  %0 = stablehlo.subtract %x, %x : !floats
  func.return %0 : !floats
}

// CHECK-LABEL: @negate_twice(
// CHECK-NEXT: func.return %x
func.func @negate_twice(%x: !floats) -> !floats {
  %0 = stablehlo.negate %x : !floats
  %1 = stablehlo.negate %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_negate_twice__once(
// CHECK-NEXT: stablehlo.negate
// CHECK-NEXT: func.return
func.func @no_negate_twice__once(%x: !floats) -> !floats {
  %0 = stablehlo.negate %x : !floats
  func.return %0 : !floats
}

// CHECK-LABEL: @add_negated(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.subtract %x, %y
// CHECK-NEXT: func.return [[A]]
func.func @add_negated(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.negate %y : !floats
  %1 = stablehlo.add %0, %x : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_add_negated__inverted(
// CHECK-NEXT: stablehlo.not
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: func.return
func.func @no_add_negated__inverted(%i: !ints, %j: !ints) -> !ints {
  %0 = stablehlo.not %j : !ints
  %1 = stablehlo.add %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @subtract_negated(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.add %x, %y
// CHECK-NEXT: func.return [[A]]
func.func @subtract_negated(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.negate %y : !floats
  %1 = stablehlo.subtract %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_subtract_negated__on_the_left(
// CHECK-NEXT: stablehlo.negate
// CHECK-NEXT: stablehlo.subtract
// CHECK-NEXT: func.return
func.func @no_subtract_negated__on_the_left(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.negate %x : !floats
  %1 = stablehlo.subtract %0, %y : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @multiply_negated(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.multiply %x, %y
// CHECK-NEXT: func.return [[A]]
func.func @multiply_negated(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.negate %x : !floats
  %1 = stablehlo.negate %y : !floats
  %2 = stablehlo.multiply %0, %1 : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @no_multiply_negated__one_factor(
// CHECK-NEXT: stablehlo.negate
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_multiply_negated__one_factor(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.negate %x : !floats
  %1 = stablehlo.multiply %0, %y : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @square_absolute(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.multiply %x, %x
// CHECK-NEXT: func.return [[A]]
func.func @square_absolute(%x: !floats) -> !floats {
  %0 = stablehlo.abs %x : !floats
  %1 = stablehlo.multiply %0, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_square_absolute__complex(
// CHECK-NEXT: stablehlo.abs
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_square_absolute__complex(%w: !complexes) -> !floats {
  %0 = stablehlo.abs %w : (!complexes) -> !floats
  %1 = stablehlo.multiply %0, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @square_absolute__integer(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.multiply %i, %i
// CHECK-NEXT: func.return [[A]]
func.func @square_absolute__integer(%i: !ints) -> !ints {
  %0 = stablehlo.abs %i : !ints
  %1 = stablehlo.abs %i : !ints
  %2 = stablehlo.multiply %0, %1 : !ints
  func.return %2 : !ints
}

// CHECK-LABEL: @absolute_non_negative(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.multiply %x, %x
// CHECK-NEXT: [[B:%\w+]] = stablehlo.constant dense<0.0>
// CHECK-NEXT: [[C:%\w+]] = stablehlo.maximum %y, [[B]]
// CHECK-NEXT: [[D:%\w+]] = stablehlo.add [[A]], [[C]]
// CHECK-NEXT: func.return [[D]]
func.func @absolute_non_negative(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.multiply %x, %x : !floats
  %1 = stablehlo.constant dense<0.0> : !floats
  %2 = stablehlo.maximum %y, %1 : !floats
  %3 = stablehlo.add %0, %2 : !floats
  %4 = stablehlo.abs %3 : !floats
  func.return %4 : !floats
}

// A square can wrap.
// CHECK-LABEL: @no_absolute_non_negative__integer(
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.abs
// CHECK-NEXT: func.return
func.func @no_absolute_non_negative__integer(%i: !ints) -> !ints {
  %0 = stablehlo.multiply %i, %i : !ints
  %1 = stablehlo.abs %0 : !ints
  func.return %1 : !ints
}

// rsqrt(-0) is -Inf.
// CHECK-LABEL: @no_absolute_non_negative__rsqrt(
// CHECK-NEXT: stablehlo.rsqrt
// CHECK-NEXT: stablehlo.abs
// CHECK-NEXT: func.return
func.func @no_absolute_non_negative__rsqrt(%x: !floats) -> !floats {
  %0 = stablehlo.rsqrt %x : !floats
  %1 = stablehlo.abs %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @times_predicate(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.select %p, %i, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @times_predicate(%i: !ints, %p: !bools) -> !ints {
  %0 = stablehlo.convert %p : (!bools) -> !ints
  %1 = stablehlo.multiply %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @no_times_predicate__float(
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_times_predicate__float(%x: !floats, %p: !bools) -> !floats {
  %0 = stablehlo.convert %p : (!bools) -> !floats
  %1 = stablehlo.multiply %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_times_predicate__of_a_number(
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_times_predicate__of_a_number(%i: !ints, %u: !naturals) -> !ints {
  %0 = stablehlo.convert %u : (!naturals) -> !ints
  %1 = stablehlo.multiply %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @subtract_constant(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<-3.0>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.add %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @subtract_constant(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<3.0> : !floats
  %1 = stablehlo.subtract %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_subtract_constant__from_a_constant(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.subtract
// CHECK-NEXT: func.return
func.func @no_subtract_constant__from_a_constant(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<3.0> : !floats
  %1 = stablehlo.subtract %0, %x : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @subtract_constant__unsigned(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<4294967293>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.add %u, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @subtract_constant__unsigned(%u: !naturals) -> !naturals {
  %0 = stablehlo.constant dense<3> : !naturals
  %1 = stablehlo.subtract %u, %0 : !naturals
  func.return %1 : !naturals
}

// CHECK-LABEL: @constant_to_the_right(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<3.0>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.multiply %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @constant_to_the_right(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<3.0> : !floats
  %1 = stablehlo.multiply %0, %x : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_constant_to_the_right__two_constants(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_constant_to_the_right__two_constants(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<3.0> : !floats
  %1 = stablehlo.constant dense<5.0> : !floats
  %2 = stablehlo.multiply %0, %1 : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @add_constants(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<177>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.add %i, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @add_constants(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<100> : !ints
  %1 = stablehlo.add %i, %0 : !ints
  %2 = stablehlo.constant dense<77> : !ints
  %3 = stablehlo.add %1, %2 : !ints
  func.return %3 : !ints
}

// CHECK-LABEL: @no_add_constants__float(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: func.return
func.func @no_add_constants__float(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<1.0> : !floats
  %1 = stablehlo.add %x, %0 : !floats
  %2 = stablehlo.constant dense<1.0e-08> : !floats
  %3 = stablehlo.add %1, %2 : !floats
  func.return %3 : !floats
}

// CHECK-LABEL: @add_to_difference(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<177>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.subtract [[A]], %i
// CHECK-NEXT: func.return [[B]]
func.func @add_to_difference(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<100> : !ints
  %1 = stablehlo.subtract %0, %i : !ints
  %2 = stablehlo.constant dense<77> : !ints
  %3 = stablehlo.add %1, %2 : !ints
  func.return %3 : !ints
}

// CHECK-LABEL: @no_add_to_difference__guard(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.subtract
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: func.return
func.func @no_add_to_difference__guard(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<1.0> : !floats
  %1 = stablehlo.subtract %0, %x : !floats
  %2 = stablehlo.constant dense<1.0e-08> : !floats
  %3 = stablehlo.add %1, %2 : !floats
  func.return %3 : !floats
}

// CHECK-LABEL: @multiply_constants(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<7700>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.multiply %i, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @multiply_constants(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<100> : !ints
  %1 = stablehlo.multiply %i, %0 : !ints
  %2 = stablehlo.constant dense<77> : !ints
  %3 = stablehlo.multiply %1, %2 : !ints
  func.return %3 : !ints
}

// CHECK-LABEL: @no_multiply_constants__float(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_multiply_constants__float(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<1000.0> : !floats
  %1 = stablehlo.multiply %x, %0 : !floats
  %2 = stablehlo.constant dense<0.001> : !floats
  %3 = stablehlo.multiply %1, %2 : !floats
  func.return %3 : !floats
}

// CHECK-LABEL: @gather_constant_factors(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.multiply %i, %j
// CHECK-NEXT: [[B:%\w+]] = stablehlo.constant dense<15>
// CHECK-NEXT: [[C:%\w+]] = stablehlo.multiply [[A]], [[B]]
// CHECK-NEXT: func.return [[C]]
func.func @gather_constant_factors(%i: !ints, %j: !ints) -> !ints {
  %0 = stablehlo.constant dense<3> : !ints
  %1 = stablehlo.multiply %i, %0 : !ints
  %2 = stablehlo.constant dense<5> : !ints
  %3 = stablehlo.multiply %j, %2 : !ints
  %4 = stablehlo.multiply %1, %3 : !ints
  func.return %4 : !ints
}

// CHECK-LABEL: @no_gather_constant_factors__float(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_gather_constant_factors__float(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.constant dense<3.0> : !floats
  %1 = stablehlo.multiply %x, %0 : !floats
  %2 = stablehlo.constant dense<5.0> : !floats
  %3 = stablehlo.multiply %y, %2 : !floats
  %4 = stablehlo.multiply %1, %3 : !floats
  func.return %4 : !floats
}

// CHECK-LABEL: @common_factor(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.add %i, %j
// CHECK-NEXT: [[B:%\w+]] = stablehlo.multiply [[A]], %k
// CHECK-NEXT: func.return [[B]]
func.func @common_factor(%i: !ints, %j: !ints, %k: !ints) -> !ints {
  %0 = stablehlo.multiply %i, %k : !ints
  %1 = stablehlo.multiply %k, %j : !ints
  %2 = stablehlo.add %0, %1 : !ints
  func.return %2 : !ints
}

// CHECK-LABEL: @no_common_factor__float(
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: func.return
func.func @no_common_factor__float(%x: !floats, %y: !floats, %z: !floats) -> !floats {
  %0 = stablehlo.multiply %x, %z : !floats
  %1 = stablehlo.multiply %y, %z : !floats
  %2 = stablehlo.add %0, %1 : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @no_common_factor__shared_product(
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: func.return
func.func @no_common_factor__shared_product(%i: !ints, %j: !ints, %k: !ints) -> (!ints, !ints) {
  %0 = stablehlo.multiply %i, %k : !ints
  %1 = stablehlo.multiply %j, %k : !ints
  %2 = stablehlo.add %0, %1 : !ints
  func.return %2, %0 : !ints, !ints
}

// CHECK-LABEL: @divide_by_power_of_two(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<-0.125>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.multiply %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @divide_by_power_of_two(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<-8.0> : !floats
  %1 = stablehlo.divide %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_divide_by_power_of_two__of_49(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: func.return
func.func @no_divide_by_power_of_two__of_49(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<49.0> : !floats
  %1 = stablehlo.divide %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @divide_by_power_of_two__one(
// CHECK-NEXT: func.return %x
func.func @divide_by_power_of_two__one(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<1.0> : !floats
  %1 = stablehlo.divide %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_divide_by_power_of_two__subnormal_reciprocal(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: func.return
func.func @no_divide_by_power_of_two__subnormal_reciprocal(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<1.7014118e+38> : !floats
  %1 = stablehlo.divide %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @divide_by_shifting(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.compare LT, %i, [[A]]
// CHECK-NEXT: [[C:%\w+]] = stablehlo.constant dense<7>
// CHECK-NEXT: [[D:%\w+]] = stablehlo.add %i, [[C]]
// CHECK-NEXT: [[E:%\w+]] = stablehlo.select [[B]], [[D]], %i
// CHECK-NEXT: [[F:%\w+]] = stablehlo.constant dense<3>
// CHECK-NEXT: [[G:%\w+]] = stablehlo.shift_right_arithmetic [[E]], [[F]]
// CHECK-NEXT: func.return [[G]]
func.func @divide_by_shifting(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<8> : !ints
  %1 = stablehlo.divide %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @no_divide_by_shifting__negative(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: func.return
func.func @no_divide_by_shifting__negative(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<-8> : !ints
  %1 = stablehlo.divide %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @divide_by_shifting__unsigned(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<3>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.shift_right_logical %u, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @divide_by_shifting__unsigned(%u: !naturals) -> !naturals {
  %0 = stablehlo.constant dense<8> : !naturals
  %1 = stablehlo.divide %u, %0 : !naturals
  func.return %1 : !naturals
}

// CHECK-LABEL: @divide_by_shifting__one(
// CHECK-NEXT: func.return %i
func.func @divide_by_shifting__one(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<1> : !ints
  %1 = stablehlo.divide %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @remainder_by_masking(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<0>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.compare LT, %i, [[A]]
// CHECK-NEXT: [[C:%\w+]] = stablehlo.constant dense<7>
// CHECK-NEXT: [[D:%\w+]] = stablehlo.add %i, [[C]]
// CHECK-NEXT: [[E:%\w+]] = stablehlo.select [[B]], [[D]], %i
// CHECK-NEXT: [[F:%\w+]] = stablehlo.constant dense<-8>
// CHECK-NEXT: [[G:%\w+]] = stablehlo.and [[E]], [[F]]
// CHECK-NEXT: [[H:%\w+]] = stablehlo.subtract %i, [[G]]
// CHECK-NEXT: func.return [[H]]
func.func @remainder_by_masking(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<8> : !ints
  %1 = stablehlo.remainder %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @no_remainder_by_masking__of_six(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.remainder
// CHECK-NEXT: func.return
func.func @no_remainder_by_masking__of_six(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<6> : !ints
  %1 = stablehlo.remainder %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @remainder_by_masking__unsigned(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<7>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.and %u, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @remainder_by_masking__unsigned(%u: !naturals) -> !naturals {
  %0 = stablehlo.constant dense<8> : !naturals
  %1 = stablehlo.remainder %u, %0 : !naturals
  func.return %1 : !naturals
}

// --- Powers and roots ---

// CHECK-LABEL: @power_zero(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<1.0>
// CHECK-NEXT: func.return [[A]]
func.func @power_zero(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<0.0> : !floats
  %1 = stablehlo.power %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_power_zero__of_zero(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.power
// CHECK-NEXT: func.return
func.func @no_power_zero__of_zero(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<0.0> : !floats
  %1 = stablehlo.power %0, %x : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @power_one(
// CHECK-NEXT: func.return %x
func.func @power_one(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<1.0> : !floats
  %1 = stablehlo.power %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_power_one__complex(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.power
// CHECK-NEXT: func.return
func.func @no_power_one__complex(%w: !complexes) -> !complexes {
  %0 = stablehlo.constant dense<(1.0,0.0)> : !complexes
  %1 = stablehlo.power %w, %0 : !complexes
  func.return %1 : !complexes
}

// CHECK-LABEL: @power_two(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.multiply %x, %x
// CHECK-NEXT: func.return [[A]]
func.func @power_two(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<2.0> : !floats
  %1 = stablehlo.power %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_power_two__of_two(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.power
// CHECK-NEXT: func.return
func.func @no_power_two__of_two(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<2.0> : !floats
  %1 = stablehlo.power %0, %x : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @power_three(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.multiply %x, %x
// CHECK-NEXT: [[B:%\w+]] = stablehlo.multiply [[A]], %x
// CHECK-NEXT: func.return [[B]]
func.func @power_three(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<3.0> : !floats
  %1 = stablehlo.power %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_power_three__four(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.power
// CHECK-NEXT: func.return
func.func @no_power_three__four(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<4.0> : !floats
  %1 = stablehlo.power %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @power_three__integer(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.multiply %i, %i
// CHECK-NEXT: [[B:%\w+]] = stablehlo.multiply [[A]], %i
// CHECK-NEXT: func.return [[B]]
func.func @power_three__integer(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<3> : !ints
  %1 = stablehlo.power %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @power_minus_one(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<1.0>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.divide [[A]], %x
// CHECK-NEXT: func.return [[B]]
func.func @power_minus_one(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<-1.0> : !floats
  %1 = stablehlo.power %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_power_minus_one__integer(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.power
// CHECK-NEXT: func.return
func.func @no_power_minus_one__integer(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<-1> : !ints
  %1 = stablehlo.power %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @power_half(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.abs %x
// CHECK-NEXT: [[B:%\w+]] = stablehlo.sqrt [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @power_half(%x: !floats) -> !floats {
  %0 = stablehlo.abs %x : !floats
  %1 = stablehlo.constant dense<0.5> : !floats
  %2 = stablehlo.power %0, %1 : !floats
  func.return %2 : !floats
}

// power(-Inf, 0.5) is Inf.
// CHECK-LABEL: @no_power_half__any_sign(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.power
// CHECK-NEXT: func.return
func.func @no_power_half__any_sign(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<0.5> : !floats
  %1 = stablehlo.power %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @square_sqrt(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.abs %x
// CHECK-NEXT: func.return [[A]]
func.func @square_sqrt(%x: !floats) -> !floats {
  %0 = stablehlo.abs %x : !floats
  %1 = stablehlo.sqrt %0 : !floats
  %2 = stablehlo.multiply %1, %1 : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @no_square_sqrt__any_sign(
// CHECK-NEXT: stablehlo.sqrt
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_square_sqrt__any_sign(%x: !floats) -> !floats {
  %0 = stablehlo.sqrt %x : !floats
  %1 = stablehlo.multiply %0, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @square_rsqrt(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.exponential %x
// CHECK-NEXT: [[B:%\w+]] = stablehlo.constant dense<1.0>
// CHECK-NEXT: [[C:%\w+]] = stablehlo.divide [[B]], [[A]]
// CHECK-NEXT: func.return [[C]]
func.func @square_rsqrt(%x: !floats) -> !floats {
  %0 = stablehlo.exponential %x : !floats
  %1 = stablehlo.rsqrt %0 : !floats
  %2 = stablehlo.multiply %1, %1 : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @no_square_rsqrt__any_sign(
// CHECK-NEXT: stablehlo.rsqrt
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_square_rsqrt__any_sign(%x: !floats) -> !floats {
  %0 = stablehlo.rsqrt %x : !floats
  %1 = stablehlo.multiply %0, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @reciprocal_sqrt(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.rsqrt %x
// CHECK-NEXT: func.return [[A]]
func.func @reciprocal_sqrt(%x: !floats) -> !floats {
  %0 = stablehlo.sqrt %x : !floats
  %1 = stablehlo.constant dense<1.0> : !floats
  %2 = stablehlo.divide %1, %0 : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @no_reciprocal_sqrt__other_dividend(
// CHECK-NEXT: stablehlo.sqrt
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: func.return
func.func @no_reciprocal_sqrt__other_dividend(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.sqrt %x : !floats
  %1 = stablehlo.divide %y, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @divide_by_rsqrt(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.sqrt %x
// CHECK-NEXT: [[B:%\w+]] = stablehlo.multiply %y, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @divide_by_rsqrt(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.rsqrt %x : !floats
  %1 = stablehlo.divide %y, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_divide_by_rsqrt__shared(
// CHECK-NEXT: stablehlo.rsqrt
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: func.return
func.func @no_divide_by_rsqrt__shared(%x: !floats, %y: !floats) -> (!floats, !floats) {
  %0 = stablehlo.rsqrt %x : !floats
  %1 = stablehlo.divide %y, %0 : !floats
  func.return %1, %0 : !floats, !floats
}

// CHECK-LABEL: @log_of_sqrt(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.log %x
// CHECK-NEXT: [[B:%\w+]] = stablehlo.constant dense<0.5>
// CHECK-NEXT: [[C:%\w+]] = stablehlo.multiply [[A]], [[B]]
// CHECK-NEXT: func.return [[C]]
func.func @log_of_sqrt(%x: !floats) -> !floats {
  %0 = stablehlo.sqrt %x : !floats
  %1 = stablehlo.log %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_log_of_sqrt__shared(
// CHECK-NEXT: stablehlo.sqrt
// CHECK-NEXT: stablehlo.log
// CHECK-NEXT: func.return
func.func @no_log_of_sqrt__shared(%x: !floats) -> (!floats, !floats) {
  %0 = stablehlo.sqrt %x : !floats
  %1 = stablehlo.log %0 : !floats
  func.return %1, %0 : !floats, !floats
}

// --- Bits and choices ---

// CHECK-LABEL: @invert_twice(
// CHECK-NEXT: func.return %i
func.func @invert_twice(%i: !ints) -> !ints {
  %0 = stablehlo.not %i : !ints
  %1 = stablehlo.not %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @no_invert_twice__negated(
// CHECK-NEXT: stablehlo.negate
// CHECK-NEXT: stablehlo.not
// CHECK-NEXT: func.return
func.func @no_invert_twice__negated(%i: !ints) -> !ints {
  %0 = stablehlo.negate %i : !ints
  %1 = stablehlo.not %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @and_zeros(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<false>
// CHECK-NEXT: func.return [[A]]
func.func @and_zeros(%p: !bools) -> !bools {
  %0 = stablehlo.constant dense<false> : !bools
  %1 = stablehlo.and %p, %0 : !bools
  func.return %1 : !bools
}

// CHECK-LABEL: @no_and_zeros__mask(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.and
// CHECK-NEXT: func.return
func.func @no_and_zeros__mask(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<6> : !ints
  %1 = stablehlo.and %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @and_ones(
// CHECK-NEXT: func.return %i
func.func @and_ones(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<-1> : !ints
  %1 = stablehlo.and %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @no_and_ones__low_bit(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.and
// CHECK-NEXT: func.return
func.func @no_and_ones__low_bit(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<1> : !ints
  %1 = stablehlo.and %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @and_ones__boolean(
// CHECK-NEXT: func.return %p
func.func @and_ones__boolean(%p: !bools) -> !bools {
  %0 = stablehlo.constant dense<true> : !bools
  %1 = stablehlo.and %p, %0 : !bools
  func.return %1 : !bools
}

// CHECK-LABEL: @or_zeros(
// CHECK-NEXT: func.return %i
func.func @or_zeros(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<0> : !ints
  %1 = stablehlo.or %i, %0 : !ints
  %2 = stablehlo.constant dense<0> : !ints
  %3 = stablehlo.xor %1, %2 : !ints
  func.return %3 : !ints
}

// CHECK-LABEL: @no_or_zeros__low_bit(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.xor
// CHECK-NEXT: func.return
func.func @no_or_zeros__low_bit(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<1> : !ints
  %1 = stablehlo.xor %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @or_ones(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<true>
// CHECK-NEXT: func.return [[A]]
func.func @or_ones(%p: !bools) -> !bools {
  %0 = stablehlo.constant dense<true> : !bools
  %1 = stablehlo.or %p, %0 : !bools
  func.return %1 : !bools
}

// CHECK-LABEL: @no_or_ones__low_bit(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.or
// CHECK-NEXT: func.return
func.func @no_or_ones__low_bit(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<1> : !ints
  %1 = stablehlo.or %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @shift_by_zero(
// CHECK-NEXT: func.return %i
func.func @shift_by_zero(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<0> : !ints
  %1 = stablehlo.shift_left %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @no_shift_by_zero__of_zero(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.shift_left
// CHECK-NEXT: func.return
func.func @no_shift_by_zero__of_zero(%i: !ints) -> !ints {
  %0 = stablehlo.constant dense<0> : !ints
  %1 = stablehlo.shift_left %0, %i : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @combine_with_self(
// CHECK-NEXT: func.return %x, %p
func.func @combine_with_self(%x: !floats, %p: !bools) -> (!floats, !bools) {
  %0 = stablehlo.maximum %x, %x : !floats
  %1 = stablehlo.and %p, %p : !bools
  func.return %0, %1 : !floats, !bools
}

// CHECK-LABEL: @no_combine_with_self__xor(
// CHECK-NEXT: stablehlo.xor
// CHECK-NEXT: func.return
func.func @no_combine_with_self__xor(%i: !ints) -> !ints {
  %0 = stablehlo.xor %i, %i : !ints
  func.return %0 : !ints
}

// CHECK-LABEL: @select_constant(
// CHECK-NEXT: func.return %y
func.func @select_constant(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.constant dense<false> : !bools
  %1 = stablehlo.select %0, %x, %y : !bools, !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_select_constant__mixed(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.select
// CHECK-NEXT: func.return
func.func @no_select_constant__mixed(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.constant dense<[false, true]> : tensor<2xi1>
  %1 = stablehlo.select %0, %a, %b : tensor<2xi1>, tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// CHECK-LABEL: @select_same(
// CHECK-NEXT: func.return %x
func.func @select_same(%p: !bools, %x: !floats) -> !floats {
  %0 = stablehlo.select %p, %x, %x : !bools, !floats
  func.return %0 : !floats
}

// CHECK-LABEL: @no_select_same__zeros_of_two_signs(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.select
// CHECK-NEXT: func.return
func.func @no_select_same__zeros_of_two_signs(%p: !bools, %x: !floats) -> !floats {
  %0 = stablehlo.constant dense<0.0> : !floats
  %1 = stablehlo.constant dense<-0.0> : !floats
  %2 = stablehlo.select %p, %0, %1 : !bools, !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @select_inverted(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.select %p, %y, %x
// CHECK-NEXT: func.return [[A]]
func.func @select_inverted(%p: !bools, %x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.not %p : !bools
  %1 = stablehlo.select %0, %x, %y : !bools, !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_select_inverted__branch(
// CHECK-NEXT: stablehlo.not
// CHECK-NEXT: stablehlo.select
// CHECK-NEXT: func.return
func.func @no_select_inverted__branch(%p: !bools, %q: !bools) -> !bools {
  %0 = stablehlo.not %q : !bools
  %1 = stablehlo.select %p, %0, %q : !bools, !bools
  func.return %1 : !bools
}

// CHECK-LABEL: @select_truth(
// CHECK-NEXT: func.return %p
func.func @select_truth(%p: !bools) -> !bools {
  %0 = stablehlo.constant dense<true> : !bools
  %1 = stablehlo.constant dense<false> : !bools
  %2 = stablehlo.select %p, %0, %1 : !bools, !bools
  func.return %2 : !bools
}

// CHECK-LABEL: @no_select_truth__numbers(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.select
// CHECK-NEXT: func.return
func.func @no_select_truth__numbers(%p: !bools, %i: !ints) -> !ints {
  %0 = stablehlo.constant dense<1> : !ints
  %1 = stablehlo.constant dense<0> : !ints
  %2 = stablehlo.select %p, %0, %1 : !bools, !ints
  func.return %2 : !ints
}

// --- Minima and maxima ---

// CHECK-LABEL: @bound_at_limit(
// CHECK-NEXT: func.return %x, %u
func.func @bound_at_limit(%x: !floats, %u: !naturals) -> (!floats, !naturals) {
  %0 = stablehlo.constant dense<0xFF800000> : !floats
  %1 = stablehlo.maximum %x, %0 : !floats
  %2 = stablehlo.constant dense<0> : !naturals
  %3 = stablehlo.maximum %u, %2 : !naturals
  func.return %1, %3 : !floats, !naturals
}

// A NaN must come through.
// CHECK-LABEL: @no_bound_at_limit__other_end(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.maximum
// CHECK-NEXT: func.return
func.func @no_bound_at_limit__other_end(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<0x7F800000> : !floats
  %1 = stablehlo.maximum %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @bound_twice(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.maximum %x, %y
// CHECK-NEXT: func.return [[A]]
func.func @bound_twice(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.maximum %x, %y : !floats
  %1 = stablehlo.maximum %y, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_bound_twice__other_way(
// CHECK-NEXT: stablehlo.maximum
// CHECK-NEXT: stablehlo.minimum
// CHECK-NEXT: func.return
func.func @no_bound_twice__other_way(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.maximum %x, %y : !floats
  %1 = stablehlo.minimum %0, %y : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @bound_before_rising(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.maximum %x, %y
// CHECK-NEXT: [[B:%\w+]] = stablehlo.tanh [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @bound_before_rising(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.tanh %x : !floats
  %1 = stablehlo.tanh %y : !floats
  %2 = stablehlo.maximum %0, %1 : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @no_bound_before_rising__two_functions(
// CHECK-NEXT: stablehlo.tanh
// CHECK-NEXT: stablehlo.logistic
// CHECK-NEXT: stablehlo.maximum
// CHECK-NEXT: func.return
func.func @no_bound_before_rising__two_functions(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.tanh %x : !floats
  %1 = stablehlo.logistic %y : !floats
  %2 = stablehlo.maximum %0, %1 : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @raise_again(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.minimum %x, %z
// CHECK-NEXT: [[B:%\w+]] = stablehlo.maximum [[A]], %y
// CHECK-NEXT: func.return [[B]]
func.func @raise_again(%x: !floats, %y: !floats, %z: !floats) -> !floats {
  %0 = stablehlo.maximum %x, %y : !floats
  %1 = stablehlo.minimum %0, %z : !floats
  %2 = stablehlo.maximum %1, %y : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @no_raise_again__other_bound(
// CHECK-NEXT: stablehlo.maximum
// CHECK-NEXT: stablehlo.minimum
// CHECK-NEXT: stablehlo.negate
// CHECK-NEXT: stablehlo.maximum
// CHECK-NEXT: func.return
func.func @no_raise_again__other_bound(%x: !floats, %y: !floats, %z: !floats) -> !floats {
  %0 = stablehlo.maximum %x, %y : !floats
  %1 = stablehlo.minimum %0, %z : !floats
  %2 = stablehlo.negate %y : !floats
  %3 = stablehlo.maximum %1, %2 : !floats
  func.return %3 : !floats
}

// CHECK-LABEL: @lower_again(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.maximum %x, %y
// CHECK-NEXT: [[B:%\w+]] = stablehlo.minimum [[A]], %z
// CHECK-NEXT: func.return [[B]]
func.func @lower_again(%x: !floats, %y: !floats, %z: !floats) -> !floats {
  %0 = stablehlo.minimum %x, %z : !floats
  %1 = stablehlo.maximum %0, %y : !floats
  %2 = stablehlo.minimum %1, %z : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @no_lower_again__other_bound(
// CHECK-NEXT: stablehlo.minimum
// CHECK-NEXT: stablehlo.maximum
// CHECK-NEXT: stablehlo.negate
// CHECK-NEXT: stablehlo.minimum
// CHECK-NEXT: func.return
func.func @no_lower_again__other_bound(%x: !floats, %y: !floats, %z: !floats) -> !floats {
  %0 = stablehlo.minimum %x, %z : !floats
  %1 = stablehlo.maximum %0, %y : !floats
  %2 = stablehlo.negate %z : !floats
  %3 = stablehlo.minimum %1, %2 : !floats
  func.return %3 : !floats
}

// CHECK-LABEL: @clamp_twice(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.clamp %y, %x, %z
// CHECK-NEXT: func.return [[A]]
func.func @clamp_twice(%x: !floats, %y: !floats, %z: !floats) -> !floats {
  %0 = stablehlo.clamp %y, %x, %z : !floats
  %1 = stablehlo.clamp %y, %0, %z : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_clamp_twice__other_bounds(
// CHECK-NEXT: stablehlo.clamp
// CHECK-NEXT: stablehlo.clamp
// CHECK-NEXT: func.return
func.func @no_clamp_twice__other_bounds(%x: !floats, %y: !floats, %z: !floats) -> !floats {
  %0 = stablehlo.clamp %y, %x, %z : !floats
  %1 = stablehlo.clamp %z, %0, %y : !floats
  func.return %1 : !floats
}

// --- Comparisons ---

// CHECK-LABEL: @compare_with_limit(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<false>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.constant dense<true>
// CHECK-NEXT: func.return [[A]], [[B]]
func.func @compare_with_limit(%u: !naturals) -> (!bools, !bools) {
  %0 = stablehlo.constant dense<0> : !naturals
  %1 = stablehlo.compare LT, %u, %0 : (!naturals, !naturals) -> !bools
  %2 = stablehlo.constant dense<0> : !naturals
  %3 = stablehlo.compare GE, %u, %2 : (!naturals, !naturals) -> !bools
  func.return %1, %3 : !bools, !bools
}

// CHECK-LABEL: @no_compare_with_limit__signed(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: func.return
func.func @no_compare_with_limit__signed(%i: !ints) -> !bools {
  %0 = stablehlo.constant dense<0> : !ints
  %1 = stablehlo.compare LT, %i, %0 : (!ints, !ints) -> !bools
  func.return %1 : !bools
}

// CHECK-LABEL: @compare_with_truth(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.not %p
// CHECK-NEXT: func.return %p, [[A]], %p
func.func @compare_with_truth(%p: !bools) -> (!bools, !bools, !bools) {
  %0 = stablehlo.constant dense<true> : !bools
  %1 = stablehlo.compare EQ, %p, %0 : !bools
  %2 = stablehlo.constant dense<true> : !bools
  %3 = stablehlo.compare NE, %p, %2 : !bools
  %4 = stablehlo.constant dense<false> : !bools
  %5 = stablehlo.compare NE, %p, %4 : !bools
  func.return %1, %3, %5 : !bools, !bools, !bools
}

// CHECK-LABEL: @no_compare_with_truth__order(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: func.return
func.func @no_compare_with_truth__order(%p: !bools) -> !bools {
  %0 = stablehlo.constant dense<true> : !bools
  %1 = stablehlo.compare LT, %p, %0 : !bools
  func.return %1 : !bools
}

// CHECK-LABEL: @compare_with_self(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<true>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.constant dense<false>
// CHECK-NEXT: func.return [[A]], [[B]]
func.func @compare_with_self(%i: !ints) -> (!bools, !bools) {
  %0 = stablehlo.compare LE, %i, %i : (!ints, !ints) -> !bools
  %1 = stablehlo.compare NE, %i, %i : (!ints, !ints) -> !bools
  func.return %0, %1 : !bools, !bools
}

// CHECK-LABEL: @no_compare_with_self__float(
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: func.return
func.func @no_compare_with_self__float(%x: !floats) -> !bools {
  %0 = stablehlo.compare EQ, %x, %x : (!floats, !floats) -> !bools
  func.return %0 : !bools
}

// CHECK-LABEL: @compare_maximum(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.compare GT, %y, %x
// CHECK-NEXT: func.return [[A]]
func.func @compare_maximum(%x: !floats, %y: !floats) -> !bools {
  %0 = stablehlo.maximum %y, %x : !floats
  %1 = stablehlo.compare GT, %0, %x : (!floats, !floats) -> !bools
  func.return %1 : !bools
}

// CHECK-LABEL: @no_compare_maximum__or_equal(
// CHECK-NEXT: stablehlo.maximum
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: func.return
func.func @no_compare_maximum__or_equal(%x: !floats, %y: !floats) -> !bools {
  %0 = stablehlo.maximum %x, %y : !floats
  %1 = stablehlo.compare GE, %0, %x : (!floats, !floats) -> !bools
  func.return %1 : !bools
}

// CHECK-LABEL: @never_below_zero(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<false>
// CHECK-NEXT: func.return [[A]]
func.func @never_below_zero(%x: !floats) -> !bools {
  %0 = stablehlo.abs %x : !floats
  %1 = stablehlo.constant dense<0.0> : !floats
  %2 = stablehlo.compare LT, %0, %1 : (!floats, !floats) -> !bools
  func.return %2 : !bools
}

// That order puts a NaN with its sign bit set below zero.
// CHECK-LABEL: @no_never_below_zero__total_order(
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: func.return
func.func @no_never_below_zero__total_order(%x: !floats) -> !bools {
  %0 = stablehlo.multiply %x, %x : !floats
  %1 = stablehlo.constant dense<0.0> : !floats
  %2 = stablehlo.compare LT, %0, %1, TOTALORDER : (!floats, !floats) -> !bools
  func.return %2 : !bools
}

// CHECK-LABEL: @compare_constant_to_the_right(
// CHECK-NEXT: [[A:%\w+]] = stablehlo.constant dense<3.0>
// CHECK-NEXT: [[B:%\w+]] = stablehlo.compare GE, %x, [[A]]
// CHECK-NEXT: func.return [[B]]
func.func @compare_constant_to_the_right(%x: !floats) -> !bools {
  %0 = stablehlo.constant dense<3.0> : !floats
  %1 = stablehlo.compare LE, %0, %x : (!floats, !floats) -> !bools
  func.return %1 : !bools
}

// CHECK-LABEL: @no_compare_constant_to_the_right__two_constants(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: func.return
func.func @no_compare_constant_to_the_right__two_constants(%x: !floats) -> !bools {
  %0 = stablehlo.constant dense<3.0> : !floats
  %1 = stablehlo.constant dense<5.0> : !floats
  %2 = stablehlo.compare LE, %0, %1 : (!floats, !floats) -> !bools
  func.return %2 : !bools
}

// --- Conversions ---

// CHECK-LABEL: @convert_to_same(
// CHECK-NEXT: func.return %x
func.func @convert_to_same(%x: !floats) -> !floats {
  %0 = stablehlo.convert %x : !floats
  %1 = stablehlo.real %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_convert_to_same__other_sign(
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: func.return
func.func @no_convert_to_same__other_sign(%i: !ints) -> !naturals {
  %0 = stablehlo.convert %i : (!ints) -> !naturals
  func.return %0 : !naturals
}

// CHECK-LABEL: @convert_and_back(
// CHECK-NEXT: func.return %x, %i, %p
func.func @convert_and_back(%x: !floats, %i: !ints, %p: !bools) -> (!floats, !ints, !bools) {
  %0 = stablehlo.convert %x : (!floats) -> tensor<2048xf64>
  %1 = stablehlo.convert %0 : (tensor<2048xf64>) -> !floats
  %2 = stablehlo.convert %i : (!ints) -> tensor<2048xf64>
  %3 = stablehlo.convert %2 : (tensor<2048xf64>) -> !ints
  %4 = stablehlo.convert %p : (!bools) -> tensor<2048xi8>
  %5 = stablehlo.convert %4 : (tensor<2048xi8>) -> !bools
  func.return %1, %3, %5 : !floats, !ints, !bools
}

// CHECK-LABEL: @no_convert_and_back__narrower(
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: func.return
func.func @no_convert_and_back__narrower(%x: !floats) -> !floats {
  %0 = stablehlo.convert %x : (!floats) -> tensor<2048xf16>
  %1 = stablehlo.convert %0 : (tensor<2048xf16>) -> !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_convert_and_back__through_a_float(
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: func.return
func.func @no_convert_and_back__through_a_float(%i: !ints) -> !ints {
  %0 = stablehlo.convert %i : (!ints) -> !floats
  %1 = stablehlo.convert %0 : (!floats) -> !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @no_convert_and_back__other_range(
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: func.return
func.func @no_convert_and_back__other_range(%h: tensor<2048xbf16>) -> tensor<2048xbf16> {
  %0 = stablehlo.convert %h : (tensor<2048xbf16>) -> tensor<2048xf16>
  %1 = stablehlo.convert %0 : (tensor<2048xf16>) -> tensor<2048xbf16>
  func.return %1 : tensor<2048xbf16>
}

// CHECK-LABEL: @bitcast_and_back(
// CHECK-NEXT: func.return %x
func.func @bitcast_and_back(%x: !floats) -> !floats {
  %0 = stablehlo.bitcast_convert %x : (!floats) -> tensor<2048x4xui8>
  %1 = stablehlo.bitcast_convert %0 : (tensor<2048x4xui8>) -> !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_bitcast_and_back__onward(
// CHECK-NEXT: stablehlo.bitcast_convert
// CHECK-NEXT: stablehlo.bitcast_convert
// CHECK-NEXT: func.return
func.func @no_bitcast_and_back__onward(%x: !floats) -> !ints {
  %0 = stablehlo.bitcast_convert %x : (!floats) -> !naturals
  %1 = stablehlo.bitcast_convert %0 : (!naturals) -> !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @real_of_complex(
// CHECK-NEXT: func.return %x
func.func @real_of_complex(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.complex %x, %y : (!floats, !floats) -> !complexes
  %1 = stablehlo.real %0 : (!complexes) -> !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_real_of_complex__argument(
// CHECK-NEXT: stablehlo.real
// CHECK-NEXT: func.return
func.func @no_real_of_complex__argument(%w: !complexes) -> !floats {
  %0 = stablehlo.real %w : (!complexes) -> !floats
  func.return %0 : !floats
}

// CHECK-LABEL: @imag_of_complex(
// CHECK-NEXT: func.return %y
func.func @imag_of_complex(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.complex %x, %y : (!floats, !floats) -> !complexes
  %1 = stablehlo.imag %0 : (!complexes) -> !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_imag_of_complex__argument(
// CHECK-NEXT: stablehlo.imag
// CHECK-NEXT: func.return
func.func @no_imag_of_complex__argument(%w: !complexes) -> !floats {
  %0 = stablehlo.imag %w : (!complexes) -> !floats
  func.return %0 : !floats
}

// CHECK-LABEL: @complex_of_parts(
// CHECK-NEXT: func.return %w
func.func @complex_of_parts(%w: !complexes) -> !complexes {
  %0 = stablehlo.real %w : (!complexes) -> !floats
  %1 = stablehlo.imag %w : (!complexes) -> !floats
  %2 = stablehlo.complex %0, %1 : (!floats, !floats) -> !complexes
  func.return %2 : !complexes
}

// CHECK-LABEL: @no_complex_of_parts__swapped(
// CHECK-NEXT: stablehlo.imag
// CHECK-NEXT: stablehlo.real
// CHECK-NEXT: stablehlo.complex
// CHECK-NEXT: func.return
func.func @no_complex_of_parts__swapped(%w: !complexes) -> !complexes {
  %0 = stablehlo.imag %w : (!complexes) -> !floats
  %1 = stablehlo.real %w : (!complexes) -> !floats
  %2 = stablehlo.complex %0, %1 : (!floats, !floats) -> !complexes
  func.return %2 : !complexes
}
