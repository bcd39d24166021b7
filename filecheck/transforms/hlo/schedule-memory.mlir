// RUN: tfopt --fuse --schedule-memory %s | filecheck %s

!wide = tensor<64x64xf32>
!tall = tensor<64x2xf32>

// Each large product is used up before the next is made.
// CHECK-LABEL: @lowers_the_peak(
// CHECK:       hlo.fusion(%x) {{.*}} -> tensor<64x64xf32>
// CHECK:       hlo.fusion({{.*}}) -> tensor<64x2xf32>
// CHECK:       hlo.fusion(%y) {{.*}} -> tensor<64x64xf32>
// CHECK:       hlo.fusion({{.*}}) -> tensor<64x2xf32>
func.func @lowers_the_peak(%x: !tall, %y: !tall) -> (!tall, !tall) {
  %xx = stablehlo.dot_general %x, %x, contracting_dims = [1] x [1] : (!tall, !tall) -> !wide
  %yy = stablehlo.dot_general %y, %y, contracting_dims = [1] x [1] : (!tall, !tall) -> !wide
  %a = stablehlo.dot_general %xx, %y, contracting_dims = [1] x [0] : (!wide, !tall) -> !tall
  %b = stablehlo.dot_general %yy, %x, contracting_dims = [1] x [0] : (!wide, !tall) -> !tall
  func.return %a, %b : !tall, !tall
}

// CHECK-LABEL: @reads_before_it_overwrites(
// CHECK:       stablehlo.exponential
// CHECK:       stablehlo.dot_general
// CHECK:       stablehlo.dynamic_update_slice
func.func @reads_before_it_overwrites(%x: !wide, %u: !tall, %i: tensor<i32>) -> (!wide, !wide) {
  %e = stablehlo.exponential %x : !wide
  %a = stablehlo.dynamic_update_slice %e, %u, %i, %i : (!wide, !tall, tensor<i32>, tensor<i32>) -> !wide
  %b = stablehlo.dot_general %e, %x, contracting_dims = [1] x [0] : (!wide, !wide) -> !wide
  func.return %a, %b : !wide, !wide
}

// CHECK-LABEL: @keeps_an_order_that_is_as_good(
// CHECK:       stablehlo.exponential
// CHECK:       stablehlo.tanh
func.func @keeps_an_order_that_is_as_good(%x: !wide, %y: !tall) -> (!wide, !tall) {
  %a = stablehlo.exponential %x : !wide
  %b = stablehlo.tanh %y : !tall
  func.return %a, %b : !wide, !tall
}
