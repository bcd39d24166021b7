// RUN: tfopt --hoist-products --target avx2 %s | filecheck %s

!row = tensor<64xf32>
!weights = tensor<64x64xf32>
!steps = tensor<20x64xf32>

// CHECK-LABEL: @only_the_recurrent_product_stays(
// CHECK:       [[ALL:%\w+]] = stablehlo.dot_general %xs, %w, contracting_dims = [1] x [0] : {{.*}} -> tensor<20x64xf32>
// CHECK:       stablehlo.while
// CHECK-NOT:   stablehlo.dot_general
// CHECK:       stablehlo.dynamic_slice [[ALL]], %i,
// CHECK-NOT:   %w
// CHECK:       stablehlo.dot_general %h, %u, contracting_dims = [0] x [1]
func.func @only_the_recurrent_product_stays(%xs: !steps, %w: !weights, %u: !weights, %first: !row) -> !row {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %end = stablehlo.constant dense<20> : tensor<i32>
  %r:2 = stablehlo.while(%i = %zero, %h = %first) : tensor<i32>, !row cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %step = stablehlo.dynamic_slice %xs, %i, %zero, sizes = [1, 64] : (!steps, tensor<i32>, tensor<i32>) -> tensor<1x64xf32>
    %x = stablehlo.reshape %step : (tensor<1x64xf32>) -> !row
    %a = stablehlo.dot_general %x, %w, contracting_dims = [0] x [0] : (!row, !weights) -> !row
    %b = stablehlo.dot_general %u, %h, contracting_dims = [1] x [0] : (!weights, !row) -> !row
    %sum = stablehlo.add %a, %b : !row
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %sum : tensor<i32>, !row
  }
  func.return %r#1 : !row
}

// CHECK-LABEL: @the_loop_may_read_few_steps(
// CHECK-NOT:   stablehlo.dot_general
// CHECK:       stablehlo.while
// CHECK:       stablehlo.dot_general %x, %w
func.func @the_loop_may_read_few_steps(%xs: !steps, %w: !weights, %end: tensor<i32>, %first: !row) -> !row {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %r:2 = stablehlo.while(%i = %zero, %h = %first) : tensor<i32>, !row cond {
    %more = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %step = stablehlo.dynamic_slice %xs, %i, %zero, sizes = [1, 64] : (!steps, tensor<i32>, tensor<i32>) -> tensor<1x64xf32>
    %x = stablehlo.reshape %step : (tensor<1x64xf32>) -> !row
    %a = stablehlo.dot_general %x, %w, contracting_dims = [0] x [0] : (!row, !weights) -> !row
    %sum = stablehlo.add %a, %h : !row
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %sum : tensor<i32>, !row
  }
  func.return %r#1 : !row
}
