// RUN: tfopt --inline-calls %s | filecheck %s

// Inlining goes through HLO, so a graph keeps its calls until it is lowered.
// CHECK: func.call @negated(%x)
// CHECK: graph.Neg %v
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = func.call @negated(%x) : (tensor<4xf32>) -> tensor<4xf32>
  func.return %y : tensor<4xf32>
}

func.func private @negated(%v: tensor<4xf32>) -> tensor<4xf32> {
  %r = graph.Neg %v : (tensor<4xf32>) -> tensor<4xf32>
  func.return %r : tensor<4xf32>
}
