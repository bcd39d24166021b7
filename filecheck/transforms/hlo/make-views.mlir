// RUN: tfopt --fuse --insert-copies --make-views %s | filecheck %s

!t = tensor<3x3xf32>

// The product is made in place, and the other part gets a kernel of its own.
// CHECK-LABEL: @part_in_place
// CHECK:       %[[A:.*]] = hlo.fusion
// CHECK:       %[[B:.*]] = hlo.fusion(%[[A]], %x)
// CHECK:       {{^    %[^ ]+}} = stablehlo.concatenate %[[A]], %[[B]]
func.func @part_in_place(%x: !t) -> tensor<6x3xf32> {
  %a = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %b = stablehlo.dot_general %a, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %y = stablehlo.concatenate %a, %b, dim = 0 : (!t, !t) -> tensor<6x3xf32>
  func.return %y : tensor<6x3xf32>
}

// CHECK-LABEL: @no_part_in_place__interleaved
// CHECK:       stablehlo.concatenate
// CHECK-NEXT:  stablehlo.return
func.func @no_part_in_place__interleaved(%x: !t) -> tensor<3x6xf32> {
  %a = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %b = stablehlo.dot_general %a, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %y = stablehlo.concatenate %a, %b, dim = 1 : (!t, !t) -> tensor<3x6xf32>
  func.return %y : tensor<3x6xf32>
}

// CHECK-LABEL: @slice_as_view
// CHECK-NEXT:  stablehlo.slice %x [2:11]
// CHECK-NEXT:  stablehlo.reshape
// CHECK-NEXT:  hlo.fusion
func.func @slice_as_view(%x: tensor<20xf32>) -> !t {
  %s = stablehlo.slice %x [2:11] : (tensor<20xf32>) -> tensor<9xf32>
  %a = stablehlo.reshape %s : (tensor<9xf32>) -> !t
  %y = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (!t, !t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @no_slice_as_view__strided
// CHECK-NEXT:  hlo.fusion(%x)
func.func @no_slice_as_view__strided(%x: tensor<20xf32>) -> !t {
  %s = stablehlo.slice %x [2:20:2] : (tensor<20xf32>) -> tensor<9xf32>
  %a = stablehlo.reshape %s : (tensor<9xf32>) -> !t
  %y = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (!t, !t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @no_slice_as_view__output
// CHECK-NEXT:  hlo.fusion(%x)
func.func @no_slice_as_view__output(%x: tensor<20xf32>) -> tensor<9xf32> {
  %y = stablehlo.slice %x [2:11] : (tensor<20xf32>) -> tensor<9xf32>
  func.return %y : tensor<9xf32>
}
