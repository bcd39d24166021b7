// RUN: tfopt --fuse --assign-buffers %s | filecheck %s

!t = tensor<4x4xf32>

// %a dies in the kernel that adds it to a product, so the sum takes its place. The next kernel
// reads that sum many times over, and so needs another.
// CHECK: tfopt.arena_bytes = 128
// CHECK: hlo.fusion(%x) attributes {offsets = [0 : i64]}
// CHECK: hlo.fusion({{.*}}) attributes {offsets = [64 : i64]}
// CHECK: hlo.fusion({{.*}}) attributes {offsets = [0 : i64]}
// CHECK: hlo.fusion({{.*}}) attributes {offsets = [64 : i64]}
func.func @main(%x: !t) -> !t {
  %a = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %b = stablehlo.dot_general %a, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %c = stablehlo.dot_general %b, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %sum = stablehlo.add %c, %a : !t
  %d = stablehlo.dot_general %sum, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  %y = stablehlo.dot_general %d, %x, contracting_dims = [1] x [0] : (!t, !t) -> !t
  func.return %y : !t
}
