// RUN: tfopt --hoist-invariants --numerics exact %s | filecheck %s

!i = tensor<i32>
!p = tensor<i1>
!row = tensor<32xf32>
!square = tensor<32x32xf32>

// The broadcast is copied out for the product, and also stays for the sum.
// CHECK-LABEL: @invariants_leave(
// CHECK:       %e = stablehlo.exponential %b
// CHECK-NEXT:  [[WIDE:%\w+]] = stablehlo.broadcast_in_dim %e
// CHECK-NEXT:  %scaled = stablehlo.multiply %w, [[WIDE]]
// CHECK-NEXT:  stablehlo.while
// CHECK:       } do {
// CHECK:       [[INSIDE:%\w+]] = stablehlo.broadcast_in_dim %e
// CHECK-NEXT:  %product = stablehlo.multiply %y, %scaled
// CHECK-NEXT:  stablehlo.add %product, [[INSIDE]]
func.func @invariants_leave(%x: !square, %w: !square, %b: !row) -> !square {
  %one = stablehlo.constant dense<1> : !i
  %four = stablehlo.constant dense<4> : !i
  %r:2 = stablehlo.while(%n = %one, %y = %x) : !i, !square cond {
    %go = stablehlo.compare LT, %n, %four : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %m = stablehlo.add %n, %one : !i
    %e = stablehlo.exponential %b : !row
    %wide = stablehlo.broadcast_in_dim %e, dims = [1] : (!row) -> !square
    %scaled = stablehlo.multiply %w, %wide : !square
    %product = stablehlo.multiply %y, %scaled : !square
    %z = stablehlo.add %product, %wide : !square
    stablehlo.return %m, %z : !i, !square
  }
  func.return %r#1 : !square
}

// CHECK-LABEL: @what_would_grow_stays(
// CHECK:       stablehlo.while
// CHECK:       stablehlo.iota
// CHECK:       stablehlo.broadcast_in_dim
// CHECK:       %table = stablehlo.multiply
// CHECK:       %outer = stablehlo.dot_general
func.func @what_would_grow_stays(%x: !square, %b: !row) -> !square {
  %one = stablehlo.constant dense<1> : !i
  %four = stablehlo.constant dense<4> : !i
  %r:2 = stablehlo.while(%n = %one, %y = %x) : !i, !square cond {
    %go = stablehlo.compare LT, %n, %four : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %m = stablehlo.add %n, %one : !i
    %rows = stablehlo.iota dim = 0 : !square
    %wide = stablehlo.broadcast_in_dim %b, dims = [1] : (!row) -> !square
    %table = stablehlo.multiply %rows, %wide : !square
    %outer = stablehlo.dot_general %b, %b, contracting_dims = [] x [] : (!row, !row) -> !square
    %sum = stablehlo.add %y, %table : !square
    %z = stablehlo.add %sum, %outer : !square
    stablehlo.return %m, %z : !i, !square
  }
  func.return %r#1 : !square
}

// The inner loop is invariant too, but might not end.
// CHECK-LABEL: @out_of_two_loops(
// CHECK:       %e = stablehlo.exponential %x
// CHECK:       stablehlo.while
// CHECK:       } do {
// CHECK:       stablehlo.while
func.func @out_of_two_loops(%x: !row) -> !row {
  %one = stablehlo.constant dense<1> : !i
  %four = stablehlo.constant dense<4> : !i
  %r:2 = stablehlo.while(%n = %one, %y = %x) : !i, !row cond {
    %go = stablehlo.compare LT, %n, %four : (!i, !i) -> !p
    stablehlo.return %go : !p
  } do {
    %s:2 = stablehlo.while(%k = %one, %z = %x) : !i, !row cond {
      %go = stablehlo.compare LT, %k, %four : (!i, !i) -> !p
      stablehlo.return %go : !p
    } do {
      %j = stablehlo.add %k, %one : !i
      %e = stablehlo.exponential %x : !row
      %sum = stablehlo.add %z, %e : !row
      stablehlo.return %j, %sum : !i, !row
    }
    %m = stablehlo.add %n, %one : !i
    %total = stablehlo.add %y, %s#1 : !row
    stablehlo.return %m, %total : !i, !row
  }
  func.return %r#1 : !row
}
