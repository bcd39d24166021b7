// RUN: tfopt --pair-trips %s | filecheck %s

!grid = tensor<64x64xf32>

// CHECK-LABEL: @the_odd_trip_comes_first(
// CHECK:       stablehlo.reverse %first
// CHECK:       stablehlo.while
// CHECK-COUNT-2: stablehlo.reverse
func.func @the_odd_trip_comes_first(%first: !grid) -> !grid {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %end = stablehlo.constant dense<9> : tensor<i32>
  %r:2 = stablehlo.while(%i = %zero, %u = %first) : tensor<i32>, !grid cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %v = stablehlo.reverse %u, dims = [0] : !grid
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %v : tensor<i32>, !grid
  }
  func.return %r#1 : !grid
}

// CHECK-LABEL: @an_unknown_count(
// CHECK:       stablehlo.reverse
// CHECK-NOT:   stablehlo.reverse
func.func @an_unknown_count(%first: !grid, %end: tensor<i32>) -> !grid {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %r:2 = stablehlo.while(%i = %zero, %u = %first) : tensor<i32>, !grid cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %v = stablehlo.reverse %u, dims = [0] : !grid
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %v : tensor<i32>, !grid
  }
  func.return %r#1 : !grid
}

// CHECK-LABEL: @a_trip_that_works_in_place(
// CHECK:       stablehlo.tanh
// CHECK-NOT:   stablehlo.tanh
func.func @a_trip_that_works_in_place(%first: !grid) -> !grid {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %end = stablehlo.constant dense<9> : tensor<i32>
  %r:2 = stablehlo.while(%i = %zero, %u = %first) : tensor<i32>, !grid cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %v = stablehlo.tanh %u : !grid
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %v : tensor<i32>, !grid
  }
  func.return %r#1 : !grid
}
