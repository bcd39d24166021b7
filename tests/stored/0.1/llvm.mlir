builtin.module attributes {tfopt.variables = ["v"], tfopt.checks = ["node 'guard' (CheckNumerics): square : Tensor had Inf and NaN values", "node 'guard' (CheckNumerics): square : Tensor had Inf values", "node 'guard' (CheckNumerics): square : Tensor had NaN values"], tfopt.arena_bytes = 256 : i64, tfopt.type = (tensor<3xf32>, tensor<i32>, tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<32xi64>)} {
  graph.variable "v" = dense<0.0> : tensor<3xf32>
  llvm.mlir.global external constant @constant0(dense<[1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<32xi64>) {addr_space = 0 : i32, alignment = 64 : i64} : !llvm.array<256 x i8>
  llvm.mlir.global external constant @constant1(dense<[2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<32xi64>) {addr_space = 0 : i32, alignment = 64 : i64} : !llvm.array<256 x i8>
  llvm.mlir.global external constant @constant2(dense<[3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<32xi64>) {addr_space = 0 : i32, alignment = 64 : i64} : !llvm.array<256 x i8>
  llvm.func internal @tfopt.kernel0(%0: !llvm.ptr {llvm.noalias}, %1: !llvm.ptr {llvm.noalias}) {
    %2 = llvm.mlir.constant(0 : i32) : i32
    llvm.br ^bb1
  ^bb1:
    llvm.store %2, %1 {alignment = 4 : i64} : i32, !llvm.ptr
    llvm.return
  }
  llvm.func internal @tfopt.kernel1(%3: !llvm.ptr {llvm.noalias}, %4: !llvm.ptr {llvm.noalias}, %5: !llvm.ptr {llvm.noalias}) {
    %6 = llvm.mlir.constant(dense<[true, true, true, false]> : vector<4xi1>) : vector<4xi1>
    %7 = llvm.mlir.constant(dense<0.000000e+00> : vector<4xf32>) : vector<4xf32>
    llvm.br ^bb1
  ^bb1:
    %8 = llvm.call_intrinsic "llvm.masked.load.v4f32.p0"(%4, %6, %7) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    llvm.call_intrinsic "llvm.masked.store.v4f32.p0"(%8, %5, %6) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
    llvm.return
  }
  llvm.func internal @tfopt.kernel2(%9: !llvm.ptr {llvm.noalias}, %10: !llvm.ptr {llvm.noalias}) {
    %11 = llvm.mlir.constant(0) : i64
    %12 = llvm.mlir.constant(4) : i64
    %13 = llvm.mlir.constant(dense<0> : vector<1xi64>) : vector<1xi64>
    %14 = llvm.mlir.constant(8) : i64
    %15 = llvm.mlir.constant(1) : i64
    llvm.br ^bb1
  ^bb1:
    llvm.br ^bb2(%11 : i64)
  ^bb2(%16: i64):
    %17 = llvm.insertelement %11, %13[%11 : i64] : vector<1xi64>
    %18 = llvm.shufflevector %17, %17 [0, 0, 0, 0, 0, 0, 0, 0] : vector<1xi64>
    %19 = llvm.mul %16, %14 : i64
    %20 = llvm.getelementptr %10[%19] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    llvm.store %18, %20 {alignment = 8 : i64} : vector<8xi64>, !llvm.ptr
    %21 = llvm.add %16, %15 : i64
    %22 = llvm.icmp "ult" %21, %12 : i64
    llvm.cond_br %22, ^bb2(%21 : i64), ^bb3
  ^bb3:
    llvm.return
  }
  llvm.func internal @tfopt.kernel3(%23: !llvm.ptr {llvm.noalias}, %24: !llvm.ptr {llvm.noalias}, %25: !llvm.ptr {llvm.noalias}, %26: !llvm.ptr {llvm.noalias}, %27: !llvm.ptr {llvm.noalias}) {
    %28 = llvm.mlir.constant(0) : i64
    llvm.br ^bb1
  ^bb1:
    %29 = llvm.load %24 {alignment = 4 : i64} : !llvm.ptr -> i32
    %30 = llvm.load %25 {alignment = 4 : i64} : !llvm.ptr -> i32
    %31 = llvm.icmp "slt" %29, %30 : i32
    %32 = llvm.load %26 {alignment = 8 : i64} : !llvm.ptr -> i64
    %33 = llvm.icmp "eq" %32, %28 : i64
    %34 = llvm.and %31, %33 : i1
    %35 = llvm.zext %34 : i1 to i8
    llvm.store %35, %27 {alignment = 1 : i64} : i8, !llvm.ptr
    llvm.return
  }
  llvm.func internal @tfopt.kernel4(%36: !llvm.ptr {llvm.noalias}, %37: !llvm.ptr {llvm.noalias}) {
    %38 = llvm.mlir.constant(1 : i32) : i32
    llvm.br ^bb1
  ^bb1:
    %39 = llvm.load %37 {alignment = 4 : i64} : !llvm.ptr -> i32
    %40 = llvm.add %39, %38 : i32
    llvm.store %40, %37 {alignment = 4 : i64} : i32, !llvm.ptr
    llvm.return
  }
  llvm.func internal @tfopt.kernel5(%41: !llvm.ptr {llvm.noalias}, %42: !llvm.ptr {llvm.noalias}) {
    %43 = llvm.mlir.constant(dense<[true, true, true, false]> : vector<4xi1>) : vector<4xi1>
    %44 = llvm.mlir.constant(dense<0.000000e+00> : vector<4xf32>) : vector<4xf32>
    llvm.br ^bb1
  ^bb1:
    %45 = llvm.call_intrinsic "llvm.masked.load.v4f32.p0"(%42, %43, %44) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    %46 = llvm.fmul %45, %45 : vector<4xf32>
    llvm.call_intrinsic "llvm.masked.store.v4f32.p0"(%46, %42, %43) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
    llvm.return
  }
  llvm.func internal @tfopt.kernel6(%47: !llvm.ptr {llvm.noalias}, %48: !llvm.ptr {llvm.noalias}, %49: !llvm.ptr {llvm.noalias}, %50: !llvm.ptr {llvm.noalias}) {
    %51 = llvm.mlir.constant(false) : i1
    %52 = llvm.mlir.constant(dense<false> : vector<1xi1>) : vector<1xi1>
    %53 = llvm.mlir.constant(0) : i64
    %54 = llvm.mlir.constant(dense<[true, true, true, false]> : vector<4xi1>) : vector<4xi1>
    %55 = llvm.mlir.constant(dense<0.000000e+00> : vector<4xf32>) : vector<4xf32>
    %56 = llvm.mlir.constant(0x7f800000 : f32) : f32
    %57 = llvm.mlir.constant(dense<0.000000e+00> : vector<1xf32>) : vector<1xf32>
    %58 = llvm.mlir.constant(false) : i1
    llvm.br ^bb1
  ^bb1:
    %59 = llvm.insertelement %51, %52[%53 : i64] : vector<1xi1>
    %60 = llvm.shufflevector %59, %59 [0, 0, 0, 0] : vector<1xi1>
    %61 = llvm.insertelement %51, %52[%53 : i64] : vector<1xi1>
    %62 = llvm.shufflevector %61, %61 [0, 0, 0, 0] : vector<1xi1>
    %63 = llvm.call_intrinsic "llvm.masked.load.v4f32.p0"(%48, %54, %55) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    %64 = llvm.insertelement %56, %57[%53 : i64] : vector<1xf32>
    %65 = llvm.shufflevector %64, %64 [0, 0, 0, 0] : vector<1xf32>
    %66 = llvm.fcmp "oeq" %63, %65 : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
    %67 = llvm.fcmp "une" %63, %63 : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
    %68 = llvm.or %60, %66 : vector<4xi1>
    %69 = llvm.or %62, %67 : vector<4xi1>
    %70 = llvm.insertelement %58, %52[%53 : i64] : vector<1xi1>
    %71 = llvm.shufflevector %70, %70 [0, 0, 0, 0] : vector<1xi1>
    %72 = llvm.shufflevector %68, %71 [0, 1, 2, 4] : vector<4xi1>
    %73 = llvm.shufflevector %72, %72 [0, 1] : vector<4xi1>
    %74 = llvm.shufflevector %72, %72 [2, 3] : vector<4xi1>
    %75 = llvm.or %73, %74 : vector<2xi1>
    %76 = llvm.shufflevector %75, %75 [0] : vector<2xi1>
    %77 = llvm.shufflevector %75, %75 [1] : vector<2xi1>
    %78 = llvm.or %76, %77 : vector<1xi1>
    %79 = llvm.extractelement %78[%53] : (vector<1xi1>, i64) -> i1
    %80 = llvm.or %79, %51 : i1
    %81 = llvm.insertelement %58, %52[%53 : i64] : vector<1xi1>
    %82 = llvm.shufflevector %81, %81 [0, 0, 0, 0] : vector<1xi1>
    %83 = llvm.shufflevector %69, %82 [0, 1, 2, 4] : vector<4xi1>
    %84 = llvm.shufflevector %83, %83 [0, 1] : vector<4xi1>
    %85 = llvm.shufflevector %83, %83 [2, 3] : vector<4xi1>
    %86 = llvm.or %84, %85 : vector<2xi1>
    %87 = llvm.shufflevector %86, %86 [0] : vector<2xi1>
    %88 = llvm.shufflevector %86, %86 [1] : vector<2xi1>
    %89 = llvm.or %87, %88 : vector<1xi1>
    %90 = llvm.extractelement %89[%53] : (vector<1xi1>, i64) -> i1
    %91 = llvm.or %90, %51 : i1
    %92 = llvm.zext %80 : i1 to i8
    llvm.store %92, %49 {alignment = 1 : i64} : i8, !llvm.ptr
    %93 = llvm.zext %91 : i1 to i8
    llvm.store %93, %50 {alignment = 1 : i64} : i8, !llvm.ptr
    llvm.return
  }
  llvm.func internal @tfopt.kernel7(%94: !llvm.ptr {llvm.noalias}, %95: !llvm.ptr {llvm.noalias}, %96: !llvm.ptr {llvm.noalias}, %97: !llvm.ptr {llvm.noalias}, %98: !llvm.ptr {llvm.noalias}) {
    %99 = llvm.mlir.constant(0 : i8) : i8
    %100 = llvm.mlir.constant(0) : i64
    llvm.br ^bb1
  ^bb1:
    %101 = llvm.load %95 {alignment = 1 : i64} : !llvm.ptr -> i8
    %102 = llvm.icmp "ne" %101, %99 : i8
    %103 = llvm.load %96 {alignment = 1 : i64} : !llvm.ptr -> i8
    %104 = llvm.icmp "ne" %103, %99 : i8
    %105 = llvm.and %102, %104 : i1
    %106 = llvm.load %97 {alignment = 8 : i64} : !llvm.ptr -> i64
    %107 = llvm.icmp "eq" %106, %100 : i64
    %108 = llvm.and %105, %107 : i1
    %109 = llvm.zext %108 : i1 to i8
    llvm.store %109, %98 {alignment = 1 : i64} : i8, !llvm.ptr
    llvm.return
  }
  llvm.func internal @tfopt.kernel8(%110: !llvm.ptr {llvm.noalias}, %111: !llvm.ptr {llvm.noalias}, %112: !llvm.ptr {llvm.noalias}) {
    %113 = llvm.mlir.constant(0) : i64
    %114 = llvm.mlir.constant(4) : i64
    %115 = llvm.mlir.constant(8) : i64
    %116 = llvm.mlir.constant(1) : i64
    llvm.br ^bb1
  ^bb1:
    llvm.br ^bb2(%113 : i64)
  ^bb2(%117: i64):
    %118 = llvm.mul %117, %115 : i64
    %119 = llvm.getelementptr %111[%118] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    %120 = llvm.load %119 {alignment = 8 : i64} : !llvm.ptr -> vector<8xi64>
    %121 = llvm.mul %117, %115 : i64
    %122 = llvm.getelementptr %112[%121] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    llvm.store %120, %122 {alignment = 8 : i64} : vector<8xi64>, !llvm.ptr
    %123 = llvm.add %117, %116 : i64
    %124 = llvm.icmp "ult" %123, %114 : i64
    llvm.cond_br %124, ^bb2(%123 : i64), ^bb3
  ^bb3:
    llvm.return
  }
  llvm.func internal @tfopt.kernel9(%125: !llvm.ptr {llvm.noalias}, %126: !llvm.ptr {llvm.noalias}, %127: !llvm.ptr {llvm.noalias}) {
    %128 = llvm.mlir.constant(0 : i8) : i8
    %129 = llvm.mlir.constant(0) : i64
    llvm.br ^bb1
  ^bb1:
    %130 = llvm.load %127 {alignment = 1 : i64} : !llvm.ptr -> i8
    %131 = llvm.icmp "ne" %130, %128 : i8
    %132 = llvm.load %126 {alignment = 8 : i64} : !llvm.ptr -> i64
    %133 = llvm.icmp "eq" %132, %129 : i64
    %134 = llvm.and %131, %133 : i1
    %135 = llvm.zext %134 : i1 to i8
    llvm.store %135, %127 {alignment = 1 : i64} : i8, !llvm.ptr
    llvm.return
  }
  llvm.func internal @tfopt.kernel10(%136: !llvm.ptr {llvm.noalias}, %137: !llvm.ptr {llvm.noalias}, %138: !llvm.ptr {llvm.noalias}, %139: !llvm.ptr {llvm.noalias}) {
    %140 = llvm.mlir.constant(0) : i64
    %141 = llvm.mlir.constant(dense<[true, true, true, false]> : vector<4xi1>) : vector<4xi1>
    %142 = llvm.mlir.constant(dense<0.000000e+00> : vector<4xf32>) : vector<4xf32>
    %143 = llvm.mlir.constant(dense<false> : vector<1xi1>) : vector<1xi1>
    llvm.br ^bb1
  ^bb1:
    %144 = llvm.load %139 {alignment = 8 : i64} : !llvm.ptr -> i64
    %145 = llvm.icmp "eq" %144, %140 : i64
    %146 = llvm.call_intrinsic "llvm.masked.load.v4f32.p0"(%137, %141, %142) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    %147 = llvm.call_intrinsic "llvm.masked.load.v4f32.p0"(%138, %141, %142) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    %148 = llvm.fadd %146, %147 : vector<4xf32>
    %149 = llvm.insertelement %145, %143[%140 : i64] : vector<1xi1>
    %150 = llvm.shufflevector %149, %149 [0, 0, 0, 0] : vector<1xi1>
    %151 = llvm.select %150, %148, %146 : (vector<4xi1>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    llvm.call_intrinsic "llvm.masked.store.v4f32.p0"(%151, %137, %141) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
    llvm.return
  }
  llvm.func internal @tfopt.main(%152: !llvm.ptr {llvm.noalias}, %153: !llvm.ptr {llvm.noalias}, %154: !llvm.ptr {llvm.noalias}, %155: !llvm.ptr {llvm.noalias}, %156: !llvm.ptr {llvm.noalias}, %157: !llvm.ptr {llvm.noalias}, %158: !llvm.ptr {llvm.noalias}, %159: !llvm.ptr {llvm.noalias}) attributes {no_inline} {
    %160 = llvm.mlir.constant(64) : i64
    %161 = llvm.mlir.constant(128) : i64
    %162 = llvm.mlir.constant(192) : i64
    %163 = llvm.mlir.constant(0 : i8) : i8
    %164 = llvm.mlir.constant(1) : i64
    %165 = llvm.mlir.constant(0) : i64
    llvm.br ^bb1
  ^bb1:
    llvm.call @tfopt.kernel0(%152, %159) : (!llvm.ptr, !llvm.ptr) -> ()
    llvm.call @tfopt.kernel1(%152, %153, %156) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    llvm.call @tfopt.kernel2(%152, %158) : (!llvm.ptr, !llvm.ptr) -> ()
    %166 = llvm.getelementptr %159[%160] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %167 = llvm.getelementptr %159[%161] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %168 = llvm.getelementptr %159[%162] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %169 = llvm.mlir.addressof @constant0 : !llvm.ptr
    %170 = llvm.mlir.addressof @constant1 : !llvm.ptr
    %171 = llvm.mlir.addressof @constant2 : !llvm.ptr
    llvm.br ^bb2
  ^bb2:
    llvm.call @tfopt.kernel3(%152, %159, %154, %158, %166) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    %172 = llvm.load %166 {alignment = 1 : i64} : !llvm.ptr -> i8
    %173 = llvm.icmp "ne" %172, %163 : i8
    llvm.cond_br %173, ^bb3, ^bb13
  ^bb3:
    llvm.call @tfopt.kernel4(%152, %159) : (!llvm.ptr, !llvm.ptr) -> ()
    llvm.call @tfopt.kernel5(%152, %156) : (!llvm.ptr, !llvm.ptr) -> ()
    llvm.call @tfopt.kernel6(%152, %156, %166, %167) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    llvm.call @tfopt.kernel7(%152, %166, %167, %158, %168) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    %174 = llvm.load %168 {alignment = 1 : i64} : !llvm.ptr -> i8
    %175 = llvm.icmp "ne" %174, %163 : i8
    %176 = llvm.zext %175 : i1 to i64
    %177 = llvm.sub %164, %176 : i64
    %178 = llvm.icmp "eq" %177, %165 : i64
    llvm.cond_br %178, ^bb4, ^bb5
  ^bb4:
    llvm.call @tfopt.kernel8(%152, %169, %158) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    llvm.br ^bb6
  ^bb5:
    llvm.br ^bb6
  ^bb6:
    llvm.call @tfopt.kernel9(%152, %158, %166) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    %179 = llvm.load %166 {alignment = 1 : i64} : !llvm.ptr -> i8
    %180 = llvm.icmp "ne" %179, %163 : i8
    %181 = llvm.zext %180 : i1 to i64
    %182 = llvm.sub %164, %181 : i64
    %183 = llvm.icmp "eq" %182, %165 : i64
    llvm.cond_br %183, ^bb7, ^bb8
  ^bb7:
    llvm.call @tfopt.kernel8(%152, %170, %158) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    llvm.br ^bb9
  ^bb8:
    llvm.br ^bb9
  ^bb9:
    llvm.call @tfopt.kernel9(%152, %158, %167) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    %184 = llvm.load %167 {alignment = 1 : i64} : !llvm.ptr -> i8
    %185 = llvm.icmp "ne" %184, %163 : i8
    %186 = llvm.zext %185 : i1 to i64
    %187 = llvm.sub %164, %186 : i64
    %188 = llvm.icmp "eq" %187, %165 : i64
    llvm.cond_br %188, ^bb10, ^bb11
  ^bb10:
    llvm.call @tfopt.kernel8(%152, %171, %158) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    llvm.br ^bb12
  ^bb11:
    llvm.br ^bb12
  ^bb12:
    llvm.call @tfopt.kernel10(%152, %155, %156, %158) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    llvm.br ^bb2
  ^bb13:
    llvm.return
  }
  llvm.func @tfopt_main(%189: !llvm.ptr, %190: !llvm.ptr, %191: !llvm.ptr, %192: !llvm.ptr, %193: !llvm.ptr, %194: !llvm.ptr, %195: !llvm.ptr, %196: !llvm.ptr) {
    %197 = llvm.mlir.constant(4) : i64
    %198 = llvm.alloca %197 x i8 {alignment = 16 : i64} : (i64) -> !llvm.ptr
    %199 = llvm.mlir.constant(32832 : i32) : i32
    %200 = llvm.alloca %197 x i8 {alignment = 16 : i64} : (i64) -> !llvm.ptr
    %201 = llvm.alloca %197 x i8 {alignment = 16 : i64} : (i64) -> !llvm.ptr
    llvm.br ^bb1
  ^bb1:
    llvm.call_intrinsic "llvm.x86.sse.stmxcsr"(%198) : (!llvm.ptr) -> ()
    %202 = llvm.load %198 {alignment = 4 : i64} : !llvm.ptr -> i32
    %203 = llvm.or %202, %199 : i32
    llvm.store %203, %200 {alignment = 4 : i64} : i32, !llvm.ptr
    llvm.call_intrinsic "llvm.x86.sse.ldmxcsr"(%200) : (!llvm.ptr) -> ()
    llvm.call @tfopt.main(%189, %190, %191, %192, %193, %194, %195, %196) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    llvm.store %202, %201 {alignment = 4 : i64} : i32, !llvm.ptr
    llvm.call_intrinsic "llvm.x86.sse.ldmxcsr"(%201) : (!llvm.ptr) -> ()
    llvm.return
  }
}
