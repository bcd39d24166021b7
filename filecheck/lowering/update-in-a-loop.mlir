// A loop that reads one row and writes the next works in place, in a local buffer as it is small.
// RUN: tfopt -O --lower-to loop --target avx2 %s > %t.mlir
// RUN: filecheck %s < %t.mlir
// RUN: tfopt-run %t.mlir | filecheck %s --check-prefix=VALUES

// CHECK:      func.func @main(%[[ROWS:\w+]]: memref<5x2xi32>, %arena: memref<{{\d?\d?\d}}xi8>)
// CHECK:      loop.local : memref<5x2xi32>
// CHECK:      loop.while {
// CHECK:      } do {
// CHECK-NOT:  memref<5x2xi32>, memref<5x2xi32>
// CHECK:      loop.yield

// VALUES:      {{\[\[}} 1  1]
// VALUES-NEXT: [ 2  2]
// VALUES-NEXT: [ 4  4]
// VALUES-NEXT: [ 8  8]
// VALUES-NEXT: [16 16]]
!rows = tensor<5x2xi32>
!row = tensor<1x2xi32>
!int = tensor<i32>
func.func @main() -> !rows {
  %ones = stablehlo.constant dense<1> : !rows
  %zero = stablehlo.constant dense<0> : !int
  %one = stablehlo.constant dense<1> : !int
  %four = stablehlo.constant dense<4> : !int
  %final:2 = stablehlo.while(%i = %zero, %rows = %ones) : !int, !rows cond {
    %more = stablehlo.compare LT, %i, %four : (!int, !int) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %row = stablehlo.dynamic_slice %rows, %i, %zero, sizes = [1, 2] : (!rows, !int, !int) -> !row
    %doubled = stablehlo.add %row, %row : !row
    %next = stablehlo.add %i, %one : !int
    %updated = stablehlo.dynamic_update_slice %rows, %doubled, %next, %zero : (!rows, !row, !int, !int) -> !rows
    stablehlo.return %next, %updated : !int, !rows
  }
  func.return %final#1 : !rows
}
