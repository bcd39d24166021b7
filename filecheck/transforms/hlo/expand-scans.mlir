// The order within one reduction is the back end's choice, so this fires even under `exact`.
// RUN: tfopt --expand-scans --numerics exact %s | filecheck %s

!f = tensor<f32>

// One loop runs down 32 blocks side by side, and another down their totals.
// CHECK-LABEL: @prefixes(
// CHECK:       stablehlo.while({{.*}} tensor<1x32xf32>, tensor<32x32xf32>
// CHECK:       stablehlo.while({{.*}} tensor<1xf32>, tensor<31xf32>
// CHECK-NOT:   stablehlo.while
// CHECK-NOT:   stablehlo.reduce_window
func.func @prefixes(%x: tensor<1024xf32>) -> tensor<1024xf32> {
  %zero = stablehlo.constant dense<0.0> : !f
  %y = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 1024>, padding = dense<[[1023, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: !f, %b: !f):
    %sum = stablehlo.add %a, %b : !f
    stablehlo.return %sum : !f
  }) : (tensor<1024xf32>, !f) -> tensor<1024xf32>
  func.return %y : tensor<1024xf32>
}

// CHECK-LABEL: @suffixes(
// CHECK:       stablehlo.reverse %x
// CHECK:       stablehlo.while
// CHECK:       stablehlo.reverse
func.func @suffixes(%x: tensor<20xf32>) -> tensor<20xf32> {
  %zero = stablehlo.constant dense<0.0> : !f
  %y = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 20>, padding = dense<[[0, 19]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: !f, %b: !f):
    %sum = stablehlo.add %a, %b : !f
    stablehlo.return %sum : !f
  }) : (tensor<20xf32>, !f) -> tensor<20xf32>
  func.return %y : tensor<20xf32>
}

// CHECK-LABEL: @a_short_axis_stays(
// CHECK:       stablehlo.reduce_window
func.func @a_short_axis_stays(%x: tensor<16xf32>) -> tensor<16xf32> {
  %zero = stablehlo.constant dense<0.0> : !f
  %y = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 16>, padding = dense<[[15, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: !f, %b: !f):
    %sum = stablehlo.add %a, %b : !f
    stablehlo.return %sum : !f
  }) : (tensor<16xf32>, !f) -> tensor<16xf32>
  func.return %y : tensor<16xf32>
}

// CHECK-LABEL: @a_moving_sum_stays(
// CHECK:       stablehlo.reduce_window
func.func @a_moving_sum_stays(%x: tensor<64xf32>) -> tensor<64xf32> {
  %zero = stablehlo.constant dense<0.0> : !f
  %y = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 32>, padding = dense<[[31, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: !f, %b: !f):
    %sum = stablehlo.add %a, %b : !f
    stablehlo.return %sum : !f
  }) : (tensor<64xf32>, !f) -> tensor<64xf32>
  func.return %y : tensor<64xf32>
}
