// RUN: tfopt --fuse --assign-buffers %s | filecheck %s

// Each product is a kernel, and its 36 bytes take a cache line.
!t = tensor<3x3xf32>

// %a lives until %c is written, so the three need a place each. %d can then reuse the first.
// CHECK: tfopt.arena_bytes = 192
// CHECK: hlo.fusion{{.*}}offset{{\D+}}0
// CHECK: hlo.fusion{{.*}}offset{{\D+}}64
// CHECK: hlo.fusion{{.*}}offset{{\D+}}128
// CHECK: hlo.fusion{{.*}}offset{{\D+}}0

// The result goes to the caller's buffer.
// CHECK:     hlo.fusion
// CHECK-NOT: offset
func.func @main(%x: !t) -> !t {
  %a = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %b = stablehlo.dot_general %a, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %c = stablehlo.dot_general %b, %a, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %d = stablehlo.dot_general %c, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %y = stablehlo.dot_general %d, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  func.return %y : !t
}
