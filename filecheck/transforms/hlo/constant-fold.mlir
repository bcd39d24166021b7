// RUN: tfopt --constant-fold --prune %s | filecheck %s

!i = tensor<i32>
!pair = tensor<2xi32>
!square = tensor<2x2xi32>
!large = tensor<512x512xi32>
!huge = tensor<100000x100000xi32>

// CHECK-LABEL: @iotas_and_broadcasts_are_constant_inputs(
// CHECK-NEXT:  stablehlo.constant dense<{{\[}}[10, 20], [11, 21]]>
// CHECK-NEXT:  func.return
func.func @iotas_and_broadcasts_are_constant_inputs() -> !square {
  %c = stablehlo.constant dense<[10, 20]> : !pair
  %columns = stablehlo.broadcast_in_dim %c, dims = [1] : (!pair) -> !square
  %rows = stablehlo.iota dim = 0 : !square
  %y = stablehlo.add %columns, %rows : !square
  func.return %y : !square
}

// CHECK-LABEL: @what_fuses_is_not_made_large(
// CHECK:       stablehlo.compare
// CHECK:       stablehlo.pad
func.func @what_fuses_is_not_made_large() -> (tensor<512x512xi1>, tensor<513x512xi32>) {
  %rows = stablehlo.iota dim = 0 : !large
  %columns = stablehlo.iota dim = 1 : !large
  %mask = stablehlo.compare GE, %rows, %columns : (!large, !large) -> tensor<512x512xi1>
  %ones = stablehlo.constant dense<1> : !large
  %zero = stablehlo.constant dense<0> : !i
  %padded = stablehlo.pad %ones, %zero, low = [1, 0], high = [0, 0], interior = [0, 0] : (!large, !i) -> tensor<513x512xi32>
  func.return %mask, %padded : tensor<512x512xi1>, tensor<513x512xi32>
}

// CHECK-LABEL: @splats_of_any_size_stay_splats(
// CHECK-NEXT:  stablehlo.constant dense<9> : tensor<10000000000xi32>
// CHECK-NEXT:  func.return
func.func @splats_of_any_size_stay_splats() -> tensor<10000000000xi32> {
  %c = stablehlo.constant dense<3> : !huge
  %squared = stablehlo.multiply %c, %c : !huge
  %y = stablehlo.reshape %squared : (!huge) -> tensor<10000000000xi32>
  func.return %y : tensor<10000000000xi32>
}

// CHECK-LABEL: @a_region_may_capture_only_constants(
// CHECK:       [[FOLDED:%\w+]] = stablehlo.constant dense<5>
// CHECK-NEXT:  %kept = stablehlo.reduce
// CHECK:       func.return [[FOLDED]], %kept
func.func @a_region_may_capture_only_constants(%fed: !i) -> (!i, !i) {
  %c = stablehlo.constant dense<[2, 7]> : !pair
  %zero = stablehlo.constant dense<0> : !i
  %five = stablehlo.constant dense<5> : !i
  %folded = stablehlo.reduce(%c init: %zero) across dimensions = [0] : (!pair, !i) -> !i reducer(%a: !i, %b: !i) {
    %sum = stablehlo.add %a, %b : !i
    %capped = stablehlo.minimum %sum, %five : !i
    stablehlo.return %capped : !i
  }
  %kept = stablehlo.reduce(%c init: %zero) across dimensions = [0] : (!pair, !i) -> !i reducer(%a: !i, %b: !i) {
    %sum = stablehlo.add %a, %b : !i
    %capped = stablehlo.minimum %sum, %fed : !i
    stablehlo.return %capped : !i
  }
  func.return %folded, %kept : !i, !i
}

// The loop itself stays, however long it would take. Only its body uses %limit.
// CHECK-LABEL: @inside_a_loop(
// CHECK:       %limit = stablehlo.constant
// CHECK:       } do {
// CHECK-NEXT:    [[STEP:%\w+]] = stablehlo.constant dense<-3>
// CHECK-NEXT:    stablehlo.subtract %{{\w+}}, [[STEP]]
// CHECK-NEXT:    stablehlo.return
func.func @inside_a_loop() -> !i {
  %three = stablehlo.constant dense<3> : !i
  %limit = stablehlo.constant dense<2000000000> : !i
  %y = stablehlo.while(%n = %three) : !i cond {
    %go = stablehlo.compare LT, %n, %limit : (!i, !i) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %step = stablehlo.negate %three : !i
    %next = stablehlo.subtract %n, %step : !i
    %unused = stablehlo.multiply %n, %n : !i
    stablehlo.return %next : !i
  }
  func.return %y : !i
}

// CHECK-LABEL: @barriers_and_long_sorts_stay(
// CHECK:       stablehlo.optimization_barrier
// CHECK:       stablehlo.sort
func.func @barriers_and_long_sorts_stay() -> (!i, tensor<2000000xi32>) {
  %c = stablehlo.constant dense<3> : !i
  %hidden = stablehlo.optimization_barrier %c : !i
  %keys = stablehlo.iota dim = 0 : tensor<2000000xi32>
  %sorted = "stablehlo.sort"(%keys) <{dimension = 0 : i64}> ({
  ^bb0(%a: !i, %b: !i):
    %first = stablehlo.compare GT, %a, %b : (!i, !i) -> tensor<i1>
    stablehlo.return %first : tensor<i1>
  }) : (tensor<2000000xi32>) -> tensor<2000000xi32>
  func.return %hidden, %sorted : !i, tensor<2000000xi32>
}
