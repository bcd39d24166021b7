// RUN: tfopt --target avx2 --lower-to llvm --export-c-functions=prefix=Net %s | tfopt | filecheck %s

// Only the header's functions are visible outside, and the pool is replaced by the caller's hook.
// CHECK:     llvm.mlir.global private constant @data.0
// CHECK:     llvm.func internal @tfopt_parallel_for(
// CHECK:     llvm.call_indirect
// CHECK:     llvm.func internal @main.Net(
// CHECK:     llvm.func internal @tfopt_main.Net(
// CHECK:     llvm.func @Net_run_parallel(
// CHECK:     llvm.call @tfopt_main.Net(
// CHECK:     llvm.func @Net_run(
// CHECK:     llvm.func @Net_error(
// CHECK-NOT: llvm.func
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %w = stablehlo.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %y = stablehlo.multiply %x, %w : tensor<3xf32>
  func.return %y : tensor<3xf32>
}
