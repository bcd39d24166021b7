// RUN: tfopt --fuse --assign-buffers --lower-hlo-to-loop %s | filecheck %s

!rows = tensor<3x4xf32>
!weights = tensor<4x4xf32>

// Equal layers share one kernel, and it is scalar until it is scheduled.
// CHECK:      tfopt.type = (tensor<3x4xf32>, tensor<4x4xf32>) -> tensor<3x4xf32>
// CHECK:      func.func private [[KERNEL:@\w+]](
// CHECK-NEXT:   loop.parallel ({{%\w+}} to 3, {{%\w+}} to 4)
// CHECK:          [[SUM:%\w+]] = loop.reduce add ({{%\w+}} to 4)
// CHECK:            loop.fma {{.*}} : f32
// CHECK:          [[Y:%\w+]] = loop.tanh [[SUM]] : f32
// CHECK-NEXT:     loop.store [[Y]],
// CHECK-NOT:  func.func private

// The entry function takes the inputs, the output and the arena.
// CHECK:      func.func @main([[X:%\w+]]: memref<3x4xf32>, [[W:%\w+]]: memref<4x4xf32>, [[OUT:%\w+]]: memref<3x4xf32>, %arena:
// CHECK:        [[HIDDEN:%\w+]] = loop.view %arena
// CHECK:        func.call [[KERNEL]]([[X]], [[W]], [[HIDDEN]]
// CHECK:        func.call [[KERNEL]]([[HIDDEN]], [[W]], [[OUT]]
// CHECK-NOT:  hlo.
func.func @main(%x: !rows, %w: !weights) -> !rows {
  %p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (!rows, !weights) -> !rows
  %hidden = stablehlo.tanh %p : !rows
  %q = stablehlo.dot_general %hidden, %w, contracting_dims = [1] x [0] : (!rows, !weights) -> !rows
  %y = stablehlo.tanh %q : !rows
  func.return %y : !rows
}
