// RUN: tfopt --optimize-layout %s | filecheck %s --check-prefixes=CHECK,AUTO
// RUN: tfopt --optimize-layout=format=NCHW %s | filecheck %s --check-prefixes=CHECK,NCHW

!first = tensor<1x3x4x5xf32>
!last = tensor<1x4x5x3xf32>
!order = tensor<4xi32>
!filter = tensor<1x1x3x3xf32>
!row = tensor<3xf32>
#unit = array<i64: 1, 1, 1, 1>

// A CPU has no such convolution, so the transposes are worth their cost. The Relu adds none.
// CHECK-LABEL: @convert_layout(
// AUTO:        [[X:%\w+]] = graph.Transpose %x
// AUTO-NEXT:   graph.Conv2D [[X]], %w {strides = array<i64: 1, 1, 1, 1>, padding = "SAME"}
// AUTO-NEXT:   graph.Relu {{.*}} -> tensor<1x4x5x3xf32>
// AUTO-NEXT:   graph.Conv2D
// AUTO:        graph.Transpose
// NCHW-NOT:    graph.Transpose
func.func @convert_layout(%x: !first, %w: !filter) -> !first {
  %a = graph.Conv2D %x, %w {strides = #unit, padding = "SAME", data_format = "NCHW"} : (!first, !filter) -> !first
  %b = graph.Relu %a : (!first) -> !first
  %y = graph.Conv2D %b, %w {strides = #unit, padding = "SAME", data_format = "NCHW"} : (!first, !filter) -> !first
  func.return %y : !first
}

// CHECK-LABEL: @convert_layout__on_request(
// AUTO:        graph.Transpose
// NCHW-NEXT:   graph.BiasAdd %x, %b {data_format = "NCHW"}
// NCHW-NEXT:   graph.Conv2D {{.*}}data_format = "NCHW"
// NCHW-NEXT:   func.return
func.func @convert_layout__on_request(%x: !first, %w: !filter, %b: !row) -> !first {
  %there = graph.Const {value = dense<[0, 2, 3, 1]> : !order} : () -> !order
  %back = graph.Const {value = dense<[0, 3, 1, 2]> : !order} : () -> !order
  %t = graph.Transpose %x, %there : (!first, !order) -> !last
  %a = graph.BiasAdd %t, %b : (!last, !row) -> !last
  %c = graph.Conv2D %a, %w {strides = #unit, padding = "SAME"} : (!last, !filter) -> !last
  %y = graph.Transpose %c, %back : (!last, !order) -> !first
  func.return %y : !first
}

// A CPU runs the first as it is, and the second is not for a CPU.
// CHECK-LABEL: @no_convert_layout(
// CHECK-NOT:   graph.Transpose
func.func @no_convert_layout(%x: !first, %w: !filter, %b: !row) -> !first {
  %a = graph.BiasAdd %x, %b {data_format = "NCHW"} : (!first, !row) -> !first
  %y = graph.Conv2D %a, %w {strides = #unit, padding = "SAME", data_format = "NCHW", device = "/device:GPU:0"} : (!first, !filter) -> !first
  func.return %y : !first
}

// CHECK-LABEL: @push_transposes(
// CHECK-NEXT:  [[AXIS:%\w+]] = graph.Const {value = dense<1>
// CHECK-NEXT:  [[A:%\w+]] = graph.Tanh %x
// CHECK-NEXT:  [[B:%\w+]] = graph.Cumsum [[A]], [[AXIS]]
// CHECK-NEXT:  func.return [[B]]
func.func @push_transposes(%x: !first) -> !first {
  %there = graph.Const {value = dense<[0, 2, 3, 1]> : !order} : () -> !order
  %back = graph.Const {value = dense<[0, 3, 1, 2]> : !order} : () -> !order
  %axis = graph.Const {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %t = graph.Transpose %x, %there : (!first, !order) -> !last
  %a = graph.Tanh %t : (!last) -> !last
  %b = graph.Cumsum %a, %axis : (!last, tensor<i32>) -> !last
  %y = graph.Transpose %b, %back : (!last, !order) -> !first
  func.return %y : !first
}

// CHECK-LABEL:   @no_push_transposes(
// CHECK-COUNT-2: graph.Transpose
func.func @no_push_transposes(%x: !first) -> !first {
  %there = graph.Const {value = dense<[0, 2, 3, 1]> : !order} : () -> !order
  %back = graph.Const {value = dense<[0, 3, 1, 2]> : !order} : () -> !order
  %t = graph.Transpose %x, %there : (!first, !order) -> !last
  %a = graph.Softmax %t : (!last) -> !last
  %y = graph.Transpose %a, %back : (!last, !order) -> !first
  func.return %y : !first
}

// CHECK-LABEL: @cancel_transposes(
// CHECK-NEXT:  func.return %x
func.func @cancel_transposes(%x: !first) -> !first {
  %there = graph.Const {value = dense<[0, 2, 3, 1]> : !order} : () -> !order
  %back = graph.Const {value = dense<[0, 3, 1, 2]> : !order} : () -> !order
  %t = graph.Transpose %x, %there : (!first, !order) -> !last
  %y = graph.Transpose %t, %back : (!last, !order) -> !first
  func.return %y : !first
}
