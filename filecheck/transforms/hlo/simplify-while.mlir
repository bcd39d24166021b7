// RUN: tfopt --simplify-while --numerics exact %s | filecheck %s

!i = tensor<i32>
!p = tensor<i1>
!v = tensor<4xf32>
!byte = tensor<i8>

// CHECK-LABEL: @no_trips(
// CHECK-NEXT:  func.return %x
func.func @no_trips(%x: !v) -> !v {
  %one = stablehlo.constant dense<1> : !i
  %r:2 = stablehlo.while(%n = %one, %y = %x) : !i, !v cond {
    %go = stablehlo.compare LT, %n, %one : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %m = stablehlo.add %n, %one : !i
    %z = stablehlo.negate %y : !v
    stablehlo.return %m, %z : !i, !v
  }
  func.return %r#1 : !v
}

// CHECK-LABEL: @one_trip(
// CHECK-NEXT:  %z = stablehlo.negate %x
// CHECK-NEXT:  func.return %z
func.func @one_trip(%x: !v) -> !v {
  %one = stablehlo.constant dense<1> : !i
  %r:2 = stablehlo.while(%n = %one, %y = %x) : !i, !v cond {
    %go = stablehlo.compare GE, %n, %one : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %m = stablehlo.subtract %n, %one : !i
    %z = stablehlo.negate %y : !v
    stablehlo.return %m, %z : !i, !v
  }
  func.return %r#1 : !v
}

// CHECK-LABEL: @perhaps_one_trip(
// CHECK:       stablehlo.while
func.func @perhaps_one_trip(%x: !v, %fed: !i) -> !v {
  %zero = stablehlo.constant dense<0> : !i
  %one = stablehlo.constant dense<1> : !i
  %limit = stablehlo.minimum %fed, %one : !i
  %r:2 = stablehlo.while(%n = %zero, %y = %x) : !i, !v cond {
    %go = stablehlo.compare LT, %n, %limit : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %m = stablehlo.add %n, %one : !i
    %z = stablehlo.negate %y : !v
    stablehlo.return %m, %z : !i, !v
  }
  func.return %r#1 : !v
}

// %w never changes, nothing needs %idle, and %twin counts as %n does. %a and %b change places.
// CHECK-LABEL: @state(
// CHECK:       [[R:%\w+]], [[A:%\w+]], %{{\w+}} = stablehlo.while(%n = %zero, %a = %x, %b = %y) :
// CHECK-NOT:   stablehlo.exponential
// CHECK:       stablehlo.multiply %a, %x
// CHECK:       func.return %x, [[R]], [[A]]
func.func @state(%x: !v, %y: !v) -> (!v, !i, !v) {
  %zero = stablehlo.constant dense<0> : !i
  %one = stablehlo.constant dense<1> : !i
  %three = stablehlo.constant dense<3> : !i
  %r:6 = stablehlo.while(%n = %zero, %w = %x, %idle = %x, %twin = %zero, %a = %x, %b = %y) : !i, !v, !v, !i, !v, !v cond {
    %go = stablehlo.compare LT, %n, %three : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %m = stablehlo.add %n, %one : !i
    %grown = stablehlo.exponential %idle : !v
    %counted = stablehlo.add %one, %twin : !i
    %scaled = stablehlo.multiply %a, %w : !v
    stablehlo.return %m, %w, %grown, %counted, %b, %scaled : !i, !v, !v, !i, !v, !v
  }
  func.return %r#1, %r#3, %r#4 : !v, !i, !v
}

// CHECK-LABEL: @idle_state_that_passes_through_an_inner_loop(
// CHECK-NOT:   tensor<4xf32>,
// CHECK:       stablehlo.while(%n = %one) :
// CHECK:       stablehlo.while(%k = %n) :
func.func @idle_state_that_passes_through_an_inner_loop(%x: !v) -> !i {
  %one = stablehlo.constant dense<1> : !i
  %nine = stablehlo.constant dense<9> : !i
  %r:2 = stablehlo.while(%n = %one, %y = %x) : !i, !v cond {
    %go = stablehlo.compare LT, %n, %nine : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %s:2 = stablehlo.while(%k = %n, %z = %y) : !i, !v cond {
      %go = stablehlo.compare LT, %k, %nine : (!i, !i) -> !p
      stablehlo.return %go : !p
    } do {
      %doubled = stablehlo.add %k, %k : !i
      %negated = stablehlo.negate %z : !v
      stablehlo.return %doubled, %negated : !i, !v
    }
    stablehlo.return %s#0, %s#1 : !i, !v
  }
  func.return %r#0 : !i
}

