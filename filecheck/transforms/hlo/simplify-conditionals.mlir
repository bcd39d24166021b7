// RUN: tfopt --simplify-conditionals --numerics exact %s | filecheck %s

!i = tensor<i32>
!p = tensor<i1>
!f = tensor<f32>
!v = tensor<4xf32>

// CHECK-LABEL: @an_index_out_of_range_chooses_the_last(
// CHECK-NEXT:  %last = stablehlo.negate %x
// CHECK-NEXT:  func.return %last
func.func @an_index_out_of_range_chooses_the_last(%x: !v) -> !v {
  %index = stablehlo.constant dense<-1> : !i
  %y = "stablehlo.case"(%index) ({
    stablehlo.return %x : !v
  }, {
    %last = stablehlo.negate %x : !v
    stablehlo.return %last : !v
  }) : (!i) -> !v
  func.return %y : !v
}

// CHECK-LABEL: @true_chooses_the_first(
// CHECK-NEXT:  func.return %x
func.func @true_chooses_the_first(%x: !v, %y: !v) -> !v {
  %true = stablehlo.constant dense<true> : !p
  %z = "stablehlo.if"(%true) ({ stablehlo.return %x : !v }, { stablehlo.return %y : !v }) : (!p) -> !v
  func.return %z : !v
}

// Of four results, one is unused and two are the same in both branches.
// CHECK-LABEL: @results_that_need_no_choice(
// CHECK-NEXT:  [[ONE:%\w+]] = stablehlo.constant
// CHECK-NEXT:  [[CHOSEN:%\w+]] = "stablehlo.if"
// CHECK-NEXT:    stablehlo.return %x :
// CHECK:         stablehlo.return %y :
// CHECK:       func.return %x, [[ONE]], [[CHOSEN]]
func.func @results_that_need_no_choice(%p: !p, %x: !v, %y: !v) -> (!v, !v, !v) {
  %r:4 = "stablehlo.if"(%p) ({
    %one = stablehlo.constant dense<1.0> : !v
    %unused = stablehlo.exponential %x : !v
    stablehlo.return %unused, %x, %one, %x : !v, !v, !v, !v
  }, {
    %one = stablehlo.constant dense<1.0> : !v
    stablehlo.return %y, %x, %one, %y : !v, !v, !v, !v
  }) : (!p) -> (!v, !v, !v, !v)
  func.return %r#1, %r#2, %r#3 : !v, !v, !v
}

// CHECK-LABEL: @cheap_scalar_branches(
// CHECK-NOT:   stablehlo.{{case|if}}
// CHECK-COUNT-3: stablehlo.select
func.func @cheap_scalar_branches(%index: !i, %p: !p, %x: !f) -> !f {
  %y = "stablehlo.case"(%index) ({
    %negated = stablehlo.negate %x : !f
    stablehlo.return %negated : !f
  }, {
    stablehlo.return %x : !f
  }, {
    %squared = stablehlo.multiply %x, %x : !f
    stablehlo.return %squared : !f
  }) : (!i) -> !f
  %z = "stablehlo.if"(%p) ({ stablehlo.return %x : !f }, { stablehlo.return %y : !f }) : (!p) -> !f
  func.return %z : !f
}

// CHECK-LABEL: @a_costly_branch(
// CHECK-NEXT:  stablehlo.if
func.func @a_costly_branch(%p: !p, %x: !f) -> !f {
  %y = "stablehlo.if"(%p) ({
    %e = stablehlo.exponential %x : !f
    stablehlo.return %e : !f
  }, {
    stablehlo.return %x : !f
  }) : (!p) -> !f
  func.return %y : !f
}
