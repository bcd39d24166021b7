// RUN: tfopt --cse %s | filecheck %s

!v = tensor<4xf32>
!f = tensor<f32>
!p = tensor<i1>

// CHECK-LABEL: @operands_commute_where_the_op_does(
// CHECK:       func.return %sum, %sum, %less, %more
func.func @operands_commute_where_the_op_does(%x: !v, %y: !v) -> (!v, !v, !v, !v) {
  %sum = stablehlo.add %x, %y : !v
  %again = stablehlo.add %y, %x : !v
  %less = stablehlo.subtract %x, %y : !v
  %more = stablehlo.subtract %y, %x : !v
  func.return %sum, %again, %less, %more : !v, !v, !v, !v
}

// CHECK-LABEL: @types_inside_a_region_count(
// CHECK:       func.return %half, %half, %double
func.func @types_inside_a_region_count(%x: !v, %start: !f) -> (!f, !f, !f) {
  %half = stablehlo.reduce(%x init: %start) across dimensions = [0] : (!v, !f) -> !f reducer(%a: !f, %b: !f) {
    %there = stablehlo.convert %b : (!f) -> tensor<f16>
    %back = stablehlo.convert %there : (tensor<f16>) -> !f
    %total = stablehlo.add %a, %back : !f
    stablehlo.return %total : !f
  }
  %again = stablehlo.reduce(%x init: %start) across dimensions = [0] : (!v, !f) -> !f reducer(%a: !f, %b: !f) {
    %there = stablehlo.convert %b : (!f) -> tensor<f16>
    %back = stablehlo.convert %there : (tensor<f16>) -> !f
    %total = stablehlo.add %back, %a : !f
    stablehlo.return %total : !f
  }
  %double = stablehlo.reduce(%x init: %start) across dimensions = [0] : (!v, !f) -> !f reducer(%a: !f, %b: !f) {
    %there = stablehlo.convert %b : (!f) -> tensor<f64>
    %back = stablehlo.convert %there : (tensor<f64>) -> !f
    %total = stablehlo.add %a, %back : !f
    stablehlo.return %total : !f
  }
  func.return %half, %again, %double : !f, !f, !f
}

// CHECK-LABEL: @captures_count(
// CHECK:       func.return %first, %first, %other
func.func @captures_count(%p: !p, %x: !v, %y: !v) -> (!v, !v, !v) {
  %first = "stablehlo.if"(%p) ({ stablehlo.return %x : !v }, { stablehlo.return %y : !v }) : (!p) -> !v
  %again = "stablehlo.if"(%p) ({ stablehlo.return %x : !v }, { stablehlo.return %y : !v }) : (!p) -> !v
  %other = "stablehlo.if"(%p) ({ stablehlo.return %y : !v }, { stablehlo.return %x : !v }) : (!p) -> !v
  func.return %first, %again, %other : !v, !v, !v
}

// A branch reuses work from before it, but not a broadcast, which would then need memory. Nothing
// else can see its ops.
// CHECK-LABEL: @scopes(
// CHECK:       stablehlo.if
// CHECK-NEXT:    %inner = stablehlo.broadcast_in_dim
// CHECK-NEXT:    stablehlo.add %before, %inner
// CHECK-NEXT:    stablehlo.return
// CHECK:         stablehlo.negate %x
// CHECK:       %after = stablehlo.negate %x
func.func @scopes(%p: !p, %x: !v, %s: !f) -> (!v, !v, !v) {
  %before = stablehlo.exponential %x : !v
  %outer = stablehlo.broadcast_in_dim %s, dims = [] : (!f) -> !v
  %y = "stablehlo.if"(%p) ({
    %again = stablehlo.exponential %x : !v
    %inner = stablehlo.broadcast_in_dim %s, dims = [] : (!f) -> !v
    %sum = stablehlo.add %again, %inner : !v
    stablehlo.return %sum : !v
  }, {
    %negated = stablehlo.negate %x : !v
    stablehlo.return %negated : !v
  }) : (!p) -> !v
  %after = stablehlo.negate %x : !v
  func.return %y, %outer, %after : !v, !v, !v
}
