// RUN: tfopt --alternate-sweeps --target avx2 %s | filecheck %s

!weights = memref<16384xf32>
!sums = memref<64xf32>
!lanes = vector<8xf32>

// CHECK-LABEL: @in_a_loop(
// CHECK-SAME:  [[TURN:%\w+]]: memref<i64>)
// CHECK:       loop.store {{%\w+}}, [[TURN]]
// CHECK:       [[PANEL:%\w+]] = loop.select
// CHECK:       loop.load %w{{.}}[[PANEL]] * 2048 + %k * 8]
// CHECK:       loop.store %sum, %y{{.}}[[PANEL]] * 8]
func.func private @in_a_loop(%w: !weights, %y: !sums) {
  loop.parallel (%i to 8) {
    %first = loop.load %y[%i * 8] : !sums, !lanes
    %sum = loop.reduce add (%k to 256) carry(%partial = %first : !lanes) {
      %row = loop.load %w[%i * 2048 + %k * 8] : !weights, !lanes
      %next = loop.add %row, %partial : !lanes
      loop.yield %next : !lanes
    }
    loop.store %sum, %y[%i * 8] : !sums, !lanes
  }
  func.return
}

// CHECK-LABEL: @shared_by_threads(
// CHECK-NOT:   loop.select
func.func private @shared_by_threads(%w: !weights, %y: !sums) {
  loop.parallel (%i to 8 threads) {
    %first = loop.load %y[%i * 8] : !sums, !lanes
    %sum = loop.reduce add (%k to 256) carry(%partial = %first : !lanes) {
      %row = loop.load %w[%i * 2048 + %k * 8] : !weights, !lanes
      %next = loop.add %row, %partial : !lanes
      loop.yield %next : !lanes
    }
    loop.store %sum, %y[%i * 8] : !sums, !lanes
  }
  func.return
}

// CHECK-LABEL: @called_once(
// CHECK-NOT:   loop.select
func.func private @called_once(%w: !weights, %y: !sums) {
  loop.parallel (%i to 8) {
    %first = loop.load %y[%i * 8] : !sums, !lanes
    %sum = loop.reduce add (%k to 256) carry(%partial = %first : !lanes) {
      %row = loop.load %w[%i * 2048 + %k * 8] : !weights, !lanes
      %next = loop.add %row, %partial : !lanes
      loop.yield %next : !lanes
    }
    loop.store %sum, %y[%i * 8] : !sums, !lanes
  }
  func.return
}

// CHECK-LABEL: @main(
// CHECK-NEXT:  [[TURN:%\w+]] = loop.local
// CHECK:       func.call @in_a_loop(%w, %y, [[TURN]])
func.func @main(%w: !weights, %y: !sums, %more: i1) {
  func.call @called_once(%w, %y) : (!weights, !sums) -> ()
  loop.while {
    loop.yield %more : i1
  } do {
    func.call @in_a_loop(%w, %y) : (!weights, !sums) -> ()
    func.call @shared_by_threads(%w, %y) : (!weights, !sums) -> ()
    loop.yield
  }
  func.return
}
