builtin.module attributes {tfopt.variables = ["v"], tfopt.checks = ["node 'guard' (CheckNumerics): square : Tensor had Inf and NaN values", "node 'guard' (CheckNumerics): square : Tensor had Inf values", "node 'guard' (CheckNumerics): square : Tensor had NaN values"], tfopt.arena_bytes = 256 : i64, tfopt.type = (tensor<3xf32>, tensor<i32>, tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<32xi64>)} {
  graph.variable "v" = dense<0.0> : tensor<3xf32>
  func.func private @kernel0(%0: memref<i32>) {
    loop.parallel () tiled {
      %1 = loop.constant 0 : i32
      loop.store %1, %0[0] : memref<i32>, i32
    }
    func.return
  }
  func.func private @kernel1(%0: memref<3xf32>, %1: memref<3xf32>) {
    loop.parallel () tiled {
      %2 = loop.load %0[0] : memref<3xf32>, vector<3xf32>
      loop.store %2, %1[0] : memref<3xf32>, vector<3xf32>
    }
    func.return
  }
  func.func private @kernel2(%0: memref<32xi64>) {
    loop.parallel (%1 to 4) tiled {
      %2 = loop.constant 0 : i64
      %3 = loop.broadcast %2 : (i64) -> vector<8xi64>
      loop.store %3, %0[%1 * 8] : memref<32xi64>, vector<8xi64>
    }
    func.return
  }
  func.func private @kernel3(%0: memref<i32>, %1: memref<i32>, %2: memref<32xi64>, %3: memref<i1>) {
    loop.parallel () tiled {
      %4 = loop.load %0[0] : memref<i32>, i32
      %5 = loop.load %1[0] : memref<i32>, i32
      %6 = loop.compare lt %4, %5 : (i32, i32) -> i1
      %7 = loop.load %2[0] : memref<32xi64>, i64
      %8 = loop.constant 0 : i64
      %9 = loop.compare eq %7, %8 : (i64, i64) -> i1
      %10 = loop.and %6, %9 : i1
      loop.store %10, %3[0] : memref<i1>, i1
    }
    func.return
  }
  func.func private @kernel4(%0: memref<i32>) {
    loop.parallel () tiled {
      %1 = loop.load %0[0] : memref<i32>, i32
      %2 = loop.constant 1 : i32
      %3 = loop.add %1, %2 : i32
      loop.store %3, %0[0] : memref<i32>, i32
    }
    func.return
  }
  func.func private @kernel5(%0: memref<3xf32>) {
    loop.parallel () tiled {
      %1 = loop.load %0[0] : memref<3xf32>, vector<3xf32>
      %2 = loop.mul %1, %1 : vector<3xf32>
      loop.store %2, %0[0] : memref<3xf32>, vector<3xf32>
    }
    func.return
  }
  func.func private @kernel6(%0: memref<3xf32>, %1: memref<i1>, %2: memref<i1>) {
    loop.parallel () tiled {
      %3 = loop.constant false : i1
      %4 = loop.constant 0x7F800000 : f32
      %5 = loop.constant false : i1
      %6 = loop.broadcast %5 : (i1) -> vector<3xi1>
      %7 = loop.constant false : i1
      %8 = loop.broadcast %7 : (i1) -> vector<3xi1>
      %9, %10 = loop.reduce or, or () carry(%11 = %6 : vector<3xi1>, %12 = %8 : vector<3xi1>) {
        %13 = loop.load %0[0] : memref<3xf32>, vector<3xf32>
        %14 = loop.broadcast %4 : (f32) -> vector<3xf32>
        %15 = loop.compare eq %13, %14 : (vector<3xf32>, vector<3xf32>) -> vector<3xi1>
        %16 = loop.compare ne %13, %13 : (vector<3xf32>, vector<3xf32>) -> vector<3xi1>
        %17 = loop.or %11, %15 : vector<3xi1>
        %18 = loop.or %12, %16 : vector<3xi1>
        loop.yield %17, %18 : vector<3xi1>, vector<3xi1>
      }
      %19 = loop.combine or %9 : (vector<3xi1>) -> i1
      %20 = loop.or %19, %3 : i1
      %21 = loop.combine or %10 : (vector<3xi1>) -> i1
      %22 = loop.or %21, %3 : i1
      loop.store %20, %1[0] : memref<i1>, i1
      loop.store %22, %2[0] : memref<i1>, i1
    }
    func.return
  }
  func.func private @kernel7(%0: memref<i1>, %1: memref<i1>, %2: memref<32xi64>, %3: memref<i1>) {
    loop.parallel () tiled {
      %4 = loop.load %0[0] : memref<i1>, i1
      %5 = loop.load %1[0] : memref<i1>, i1
      %6 = loop.and %4, %5 : i1
      %7 = loop.load %2[0] : memref<32xi64>, i64
      %8 = loop.constant 0 : i64
      %9 = loop.compare eq %7, %8 : (i64, i64) -> i1
      %10 = loop.and %6, %9 : i1
      loop.store %10, %3[0] : memref<i1>, i1
    }
    func.return
  }
  func.func private @kernel8(%0: memref<32xi64>, %1: memref<32xi64>) {
    loop.parallel (%2 to 4) tiled {
      %3 = loop.load %0[%2 * 8] : memref<32xi64>, vector<8xi64>
      loop.store %3, %1[%2 * 8] : memref<32xi64>, vector<8xi64>
    }
    func.return
  }
  func.func private @kernel9(%0: memref<32xi64>, %1: memref<i1>) {
    loop.parallel () tiled {
      %2 = loop.load %1[0] : memref<i1>, i1
      %3 = loop.load %0[0] : memref<32xi64>, i64
      %4 = loop.constant 0 : i64
      %5 = loop.compare eq %3, %4 : (i64, i64) -> i1
      %6 = loop.and %2, %5 : i1
      loop.store %6, %1[0] : memref<i1>, i1
    }
    func.return
  }
  func.func private @kernel10(%0: memref<3xf32>, %1: memref<3xf32>, %2: memref<32xi64>) {
    loop.parallel () tiled {
      %3 = loop.load %2[0] : memref<32xi64>, i64
      %4 = loop.constant 0 : i64
      %5 = loop.compare eq %3, %4 : (i64, i64) -> i1
      %6 = loop.load %0[0] : memref<3xf32>, vector<3xf32>
      %7 = loop.load %1[0] : memref<3xf32>, vector<3xf32>
      %8 = loop.add %6, %7 : vector<3xf32>
      %9 = loop.broadcast %5 : (i1) -> vector<3xi1>
      %10 = loop.select %9, %8, %6 : (vector<3xi1>, vector<3xf32>, vector<3xf32>) -> vector<3xf32>
      loop.store %10, %0[0] : memref<3xf32>, vector<3xf32>
    }
    func.return
  }
  func.func @main(%0: memref<3xf32>, %1: memref<i32>, %2: memref<3xf32>, %3: memref<3xf32>, %4: memref<3xf32>, %5: memref<32xi64>, %arena: memref<256xi8>) {
    %6 = loop.view %arena at 0 : memref<256xi8> -> memref<i32>
    func.call @kernel0(%6) : (memref<i32>) -> ()
    func.call @kernel1(%0, %3) : (memref<3xf32>, memref<3xf32>) -> ()
    func.call @kernel2(%5) : (memref<32xi64>) -> ()
    %7 = loop.view %arena at 64 : memref<256xi8> -> memref<i1>
    %8 = loop.view %arena at 128 : memref<256xi8> -> memref<i1>
    %9 = loop.view %arena at 192 : memref<256xi8> -> memref<i1>
    %10 = loop.data dense<[1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<32xi64>
    %11 = loop.data dense<[2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<32xi64>
    %12 = loop.data dense<[3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<32xi64>
    loop.while {
      func.call @kernel3(%6, %1, %5, %7) : (memref<i32>, memref<i32>, memref<32xi64>, memref<i1>) -> ()
      %13 = loop.load %7[0] : memref<i1>, i1
      loop.yield %13 : i1
    } do {
      func.call @kernel4(%6) : (memref<i32>) -> ()
      func.call @kernel5(%3) : (memref<3xf32>) -> ()
      func.call @kernel6(%3, %7, %8) : (memref<3xf32>, memref<i1>, memref<i1>) -> ()
      func.call @kernel7(%7, %8, %5, %9) : (memref<i1>, memref<i1>, memref<32xi64>, memref<i1>) -> ()
      %14 = loop.load %9[0] : memref<i1>, i1
      %15 = loop.convert %14 : (i1) -> i64
      %16 = loop.constant 1 : i64
      %17 = loop.sub %16, %15 : i64
      loop.switch %17 {
        func.call @kernel8(%10, %5) : (memref<32xi64>, memref<32xi64>) -> ()
        loop.yield
      } {
        loop.yield
      }
      func.call @kernel9(%5, %7) : (memref<32xi64>, memref<i1>) -> ()
      %18 = loop.load %7[0] : memref<i1>, i1
      %19 = loop.convert %18 : (i1) -> i64
      %20 = loop.constant 1 : i64
      %21 = loop.sub %20, %19 : i64
      loop.switch %21 {
        func.call @kernel8(%11, %5) : (memref<32xi64>, memref<32xi64>) -> ()
        loop.yield
      } {
        loop.yield
      }
      func.call @kernel9(%5, %8) : (memref<32xi64>, memref<i1>) -> ()
      %22 = loop.load %8[0] : memref<i1>, i1
      %23 = loop.convert %22 : (i1) -> i64
      %24 = loop.constant 1 : i64
      %25 = loop.sub %24, %23 : i64
      loop.switch %25 {
        func.call @kernel8(%12, %5) : (memref<32xi64>, memref<32xi64>) -> ()
        loop.yield
      } {
        loop.yield
      }
      func.call @kernel10(%2, %3, %5) : (memref<3xf32>, memref<3xf32>, memref<32xi64>) -> ()
      loop.yield
    }
    func.return
  }
}
