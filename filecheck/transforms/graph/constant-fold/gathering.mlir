// RUN: tfopt --constant-fold %s | filecheck %s
// RUN: tfopt --constant-fold --numerics fast %s | filecheck %s --check-prefix=FAST

// CHECK-LABEL: @gather_add_add(
// CHECK-NEXT: dense<[1.0, 2.0]> : tensor<2xf32>
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: dense<4.0> : tensor<f32>
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_add_add(
// FAST-NEXT: dense<[5.0, 6.0]> : tensor<2xf32>
// FAST-NEXT: graph.AddV2 %x
// FAST-NEXT: func.return
func.func @gather_add_add(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = graph.AddV2 %0, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<4.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.AddV2 %1, %2 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @gather_add_add__integers(
// CHECK-NEXT: dense<7> : tensor<i32>
// CHECK-NEXT: graph.AddV2 %x
// CHECK-NEXT: func.return
func.func @gather_add_add__integers(%x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = graph.Const {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.AddV2 %x, %0 : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  %2 = graph.Const {value = dense<4> : tensor<i32>} : () -> tensor<i32>
  %3 = graph.AddV2 %1, %2 : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  func.return %3 : tensor<2xi32>
}

// CHECK-LABEL: @no_gather_add_add__grows(
// CHECK-NEXT: dense<[1, 2]> : tensor<2xi32>
// CHECK-NEXT: graph.AddV2 %x
// CHECK-NEXT: dense<{{\[\[}}3], [4]]> : tensor<2x1xi32>
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
func.func @no_gather_add_add__grows(%x: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %0 = graph.Const {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.AddV2 %x, %0 : (tensor<2x2xi32>, tensor<2xi32>) -> tensor<2x2xi32>
  %2 = graph.Const {value = dense<[[3], [4]]> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
  %3 = graph.AddV2 %1, %2 : (tensor<2x2xi32>, tensor<2x1xi32>) -> tensor<2x2xi32>
  func.return %3 : tensor<2x2xi32>
}

// CHECK-LABEL: @gather_add_sub(
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.AddV2 %x
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_add_sub(
// FAST-NEXT: dense<6.0> : tensor<f32>
// FAST-NEXT: graph.AddV2 %x
// FAST-NEXT: func.return
func.func @gather_add_sub(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.AddV2 %x, %0 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.Sub %1, %2 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @gather_sub_add(
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.Sub %x
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_sub_add(
// FAST-NEXT: dense<6.0> : tensor<f32>
// FAST-NEXT: graph.Sub %x
// FAST-NEXT: func.return
func.func @gather_sub_add(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Sub %x, %0 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.AddV2 %1, %2 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @gather_sub_sub(
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.Sub %x
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_sub_sub(
// FAST-NEXT: dense<10.0> : tensor<f32>
// FAST-NEXT: graph.Sub %x
// FAST-NEXT: func.return
func.func @gather_sub_sub(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Sub %x, %0 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.Sub %1, %2 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @gather_from_add(
// CHECK-NEXT: dense<1.0> : tensor<f32>
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_from_add(
// FAST-NEXT: dense<3.0> : tensor<f32>
// FAST-NEXT: graph.Sub
// FAST-NEXT: func.return
func.func @gather_from_add(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Sub %0, %x : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.AddV2 %1, %2 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @gather_from_sub(
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_from_sub(
// FAST-NEXT: dense<6.0> : tensor<f32>
// FAST-NEXT: graph.Sub
// FAST-NEXT: func.return
func.func @gather_from_sub(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Sub %0, %x : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.Sub %1, %2 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @gather_add_from(
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.AddV2 %x
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_add_from(
// FAST-NEXT: dense<6.0> : tensor<f32>
// FAST-NEXT: graph.Sub
// FAST-NEXT: func.return
func.func @gather_add_from(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.AddV2 %x, %0 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.Sub %2, %1 : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @gather_sub_from(
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.Sub %x
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_sub_from(
// FAST-NEXT: dense<10.0> : tensor<f32>
// FAST-NEXT: graph.Sub
// FAST-NEXT: func.return
func.func @gather_sub_from(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Sub %x, %0 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.Sub %2, %1 : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @gather_from_from(
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.Sub
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_from_from(
// FAST-NEXT: dense<-6.0> : tensor<f32>
// FAST-NEXT: graph.Sub %x
// FAST-NEXT: func.return
func.func @gather_from_from(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Sub %0, %x : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.Sub %2, %1 : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @gather_mul_mul(
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.Mul %x
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_mul_mul(
// FAST-NEXT: dense<16.0> : tensor<f32>
// FAST-NEXT: graph.Mul %x
// FAST-NEXT: func.return
func.func @gather_mul_mul(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Mul %x, %0 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.Mul %2, %1 : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @no_gather_mul_mul__shared(
// CHECK-NEXT: dense<2> : tensor<i32>
// CHECK-NEXT: graph.Mul %x
// CHECK-NEXT: dense<3> : tensor<i32>
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: func.return
func.func @no_gather_mul_mul__shared(%x: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  %0 = graph.Const {value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %1 = graph.Mul %x, %0 : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  %2 = graph.Const {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %3 = graph.Mul %1, %2 : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  func.return %1, %3 : tensor<2xi32>, tensor<2xi32>
}

// CHECK-LABEL: @gather_under_mul(
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.RealDiv
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_under_mul(
// FAST-NEXT: dense<16.0> : tensor<f32>
// FAST-NEXT: graph.RealDiv
// FAST-NEXT: func.return
func.func @gather_under_mul(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.RealDiv %0, %x : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.Mul %1, %2 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @gather_mul_under(
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.Mul %x
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.RealDiv
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_mul_under(
// FAST-NEXT: dense<4.0> : tensor<f32>
// FAST-NEXT: graph.RealDiv
// FAST-NEXT: func.return
func.func @gather_mul_under(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Mul %x, %0 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.RealDiv %2, %1 : (tensor<f32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %3 : tensor<2xf32>
}

// CHECK-LABEL: @gather_terms(
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.AddV2 %x
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_terms(
// FAST-NEXT: dense<10.0> : tensor<f32>
// FAST-NEXT: graph.AddV2 %x
// FAST-NEXT: graph.AddV2 %y
// FAST-NEXT: func.return
func.func @gather_terms(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.AddV2 %x, %0 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = graph.AddV2 %1, %y : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %3 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %4 = graph.AddV2 %2, %3 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  func.return %4 : tensor<2xf32>
}

// CHECK-LABEL: @gather_factors(
// CHECK-NEXT: dense<8.0> : tensor<f32>
// CHECK-NEXT: graph.Mul %x
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: dense<2.0> : tensor<f32>
// CHECK-NEXT: graph.Mul
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_factors(
// FAST-NEXT: dense<16.0> : tensor<f32>
// FAST-NEXT: graph.Mul %x
// FAST-NEXT: graph.Mul %y
// FAST-NEXT: func.return
func.func @gather_factors(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.Mul %x, %0 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = graph.Mul %1, %y : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %3 = graph.Const {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %4 = graph.Mul %2, %3 : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  func.return %4 : tensor<2xf32>
}

// CHECK-LABEL: @gather_bias_bias(
// CHECK-NEXT: dense<[1.0, 2.0]> : tensor<2xf32>
// CHECK-NEXT: graph.BiasAdd %x
// CHECK-NEXT: dense<[4.0, 8.0]> : tensor<2xf32>
// CHECK-NEXT: graph.BiasAdd
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_bias_bias(
// FAST-NEXT: dense<[5.0, 10.0]> : tensor<2xf32>
// FAST-NEXT: graph.BiasAdd %x
// FAST-NEXT: func.return
func.func @gather_bias_bias(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %0 = graph.Const {value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = graph.BiasAdd %x, %0 : (tensor<?x2xf32>, tensor<2xf32>) -> tensor<?x2xf32>
  %2 = graph.Const {value = dense<[4.0, 8.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %3 = graph.BiasAdd %1, %2 : (tensor<?x2xf32>, tensor<2xf32>) -> tensor<?x2xf32>
  func.return %3 : tensor<?x2xf32>
}

// CHECK-LABEL: @gather_bias_add(
// CHECK-NEXT: dense<[1.0, 2.0]> : tensor<2xf32>
// CHECK-NEXT: graph.BiasAdd %x
// CHECK-NEXT: dense<4.0> : tensor<f32>
// CHECK-NEXT: graph.AddV2
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_bias_add(
// FAST-NEXT: dense<[5.0, 6.0]> : tensor<2xf32>
// FAST-NEXT: graph.BiasAdd %x
// FAST-NEXT: func.return
func.func @gather_bias_add(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %0 = graph.Const {value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = graph.BiasAdd %x, %0 : (tensor<?x2xf32>, tensor<2xf32>) -> tensor<?x2xf32>
  %2 = graph.Const {value = dense<4.0> : tensor<f32>} : () -> tensor<f32>
  %3 = graph.AddV2 %1, %2 : (tensor<?x2xf32>, tensor<f32>) -> tensor<?x2xf32>
  func.return %3 : tensor<?x2xf32>
}

// CHECK-LABEL: @gather_add_bias(
// CHECK-NEXT: dense<4.0> : tensor<f32>
// CHECK-NEXT: graph.AddV2 %x
// CHECK-NEXT: dense<[1.0, 2.0]> : tensor<2xf32>
// CHECK-NEXT: graph.BiasAdd
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_add_bias(
// FAST-NEXT: dense<[5.0, 6.0]> : tensor<2xf32>
// FAST-NEXT: graph.BiasAdd %x
// FAST-NEXT: func.return
func.func @gather_add_bias(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %0 = graph.Const {value = dense<4.0> : tensor<f32>} : () -> tensor<f32>
  %1 = graph.AddV2 %x, %0 : (tensor<?x2xf32>, tensor<f32>) -> tensor<?x2xf32>
  %2 = graph.Const {value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %3 = graph.BiasAdd %1, %2 : (tensor<?x2xf32>, tensor<2xf32>) -> tensor<?x2xf32>
  func.return %3 : tensor<?x2xf32>
}

// CHECK-LABEL: @no_gather_add_bias__broadcast(
// CHECK-NEXT: dense<[3, 4]> : tensor<2xi32>
// CHECK-NEXT: graph.AddV2 %x
// CHECK-NEXT: dense<[1, 2]> : tensor<2xi32>
// CHECK-NEXT: graph.BiasAdd
// CHECK-NEXT: func.return
func.func @no_gather_add_bias__broadcast(%x: tensor<3x1xi32>) -> tensor<3x2xi32> {
  %0 = graph.Const {value = dense<[3, 4]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = graph.AddV2 %x, %0 : (tensor<3x1xi32>, tensor<2xi32>) -> tensor<3x2xi32>
  %2 = graph.Const {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %3 = graph.BiasAdd %1, %2 : (tensor<3x2xi32>, tensor<2xi32>) -> tensor<3x2xi32>
  func.return %3 : tensor<3x2xi32>
}

// CHECK-LABEL: @gather_add_n(
// CHECK-NEXT: dense<[1.0, 2.0]> : tensor<2xf32>
// CHECK-NEXT: dense<[4.0, 8.0]> : tensor<2xf32>
// CHECK-NEXT: graph.AddN
// CHECK-NEXT: func.return
// FAST-LABEL: @gather_add_n(
// FAST-NEXT: dense<[5.0, 10.0]> : tensor<2xf32>
// FAST-NEXT: graph.AddN %x, %y
// FAST-NEXT: func.return
func.func @gather_add_n(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = graph.Const {value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = graph.Const {value = dense<[4.0, 8.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %2 = graph.AddN %0, %x, %1, %y : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  func.return %2 : tensor<2xf32>
}

// CHECK-LABEL: @gather_concat(
// CHECK-NEXT: dense<4.0> : tensor<1xf32>
// CHECK-NEXT: dense<0> : tensor<i32>
// CHECK-NEXT: dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
// CHECK-NEXT: graph.ConcatV2
// CHECK-NEXT: func.return
func.func @gather_concat(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %1 = graph.Const {value = dense<[2.0, 3.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %2 = graph.Const {value = dense<4.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %3 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %4 = graph.ConcatV2 %0, %1, %x, %2, %3 : (tensor<1xf32>, tensor<2xf32>, tensor<?xf32>, tensor<1xf32>, tensor<i32>) -> tensor<?xf32>
  func.return %4 : tensor<?xf32>
}

// CHECK-LABEL: @no_gather_concat__apart(
// CHECK-NEXT: dense<1.0> : tensor<1xf32>
// CHECK-NEXT: dense<4.0> : tensor<1xf32>
// CHECK-NEXT: dense<0> : tensor<i32>
// CHECK-NEXT: graph.ConcatV2
// CHECK-NEXT: func.return
func.func @no_gather_concat__apart(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %1 = graph.Const {value = dense<4.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %2 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %3 = graph.ConcatV2 %0, %x, %1, %2 : (tensor<1xf32>, tensor<?xf32>, tensor<1xf32>, tensor<i32>) -> tensor<?xf32>
  func.return %3 : tensor<?xf32>
}

// CHECK-LABEL: @no_gather_concat__large_splats(
// CHECK-NEXT: dense<1.0> : tensor<9999xf32>
// CHECK-NEXT: dense<2.0> : tensor<9999xf32>
// CHECK-NEXT: dense<0> : tensor<i32>
// CHECK-NEXT: graph.ConcatV2
// CHECK-NEXT: func.return
func.func @no_gather_concat__large_splats(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = graph.Const {value = dense<1.0> : tensor<9999xf32>} : () -> tensor<9999xf32>
  %1 = graph.Const {value = dense<2.0> : tensor<9999xf32>} : () -> tensor<9999xf32>
  %2 = graph.Const {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %3 = graph.ConcatV2 %0, %1, %x, %2 : (tensor<9999xf32>, tensor<9999xf32>, tensor<?xf32>, tensor<i32>) -> tensor<?xf32>
  func.return %3 : tensor<?xf32>
}
