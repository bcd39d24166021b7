// RUN: tfopt --lower-loop-to-llvm --target sse2 %s | filecheck %s

!buffer = memref<64xf32>

builtin.module attributes {tfopt.arena_bytes = 0 : i64, tfopt.type = (tensor<64xf32>) -> tensor<64xf32>} {
  // LLVM would call a slow routine for an FMA on a target without the instruction.
  // CHECK-LABEL: llvm.func internal @tfopt.without_fma(
  // CHECK:       [[PRODUCT:%\w+]] = llvm.fmul {{.*}} : vector<4xf32>
  // CHECK-NEXT:  llvm.fadd [[PRODUCT]],
  // CHECK:       llvm.cond_br
  // CHECK-NOT:   parallel_for
  // CHECK:       llvm.return
  func.func private @without_fma(%x: !buffer, %y: !buffer) {
    loop.parallel (%i to 16) {
      %v = loop.load %x[%i * 4] : !buffer, vector<4xf32>
      %r = loop.fma %v, %v, %v : vector<4xf32>
      loop.store %r, %y[%i * 4] : !buffer, vector<4xf32>
    }
    func.return
  }

  // The division waits for the branch. The product does not, since both choices need it.
  // CHECK-LABEL: llvm.func internal @tfopt.rare_work_waits.rare1(
  // CHECK-NOT:   llvm.fmul
  // CHECK:       llvm.fdiv
  // CHECK-LABEL: llvm.func internal @tfopt.rare_work_waits(
  // CHECK-NOT:   llvm.fdiv
  // CHECK:       llvm.fmul
  // CHECK-NOT:   llvm.fdiv
  // CHECK:       llvm.vector.reduce.or.v4i1
  // CHECK:       llvm.cond_br
  // CHECK:       llvm.call @tfopt.rare_work_waits.rare1(
  // CHECK:       llvm.store
  func.func private @rare_work_waits(%x: !buffer, %y: !buffer) {
    %v = loop.load %x[0] : !buffer, vector<4xf32>
    %square = loop.mul %v, %v : vector<4xf32>
    %ratio = loop.div %v, %square : vector<4xf32>
    %less = loop.compare lt %square, %v : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
    %r = loop.rarely %less, %ratio, %square
      : (vector<4xi1>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    loop.store %r, %y[0] : !buffer, vector<4xf32>
    func.return
  }

  // CHECK-LABEL: llvm.func internal @tfopt.ragged(
  // CHECK:       llvm.masked.load.v4f32
  // CHECK:       llvm.store {{.*}} : vector<3xf32>
  func.func private @ragged(%x: !buffer, %y: !buffer) {
    %v = loop.load %x[61] : !buffer, vector<3xf32>
    loop.store %v, %y[61] : !buffer, vector<3xf32>
    func.return
  }

  // A task runs on another thread, so it sets the floating-point mode and restores it itself.
  // CHECK:       llvm.func internal [[TASK:@tfopt.main.task\d+]](
  // CHECK:       ldmxcsr
  // CHECK:       llvm.call @
  // CHECK:       ldmxcsr
  // CHECK:       llvm.func internal @tfopt.main(
  // CHECK:       [[ADDRESS:%\w+]] = llvm.mlir.addressof [[TASK]]
  // CHECK:       llvm.call @{{\w*}}parallel_for({{%\w+}}, [[ADDRESS]],
  func.func @main(%x: !buffer, %y: !buffer, %arena: memref<0xi8>) {
    loop.parallel (%i to 64 threads) {
      %v = loop.load %x[%i] : !buffer, f32
      loop.store %v, %y[%i] : !buffer, f32
    }
    func.return
  }

  // So does the entry point.
  // CHECK:     llvm.func @
  // CHECK:     ldmxcsr
  // CHECK:     llvm.call @tfopt.main(
  // CHECK:     ldmxcsr
  // CHECK-NOT: llvm.func
}
