// RUN: tfopt --scoped-allocator %s | filecheck %s

!m = tensor<2x3xf32>
!v = tensor<4xf32>

// CHECK-LABEL: @parallel_ops_share_a_buffer
// CHECK:       [[FLAT:%\w+]] = graph.Reshape %x
// CHECK:       [[BUFFER:%\w+]] = graph.ConcatV2 [[FLAT]], %y
// CHECK-NEXT:  [[ALL:%\w+]] = graph.Exp [[BUFFER]] : (tensor<10xf32>)
// CHECK-NOT:   graph.Exp
// CHECK:       graph.SplitV [[ALL]]
func.func @parallel_ops_share_a_buffer(%x: !m, %y: !v) -> (!m, !v) {
  %a = graph.Exp %x : (!m) -> !m
  %b = graph.Exp %y : (!v) -> !v
  func.return %a, %b : !m, !v
}

// CHECK-LABEL: @one_op_needs_the_other
// CHECK-NOT:   graph.ConcatV2
func.func @one_op_needs_the_other(%x: !v) -> !v {
  %a = graph.Exp %x : (!v) -> !v
  %b = graph.Exp %a : (!v) -> !v
  func.return %b : !v
}

// CHECK-LABEL: @devices_or_attributes_differ
// CHECK-NOT:   graph.ConcatV2
func.func @devices_or_attributes_differ(%x: !v) -> (!v, !v, !v) {
  %a = graph.LeakyRelu %x : (!v) -> !v
  %b = graph.LeakyRelu %x {device = "/cpu:1"} : (!v) -> !v
  %c = graph.LeakyRelu %x {alpha = 0.5 : f32} : (!v) -> !v
  func.return %a, %b, %c : !v, !v, !v
}

// CHECK-LABEL: @a_broadcast_or_an_unknown_size
// CHECK-NOT:   graph.ConcatV2
func.func @a_broadcast_or_an_unknown_size(%x: !v, %s: tensor<f32>, %d: tensor<?xf32>) -> (!v, !v, tensor<?xf32>) {
  %a = graph.Mul %x, %x : (!v, !v) -> !v
  %b = graph.Mul %x, %s : (!v, tensor<f32>) -> !v
  %c = graph.Mul %d, %d : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  func.return %a, %b, %c : !v, !v, tensor<?xf32>
}

// CHECK-LABEL: @an_error_must_name_its_node
// CHECK-NOT:   graph.ConcatV2
func.func @an_error_must_name_its_node(%x: tensor<4xi32>, %y: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %a = graph.Div %x, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %b = graph.Div %y, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  func.return %a, %b : tensor<4xi32>, tensor<4xi32>
}
