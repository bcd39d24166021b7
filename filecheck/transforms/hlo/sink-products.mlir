// RUN: tfopt --sink-products %s | filecheck %s
// RUN: tfopt --sink-products --numerics exact %s | filecheck %s --check-prefix=EXACT

// EXACT-NOT:   stablehlo.dynamic_update_slice

!row = tensor<32xf32>
!sum = tensor<32x32xf32>

// CHECK-LABEL: @outer_products_are_summed_at_once(
// CHECK:       stablehlo.while
// CHECK-NOT:   tensor<32x32xf32>
// CHECK-COUNT-2: stablehlo.dynamic_update_slice
// CHECK:       [[ALL:%\w+]] = stablehlo.dot_general {{.*}} contracting_dims = [0] x [0] : (tensor<20x32xf32>, tensor<20x32xf32>)
// CHECK-NEXT:  stablehlo.add %start, [[ALL]]
func.func @outer_products_are_summed_at_once(%first: !row, %start: !sum) -> !sum {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %end = stablehlo.constant dense<20> : tensor<i32>
  %r:3 = stablehlo.while(%i = %zero, %h = %first, %total = %start) : tensor<i32>, !row, !sum cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %g = stablehlo.tanh %h : !row
    %outer = stablehlo.dot_general %h, %g, contracting_dims = [] x [] : (!row, !row) -> !sum
    %sum = stablehlo.add %total, %outer : !sum
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %g, %sum : tensor<i32>, !row, !sum
  }
  func.return %r#2 : !sum
}

// CHECK-LABEL: @the_loop_reads_its_sum(
// CHECK-NOT:   stablehlo.dynamic_update_slice
// CHECK:       stablehlo.add %total, %outer
func.func @the_loop_reads_its_sum(%first: !row, %start: !sum) -> !sum {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %end = stablehlo.constant dense<20> : tensor<i32>
  %r:3 = stablehlo.while(%i = %zero, %h = %first, %total = %start) : tensor<i32>, !row, !sum cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %g = stablehlo.dot_general %h, %total, contracting_dims = [0] x [0] : (!row, !sum) -> !row
    %outer = stablehlo.dot_general %h, %g, contracting_dims = [] x [] : (!row, !row) -> !sum
    %sum = stablehlo.add %total, %outer : !sum
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %g, %sum : tensor<i32>, !row, !sum
  }
  func.return %r#2 : !sum
}
