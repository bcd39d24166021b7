builtin.module {
  graph.variable "v" = dense<0.0> : tensor<3xf32>
  func.func @main(%x: tensor<3xf32>, %n: tensor<i32>) -> tensor<3xf32> {
    %v = graph.VarHandleOp {dtype = f32, shape = #graph.shape<3>, shared_name = "v"} : () -> tensor<!graph.type<"resource">>
    %one = graph.Const {value = dense<1> : tensor<i32>} : () -> tensor<i32>
    %zero = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %count, %final = graph.While %zero, %x : (tensor<i32>, tensor<3xf32>) -> (tensor<i32>, tensor<3xf32>) {
    ^bb0(%i: tensor<i32>, %unused: tensor<3xf32>):
      %more = graph.Less %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
      graph.yield %more : tensor<i1>
    } {
    ^bb0(%j: tensor<i32>, %now: tensor<3xf32>):
      %k = graph.AddV2 %j, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %next = graph.Mul %now, %now : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
      %fine = graph.CheckNumerics %next {message = "square"} : (tensor<3xf32>) -> tensor<3xf32> loc("guard")
      %added = graph.AssignAddVariableOp %v, %fine : (tensor<!graph.type<"resource">>, tensor<3xf32>) -> !graph.control
      graph.yield %k, %next, %added : tensor<i32>, tensor<3xf32>, !graph.control
    }
    func.return %final : tensor<3xf32>
  }
}
