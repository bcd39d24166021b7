// RUN: tfopt --stage-values %s | filecheck %s

!row = memref<64xf32>

// CHECK-LABEL: @a_function_is_computed_once(
// CHECK:       %[[E:\w+]] = loop.exp
// CHECK:       loop.store %[[E]], %y[%k]
// CHECK:       loop.parallel (%j to 64)
// CHECK-NEXT:  loop.load %y[%j]
// CHECK-NEXT:  loop.div
func.func @a_function_is_computed_once(%x: !row, %y: !row) {
  loop.parallel () {
    %zero = loop.constant 0.0 : f32
    %sum = loop.reduce add (%k to 64) carry(%total = %zero : f32) {
      %v = loop.load %x[%k] : !row, f32
      %e = loop.exp %v : f32
      %next = loop.add %total, %e : f32
      loop.yield %next : f32
    }
    loop.parallel (%j to 64) {
      %w = loop.load %x[%j] : !row, f32
      %f = loop.exp %w : f32
      %share = loop.div %f, %sum : f32
      loop.store %share, %y[%j] : !row, f32
    }
  }
  func.return
}

// CHECK-LABEL:   @an_output_that_is_also_read_is_left_alone(
// CHECK-COUNT-2: loop.exp
func.func @an_output_that_is_also_read_is_left_alone(%x: !row) {
  loop.parallel () {
    %zero = loop.constant 0.0 : f32
    %sum = loop.reduce add (%k to 64) carry(%total = %zero : f32) {
      %v = loop.load %x[%k] : !row, f32
      %e = loop.exp %v : f32
      %next = loop.add %total, %e : f32
      loop.yield %next : f32
    }
    loop.parallel (%j to 64) {
      %w = loop.load %x[%j] : !row, f32
      %f = loop.exp %w : f32
      %share = loop.div %f, %sum : f32
      loop.store %share, %x[%j] : !row, f32
    }
  }
  func.return
}
