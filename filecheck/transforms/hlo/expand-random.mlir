// RUN: tfopt --expand-random --numerics exact %s | filecheck %s

!f = tensor<f32>
!state = tensor<2xui64>

// Threefry makes two words of each counter. The loop that draws carries a count of the draws,
// and the one that does not is left as it was.
// CHECK-LABEL: @main(
// CHECK:       stablehlo.iota dim = 0 : tensor<3xui64>
// CHECK:       stablehlo.while({{.*}}) : tensor<ui64>, tensor<f32> cond
// CHECK-NOT:   stablehlo.rng
// CHECK:       stablehlo.while({{.*}}) : tensor<f32> cond
func.func @main(%state: !state, %a: !f, %b: !f) -> (tensor<6xui32>, !f) {
  %next, %bits = stablehlo.rng_bit_generator %state, algorithm = THREE_FRY : (!state) -> (!state, tensor<6xui32>)
  %shape = stablehlo.constant dense<> : tensor<0xi64>
  %walked = stablehlo.while(%x = %a) : !f cond {
    %more = stablehlo.compare LT, %x, %b : (!f, !f) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %y = stablehlo.rng %x, %b, %shape, distribution = NORMAL : (!f, !f, tensor<0xi64>) -> !f
    stablehlo.return %y : !f
  }
  %doubled = stablehlo.while(%x = %a) : !f cond {
    %more = stablehlo.compare LT, %x, %walked : (!f, !f) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %y = stablehlo.add %x, %x : !f
    stablehlo.return %y : !f
  }
  func.return %bits, %doubled : tensor<6xui32>, !f
}
