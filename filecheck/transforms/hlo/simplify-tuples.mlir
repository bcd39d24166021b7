// RUN: tfopt --simplify-tuples %s | filecheck %s

!i = tensor<i32>
!v = tensor<4xf32>
!inner = tuple<!v, !stablehlo.token>
!state = tuple<!i, !inner>

// Nested tuples and a token, through arguments, a loop, a call, a case and the result.
// CHECK-LABEL: @main(
// CHECK-SAME:  %{{\w+}}: tensor<i32>, %{{\w+}}: tensor<4xf32>) -> (tensor<i32>, tensor<4xf32>)
// CHECK-NOT:   {{tuple|token}}
// CHECK:       stablehlo.while({{.*}}) : tensor<i32>, tensor<4xf32> cond
// CHECK-NOT:   {{tuple|token}}
// CHECK:       }) : (tensor<i32>) -> tensor<4xf32>
// CHECK-NOT:   {{tuple|token|func.func}}
func.func @main(%start: !state) -> !state {
  %one = stablehlo.constant dense<1> : !i
  %end = stablehlo.while(%s = %start) : !state cond {
    %n = stablehlo.get_tuple_element %s[0] : (!state) -> !i
    %go = stablehlo.compare LE, %n, %one : (!i, !i) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %n = stablehlo.get_tuple_element %s[0] : (!state) -> !i
    %old = stablehlo.get_tuple_element %s[1] : (!state) -> !inner
    %new = "stablehlo.case"(%n) ({
      stablehlo.return %old : !inner
    }, {
      %doubled = func.call @double(%old) : (!inner) -> !inner
      stablehlo.return %doubled : !inner
    }) : (!i) -> !inner
    %m = stablehlo.add %n, %one : !i
    %next = stablehlo.tuple %m, %new : !state
    stablehlo.return %next : !state
  }
  func.return %end : !state
}

func.func private @double(%pair: !inner) -> !inner {
  %x = stablehlo.get_tuple_element %pair[0] : (!inner) -> !v
  %token = stablehlo.get_tuple_element %pair[1] : (!inner) -> !stablehlo.token
  %y = stablehlo.add %x, %x : !v
  %later = stablehlo.after_all %token : !stablehlo.token
  %result = stablehlo.tuple %y, %later : !inner
  func.return %result : !inner
}
