// A pass leaves alone the stages that it does not apply to, so a pipeline can resume anywhere.
// Here every pass meets a module that has nothing left to lower.

// RUN: tfopt --lower-to llvm --target neon %s -o %t.mlir
// RUN: tfopt -O --lower-to llvm --target neon %t.mlir | diff %t.mlir -
// RUN: filecheck %s --input-file %t.mlir

// CHECK: llvm.fneg {{.*}} : vector<4xf32>
// CHECK: llvm.aarch64.set.fpcr
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = graph.Neg %x : (tensor<4xf32>) -> tensor<4xf32>
  func.return %y : tensor<4xf32>
}
