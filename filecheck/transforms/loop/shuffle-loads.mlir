// RUN: tfopt --vectorize-loops --unroll-loops --shuffle-loads %s | filecheck %s
// RUN: tfopt --vectorize-loops --unroll-loops --shuffle-loads %s | tfopt - | filecheck %s

// CHECK-LABEL: @transposition
// CHECK-COUNT-4: loop.load {{.*}} vector<2xf64>
// CHECK:       loop.shuffle {{.*}}0, 4, 2, 6
// CHECK-NEXT:  loop.shuffle {{.*}}1, 5, 3, 7
// CHECK-NOT:   loop.load
func.func @transposition(%x: memref<4x10xf64>, %y: memref<10x4xf64>) {
  loop.parallel (%i to 2 unroll, %j to 4 vector) {
    %a = loop.load %x[%j * 10 + %i] : memref<4x10xf64>, f64
    loop.store %a, %y[%i * 4 + %j] : memref<10x4xf64>, f64
  }
  func.return
}

// CHECK-LABEL: @no_shuffle__no_neighbours
// CHECK:       loop.load {{.*}} lanes(
func.func @no_shuffle__no_neighbours(%x: memref<4x10xf64>, %y: memref<10x4xf64>) {
  loop.parallel (%i to 2, %j to 4 vector) {
    %a = loop.load %x[%j * 10 + %i] : memref<4x10xf64>, f64
    loop.store %a, %y[%i * 4 + %j] : memref<10x4xf64>, f64
  }
  func.return
}
