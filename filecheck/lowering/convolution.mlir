// A convolution, a bias and a relu, through every stage. Each stage starts from the text that the
// one before it printed, and that text also runs.

// RUN: %python -c "import numpy; numpy.save(r'%t.npy', numpy.arange(1, 7, dtype='f4').reshape(1, 2, 3, 1))"
// DEFINE: %{run} = tfopt-run --input x=%t.npy
// DEFINE: %{check-values} = filecheck %s --check-prefix=VALUES
// RUN: %{run} %s | %{check-values}

// RUN: tfopt --lower-to hlo --target avx2 %s -o %t.hlo.mlir
// RUN: filecheck %s --check-prefix=HLO --input-file %t.hlo.mlir
// RUN: %{run} %t.hlo.mlir | %{check-values}

// RUN: tfopt --lower-to loop --target avx2 %t.hlo.mlir -o %t.loop.mlir
// RUN: filecheck %s --check-prefix=LOOP --input-file %t.loop.mlir
// RUN: %{run} %t.loop.mlir | %{check-values}

// Only the LLVM dialect is tied to a processor, so it is made once to check and once to run.
// RUN: tfopt --lower-to llvm --target avx2 %t.loop.mlir | filecheck %s --check-prefix=LLVM
// RUN: tfopt --lower-to llvm %t.loop.mlir | %{run} | %{check-values}

!image = tensor<1x2x3x1xf32>
!filter = tensor<2x2x1x8xf32>
!features = tensor<1x1x2x8xf32>

builtin.module attributes {tfopt.inputs = ["x"], tfopt.outputs = ["y"]} {
  func.func @main(%x: !image) -> !features {
    // Channels 0 to 3 pick a pixel of the window each, and 4 is their sum. 5 is its negation,
    // 6 is the right column less the left, and 7 is the top row less the bottom.
    %w = graph.Const {value = dense<[
      [[[1, 0, 0, 0, 1, -1, -1,  1]], [[0, 1, 0, 0, 1, -1, 1,  1]]],
      [[[0, 0, 1, 0, 1, -1, -1, -1]], [[0, 0, 0, 1, 1, -1, 1, -1]]]
    ]> : !filter} : () -> !filter
    %b = graph.Const {value = dense<[0, 10, 20, 30, 0, 14, 1, 0]> : tensor<8xf32>} : () -> tensor<8xf32>
    %product = graph.Conv2D %x, %w {strides = array<i64: 1, 1, 1, 1>, padding = "VALID"} : (!image, !filter) -> !features
    %sum = graph.BiasAdd %product, %b : (!features, tensor<8xf32>) -> !features
    %y = graph.Relu %sum : (!features) -> !features
    func.return %y : !features
  }
}

// The image is [[1, 2, 3], [4, 5, 6]]. Before the bias, its two windows give
// [1, 2, 4, 5, 12, -12, 2, -6] and [2, 3, 5, 6, 16, -16, 2, -6].
// VALUES:      y: float32[1, 1, 2, 8]
// VALUES-NEXT: [ 1. 12. 24. 35. 12. 2. 3. 0.]
// VALUES-NEXT: [ 2. 13. 25. 36. 16. 0. 3. 0.]

// One kernel does all three.
// HLO-NOT: graph.
// HLO:     hlo.fusion
// HLO-NOT: hlo.fusion
// HLO:     stablehlo.convolution
// HLO-NOT: hlo.fusion
// HLO:     stablehlo.add
// HLO-NOT: hlo.fusion
// HLO:     stablehlo.maximum
// HLO-NOT: {{hlo\.fusion|graph\.}}

// The sums stay in registers until the bias and the relu are applied.
// LOOP-NOT: {{stablehlo|loop\.store}}
// LOOP:     loop.reduce add {{.*}} vector<8xf32>
// LOOP:     loop.fma {{.*}} : vector<8xf32>
// LOOP-NOT: loop.store
// LOOP:     loop.add {{.*}} : vector<8xf32>
// LOOP-NOT: loop.store
// LOOP:     loop.{{select|max}} {{.*}}vector<8xf32>
// LOOP:     loop.store {{.*}} vector<8xf32>

// LLVM-NOT:     {{loop\.|llvm\.fmul}}
// LLVM-COUNT-2: llvm.intr.fma{{.*}}vector<8xf32>
// LLVM-NOT:     {{loop\.|llvm\.fmul}}
