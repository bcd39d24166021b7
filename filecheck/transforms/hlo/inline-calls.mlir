// RUN: tfopt --inline-calls %s | filecheck %s

!t = tensor<4xf32>

// CHECK-NOT:  func.func private
// CHECK:      func.func @main(%x:
// CHECK-NEXT: [[A:%\w+]] = stablehlo.negate %x
// CHECK-NEXT: [[B:%\w+]] = stablehlo.subtract %x, [[A]]
// CHECK-NEXT: [[C:%\w+]] = stablehlo.negate [[B]]
// CHECK-NEXT: func.return [[C]], [[A]]
// CHECK-NOT:  func.func
func.func private @negated(%v: !t) -> !t {
  %r = stablehlo.negate %v : !t
  func.return %r : !t
}

func.func @main(%x: !t) -> (!t, !t) {
  %a, %b = func.call @nested(%x) : (!t) -> (!t, !t)
  %c = func.call @negated(%b) : (!t) -> !t
  func.return %c, %a : !t, !t
}

func.func private @nested(%v: !t) -> (!t, !t) {
  %a = func.call @negated(%v) : (!t) -> !t
  %b = stablehlo.subtract %v, %a : !t
  func.return %a, %b : !t, !t
}
