// RUN: tfopt --strip-debug --prune %s | filecheck %s

!t = tensor<4xf32>
!bool = tensor<i1>
!text = tensor<!graph.type<"string">>
!handle = tensor<!graph.type<"resource">>

// CHECK-LABEL: @what_only_watches_goes(
// CHECK-NEXT:  %y = graph.Neg %x :
// CHECK-NEXT:  func.return %y
func.func @what_only_watches_goes(%x: !t, %holds: !bool) -> !t {
  %asserted = graph.Assert %holds, %x : (!bool, !t) -> !graph.control
  %text = graph.StringFormat %x : (!t) -> !text
  %printed = graph.PrintV2 %text : (!text) -> !graph.control
  %checked = graph.CheckNumerics %x {message = "x"} : (!t) -> !t
  %again = graph.CheckNumericsV2 %checked {message = "x"} : (!t) -> !t
  %shown = graph.Print %again, %x : (!t, !t) -> !t
  %y = graph.Neg %shown after(%asserted, %printed) : (!t) -> !t
  func.return %y : !t
}

// CHECK-LABEL: @in_a_region(
// CHECK-NEXT:  graph.If
// CHECK-NEXT:  graph.yield %x
func.func @in_a_region(%x: !t, %holds: !bool) -> !t {
  %y = graph.If %holds : (!bool) -> !t {
    %checked = graph.CheckNumerics %x {message = "x"} : (!t) -> !t
    graph.yield %checked : !t
  } {
    graph.yield %x : !t
  }
  func.return %y : !t
}

// CHECK-LABEL: @an_effect_behind_an_assertion_stays(
// CHECK:       %count = graph.ResourceCountUpTo
// CHECK-NEXT:  %[[counted:.*]] = graph.done %count
// CHECK-NEXT:  graph.Neg %x after(%[[counted]])
func.func @an_effect_behind_an_assertion_stays(%x: !t, %holds: !bool, %v: !handle) -> !t {
  %count = graph.ResourceCountUpTo %v {limit = 9} : (!handle) -> tensor<i32>
  %asserted = graph.Assert %holds, %count : (!bool, tensor<i32>) -> !graph.control
  %y = graph.Neg %x after(%asserted) : (!t) -> !t
  func.return %y : !t
}