// As JAX indexes in a reversed scan.
// CHECK-LABEL: @an_index_that_is_never_negative(
// CHECK:       %place = stablehlo.subtract %three, %n
// CHECK-NEXT:  stablehlo.add %sum, %place
func.func @an_index_that_is_never_negative(%x: !i) -> !i {
  %zero = stablehlo.constant dense<0> : !i
  %one = stablehlo.constant dense<1> : !i
  %three = stablehlo.constant dense<3> : !i
  %four = stablehlo.constant dense<4> : !i
  %r:2 = stablehlo.while(%n = %zero, %sum = %x) : !i, !i cond {
    %go = stablehlo.compare LT, %n, %four : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %m = stablehlo.add %n, %one : !i
    %place = stablehlo.subtract %three, %n : !i
    %negative = stablehlo.compare LT, %place, %zero : (!i, !i) -> !p
    %wrapped = stablehlo.add %place, %four : !i
    %index = stablehlo.select %negative, %wrapped, %place : !p, !i
    %next = stablehlo.add %sum, %index : !i
    stablehlo.return %m, %next : !i, !i
  }
  func.return %r#1 : !i
}

// CHECK-LABEL: @an_index_that_is_negative_on_the_last_trip(
// CHECK:       stablehlo.select
func.func @an_index_that_is_negative_on_the_last_trip(%x: !i) -> !i {
  %zero = stablehlo.constant dense<0> : !i
  %one = stablehlo.constant dense<1> : !i
  %three = stablehlo.constant dense<3> : !i
  %four = stablehlo.constant dense<4> : !i
  %r:2 = stablehlo.while(%n = %zero, %sum = %x) : !i, !i cond {
    %go = stablehlo.compare LE, %n, %four : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %m = stablehlo.add %n, %one : !i
    %place = stablehlo.subtract %three, %n : !i
    %negative = stablehlo.compare LT, %place, %zero : (!i, !i) -> !p
    %wrapped = stablehlo.add %place, %four : !i
    %index = stablehlo.select %negative, %wrapped, %place : !p, !i
    %next = stablehlo.add %sum, %index : !i
    stablehlo.return %m, %next : !i, !i
  }
  func.return %r#1 : !i
}

// CHECK-LABEL: @a_bound_that_is_not_known(
// CHECK-NOT:   stablehlo.select
// CHECK:       stablehlo.add %sum, %n
func.func @a_bound_that_is_not_known(%limit: !i) -> !i {
  %zero = stablehlo.constant dense<0> : !i
  %one = stablehlo.constant dense<1> : !i
  %four = stablehlo.constant dense<4> : !i
  %r:2 = stablehlo.while(%n = %zero, %sum = %zero) : !i, !i cond {
    %go = stablehlo.compare GT, %limit, %n : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %m = stablehlo.add %n, %one : !i
    %negative = stablehlo.compare LT, %n, %zero : (!i, !i) -> !p
    %wrapped = stablehlo.add %n, %four : !i
    %index = stablehlo.select %negative, %wrapped, %n : !p, !i
    %next = stablehlo.add %sum, %index : !i
    stablehlo.return %m, %next : !i, !i
  }
  func.return %r#1 : !i
}

// The counter goes 0, 100, -56, 44, -112, -12, 88, -68, 32, -124, -24, 76, -80, 20, 120.
// CHECK-LABEL: @a_counter_that_wraps_round(
// CHECK:       %negative = stablehlo.compare
func.func @a_counter_that_wraps_round(%x: !i) -> !i {
  %zero = stablehlo.constant dense<0> : !byte
  %step = stablehlo.constant dense<100> : !byte
  %limit = stablehlo.constant dense<110> : !byte
  %r:2 = stablehlo.while(%n = %zero, %sum = %x) : !byte, !i cond {
    %go = stablehlo.compare LT, %n, %limit : (!byte, !byte) -> !p
    stablehlo.return %go : !p
  } do {
    %m = stablehlo.add %n, %step : !byte
    %negative = stablehlo.compare LT, %n, %zero : (!byte, !byte) -> !p
    %count = stablehlo.convert %negative : (!p) -> !i
    %next = stablehlo.add %sum, %count : !i
    stablehlo.return %m, %next : !byte, !i
  }
  func.return %r#1 : !i
}
