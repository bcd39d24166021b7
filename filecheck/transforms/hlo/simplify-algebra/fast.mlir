// The rules that fire under `fast` alone. Each declines by default.
// A function is named after the rule that fires in it, or with `no_` after one that declines.
// tests/test_rules.py also runs each of them, before and after the pass.
// RUN: tfopt --simplify-algebra %s | filecheck %s --check-prefixes=CHECK,DEFAULT
// RUN: tfopt --simplify-algebra --numerics fast %s | filecheck %s --check-prefixes=CHECK,FAST

!floats = tensor<2048xf32>
!ints = tensor<2048xi32>
!bools = tensor<2048xi1>

// CHECK-LABEL: @times_zero(
// DEFAULT-NEXT: stablehlo.constant
// DEFAULT-NEXT: stablehlo.multiply
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.constant dense<0.0>
// FAST-NEXT: func.return [[A]]
func.func @times_zero(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<0.0> : !floats
  %1 = stablehlo.multiply %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @times_predicate(
// DEFAULT-NEXT: stablehlo.convert
// DEFAULT-NEXT: stablehlo.multiply
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.constant dense<0.0>
// FAST-NEXT: [[B:%\w+]] = stablehlo.select %p, %x, [[A]]
// FAST-NEXT: func.return [[B]]
func.func @times_predicate(%x: !floats, %p: !bools) -> !floats {
  %0 = stablehlo.convert %p : (!bools) -> !floats
  %1 = stablehlo.multiply %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @add_constants(
// DEFAULT-NEXT: stablehlo.constant
// DEFAULT-NEXT: stablehlo.add
// DEFAULT-NEXT: stablehlo.constant
// DEFAULT-NEXT: stablehlo.add
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.constant dense<-2.0>
// FAST-NEXT: [[B:%\w+]] = stablehlo.add %x, [[A]]
// FAST-NEXT: func.return [[B]]
func.func @add_constants(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<1.0> : !floats
  %1 = stablehlo.add %x, %0 : !floats
  %2 = stablehlo.constant dense<3.0> : !floats
  %3 = stablehlo.subtract %1, %2 : !floats
  func.return %3 : !floats
}

// CHECK-LABEL: @common_factor(
// DEFAULT-NEXT: stablehlo.multiply
// DEFAULT-NEXT: stablehlo.multiply
// DEFAULT-NEXT: stablehlo.add
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.add %x, %y
// FAST-NEXT: [[B:%\w+]] = stablehlo.multiply [[A]], %z
// FAST-NEXT: func.return [[B]]
func.func @common_factor(%x: !floats, %y: !floats, %z: !floats) -> !floats {
  %0 = stablehlo.multiply %x, %z : !floats
  %1 = stablehlo.multiply %y, %z : !floats
  %2 = stablehlo.add %0, %1 : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @divide_quotient(
// DEFAULT-NEXT: stablehlo.divide
// DEFAULT-NEXT: stablehlo.divide
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.multiply %y, %z
// FAST-NEXT: [[B:%\w+]] = stablehlo.divide %x, [[A]]
// FAST-NEXT: func.return [[B]]
func.func @divide_quotient(%x: !floats, %y: !floats, %z: !floats) -> !floats {
  %0 = stablehlo.divide %x, %y : !floats
  %1 = stablehlo.divide %0, %z : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_divide_quotient__integer(
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: func.return
func.func @no_divide_quotient__integer(%i: !ints, %j: !ints, %k: !ints) -> !ints {
  %0 = stablehlo.divide %i, %j : !ints
  %1 = stablehlo.divide %0, %k : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @divide_by_quotient(
// DEFAULT-NEXT: stablehlo.divide
// DEFAULT-NEXT: stablehlo.divide
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.multiply %x, %z
// FAST-NEXT: [[B:%\w+]] = stablehlo.divide [[A]], %y
// FAST-NEXT: func.return [[B]]
func.func @divide_by_quotient(%x: !floats, %y: !floats, %z: !floats) -> !floats {
  %0 = stablehlo.divide %y, %z : !floats
  %1 = stablehlo.divide %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_divide_by_quotient__integer(
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: func.return
func.func @no_divide_by_quotient__integer(%i: !ints, %j: !ints, %k: !ints) -> !ints {
  %0 = stablehlo.divide %j, %k : !ints
  %1 = stablehlo.divide %i, %0 : !ints
  func.return %1 : !ints
}

// CHECK-LABEL: @divide_by_constant(
// DEFAULT-NEXT: stablehlo.constant
// DEFAULT-NEXT: stablehlo.divide
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.constant dense<0.020408163>
// FAST-NEXT: [[B:%\w+]] = stablehlo.multiply %x, [[A]]
// FAST-NEXT: func.return [[B]]
func.func @divide_by_constant(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<49.0> : !floats
  %1 = stablehlo.divide %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_divide_by_constant__zero(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: func.return
func.func @no_divide_by_constant__zero(%x: !floats) -> !floats {
  %0 = stablehlo.constant dense<0.0> : !floats
  %1 = stablehlo.divide %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @divide_by_broadcast(
// DEFAULT-NEXT: stablehlo.broadcast_in_dim
// DEFAULT-NEXT: stablehlo.divide
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.constant dense<1.0>
// FAST-NEXT: [[B:%\w+]] = stablehlo.divide [[A]], %y
// FAST-NEXT: [[C:%\w+]] = stablehlo.broadcast_in_dim [[B]], dims = [0]
// FAST-NEXT: [[D:%\w+]] = stablehlo.multiply %x, [[C]]
// FAST-NEXT: func.return [[D]]
func.func @divide_by_broadcast(%x: tensor<2x3xf32>, %y: tensor<2xf32>) -> tensor<2x3xf32> {
  %0 = stablehlo.broadcast_in_dim %y, dims = [0] : (tensor<2xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.divide %x, %0 : tensor<2x3xf32>
  func.return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @log_of_rsqrt(
// DEFAULT-NEXT: stablehlo.rsqrt
// DEFAULT-NEXT: stablehlo.log
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.log %x
// FAST-NEXT: [[B:%\w+]] = stablehlo.constant dense<-0.5>
// FAST-NEXT: [[C:%\w+]] = stablehlo.multiply [[A]], [[B]]
// FAST-NEXT: func.return [[C]]
func.func @log_of_rsqrt(%x: !floats) -> !floats {
  %0 = stablehlo.rsqrt %x : !floats
  %1 = stablehlo.log %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @sqrt_of_square(
// DEFAULT-NEXT: stablehlo.multiply
// DEFAULT-NEXT: stablehlo.sqrt
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.abs %x
// FAST-NEXT: func.return [[A]]
func.func @sqrt_of_square(%x: !floats) -> !floats {
  %0 = stablehlo.multiply %x, %x : !floats
  %1 = stablehlo.sqrt %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @no_sqrt_of_square__two_factors(
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.sqrt
// CHECK-NEXT: func.return
func.func @no_sqrt_of_square__two_factors(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.multiply %x, %y : !floats
  %1 = stablehlo.sqrt %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @log_of_exp(
// DEFAULT-NEXT: stablehlo.exponential
// DEFAULT-NEXT: stablehlo.log
// DEFAULT-NEXT: func.return
// FAST-NEXT: func.return %x
func.func @log_of_exp(%x: !floats) -> !floats {
  %0 = stablehlo.exponential %x : !floats
  %1 = stablehlo.log %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @log_of_power(
// DEFAULT-NEXT: stablehlo.power
// DEFAULT-NEXT: stablehlo.log
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.constant dense<0.0>
// FAST-NEXT: [[B:%\w+]] = stablehlo.compare EQ, %y, [[A]]
// FAST-NEXT: [[C:%\w+]] = stablehlo.abs %x
// FAST-NEXT: [[D:%\w+]] = stablehlo.log [[C]]
// FAST-NEXT: [[E:%\w+]] = stablehlo.multiply [[D]], %y
// FAST-NEXT: [[F:%\w+]] = stablehlo.constant dense<0.0>
// FAST-NEXT: [[G:%\w+]] = stablehlo.select [[B]], [[F]], [[E]]
// FAST-NEXT: func.return [[G]]
func.func @log_of_power(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.power %x, %y : !floats
  %1 = stablehlo.log %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @multiply_exps(
// DEFAULT-NEXT: stablehlo.exponential
// DEFAULT-NEXT: stablehlo.exponential
// DEFAULT-NEXT: stablehlo.multiply
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.add %x, %y
// FAST-NEXT: [[B:%\w+]] = stablehlo.exponential [[A]]
// FAST-NEXT: func.return [[B]]
func.func @multiply_exps(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.exponential %x : !floats
  %1 = stablehlo.exponential %y : !floats
  %2 = stablehlo.multiply %0, %1 : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @no_multiply_exps__shared(
// CHECK-NEXT: stablehlo.exponential
// CHECK-NEXT: stablehlo.exponential
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_multiply_exps__shared(%x: !floats, %y: !floats) -> (!floats, !floats) {
  %0 = stablehlo.exponential %x : !floats
  %1 = stablehlo.exponential %y : !floats
  %2 = stablehlo.multiply %0, %1 : !floats
  func.return %2, %0 : !floats, !floats
}

// CHECK-LABEL: @divide_exps(
// DEFAULT-NEXT: stablehlo.exponential
// DEFAULT-NEXT: stablehlo.exponential
// DEFAULT-NEXT: stablehlo.divide
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.subtract %x, %y
// FAST-NEXT: [[B:%\w+]] = stablehlo.exponential [[A]]
// FAST-NEXT: func.return [[B]]
func.func @divide_exps(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.exponential %x : !floats
  %1 = stablehlo.exponential %y : !floats
  %2 = stablehlo.divide %0, %1 : !floats
  func.return %2 : !floats
}

// CHECK-LABEL: @divide_by_exp(
// DEFAULT-NEXT: stablehlo.exponential
// DEFAULT-NEXT: stablehlo.divide
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.negate %y
// FAST-NEXT: [[B:%\w+]] = stablehlo.exponential [[A]]
// FAST-NEXT: [[C:%\w+]] = stablehlo.multiply %x, [[B]]
// FAST-NEXT: func.return [[C]]
func.func @divide_by_exp(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.exponential %y : !floats
  %1 = stablehlo.divide %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @power_of_exp(
// DEFAULT-NEXT: stablehlo.exponential
// DEFAULT-NEXT: stablehlo.power
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.multiply %x, %y
// FAST-NEXT: [[B:%\w+]] = stablehlo.exponential [[A]]
// FAST-NEXT: func.return [[B]]
func.func @power_of_exp(%x: !floats, %y: !floats) -> !floats {
  %0 = stablehlo.exponential %x : !floats
  %1 = stablehlo.power %0, %y : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @divide_by_power(
// DEFAULT-NEXT: stablehlo.power
// DEFAULT-NEXT: stablehlo.divide
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.negate %z
// FAST-NEXT: [[B:%\w+]] = stablehlo.power %y, [[A]]
// FAST-NEXT: [[C:%\w+]] = stablehlo.multiply %x, [[B]]
// FAST-NEXT: func.return [[C]]
func.func @divide_by_power(%x: !floats, %y: !floats, %z: !floats) -> !floats {
  %0 = stablehlo.power %y, %z : !floats
  %1 = stablehlo.divide %x, %0 : !floats
  func.return %1 : !floats
}

// CHECK-LABEL: @always_at_least_zero(
// DEFAULT-NEXT: stablehlo.abs
// DEFAULT-NEXT: stablehlo.constant
// DEFAULT-NEXT: stablehlo.compare
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.constant dense<true>
// FAST-NEXT: func.return [[A]]
func.func @always_at_least_zero(%x: !floats) -> !bools {
  %0 = stablehlo.abs %x : !floats
  %1 = stablehlo.constant dense<0.0> : !floats
  %2 = stablehlo.compare GE, %0, %1 : (!floats, !floats) -> !bools
  func.return %2 : !bools
}

// CHECK-LABEL: @no_always_at_least_zero__any_sign(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: func.return
func.func @no_always_at_least_zero__any_sign(%x: !floats) -> !bools {
  %0 = stablehlo.constant dense<0.0> : !floats
  %1 = stablehlo.compare GE, %x, %0 : (!floats, !floats) -> !bools
  func.return %1 : !bools
}

// CHECK-LABEL: @sum_of_sums(
// DEFAULT-NEXT: stablehlo.constant
// DEFAULT-NEXT: stablehlo.reduce
// DEFAULT-NEXT: stablehlo.reduce
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.constant dense<0.0>
// FAST-NEXT: [[B:%\w+]] = stablehlo.reduce(%x init: [[A]]) applies stablehlo.add across dimensions = [0, 1]
// FAST-NEXT: func.return [[B]]
func.func @sum_of_sums(%x: tensor<2x3x4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.constant dense<0.0> : tensor<f32>
  %1 = stablehlo.reduce(%x init: %0) applies stablehlo.add across dimensions = [1] : (tensor<2x3x4xf32>, tensor<f32>) -> tensor<2x4xf32>
  %2 = stablehlo.reduce(%1 init: %0) applies stablehlo.add across dimensions = [0] : (tensor<2x4xf32>, tensor<f32>) -> tensor<4xf32>
  func.return %2 : tensor<4xf32>
}

// CHECK-LABEL: @no_sum_of_sums__counted_initial(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: func.return
func.func @no_sum_of_sums__counted_initial(%x: tensor<2x3x4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.constant dense<1.0> : tensor<f32>
  %1 = stablehlo.reduce(%x init: %0) applies stablehlo.add across dimensions = [1] : (tensor<2x3x4xf32>, tensor<f32>) -> tensor<2x4xf32>
  %2 = stablehlo.reduce(%1 init: %0) applies stablehlo.add across dimensions = [0] : (tensor<2x4xf32>, tensor<f32>) -> tensor<4xf32>
  func.return %2 : tensor<4xf32>
}

// CHECK-LABEL: @scale_before_sum(
// DEFAULT-NEXT: stablehlo.constant
// DEFAULT-NEXT: stablehlo.reduce
// DEFAULT-NEXT: stablehlo.multiply
// DEFAULT-NEXT: func.return
// FAST-NEXT: [[A:%\w+]] = stablehlo.broadcast_in_dim %y, dims = [0]
// FAST-NEXT: [[B:%\w+]] = stablehlo.multiply %x, [[A]]
// FAST-NEXT: [[C:%\w+]] = stablehlo.constant dense<0.0>
// FAST-NEXT: [[D:%\w+]] = stablehlo.reduce([[B]] init: [[C]]) applies stablehlo.add across dimensions = [1]
// FAST-NEXT: func.return [[D]]
func.func @scale_before_sum(%x: tensor<2x3xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.constant dense<0.0> : tensor<f32>
  %1 = stablehlo.reduce(%x init: %0) applies stablehlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = stablehlo.multiply %1, %y : tensor<2xf32>
  func.return %2 : tensor<2xf32>
}

// CHECK-LABEL: @no_scale_before_sum__maximum(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_scale_before_sum__maximum(%x: tensor<2x3xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.constant dense<0.0> : tensor<f32>
  %1 = stablehlo.reduce(%x init: %0) applies stablehlo.maximum across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = stablehlo.multiply %1, %y : tensor<2xf32>
  func.return %2 : tensor<2xf32>
}

// CHECK-LABEL: @no_scale_before_sum__other_initial(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_scale_before_sum__other_initial(%x: tensor<2x3xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.constant dense<1.0> : tensor<f32>
  %1 = stablehlo.reduce(%x init: %0) applies stablehlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = stablehlo.multiply %1, %y : tensor<2xf32>
  func.return %2 : tensor<2xf32>
}

// CHECK-LABEL: @no_scale_before_sum__computed_factor(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.reduce
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: func.return
func.func @no_scale_before_sum__computed_factor(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> tensor<2xf32> {
  %0 = stablehlo.constant dense<0.0> : tensor<f32>
  %1 = stablehlo.reduce(%x init: %0) applies stablehlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = stablehlo.constant dense<0.0> : tensor<f32>
  %3 = stablehlo.reduce(%y init: %2) applies stablehlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  %4 = stablehlo.multiply %1, %3 : tensor<2xf32>
  func.return %4 : tensor<2xf32>
}
