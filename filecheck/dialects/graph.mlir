// This file is written as tfopt prints it, so a round trip must give it back.
// RUN: %{without-comments} %s > %t
// RUN: tfopt %s | tfopt | diff -u %t -

builtin.module attributes {tfopt.inputs = ["x:0", "w:0"], tfopt.outputs = ["y:0"]} {
  func.func @main(%x: tensor<?x8x8x3xf32>, %w: tensor<3x3x3x4xf32>) -> tensor<?x4x4x4xf32> {
    %c = graph.Conv2D %x, %w {strides = array<i64: 1, 2, 2, 1>, padding = "SAME", device = "/device:CPU:0"} : (tensor<?x8x8x3xf32>, tensor<3x3x3x4xf32>) -> tensor<?x4x4x4xf32> loc("block_1/conv:a")
    %y = graph.LeakyRelu %c {alpha = 2.500000e-01 : f32, _note = "kept"} : (tensor<?x4x4x4xf32>) -> tensor<?x4x4x4xf32> loc("y")
    func.return %y : tensor<?x4x4x4xf32>
  }

  func.func private @constants() {
    // NaN, a NaN with a payload, both infinities, and both zeros.
    %special = graph.Const {value = dense<[0x7FC00000, 0xFFC00123, 0x7F800000, 0xFF800000, 0.0, -0.0]> : tensor<6xf32>} : () -> tensor<6xf32>
    %zeros = graph.Const {value = dense<[0.0, -0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
    %splat = graph.Const {value = dense<0xFF800000> : tensor<1000x1000xf32>} : () -> tensor<1000x1000xf32>
    %limits = graph.Const {value = dense<[1.0e-45, 3.4028235e+38, 0.1]> : tensor<3xf32>} : () -> tensor<3xf32>
    %double = graph.Const {value = dense<[0x7FF8000000000000, 0xFFF0000000000000, -0.0]> : tensor<3xf64>} : () -> tensor<3xf64>
    %half = graph.Const {value = dense<[0x7E00, 0x7C00, -0.0]> : tensor<3xf16>} : () -> tensor<3xf16>
    %brain = graph.Const {value = dense<[0x7FC0, 0xFF80, -0.0]> : tensor<3xbf16>} : () -> tensor<3xbf16>
    %complex = graph.Const {value = dense<(0x7F800000,-0.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    %signed = graph.Const {value = dense<[-128, 127]> : tensor<2xi8>} : () -> tensor<2xi8>
    %unsigned = graph.Const {value = dense<18446744073709551615> : tensor<ui64>} : () -> tensor<ui64>
    %flags = graph.Const {value = dense<[true, false]> : tensor<2xi1>} : () -> tensor<2xi1>
    %empty = graph.Const {value = dense<> : tensor<0x3xf32>} : () -> tensor<0x3xf32>
    func.return
  }

  func.func private @float_attributes(%x: tensor<f32>) {
    %infinite = graph.LeakyRelu %x {alpha = 0xff800000 : f32} : (tensor<f32>) -> tensor<f32>
    %nan = graph.LeakyRelu %x {alpha = 0x7fc00000 : f32} : (tensor<f32>) -> tensor<f32>
    %zero = graph.LeakyRelu %x {alpha = -0.000000e+00 : f32} : (tensor<f32>) -> tensor<f32>
    func.return
  }

  func.func private @controls_and_opaque_ops(%x: tensor<*xf32>) -> tensor<*xf32> {
    %text, %count = graph.opaque %x {op_type = "Describe", level = 3 : i64, body = #graph.proto<"UgMKAWY=">} : (tensor<*xf32>) -> (tensor<*x!graph.type<"string">>, tensor<i32>)
    %printed = graph.opaque %text {op_type = "PrintV2"} : (tensor<*x!graph.type<"string">>) -> !graph.control
    %counted = graph.done %count : tensor<i32>
    %group = graph.NoOp after(%printed, %counted) : () -> !graph.control
    %y = graph.Identity %x after(%group) : (tensor<*xf32>) -> tensor<*xf32>
    func.return %y : tensor<*xf32>
  }

  func.func private @back_edge(%x: tensor<f32>) -> tensor<f32> {
    %merged = graph.opaque %x, %next {op_type = "Merge"} : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %next = graph.opaque %merged {op_type = "NextIteration"} : (tensor<f32>) -> tensor<f32>
    func.return %merged : tensor<f32>
  }
}
