builtin.module attributes {tfopt.arena_bytes = 1712128 : i64, tfopt.type = (tensor<4x12x12x64xf32>, tensor<3x3x64x64xf32>, tensor<32x32xf32>, tensor<8xf32>) -> (tensor<4x12x12x64xf32>, tensor<64x32xf32>, tensor<8xf32>)} {
  func.func private @kernel0(%0: memref<4x12x12x64xf32>, %1: memref<4x14x14x64xf32>) {
    loop.parallel (%2 to 4, %3 to 28) tiled {
      %4 = loop.constant 0.0 : f32
      %5 = loop.broadcast %4 : (f32) -> vector<32xf32>
      loop.store %5, %1[%3 * 32 + %2 * 12544] : memref<4x14x14x64xf32>, vector<32xf32>
    }
    loop.parallel (%6 to 4, %7 to 28) tiled {
      %8 = loop.constant 0.0 : f32
      %9 = loop.broadcast %8 : (f32) -> vector<32xf32>
      loop.store %9, %1[%7 * 32 + %6 * 12544 + 11648] : memref<4x14x14x64xf32>, vector<32xf32>
    }
    loop.parallel (%10 to 4, %11 to 12) tiled {
      %12 = loop.constant 0.0 : f32
      %13 = loop.broadcast %12 : (f32) -> vector<64xf32>
      loop.store %13, %1[%11 * 896 + %10 * 12544 + 896] : memref<4x14x14x64xf32>, vector<64xf32>
    }
    loop.parallel (%14 to 4, %15 to 12) tiled {
      %16 = loop.constant 0.0 : f32
      %17 = loop.broadcast %16 : (f32) -> vector<64xf32>
      loop.store %17, %1[%15 * 896 + %14 * 12544 + 1728] : memref<4x14x14x64xf32>, vector<64xf32>
    }
    loop.parallel (%18 to 4, %19 to 12, %20 to 24) tiled {
      %21 = loop.load %0[%18 * 9216 + %19 * 768 + %20 * 32] : memref<4x12x12x64xf32>, vector<32xf32>
      loop.store %21, %1[%20 * 32 + %19 * 896 + %18 * 12544 + 960] : memref<4x14x14x64xf32>, vector<32xf32>
    }
    func.return
  }
  func.func private @kernel1(%0: memref<3x3x64x64xf32>, %1: memref<6x6x64x64xf32>) {
    loop.parallel (%2 to 128 threads) tiled {
      %3 = loop.load %0[%2 * 32] : memref<3x3x64x64xf32>, vector<32xf32>
      %4 = loop.constant 1.1377778 : f32
      %5 = loop.broadcast %4 : (f32) -> vector<32xf32>
      %6 = loop.mul %3, %5 : vector<32xf32>
      %7 = loop.constant 1.1377778 : f32
      %8 = loop.broadcast %7 : (f32) -> vector<32xf32>
      %9 = loop.mul %6, %8 : vector<32xf32>
      loop.store %9, %1[%2 * 32] : memref<6x6x64x64xf32>, vector<32xf32>
      %10 = loop.constant -0.68840337 : f32
      %11 = loop.broadcast %10 : (f32) -> vector<32xf32>
      %12 = loop.mul %6, %11 : vector<32xf32>
      %13 = loop.load %0[%2 * 32 + 4096] : memref<3x3x64x64xf32>, vector<32xf32>
      %14 = loop.constant 1.1377778 : f32
      %15 = loop.broadcast %14 : (f32) -> vector<32xf32>
      %16 = loop.mul %13, %15 : vector<32xf32>
      %17 = loop.constant -0.4302521 : f32
      %18 = loop.broadcast %17 : (f32) -> vector<32xf32>
      %19 = loop.fma %16, %18, %12 : vector<32xf32>
      %20 = loop.load %0[%2 * 32 + 8192] : memref<3x3x64x64xf32>, vector<32xf32>
      %21 = loop.constant 1.1377778 : f32
      %22 = loop.broadcast %21 : (f32) -> vector<32xf32>
      %23 = loop.mul %20, %22 : vector<32xf32>
      %24 = loop.constant -0.26890758 : f32
      %25 = loop.broadcast %24 : (f32) -> vector<32xf32>
      %26 = loop.fma %23, %25, %19 : vector<32xf32>
      loop.store %26, %1[%2 * 32 + 4096] : memref<6x6x64x64xf32>, vector<32xf32>
      %27 = loop.constant -0.68840337 : f32
      %28 = loop.broadcast %27 : (f32) -> vector<32xf32>
      %29 = loop.mul %6, %28 : vector<32xf32>
      %30 = loop.constant 0.4302521 : f32
      %31 = loop.broadcast %30 : (f32) -> vector<32xf32>
      %32 = loop.fma %16, %31, %29 : vector<32xf32>
      %33 = loop.constant -0.26890758 : f32
      %34 = loop.broadcast %33 : (f32) -> vector<32xf32>
      %35 = loop.fma %23, %34, %32 : vector<32xf32>
      loop.store %35, %1[%2 * 32 + 8192] : memref<6x6x64x64xf32>, vector<32xf32>
      %36 = loop.constant 0.11951447 : f32
      %37 = loop.broadcast %36 : (f32) -> vector<32xf32>
      %38 = loop.mul %6, %37 : vector<32xf32>
      %39 = loop.constant 0.17927171 : f32
      %40 = loop.broadcast %39 : (f32) -> vector<32xf32>
      %41 = loop.fma %16, %40, %38 : vector<32xf32>
      %42 = loop.constant 0.26890758 : f32
      %43 = loop.broadcast %42 : (f32) -> vector<32xf32>
      %44 = loop.fma %23, %43, %41 : vector<32xf32>
      loop.store %44, %1[%2 * 32 + 12288] : memref<6x6x64x64xf32>, vector<32xf32>
      %45 = loop.constant 0.11951447 : f32
      %46 = loop.broadcast %45 : (f32) -> vector<32xf32>
      %47 = loop.mul %6, %46 : vector<32xf32>
      %48 = loop.constant -0.17927171 : f32
      %49 = loop.broadcast %48 : (f32) -> vector<32xf32>
      %50 = loop.fma %16, %49, %47 : vector<32xf32>
      %51 = loop.constant 0.26890758 : f32
      %52 = loop.broadcast %51 : (f32) -> vector<32xf32>
      %53 = loop.fma %23, %52, %50 : vector<32xf32>
      loop.store %53, %1[%2 * 32 + 16384] : memref<6x6x64x64xf32>, vector<32xf32>
      loop.store %23, %1[%2 * 32 + 20480] : memref<6x6x64x64xf32>, vector<32xf32>
      %54 = loop.constant -0.68840337 : f32
      %55 = loop.broadcast %54 : (f32) -> vector<32xf32>
      %56 = loop.mul %3, %55 : vector<32xf32>
      %57 = loop.load %0[%2 * 32 + 12288] : memref<3x3x64x64xf32>, vector<32xf32>
      %58 = loop.constant -0.4302521 : f32
      %59 = loop.broadcast %58 : (f32) -> vector<32xf32>
      %60 = loop.fma %57, %59, %56 : vector<32xf32>
      %61 = loop.load %0[%2 * 32 + 24576] : memref<3x3x64x64xf32>, vector<32xf32>
      %62 = loop.constant -0.26890758 : f32
      %63 = loop.broadcast %62 : (f32) -> vector<32xf32>
      %64 = loop.fma %61, %63, %60 : vector<32xf32>
      %65 = loop.constant 1.1377778 : f32
      %66 = loop.broadcast %65 : (f32) -> vector<32xf32>
      %67 = loop.mul %64, %66 : vector<32xf32>
      loop.store %67, %1[%2 * 32 + 24576] : memref<6x6x64x64xf32>, vector<32xf32>
      %68 = loop.constant -0.68840337 : f32
      %69 = loop.broadcast %68 : (f32) -> vector<32xf32>
      %70 = loop.mul %64, %69 : vector<32xf32>
      %71 = loop.constant -0.68840337 : f32
      %72 = loop.broadcast %71 : (f32) -> vector<32xf32>
      %73 = loop.mul %13, %72 : vector<32xf32>
      %74 = loop.load %0[%2 * 32 + 16384] : memref<3x3x64x64xf32>, vector<32xf32>
      %75 = loop.constant -0.4302521 : f32
      %76 = loop.broadcast %75 : (f32) -> vector<32xf32>
      %77 = loop.fma %74, %76, %73 : vector<32xf32>
      %78 = loop.load %0[%2 * 32 + 28672] : memref<3x3x64x64xf32>, vector<32xf32>
      %79 = loop.constant -0.26890758 : f32
      %80 = loop.broadcast %79 : (f32) -> vector<32xf32>
      %81 = loop.fma %78, %80, %77 : vector<32xf32>
      %82 = loop.constant -0.4302521 : f32
      %83 = loop.broadcast %82 : (f32) -> vector<32xf32>
      %84 = loop.fma %81, %83, %70 : vector<32xf32>
      %85 = loop.constant -0.68840337 : f32
      %86 = loop.broadcast %85 : (f32) -> vector<32xf32>
      %87 = loop.mul %20, %86 : vector<32xf32>
      %88 = loop.load %0[%2 * 32 + 20480] : memref<3x3x64x64xf32>, vector<32xf32>
      %89 = loop.constant -0.4302521 : f32
      %90 = loop.broadcast %89 : (f32) -> vector<32xf32>
      %91 = loop.fma %88, %90, %87 : vector<32xf32>
      %92 = loop.load %0[%2 * 32 + 32768] : memref<3x3x64x64xf32>, vector<32xf32>
      %93 = loop.constant -0.26890758 : f32
      %94 = loop.broadcast %93 : (f32) -> vector<32xf32>
      %95 = loop.fma %92, %94, %91 : vector<32xf32>
      %96 = loop.constant -0.26890758 : f32
      %97 = loop.broadcast %96 : (f32) -> vector<32xf32>
      %98 = loop.fma %95, %97, %84 : vector<32xf32>
      loop.store %98, %1[%2 * 32 + 28672] : memref<6x6x64x64xf32>, vector<32xf32>
      %99 = loop.constant -0.68840337 : f32
      %100 = loop.broadcast %99 : (f32) -> vector<32xf32>
      %101 = loop.mul %64, %100 : vector<32xf32>
      %102 = loop.constant 0.4302521 : f32
      %103 = loop.broadcast %102 : (f32) -> vector<32xf32>
      %104 = loop.fma %81, %103, %101 : vector<32xf32>
      %105 = loop.constant -0.26890758 : f32
      %106 = loop.broadcast %105 : (f32) -> vector<32xf32>
      %107 = loop.fma %95, %106, %104 : vector<32xf32>
      loop.store %107, %1[%2 * 32 + 32768] : memref<6x6x64x64xf32>, vector<32xf32>
      %108 = loop.constant 0.11951447 : f32
      %109 = loop.broadcast %108 : (f32) -> vector<32xf32>
      %110 = loop.mul %64, %109 : vector<32xf32>
      %111 = loop.constant 0.17927171 : f32
      %112 = loop.broadcast %111 : (f32) -> vector<32xf32>
      %113 = loop.fma %81, %112, %110 : vector<32xf32>
      %114 = loop.constant 0.26890758 : f32
      %115 = loop.broadcast %114 : (f32) -> vector<32xf32>
      %116 = loop.fma %95, %115, %113 : vector<32xf32>
      loop.store %116, %1[%2 * 32 + 36864] : memref<6x6x64x64xf32>, vector<32xf32>
      %117 = loop.constant 0.11951447 : f32
      %118 = loop.broadcast %117 : (f32) -> vector<32xf32>
      %119 = loop.mul %64, %118 : vector<32xf32>
      %120 = loop.constant -0.17927171 : f32
      %121 = loop.broadcast %120 : (f32) -> vector<32xf32>
      %122 = loop.fma %81, %121, %119 : vector<32xf32>
      %123 = loop.constant 0.26890758 : f32
      %124 = loop.broadcast %123 : (f32) -> vector<32xf32>
      %125 = loop.fma %95, %124, %122 : vector<32xf32>
      loop.store %125, %1[%2 * 32 + 40960] : memref<6x6x64x64xf32>, vector<32xf32>
      loop.store %95, %1[%2 * 32 + 45056] : memref<6x6x64x64xf32>, vector<32xf32>
      %126 = loop.constant -0.68840337 : f32
      %127 = loop.broadcast %126 : (f32) -> vector<32xf32>
      %128 = loop.mul %3, %127 : vector<32xf32>
      %129 = loop.constant 0.4302521 : f32
      %130 = loop.broadcast %129 : (f32) -> vector<32xf32>
      %131 = loop.fma %57, %130, %128 : vector<32xf32>
      %132 = loop.constant -0.26890758 : f32
      %133 = loop.broadcast %132 : (f32) -> vector<32xf32>
      %134 = loop.fma %61, %133, %131 : vector<32xf32>
      %135 = loop.constant 1.1377778 : f32
      %136 = loop.broadcast %135 : (f32) -> vector<32xf32>
      %137 = loop.mul %134, %136 : vector<32xf32>
      loop.store %137, %1[%2 * 32 + 49152] : memref<6x6x64x64xf32>, vector<32xf32>
      %138 = loop.constant -0.68840337 : f32
      %139 = loop.broadcast %138 : (f32) -> vector<32xf32>
      %140 = loop.mul %134, %139 : vector<32xf32>
      %141 = loop.constant -0.68840337 : f32
      %142 = loop.broadcast %141 : (f32) -> vector<32xf32>
      %143 = loop.mul %13, %142 : vector<32xf32>
      %144 = loop.constant 0.4302521 : f32
      %145 = loop.broadcast %144 : (f32) -> vector<32xf32>
      %146 = loop.fma %74, %145, %143 : vector<32xf32>
      %147 = loop.constant -0.26890758 : f32
      %148 = loop.broadcast %147 : (f32) -> vector<32xf32>
      %149 = loop.fma %78, %148, %146 : vector<32xf32>
      %150 = loop.constant -0.4302521 : f32
      %151 = loop.broadcast %150 : (f32) -> vector<32xf32>
      %152 = loop.fma %149, %151, %140 : vector<32xf32>
      %153 = loop.constant -0.68840337 : f32
      %154 = loop.broadcast %153 : (f32) -> vector<32xf32>
      %155 = loop.mul %20, %154 : vector<32xf32>
      %156 = loop.constant 0.4302521 : f32
      %157 = loop.broadcast %156 : (f32) -> vector<32xf32>
      %158 = loop.fma %88, %157, %155 : vector<32xf32>
      %159 = loop.constant -0.26890758 : f32
      %160 = loop.broadcast %159 : (f32) -> vector<32xf32>
      %161 = loop.fma %92, %160, %158 : vector<32xf32>
      %162 = loop.constant -0.26890758 : f32
      %163 = loop.broadcast %162 : (f32) -> vector<32xf32>
      %164 = loop.fma %161, %163, %152 : vector<32xf32>
      loop.store %164, %1[%2 * 32 + 53248] : memref<6x6x64x64xf32>, vector<32xf32>
      %165 = loop.constant -0.68840337 : f32
      %166 = loop.broadcast %165 : (f32) -> vector<32xf32>
      %167 = loop.mul %134, %166 : vector<32xf32>
      %168 = loop.constant 0.4302521 : f32
      %169 = loop.broadcast %168 : (f32) -> vector<32xf32>
      %170 = loop.fma %149, %169, %167 : vector<32xf32>
      %171 = loop.constant -0.26890758 : f32
      %172 = loop.broadcast %171 : (f32) -> vector<32xf32>
      %173 = loop.fma %161, %172, %170 : vector<32xf32>
      loop.store %173, %1[%2 * 32 + 57344] : memref<6x6x64x64xf32>, vector<32xf32>
      %174 = loop.constant 0.11951447 : f32
      %175 = loop.broadcast %174 : (f32) -> vector<32xf32>
      %176 = loop.mul %134, %175 : vector<32xf32>
      %177 = loop.constant 0.17927171 : f32
      %178 = loop.broadcast %177 : (f32) -> vector<32xf32>
      %179 = loop.fma %149, %178, %176 : vector<32xf32>
      %180 = loop.constant 0.26890758 : f32
      %181 = loop.broadcast %180 : (f32) -> vector<32xf32>
      %182 = loop.fma %161, %181, %179 : vector<32xf32>
      loop.store %182, %1[%2 * 32 + 61440] : memref<6x6x64x64xf32>, vector<32xf32>
      %183 = loop.constant 0.11951447 : f32
      %184 = loop.broadcast %183 : (f32) -> vector<32xf32>
      %185 = loop.mul %134, %184 : vector<32xf32>
      %186 = loop.constant -0.17927171 : f32
      %187 = loop.broadcast %186 : (f32) -> vector<32xf32>
      %188 = loop.fma %149, %187, %185 : vector<32xf32>
      %189 = loop.constant 0.26890758 : f32
      %190 = loop.broadcast %189 : (f32) -> vector<32xf32>
      %191 = loop.fma %161, %190, %188 : vector<32xf32>
      loop.store %191, %1[%2 * 32 + 65536] : memref<6x6x64x64xf32>, vector<32xf32>
      loop.store %161, %1[%2 * 32 + 69632] : memref<6x6x64x64xf32>, vector<32xf32>
      %192 = loop.constant 0.11951447 : f32
      %193 = loop.broadcast %192 : (f32) -> vector<32xf32>
      %194 = loop.mul %3, %193 : vector<32xf32>
      %195 = loop.constant 0.17927171 : f32
      %196 = loop.broadcast %195 : (f32) -> vector<32xf32>
      %197 = loop.fma %57, %196, %194 : vector<32xf32>
      %198 = loop.constant 0.26890758 : f32
      %199 = loop.broadcast %198 : (f32) -> vector<32xf32>
      %200 = loop.fma %61, %199, %197 : vector<32xf32>
      %201 = loop.constant 1.1377778 : f32
      %202 = loop.broadcast %201 : (f32) -> vector<32xf32>
      %203 = loop.mul %200, %202 : vector<32xf32>
      loop.store %203, %1[%2 * 32 + 73728] : memref<6x6x64x64xf32>, vector<32xf32>
      %204 = loop.constant -0.68840337 : f32
      %205 = loop.broadcast %204 : (f32) -> vector<32xf32>
      %206 = loop.mul %200, %205 : vector<32xf32>
      %207 = loop.constant 0.11951447 : f32
      %208 = loop.broadcast %207 : (f32) -> vector<32xf32>
      %209 = loop.mul %13, %208 : vector<32xf32>
      %210 = loop.constant 0.17927171 : f32
      %211 = loop.broadcast %210 : (f32) -> vector<32xf32>
      %212 = loop.fma %74, %211, %209 : vector<32xf32>
      %213 = loop.constant 0.26890758 : f32
      %214 = loop.broadcast %213 : (f32) -> vector<32xf32>
      %215 = loop.fma %78, %214, %212 : vector<32xf32>
      %216 = loop.constant -0.4302521 : f32
      %217 = loop.broadcast %216 : (f32) -> vector<32xf32>
      %218 = loop.fma %215, %217, %206 : vector<32xf32>
      %219 = loop.constant 0.11951447 : f32
      %220 = loop.broadcast %219 : (f32) -> vector<32xf32>
      %221 = loop.mul %20, %220 : vector<32xf32>
      %222 = loop.constant 0.17927171 : f32
      %223 = loop.broadcast %222 : (f32) -> vector<32xf32>
      %224 = loop.fma %88, %223, %221 : vector<32xf32>
      %225 = loop.constant 0.26890758 : f32
      %226 = loop.broadcast %225 : (f32) -> vector<32xf32>
      %227 = loop.fma %92, %226, %224 : vector<32xf32>
      %228 = loop.constant -0.26890758 : f32
      %229 = loop.broadcast %228 : (f32) -> vector<32xf32>
      %230 = loop.fma %227, %229, %218 : vector<32xf32>
      loop.store %230, %1[%2 * 32 + 77824] : memref<6x6x64x64xf32>, vector<32xf32>
      %231 = loop.constant -0.68840337 : f32
      %232 = loop.broadcast %231 : (f32) -> vector<32xf32>
      %233 = loop.mul %200, %232 : vector<32xf32>
      %234 = loop.constant 0.4302521 : f32
      %235 = loop.broadcast %234 : (f32) -> vector<32xf32>
      %236 = loop.fma %215, %235, %233 : vector<32xf32>
      %237 = loop.constant -0.26890758 : f32
      %238 = loop.broadcast %237 : (f32) -> vector<32xf32>
      %239 = loop.fma %227, %238, %236 : vector<32xf32>
      loop.store %239, %1[%2 * 32 + 81920] : memref<6x6x64x64xf32>, vector<32xf32>
      %240 = loop.constant 0.11951447 : f32
      %241 = loop.broadcast %240 : (f32) -> vector<32xf32>
      %242 = loop.mul %200, %241 : vector<32xf32>
      %243 = loop.constant 0.17927171 : f32
      %244 = loop.broadcast %243 : (f32) -> vector<32xf32>
      %245 = loop.fma %215, %244, %242 : vector<32xf32>
      %246 = loop.constant 0.26890758 : f32
      %247 = loop.broadcast %246 : (f32) -> vector<32xf32>
      %248 = loop.fma %227, %247, %245 : vector<32xf32>
      loop.store %248, %1[%2 * 32 + 86016] : memref<6x6x64x64xf32>, vector<32xf32>
      %249 = loop.constant 0.11951447 : f32
      %250 = loop.broadcast %249 : (f32) -> vector<32xf32>
      %251 = loop.mul %200, %250 : vector<32xf32>
      %252 = loop.constant -0.17927171 : f32
      %253 = loop.broadcast %252 : (f32) -> vector<32xf32>
      %254 = loop.fma %215, %253, %251 : vector<32xf32>
      %255 = loop.constant 0.26890758 : f32
      %256 = loop.broadcast %255 : (f32) -> vector<32xf32>
      %257 = loop.fma %227, %256, %254 : vector<32xf32>
      loop.store %257, %1[%2 * 32 + 90112] : memref<6x6x64x64xf32>, vector<32xf32>
      loop.store %227, %1[%2 * 32 + 94208] : memref<6x6x64x64xf32>, vector<32xf32>
      %258 = loop.constant 0.11951447 : f32
      %259 = loop.broadcast %258 : (f32) -> vector<32xf32>
      %260 = loop.mul %3, %259 : vector<32xf32>
      %261 = loop.constant -0.17927171 : f32
      %262 = loop.broadcast %261 : (f32) -> vector<32xf32>
      %263 = loop.fma %57, %262, %260 : vector<32xf32>
      %264 = loop.constant 0.26890758 : f32
      %265 = loop.broadcast %264 : (f32) -> vector<32xf32>
      %266 = loop.fma %61, %265, %263 : vector<32xf32>
      %267 = loop.constant 1.1377778 : f32
      %268 = loop.broadcast %267 : (f32) -> vector<32xf32>
      %269 = loop.mul %266, %268 : vector<32xf32>
      loop.store %269, %1[%2 * 32 + 98304] : memref<6x6x64x64xf32>, vector<32xf32>
      %270 = loop.constant -0.68840337 : f32
      %271 = loop.broadcast %270 : (f32) -> vector<32xf32>
      %272 = loop.mul %266, %271 : vector<32xf32>
      %273 = loop.constant 0.11951447 : f32
      %274 = loop.broadcast %273 : (f32) -> vector<32xf32>
      %275 = loop.mul %13, %274 : vector<32xf32>
      %276 = loop.constant -0.17927171 : f32
      %277 = loop.broadcast %276 : (f32) -> vector<32xf32>
      %278 = loop.fma %74, %277, %275 : vector<32xf32>
      %279 = loop.constant 0.26890758 : f32
      %280 = loop.broadcast %279 : (f32) -> vector<32xf32>
      %281 = loop.fma %78, %280, %278 : vector<32xf32>
      %282 = loop.constant -0.4302521 : f32
      %283 = loop.broadcast %282 : (f32) -> vector<32xf32>
      %284 = loop.fma %281, %283, %272 : vector<32xf32>
      %285 = loop.constant 0.11951447 : f32
      %286 = loop.broadcast %285 : (f32) -> vector<32xf32>
      %287 = loop.mul %20, %286 : vector<32xf32>
      %288 = loop.constant -0.17927171 : f32
      %289 = loop.broadcast %288 : (f32) -> vector<32xf32>
      %290 = loop.fma %88, %289, %287 : vector<32xf32>
      %291 = loop.constant 0.26890758 : f32
      %292 = loop.broadcast %291 : (f32) -> vector<32xf32>
      %293 = loop.fma %92, %292, %290 : vector<32xf32>
      %294 = loop.constant -0.26890758 : f32
      %295 = loop.broadcast %294 : (f32) -> vector<32xf32>
      %296 = loop.fma %293, %295, %284 : vector<32xf32>
      loop.store %296, %1[%2 * 32 + 102400] : memref<6x6x64x64xf32>, vector<32xf32>
      %297 = loop.constant -0.68840337 : f32
      %298 = loop.broadcast %297 : (f32) -> vector<32xf32>
      %299 = loop.mul %266, %298 : vector<32xf32>
      %300 = loop.constant 0.4302521 : f32
      %301 = loop.broadcast %300 : (f32) -> vector<32xf32>
      %302 = loop.fma %281, %301, %299 : vector<32xf32>
      %303 = loop.constant -0.26890758 : f32
      %304 = loop.broadcast %303 : (f32) -> vector<32xf32>
      %305 = loop.fma %293, %304, %302 : vector<32xf32>
      loop.store %305, %1[%2 * 32 + 106496] : memref<6x6x64x64xf32>, vector<32xf32>
      %306 = loop.constant 0.11951447 : f32
      %307 = loop.broadcast %306 : (f32) -> vector<32xf32>
      %308 = loop.mul %266, %307 : vector<32xf32>
      %309 = loop.constant 0.17927171 : f32
      %310 = loop.broadcast %309 : (f32) -> vector<32xf32>
      %311 = loop.fma %281, %310, %308 : vector<32xf32>
      %312 = loop.constant 0.26890758 : f32
      %313 = loop.broadcast %312 : (f32) -> vector<32xf32>
      %314 = loop.fma %293, %313, %311 : vector<32xf32>
      loop.store %314, %1[%2 * 32 + 110592] : memref<6x6x64x64xf32>, vector<32xf32>
      %315 = loop.constant 0.11951447 : f32
      %316 = loop.broadcast %315 : (f32) -> vector<32xf32>
      %317 = loop.mul %266, %316 : vector<32xf32>
      %318 = loop.constant -0.17927171 : f32
      %319 = loop.broadcast %318 : (f32) -> vector<32xf32>
      %320 = loop.fma %281, %319, %317 : vector<32xf32>
      %321 = loop.constant 0.26890758 : f32
      %322 = loop.broadcast %321 : (f32) -> vector<32xf32>
      %323 = loop.fma %293, %322, %320 : vector<32xf32>
      loop.store %323, %1[%2 * 32 + 114688] : memref<6x6x64x64xf32>, vector<32xf32>
      loop.store %293, %1[%2 * 32 + 118784] : memref<6x6x64x64xf32>, vector<32xf32>
      %324 = loop.constant 1.1377778 : f32
      %325 = loop.broadcast %324 : (f32) -> vector<32xf32>
      %326 = loop.mul %61, %325 : vector<32xf32>
      loop.store %326, %1[%2 * 32 + 122880] : memref<6x6x64x64xf32>, vector<32xf32>
      %327 = loop.constant -0.68840337 : f32
      %328 = loop.broadcast %327 : (f32) -> vector<32xf32>
      %329 = loop.mul %61, %328 : vector<32xf32>
      %330 = loop.constant -0.4302521 : f32
      %331 = loop.broadcast %330 : (f32) -> vector<32xf32>
      %332 = loop.fma %78, %331, %329 : vector<32xf32>
      %333 = loop.constant -0.26890758 : f32
      %334 = loop.broadcast %333 : (f32) -> vector<32xf32>
      %335 = loop.fma %92, %334, %332 : vector<32xf32>
      loop.store %335, %1[%2 * 32 + 126976] : memref<6x6x64x64xf32>, vector<32xf32>
      %336 = loop.constant -0.68840337 : f32
      %337 = loop.broadcast %336 : (f32) -> vector<32xf32>
      %338 = loop.mul %61, %337 : vector<32xf32>
      %339 = loop.constant 0.4302521 : f32
      %340 = loop.broadcast %339 : (f32) -> vector<32xf32>
      %341 = loop.fma %78, %340, %338 : vector<32xf32>
      %342 = loop.constant -0.26890758 : f32
      %343 = loop.broadcast %342 : (f32) -> vector<32xf32>
      %344 = loop.fma %92, %343, %341 : vector<32xf32>
      loop.store %344, %1[%2 * 32 + 131072] : memref<6x6x64x64xf32>, vector<32xf32>
      %345 = loop.constant 0.11951447 : f32
      %346 = loop.broadcast %345 : (f32) -> vector<32xf32>
      %347 = loop.mul %61, %346 : vector<32xf32>
      %348 = loop.constant 0.17927171 : f32
      %349 = loop.broadcast %348 : (f32) -> vector<32xf32>
      %350 = loop.fma %78, %349, %347 : vector<32xf32>
      %351 = loop.constant 0.26890758 : f32
      %352 = loop.broadcast %351 : (f32) -> vector<32xf32>
      %353 = loop.fma %92, %352, %350 : vector<32xf32>
      loop.store %353, %1[%2 * 32 + 135168] : memref<6x6x64x64xf32>, vector<32xf32>
      %354 = loop.constant 0.11951447 : f32
      %355 = loop.broadcast %354 : (f32) -> vector<32xf32>
      %356 = loop.mul %61, %355 : vector<32xf32>
      %357 = loop.constant -0.17927171 : f32
      %358 = loop.broadcast %357 : (f32) -> vector<32xf32>
      %359 = loop.fma %78, %358, %356 : vector<32xf32>
      %360 = loop.constant 0.26890758 : f32
      %361 = loop.broadcast %360 : (f32) -> vector<32xf32>
      %362 = loop.fma %92, %361, %359 : vector<32xf32>
      loop.store %362, %1[%2 * 32 + 139264] : memref<6x6x64x64xf32>, vector<32xf32>
      loop.store %92, %1[%2 * 32 + 143360] : memref<6x6x64x64xf32>, vector<32xf32>
    }
    func.return
  }
  func.func private @kernel2(%0: memref<4x14x14x64xf32>, %1: memref<6x6x36x64xf32>) {
    loop.parallel (%2 to 4 threads, %3 to 3 threads, %4 to 3 threads, %5 to 4 threads) tiled {
      %6 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 3840] : memref<4x14x14x64xf32>, vector<16xf32>
      %7 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 256] : memref<4x14x14x64xf32>, vector<16xf32>
      %8 = loop.constant 0.87890625 : f32
      %9 = loop.broadcast %8 : (f32) -> vector<16xf32>
      %10 = loop.fma %7, %9, %6 : vector<16xf32>
      %11 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 2048] : memref<4x14x14x64xf32>, vector<16xf32>
      %12 = loop.constant -2.640625 : f32
      %13 = loop.broadcast %12 : (f32) -> vector<16xf32>
      %14 = loop.fma %11, %13, %10 : vector<16xf32>
      %15 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 3584] : memref<4x14x14x64xf32>, vector<16xf32>
      %16 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544] : memref<4x14x14x64xf32>, vector<16xf32>
      %17 = loop.constant 0.87890625 : f32
      %18 = loop.broadcast %17 : (f32) -> vector<16xf32>
      %19 = loop.fma %16, %18, %15 : vector<16xf32>
      %20 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 1792] : memref<4x14x14x64xf32>, vector<16xf32>
      %21 = loop.constant -2.640625 : f32
      %22 = loop.broadcast %21 : (f32) -> vector<16xf32>
      %23 = loop.fma %20, %22, %19 : vector<16xf32>
      %24 = loop.constant 0.87890625 : f32
      %25 = loop.broadcast %24 : (f32) -> vector<16xf32>
      %26 = loop.fma %23, %25, %14 : vector<16xf32>
      %27 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 3712] : memref<4x14x14x64xf32>, vector<16xf32>
      %28 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 128] : memref<4x14x14x64xf32>, vector<16xf32>
      %29 = loop.constant 0.87890625 : f32
      %30 = loop.broadcast %29 : (f32) -> vector<16xf32>
      %31 = loop.fma %28, %30, %27 : vector<16xf32>
      %32 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 1920] : memref<4x14x14x64xf32>, vector<16xf32>
      %33 = loop.constant -2.640625 : f32
      %34 = loop.broadcast %33 : (f32) -> vector<16xf32>
      %35 = loop.fma %32, %34, %31 : vector<16xf32>
      %36 = loop.constant -2.640625 : f32
      %37 = loop.broadcast %36 : (f32) -> vector<16xf32>
      %38 = loop.fma %35, %37, %26 : vector<16xf32>
      loop.store %38, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16] : memref<6x6x36x64xf32>, vector<16xf32>
      %39 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 3648] : memref<4x14x14x64xf32>, vector<16xf32>
      %40 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 64] : memref<4x14x14x64xf32>, vector<16xf32>
      %41 = loop.constant 0.87890625 : f32
      %42 = loop.broadcast %41 : (f32) -> vector<16xf32>
      %43 = loop.fma %40, %42, %39 : vector<16xf32>
      %44 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 1856] : memref<4x14x14x64xf32>, vector<16xf32>
      %45 = loop.constant -2.640625 : f32
      %46 = loop.broadcast %45 : (f32) -> vector<16xf32>
      %47 = loop.fma %44, %46, %43 : vector<16xf32>
      %48 = loop.constant -1.40625 : f32
      %49 = loop.broadcast %48 : (f32) -> vector<16xf32>
      %50 = loop.fma %47, %49, %14 : vector<16xf32>
      %51 = loop.constant -2.25 : f32
      %52 = loop.broadcast %51 : (f32) -> vector<16xf32>
      %53 = loop.fma %35, %52, %50 : vector<16xf32>
      %54 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 3776] : memref<4x14x14x64xf32>, vector<16xf32>
      %55 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 192] : memref<4x14x14x64xf32>, vector<16xf32>
      %56 = loop.constant 0.87890625 : f32
      %57 = loop.broadcast %56 : (f32) -> vector<16xf32>
      %58 = loop.fma %55, %57, %54 : vector<16xf32>
      %59 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 1984] : memref<4x14x14x64xf32>, vector<16xf32>
      %60 = loop.constant -2.640625 : f32
      %61 = loop.broadcast %60 : (f32) -> vector<16xf32>
      %62 = loop.fma %59, %61, %58 : vector<16xf32>
      %63 = loop.constant 0.625 : f32
      %64 = loop.broadcast %63 : (f32) -> vector<16xf32>
      %65 = loop.fma %62, %64, %53 : vector<16xf32>
      loop.store %65, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 2304] : memref<6x6x36x64xf32>, vector<16xf32>
      %66 = loop.constant 1.40625 : f32
      %67 = loop.broadcast %66 : (f32) -> vector<16xf32>
      %68 = loop.fma %47, %67, %14 : vector<16xf32>
      %69 = loop.constant -2.25 : f32
      %70 = loop.broadcast %69 : (f32) -> vector<16xf32>
      %71 = loop.fma %35, %70, %68 : vector<16xf32>
      %72 = loop.constant -0.625 : f32
      %73 = loop.broadcast %72 : (f32) -> vector<16xf32>
      %74 = loop.fma %62, %73, %71 : vector<16xf32>
      loop.store %74, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 4608] : memref<6x6x36x64xf32>, vector<16xf32>
      %75 = loop.constant -0.5859375 : f32
      %76 = loop.broadcast %75 : (f32) -> vector<16xf32>
      %77 = loop.fma %47, %76, %14 : vector<16xf32>
      %78 = loop.constant -0.390625 : f32
      %79 = loop.broadcast %78 : (f32) -> vector<16xf32>
      %80 = loop.fma %35, %79, %77 : vector<16xf32>
      %81 = loop.constant 1.5 : f32
      %82 = loop.broadcast %81 : (f32) -> vector<16xf32>
      %83 = loop.fma %62, %82, %80 : vector<16xf32>
      loop.store %83, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 6912] : memref<6x6x36x64xf32>, vector<16xf32>
      %84 = loop.constant 0.5859375 : f32
      %85 = loop.broadcast %84 : (f32) -> vector<16xf32>
      %86 = loop.fma %47, %85, %14 : vector<16xf32>
      %87 = loop.constant -0.390625 : f32
      %88 = loop.broadcast %87 : (f32) -> vector<16xf32>
      %89 = loop.fma %35, %88, %86 : vector<16xf32>
      %90 = loop.constant -1.5 : f32
      %91 = loop.broadcast %90 : (f32) -> vector<16xf32>
      %92 = loop.fma %62, %91, %89 : vector<16xf32>
      loop.store %92, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 9216] : memref<6x6x36x64xf32>, vector<16xf32>
      %93 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 3904] : memref<4x14x14x64xf32>, vector<16xf32>
      %94 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 320] : memref<4x14x14x64xf32>, vector<16xf32>
      %95 = loop.constant 0.87890625 : f32
      %96 = loop.broadcast %95 : (f32) -> vector<16xf32>
      %97 = loop.fma %94, %96, %93 : vector<16xf32>
      %98 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 2112] : memref<4x14x14x64xf32>, vector<16xf32>
      %99 = loop.constant -2.640625 : f32
      %100 = loop.broadcast %99 : (f32) -> vector<16xf32>
      %101 = loop.fma %98, %100, %97 : vector<16xf32>
      %102 = loop.constant 0.87890625 : f32
      %103 = loop.broadcast %102 : (f32) -> vector<16xf32>
      %104 = loop.fma %47, %103, %101 : vector<16xf32>
      %105 = loop.constant -2.640625 : f32
      %106 = loop.broadcast %105 : (f32) -> vector<16xf32>
      %107 = loop.fma %62, %106, %104 : vector<16xf32>
      loop.store %107, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 11520] : memref<6x6x36x64xf32>, vector<16xf32>
      %108 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 1152] : memref<4x14x14x64xf32>, vector<16xf32>
      %109 = loop.constant -1.40625 : f32
      %110 = loop.broadcast %109 : (f32) -> vector<16xf32>
      %111 = loop.fma %108, %110, %6 : vector<16xf32>
      %112 = loop.constant -2.25 : f32
      %113 = loop.broadcast %112 : (f32) -> vector<16xf32>
      %114 = loop.fma %11, %113, %111 : vector<16xf32>
      %115 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 2944] : memref<4x14x14x64xf32>, vector<16xf32>
      %116 = loop.constant 0.625 : f32
      %117 = loop.broadcast %116 : (f32) -> vector<16xf32>
      %118 = loop.fma %115, %117, %114 : vector<16xf32>
      %119 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 896] : memref<4x14x14x64xf32>, vector<16xf32>
      %120 = loop.constant -1.40625 : f32
      %121 = loop.broadcast %120 : (f32) -> vector<16xf32>
      %122 = loop.fma %119, %121, %15 : vector<16xf32>
      %123 = loop.constant -2.25 : f32
      %124 = loop.broadcast %123 : (f32) -> vector<16xf32>
      %125 = loop.fma %20, %124, %122 : vector<16xf32>
      %126 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 2688] : memref<4x14x14x64xf32>, vector<16xf32>
      %127 = loop.constant 0.625 : f32
      %128 = loop.broadcast %127 : (f32) -> vector<16xf32>
      %129 = loop.fma %126, %128, %125 : vector<16xf32>
      %130 = loop.constant 0.87890625 : f32
      %131 = loop.broadcast %130 : (f32) -> vector<16xf32>
      %132 = loop.fma %129, %131, %118 : vector<16xf32>
      %133 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 1024] : memref<4x14x14x64xf32>, vector<16xf32>
      %134 = loop.constant -1.40625 : f32
      %135 = loop.broadcast %134 : (f32) -> vector<16xf32>
      %136 = loop.fma %133, %135, %27 : vector<16xf32>
      %137 = loop.constant -2.25 : f32
      %138 = loop.broadcast %137 : (f32) -> vector<16xf32>
      %139 = loop.fma %32, %138, %136 : vector<16xf32>
      %140 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 2816] : memref<4x14x14x64xf32>, vector<16xf32>
      %141 = loop.constant 0.625 : f32
      %142 = loop.broadcast %141 : (f32) -> vector<16xf32>
      %143 = loop.fma %140, %142, %139 : vector<16xf32>
      %144 = loop.constant -2.640625 : f32
      %145 = loop.broadcast %144 : (f32) -> vector<16xf32>
      %146 = loop.fma %143, %145, %132 : vector<16xf32>
      loop.store %146, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 13824] : memref<6x6x36x64xf32>, vector<16xf32>
      %147 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 960] : memref<4x14x14x64xf32>, vector<16xf32>
      %148 = loop.constant -1.40625 : f32
      %149 = loop.broadcast %148 : (f32) -> vector<16xf32>
      %150 = loop.fma %147, %149, %39 : vector<16xf32>
      %151 = loop.constant -2.25 : f32
      %152 = loop.broadcast %151 : (f32) -> vector<16xf32>
      %153 = loop.fma %44, %152, %150 : vector<16xf32>
      %154 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 2752] : memref<4x14x14x64xf32>, vector<16xf32>
      %155 = loop.constant 0.625 : f32
      %156 = loop.broadcast %155 : (f32) -> vector<16xf32>
      %157 = loop.fma %154, %156, %153 : vector<16xf32>
      %158 = loop.constant -1.40625 : f32
      %159 = loop.broadcast %158 : (f32) -> vector<16xf32>
      %160 = loop.fma %157, %159, %118 : vector<16xf32>
      %161 = loop.constant -2.25 : f32
      %162 = loop.broadcast %161 : (f32) -> vector<16xf32>
      %163 = loop.fma %143, %162, %160 : vector<16xf32>
      %164 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 1088] : memref<4x14x14x64xf32>, vector<16xf32>
      %165 = loop.constant -1.40625 : f32
      %166 = loop.broadcast %165 : (f32) -> vector<16xf32>
      %167 = loop.fma %164, %166, %54 : vector<16xf32>
      %168 = loop.constant -2.25 : f32
      %169 = loop.broadcast %168 : (f32) -> vector<16xf32>
      %170 = loop.fma %59, %169, %167 : vector<16xf32>
      %171 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 2880] : memref<4x14x14x64xf32>, vector<16xf32>
      %172 = loop.constant 0.625 : f32
      %173 = loop.broadcast %172 : (f32) -> vector<16xf32>
      %174 = loop.fma %171, %173, %170 : vector<16xf32>
      %175 = loop.constant 0.625 : f32
      %176 = loop.broadcast %175 : (f32) -> vector<16xf32>
      %177 = loop.fma %174, %176, %163 : vector<16xf32>
      loop.store %177, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 16128] : memref<6x6x36x64xf32>, vector<16xf32>
      %178 = loop.constant 1.40625 : f32
      %179 = loop.broadcast %178 : (f32) -> vector<16xf32>
      %180 = loop.fma %157, %179, %118 : vector<16xf32>
      %181 = loop.constant -2.25 : f32
      %182 = loop.broadcast %181 : (f32) -> vector<16xf32>
      %183 = loop.fma %143, %182, %180 : vector<16xf32>
      %184 = loop.constant -0.625 : f32
      %185 = loop.broadcast %184 : (f32) -> vector<16xf32>
      %186 = loop.fma %174, %185, %183 : vector<16xf32>
      loop.store %186, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 18432] : memref<6x6x36x64xf32>, vector<16xf32>
      %187 = loop.constant -0.5859375 : f32
      %188 = loop.broadcast %187 : (f32) -> vector<16xf32>
      %189 = loop.fma %157, %188, %118 : vector<16xf32>
      %190 = loop.constant -0.390625 : f32
      %191 = loop.broadcast %190 : (f32) -> vector<16xf32>
      %192 = loop.fma %143, %191, %189 : vector<16xf32>
      %193 = loop.constant 1.5 : f32
      %194 = loop.broadcast %193 : (f32) -> vector<16xf32>
      %195 = loop.fma %174, %194, %192 : vector<16xf32>
      loop.store %195, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 20736] : memref<6x6x36x64xf32>, vector<16xf32>
      %196 = loop.constant 0.5859375 : f32
      %197 = loop.broadcast %196 : (f32) -> vector<16xf32>
      %198 = loop.fma %157, %197, %118 : vector<16xf32>
      %199 = loop.constant -0.390625 : f32
      %200 = loop.broadcast %199 : (f32) -> vector<16xf32>
      %201 = loop.fma %143, %200, %198 : vector<16xf32>
      %202 = loop.constant -1.5 : f32
      %203 = loop.broadcast %202 : (f32) -> vector<16xf32>
      %204 = loop.fma %174, %203, %201 : vector<16xf32>
      loop.store %204, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 23040] : memref<6x6x36x64xf32>, vector<16xf32>
      %205 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 1216] : memref<4x14x14x64xf32>, vector<16xf32>
      %206 = loop.constant -1.40625 : f32
      %207 = loop.broadcast %206 : (f32) -> vector<16xf32>
      %208 = loop.fma %205, %207, %93 : vector<16xf32>
      %209 = loop.constant -2.25 : f32
      %210 = loop.broadcast %209 : (f32) -> vector<16xf32>
      %211 = loop.fma %98, %210, %208 : vector<16xf32>
      %212 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 3008] : memref<4x14x14x64xf32>, vector<16xf32>
      %213 = loop.constant 0.625 : f32
      %214 = loop.broadcast %213 : (f32) -> vector<16xf32>
      %215 = loop.fma %212, %214, %211 : vector<16xf32>
      %216 = loop.constant 0.87890625 : f32
      %217 = loop.broadcast %216 : (f32) -> vector<16xf32>
      %218 = loop.fma %157, %217, %215 : vector<16xf32>
      %219 = loop.constant -2.640625 : f32
      %220 = loop.broadcast %219 : (f32) -> vector<16xf32>
      %221 = loop.fma %174, %220, %218 : vector<16xf32>
      loop.store %221, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 25344] : memref<6x6x36x64xf32>, vector<16xf32>
      %222 = loop.constant 1.40625 : f32
      %223 = loop.broadcast %222 : (f32) -> vector<16xf32>
      %224 = loop.fma %108, %223, %6 : vector<16xf32>
      %225 = loop.constant -2.25 : f32
      %226 = loop.broadcast %225 : (f32) -> vector<16xf32>
      %227 = loop.fma %11, %226, %224 : vector<16xf32>
      %228 = loop.constant -0.625 : f32
      %229 = loop.broadcast %228 : (f32) -> vector<16xf32>
      %230 = loop.fma %115, %229, %227 : vector<16xf32>
      %231 = loop.constant 1.40625 : f32
      %232 = loop.broadcast %231 : (f32) -> vector<16xf32>
      %233 = loop.fma %119, %232, %15 : vector<16xf32>
      %234 = loop.constant -2.25 : f32
      %235 = loop.broadcast %234 : (f32) -> vector<16xf32>
      %236 = loop.fma %20, %235, %233 : vector<16xf32>
      %237 = loop.constant -0.625 : f32
      %238 = loop.broadcast %237 : (f32) -> vector<16xf32>
      %239 = loop.fma %126, %238, %236 : vector<16xf32>
      %240 = loop.constant 0.87890625 : f32
      %241 = loop.broadcast %240 : (f32) -> vector<16xf32>
      %242 = loop.fma %239, %241, %230 : vector<16xf32>
      %243 = loop.constant 1.40625 : f32
      %244 = loop.broadcast %243 : (f32) -> vector<16xf32>
      %245 = loop.fma %133, %244, %27 : vector<16xf32>
      %246 = loop.constant -2.25 : f32
      %247 = loop.broadcast %246 : (f32) -> vector<16xf32>
      %248 = loop.fma %32, %247, %245 : vector<16xf32>
      %249 = loop.constant -0.625 : f32
      %250 = loop.broadcast %249 : (f32) -> vector<16xf32>
      %251 = loop.fma %140, %250, %248 : vector<16xf32>
      %252 = loop.constant -2.640625 : f32
      %253 = loop.broadcast %252 : (f32) -> vector<16xf32>
      %254 = loop.fma %251, %253, %242 : vector<16xf32>
      loop.store %254, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 27648] : memref<6x6x36x64xf32>, vector<16xf32>
      %255 = loop.constant 1.40625 : f32
      %256 = loop.broadcast %255 : (f32) -> vector<16xf32>
      %257 = loop.fma %147, %256, %39 : vector<16xf32>
      %258 = loop.constant -2.25 : f32
      %259 = loop.broadcast %258 : (f32) -> vector<16xf32>
      %260 = loop.fma %44, %259, %257 : vector<16xf32>
      %261 = loop.constant -0.625 : f32
      %262 = loop.broadcast %261 : (f32) -> vector<16xf32>
      %263 = loop.fma %154, %262, %260 : vector<16xf32>
      %264 = loop.constant -1.40625 : f32
      %265 = loop.broadcast %264 : (f32) -> vector<16xf32>
      %266 = loop.fma %263, %265, %230 : vector<16xf32>
      %267 = loop.constant -2.25 : f32
      %268 = loop.broadcast %267 : (f32) -> vector<16xf32>
      %269 = loop.fma %251, %268, %266 : vector<16xf32>
      %270 = loop.constant 1.40625 : f32
      %271 = loop.broadcast %270 : (f32) -> vector<16xf32>
      %272 = loop.fma %164, %271, %54 : vector<16xf32>
      %273 = loop.constant -2.25 : f32
      %274 = loop.broadcast %273 : (f32) -> vector<16xf32>
      %275 = loop.fma %59, %274, %272 : vector<16xf32>
      %276 = loop.constant -0.625 : f32
      %277 = loop.broadcast %276 : (f32) -> vector<16xf32>
      %278 = loop.fma %171, %277, %275 : vector<16xf32>
      %279 = loop.constant 0.625 : f32
      %280 = loop.broadcast %279 : (f32) -> vector<16xf32>
      %281 = loop.fma %278, %280, %269 : vector<16xf32>
      loop.store %281, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 29952] : memref<6x6x36x64xf32>, vector<16xf32>
      %282 = loop.constant 1.40625 : f32
      %283 = loop.broadcast %282 : (f32) -> vector<16xf32>
      %284 = loop.fma %263, %283, %230 : vector<16xf32>
      %285 = loop.constant -2.25 : f32
      %286 = loop.broadcast %285 : (f32) -> vector<16xf32>
      %287 = loop.fma %251, %286, %284 : vector<16xf32>
      %288 = loop.constant -0.625 : f32
      %289 = loop.broadcast %288 : (f32) -> vector<16xf32>
      %290 = loop.fma %278, %289, %287 : vector<16xf32>
      loop.store %290, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 32256] : memref<6x6x36x64xf32>, vector<16xf32>
      %291 = loop.constant -0.5859375 : f32
      %292 = loop.broadcast %291 : (f32) -> vector<16xf32>
      %293 = loop.fma %263, %292, %230 : vector<16xf32>
      %294 = loop.constant -0.390625 : f32
      %295 = loop.broadcast %294 : (f32) -> vector<16xf32>
      %296 = loop.fma %251, %295, %293 : vector<16xf32>
      %297 = loop.constant 1.5 : f32
      %298 = loop.broadcast %297 : (f32) -> vector<16xf32>
      %299 = loop.fma %278, %298, %296 : vector<16xf32>
      loop.store %299, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 34560] : memref<6x6x36x64xf32>, vector<16xf32>
      %300 = loop.constant 0.5859375 : f32
      %301 = loop.broadcast %300 : (f32) -> vector<16xf32>
      %302 = loop.fma %263, %301, %230 : vector<16xf32>
      %303 = loop.constant -0.390625 : f32
      %304 = loop.broadcast %303 : (f32) -> vector<16xf32>
      %305 = loop.fma %251, %304, %302 : vector<16xf32>
      %306 = loop.constant -1.5 : f32
      %307 = loop.broadcast %306 : (f32) -> vector<16xf32>
      %308 = loop.fma %278, %307, %305 : vector<16xf32>
      loop.store %308, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 36864] : memref<6x6x36x64xf32>, vector<16xf32>
      %309 = loop.constant 1.40625 : f32
      %310 = loop.broadcast %309 : (f32) -> vector<16xf32>
      %311 = loop.fma %205, %310, %93 : vector<16xf32>
      %312 = loop.constant -2.25 : f32
      %313 = loop.broadcast %312 : (f32) -> vector<16xf32>
      %314 = loop.fma %98, %313, %311 : vector<16xf32>
      %315 = loop.constant -0.625 : f32
      %316 = loop.broadcast %315 : (f32) -> vector<16xf32>
      %317 = loop.fma %212, %316, %314 : vector<16xf32>
      %318 = loop.constant 0.87890625 : f32
      %319 = loop.broadcast %318 : (f32) -> vector<16xf32>
      %320 = loop.fma %263, %319, %317 : vector<16xf32>
      %321 = loop.constant -2.640625 : f32
      %322 = loop.broadcast %321 : (f32) -> vector<16xf32>
      %323 = loop.fma %278, %322, %320 : vector<16xf32>
      loop.store %323, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 39168] : memref<6x6x36x64xf32>, vector<16xf32>
      %324 = loop.constant -0.5859375 : f32
      %325 = loop.broadcast %324 : (f32) -> vector<16xf32>
      %326 = loop.fma %108, %325, %6 : vector<16xf32>
      %327 = loop.constant -0.390625 : f32
      %328 = loop.broadcast %327 : (f32) -> vector<16xf32>
      %329 = loop.fma %11, %328, %326 : vector<16xf32>
      %330 = loop.constant 1.5 : f32
      %331 = loop.broadcast %330 : (f32) -> vector<16xf32>
      %332 = loop.fma %115, %331, %329 : vector<16xf32>
      %333 = loop.constant -0.5859375 : f32
      %334 = loop.broadcast %333 : (f32) -> vector<16xf32>
      %335 = loop.fma %119, %334, %15 : vector<16xf32>
      %336 = loop.constant -0.390625 : f32
      %337 = loop.broadcast %336 : (f32) -> vector<16xf32>
      %338 = loop.fma %20, %337, %335 : vector<16xf32>
      %339 = loop.constant 1.5 : f32
      %340 = loop.broadcast %339 : (f32) -> vector<16xf32>
      %341 = loop.fma %126, %340, %338 : vector<16xf32>
      %342 = loop.constant 0.87890625 : f32
      %343 = loop.broadcast %342 : (f32) -> vector<16xf32>
      %344 = loop.fma %341, %343, %332 : vector<16xf32>
      %345 = loop.constant -0.5859375 : f32
      %346 = loop.broadcast %345 : (f32) -> vector<16xf32>
      %347 = loop.fma %133, %346, %27 : vector<16xf32>
      %348 = loop.constant -0.390625 : f32
      %349 = loop.broadcast %348 : (f32) -> vector<16xf32>
      %350 = loop.fma %32, %349, %347 : vector<16xf32>
      %351 = loop.constant 1.5 : f32
      %352 = loop.broadcast %351 : (f32) -> vector<16xf32>
      %353 = loop.fma %140, %352, %350 : vector<16xf32>
      %354 = loop.constant -2.640625 : f32
      %355 = loop.broadcast %354 : (f32) -> vector<16xf32>
      %356 = loop.fma %353, %355, %344 : vector<16xf32>
      loop.store %356, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 41472] : memref<6x6x36x64xf32>, vector<16xf32>
      %357 = loop.constant -0.5859375 : f32
      %358 = loop.broadcast %357 : (f32) -> vector<16xf32>
      %359 = loop.fma %147, %358, %39 : vector<16xf32>
      %360 = loop.constant -0.390625 : f32
      %361 = loop.broadcast %360 : (f32) -> vector<16xf32>
      %362 = loop.fma %44, %361, %359 : vector<16xf32>
      %363 = loop.constant 1.5 : f32
      %364 = loop.broadcast %363 : (f32) -> vector<16xf32>
      %365 = loop.fma %154, %364, %362 : vector<16xf32>
      %366 = loop.constant -1.40625 : f32
      %367 = loop.broadcast %366 : (f32) -> vector<16xf32>
      %368 = loop.fma %365, %367, %332 : vector<16xf32>
      %369 = loop.constant -2.25 : f32
      %370 = loop.broadcast %369 : (f32) -> vector<16xf32>
      %371 = loop.fma %353, %370, %368 : vector<16xf32>
      %372 = loop.constant -0.5859375 : f32
      %373 = loop.broadcast %372 : (f32) -> vector<16xf32>
      %374 = loop.fma %164, %373, %54 : vector<16xf32>
      %375 = loop.constant -0.390625 : f32
      %376 = loop.broadcast %375 : (f32) -> vector<16xf32>
      %377 = loop.fma %59, %376, %374 : vector<16xf32>
      %378 = loop.constant 1.5 : f32
      %379 = loop.broadcast %378 : (f32) -> vector<16xf32>
      %380 = loop.fma %171, %379, %377 : vector<16xf32>
      %381 = loop.constant 0.625 : f32
      %382 = loop.broadcast %381 : (f32) -> vector<16xf32>
      %383 = loop.fma %380, %382, %371 : vector<16xf32>
      loop.store %383, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 43776] : memref<6x6x36x64xf32>, vector<16xf32>
      %384 = loop.constant 1.40625 : f32
      %385 = loop.broadcast %384 : (f32) -> vector<16xf32>
      %386 = loop.fma %365, %385, %332 : vector<16xf32>
      %387 = loop.constant -2.25 : f32
      %388 = loop.broadcast %387 : (f32) -> vector<16xf32>
      %389 = loop.fma %353, %388, %386 : vector<16xf32>
      %390 = loop.constant -0.625 : f32
      %391 = loop.broadcast %390 : (f32) -> vector<16xf32>
      %392 = loop.fma %380, %391, %389 : vector<16xf32>
      loop.store %392, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 46080] : memref<6x6x36x64xf32>, vector<16xf32>
      %393 = loop.constant -0.5859375 : f32
      %394 = loop.broadcast %393 : (f32) -> vector<16xf32>
      %395 = loop.fma %365, %394, %332 : vector<16xf32>
      %396 = loop.constant -0.390625 : f32
      %397 = loop.broadcast %396 : (f32) -> vector<16xf32>
      %398 = loop.fma %353, %397, %395 : vector<16xf32>
      %399 = loop.constant 1.5 : f32
      %400 = loop.broadcast %399 : (f32) -> vector<16xf32>
      %401 = loop.fma %380, %400, %398 : vector<16xf32>
      loop.store %401, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 48384] : memref<6x6x36x64xf32>, vector<16xf32>
      %402 = loop.constant 0.5859375 : f32
      %403 = loop.broadcast %402 : (f32) -> vector<16xf32>
      %404 = loop.fma %365, %403, %332 : vector<16xf32>
      %405 = loop.constant -0.390625 : f32
      %406 = loop.broadcast %405 : (f32) -> vector<16xf32>
      %407 = loop.fma %353, %406, %404 : vector<16xf32>
      %408 = loop.constant -1.5 : f32
      %409 = loop.broadcast %408 : (f32) -> vector<16xf32>
      %410 = loop.fma %380, %409, %407 : vector<16xf32>
      loop.store %410, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 50688] : memref<6x6x36x64xf32>, vector<16xf32>
      %411 = loop.constant -0.5859375 : f32
      %412 = loop.broadcast %411 : (f32) -> vector<16xf32>
      %413 = loop.fma %205, %412, %93 : vector<16xf32>
      %414 = loop.constant -0.390625 : f32
      %415 = loop.broadcast %414 : (f32) -> vector<16xf32>
      %416 = loop.fma %98, %415, %413 : vector<16xf32>
      %417 = loop.constant 1.5 : f32
      %418 = loop.broadcast %417 : (f32) -> vector<16xf32>
      %419 = loop.fma %212, %418, %416 : vector<16xf32>
      %420 = loop.constant 0.87890625 : f32
      %421 = loop.broadcast %420 : (f32) -> vector<16xf32>
      %422 = loop.fma %365, %421, %419 : vector<16xf32>
      %423 = loop.constant -2.640625 : f32
      %424 = loop.broadcast %423 : (f32) -> vector<16xf32>
      %425 = loop.fma %380, %424, %422 : vector<16xf32>
      loop.store %425, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 52992] : memref<6x6x36x64xf32>, vector<16xf32>
      %426 = loop.constant 0.5859375 : f32
      %427 = loop.broadcast %426 : (f32) -> vector<16xf32>
      %428 = loop.fma %108, %427, %6 : vector<16xf32>
      %429 = loop.constant -0.390625 : f32
      %430 = loop.broadcast %429 : (f32) -> vector<16xf32>
      %431 = loop.fma %11, %430, %428 : vector<16xf32>
      %432 = loop.constant -1.5 : f32
      %433 = loop.broadcast %432 : (f32) -> vector<16xf32>
      %434 = loop.fma %115, %433, %431 : vector<16xf32>
      %435 = loop.constant 0.5859375 : f32
      %436 = loop.broadcast %435 : (f32) -> vector<16xf32>
      %437 = loop.fma %119, %436, %15 : vector<16xf32>
      %438 = loop.constant -0.390625 : f32
      %439 = loop.broadcast %438 : (f32) -> vector<16xf32>
      %440 = loop.fma %20, %439, %437 : vector<16xf32>
      %441 = loop.constant -1.5 : f32
      %442 = loop.broadcast %441 : (f32) -> vector<16xf32>
      %443 = loop.fma %126, %442, %440 : vector<16xf32>
      %444 = loop.constant 0.87890625 : f32
      %445 = loop.broadcast %444 : (f32) -> vector<16xf32>
      %446 = loop.fma %443, %445, %434 : vector<16xf32>
      %447 = loop.constant 0.5859375 : f32
      %448 = loop.broadcast %447 : (f32) -> vector<16xf32>
      %449 = loop.fma %133, %448, %27 : vector<16xf32>
      %450 = loop.constant -0.390625 : f32
      %451 = loop.broadcast %450 : (f32) -> vector<16xf32>
      %452 = loop.fma %32, %451, %449 : vector<16xf32>
      %453 = loop.constant -1.5 : f32
      %454 = loop.broadcast %453 : (f32) -> vector<16xf32>
      %455 = loop.fma %140, %454, %452 : vector<16xf32>
      %456 = loop.constant -2.640625 : f32
      %457 = loop.broadcast %456 : (f32) -> vector<16xf32>
      %458 = loop.fma %455, %457, %446 : vector<16xf32>
      loop.store %458, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 55296] : memref<6x6x36x64xf32>, vector<16xf32>
      %459 = loop.constant 0.5859375 : f32
      %460 = loop.broadcast %459 : (f32) -> vector<16xf32>
      %461 = loop.fma %147, %460, %39 : vector<16xf32>
      %462 = loop.constant -0.390625 : f32
      %463 = loop.broadcast %462 : (f32) -> vector<16xf32>
      %464 = loop.fma %44, %463, %461 : vector<16xf32>
      %465 = loop.constant -1.5 : f32
      %466 = loop.broadcast %465 : (f32) -> vector<16xf32>
      %467 = loop.fma %154, %466, %464 : vector<16xf32>
      %468 = loop.constant -1.40625 : f32
      %469 = loop.broadcast %468 : (f32) -> vector<16xf32>
      %470 = loop.fma %467, %469, %434 : vector<16xf32>
      %471 = loop.constant -2.25 : f32
      %472 = loop.broadcast %471 : (f32) -> vector<16xf32>
      %473 = loop.fma %455, %472, %470 : vector<16xf32>
      %474 = loop.constant 0.5859375 : f32
      %475 = loop.broadcast %474 : (f32) -> vector<16xf32>
      %476 = loop.fma %164, %475, %54 : vector<16xf32>
      %477 = loop.constant -0.390625 : f32
      %478 = loop.broadcast %477 : (f32) -> vector<16xf32>
      %479 = loop.fma %59, %478, %476 : vector<16xf32>
      %480 = loop.constant -1.5 : f32
      %481 = loop.broadcast %480 : (f32) -> vector<16xf32>
      %482 = loop.fma %171, %481, %479 : vector<16xf32>
      %483 = loop.constant 0.625 : f32
      %484 = loop.broadcast %483 : (f32) -> vector<16xf32>
      %485 = loop.fma %482, %484, %473 : vector<16xf32>
      loop.store %485, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 57600] : memref<6x6x36x64xf32>, vector<16xf32>
      %486 = loop.constant 1.40625 : f32
      %487 = loop.broadcast %486 : (f32) -> vector<16xf32>
      %488 = loop.fma %467, %487, %434 : vector<16xf32>
      %489 = loop.constant -2.25 : f32
      %490 = loop.broadcast %489 : (f32) -> vector<16xf32>
      %491 = loop.fma %455, %490, %488 : vector<16xf32>
      %492 = loop.constant -0.625 : f32
      %493 = loop.broadcast %492 : (f32) -> vector<16xf32>
      %494 = loop.fma %482, %493, %491 : vector<16xf32>
      loop.store %494, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 59904] : memref<6x6x36x64xf32>, vector<16xf32>
      %495 = loop.constant -0.5859375 : f32
      %496 = loop.broadcast %495 : (f32) -> vector<16xf32>
      %497 = loop.fma %467, %496, %434 : vector<16xf32>
      %498 = loop.constant -0.390625 : f32
      %499 = loop.broadcast %498 : (f32) -> vector<16xf32>
      %500 = loop.fma %455, %499, %497 : vector<16xf32>
      %501 = loop.constant 1.5 : f32
      %502 = loop.broadcast %501 : (f32) -> vector<16xf32>
      %503 = loop.fma %482, %502, %500 : vector<16xf32>
      loop.store %503, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 62208] : memref<6x6x36x64xf32>, vector<16xf32>
      %504 = loop.constant 0.5859375 : f32
      %505 = loop.broadcast %504 : (f32) -> vector<16xf32>
      %506 = loop.fma %467, %505, %434 : vector<16xf32>
      %507 = loop.constant -0.390625 : f32
      %508 = loop.broadcast %507 : (f32) -> vector<16xf32>
      %509 = loop.fma %455, %508, %506 : vector<16xf32>
      %510 = loop.constant -1.5 : f32
      %511 = loop.broadcast %510 : (f32) -> vector<16xf32>
      %512 = loop.fma %482, %511, %509 : vector<16xf32>
      loop.store %512, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 64512] : memref<6x6x36x64xf32>, vector<16xf32>
      %513 = loop.constant 0.5859375 : f32
      %514 = loop.broadcast %513 : (f32) -> vector<16xf32>
      %515 = loop.fma %205, %514, %93 : vector<16xf32>
      %516 = loop.constant -0.390625 : f32
      %517 = loop.broadcast %516 : (f32) -> vector<16xf32>
      %518 = loop.fma %98, %517, %515 : vector<16xf32>
      %519 = loop.constant -1.5 : f32
      %520 = loop.broadcast %519 : (f32) -> vector<16xf32>
      %521 = loop.fma %212, %520, %518 : vector<16xf32>
      %522 = loop.constant 0.87890625 : f32
      %523 = loop.broadcast %522 : (f32) -> vector<16xf32>
      %524 = loop.fma %467, %523, %521 : vector<16xf32>
      %525 = loop.constant -2.640625 : f32
      %526 = loop.broadcast %525 : (f32) -> vector<16xf32>
      %527 = loop.fma %482, %526, %524 : vector<16xf32>
      loop.store %527, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 66816] : memref<6x6x36x64xf32>, vector<16xf32>
      %528 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 4736] : memref<4x14x14x64xf32>, vector<16xf32>
      %529 = loop.constant 0.87890625 : f32
      %530 = loop.broadcast %529 : (f32) -> vector<16xf32>
      %531 = loop.fma %108, %530, %528 : vector<16xf32>
      %532 = loop.constant -2.640625 : f32
      %533 = loop.broadcast %532 : (f32) -> vector<16xf32>
      %534 = loop.fma %115, %533, %531 : vector<16xf32>
      %535 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 4480] : memref<4x14x14x64xf32>, vector<16xf32>
      %536 = loop.constant 0.87890625 : f32
      %537 = loop.broadcast %536 : (f32) -> vector<16xf32>
      %538 = loop.fma %119, %537, %535 : vector<16xf32>
      %539 = loop.constant -2.640625 : f32
      %540 = loop.broadcast %539 : (f32) -> vector<16xf32>
      %541 = loop.fma %126, %540, %538 : vector<16xf32>
      %542 = loop.constant 0.87890625 : f32
      %543 = loop.broadcast %542 : (f32) -> vector<16xf32>
      %544 = loop.fma %541, %543, %534 : vector<16xf32>
      %545 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 4608] : memref<4x14x14x64xf32>, vector<16xf32>
      %546 = loop.constant 0.87890625 : f32
      %547 = loop.broadcast %546 : (f32) -> vector<16xf32>
      %548 = loop.fma %133, %547, %545 : vector<16xf32>
      %549 = loop.constant -2.640625 : f32
      %550 = loop.broadcast %549 : (f32) -> vector<16xf32>
      %551 = loop.fma %140, %550, %548 : vector<16xf32>
      %552 = loop.constant -2.640625 : f32
      %553 = loop.broadcast %552 : (f32) -> vector<16xf32>
      %554 = loop.fma %551, %553, %544 : vector<16xf32>
      loop.store %554, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 69120] : memref<6x6x36x64xf32>, vector<16xf32>
      %555 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 4544] : memref<4x14x14x64xf32>, vector<16xf32>
      %556 = loop.constant 0.87890625 : f32
      %557 = loop.broadcast %556 : (f32) -> vector<16xf32>
      %558 = loop.fma %147, %557, %555 : vector<16xf32>
      %559 = loop.constant -2.640625 : f32
      %560 = loop.broadcast %559 : (f32) -> vector<16xf32>
      %561 = loop.fma %154, %560, %558 : vector<16xf32>
      %562 = loop.constant -1.40625 : f32
      %563 = loop.broadcast %562 : (f32) -> vector<16xf32>
      %564 = loop.fma %561, %563, %534 : vector<16xf32>
      %565 = loop.constant -2.25 : f32
      %566 = loop.broadcast %565 : (f32) -> vector<16xf32>
      %567 = loop.fma %551, %566, %564 : vector<16xf32>
      %568 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 4672] : memref<4x14x14x64xf32>, vector<16xf32>
      %569 = loop.constant 0.87890625 : f32
      %570 = loop.broadcast %569 : (f32) -> vector<16xf32>
      %571 = loop.fma %164, %570, %568 : vector<16xf32>
      %572 = loop.constant -2.640625 : f32
      %573 = loop.broadcast %572 : (f32) -> vector<16xf32>
      %574 = loop.fma %171, %573, %571 : vector<16xf32>
      %575 = loop.constant 0.625 : f32
      %576 = loop.broadcast %575 : (f32) -> vector<16xf32>
      %577 = loop.fma %574, %576, %567 : vector<16xf32>
      loop.store %577, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 71424] : memref<6x6x36x64xf32>, vector<16xf32>
      %578 = loop.constant 1.40625 : f32
      %579 = loop.broadcast %578 : (f32) -> vector<16xf32>
      %580 = loop.fma %561, %579, %534 : vector<16xf32>
      %581 = loop.constant -2.25 : f32
      %582 = loop.broadcast %581 : (f32) -> vector<16xf32>
      %583 = loop.fma %551, %582, %580 : vector<16xf32>
      %584 = loop.constant -0.625 : f32
      %585 = loop.broadcast %584 : (f32) -> vector<16xf32>
      %586 = loop.fma %574, %585, %583 : vector<16xf32>
      loop.store %586, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 73728] : memref<6x6x36x64xf32>, vector<16xf32>
      %587 = loop.constant -0.5859375 : f32
      %588 = loop.broadcast %587 : (f32) -> vector<16xf32>
      %589 = loop.fma %561, %588, %534 : vector<16xf32>
      %590 = loop.constant -0.390625 : f32
      %591 = loop.broadcast %590 : (f32) -> vector<16xf32>
      %592 = loop.fma %551, %591, %589 : vector<16xf32>
      %593 = loop.constant 1.5 : f32
      %594 = loop.broadcast %593 : (f32) -> vector<16xf32>
      %595 = loop.fma %574, %594, %592 : vector<16xf32>
      loop.store %595, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 76032] : memref<6x6x36x64xf32>, vector<16xf32>
      %596 = loop.constant 0.5859375 : f32
      %597 = loop.broadcast %596 : (f32) -> vector<16xf32>
      %598 = loop.fma %561, %597, %534 : vector<16xf32>
      %599 = loop.constant -0.390625 : f32
      %600 = loop.broadcast %599 : (f32) -> vector<16xf32>
      %601 = loop.fma %551, %600, %598 : vector<16xf32>
      %602 = loop.constant -1.5 : f32
      %603 = loop.broadcast %602 : (f32) -> vector<16xf32>
      %604 = loop.fma %574, %603, %601 : vector<16xf32>
      loop.store %604, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 78336] : memref<6x6x36x64xf32>, vector<16xf32>
      %605 = loop.load %0[%5 * 16 + %4 * 256 + %3 * 3584 + %2 * 12544 + 4800] : memref<4x14x14x64xf32>, vector<16xf32>
      %606 = loop.constant 0.87890625 : f32
      %607 = loop.broadcast %606 : (f32) -> vector<16xf32>
      %608 = loop.fma %205, %607, %605 : vector<16xf32>
      %609 = loop.constant -2.640625 : f32
      %610 = loop.broadcast %609 : (f32) -> vector<16xf32>
      %611 = loop.fma %212, %610, %608 : vector<16xf32>
      %612 = loop.constant 0.87890625 : f32
      %613 = loop.broadcast %612 : (f32) -> vector<16xf32>
      %614 = loop.fma %561, %613, %611 : vector<16xf32>
      %615 = loop.constant -2.640625 : f32
      %616 = loop.broadcast %615 : (f32) -> vector<16xf32>
      %617 = loop.fma %574, %616, %614 : vector<16xf32>
      loop.store %617, %1[%2 * 576 + %3 * 192 + %4 * 64 + %5 * 16 + 80640] : memref<6x6x36x64xf32>, vector<16xf32>
    }
    func.return
  }
  func.func private @kernel3(%0: memref<6x6x64x64xf32>, %1: memref<6x6x4x64x16xf32>) {
    loop.parallel (%2 to 36 threads, %3 to 4 threads, %4 to 64 threads) tiled {
      %5 = loop.load %0[%4 * 64 + %3 * 16 + %2 * 4096] : memref<6x6x64x64xf32>, vector<16xf32>
      loop.store %5, %1[%2 * 4096 + %3 * 1024 + %4 * 16] : memref<6x6x4x64x16xf32>, vector<16xf32>
    }
    func.return
  }
  func.func private @kernel4(%0: memref<6x6x36x64xf32>, %1: memref<6x6x4x64x16xf32>, %2: memref<6x6x36x64xf32>) {
    loop.parallel (%3 to 36 threads, %4 to 4 threads, %5 to 6 threads) tiled {
      %6 = loop.constant 0.0 : f32
      %7 = loop.broadcast %6 : (f32) -> vector<16xf32>
      %8, %9, %10, %11, %12, %13 = loop.reduce add (%14 to 64) carry(%15 = %7 : vector<16xf32>, %16 = %7 : vector<16xf32>, %17 = %7 : vector<16xf32>, %18 = %7 : vector<16xf32>, %19 = %7 : vector<16xf32>, %20 = %7 : vector<16xf32>) {
        %21 = loop.load %0[%3 * 2304 + %5 * 384 + %14] : memref<6x6x36x64xf32>, f32
        loop.prefetch %1[%4 * 1024 + %3 * 4096 + %5 * 192 + %14 * 3 + 1024] : memref<6x6x4x64x16xf32>
        %22 = loop.load %1[%4 * 1024 + %14 * 16 + %3 * 4096] : memref<6x6x4x64x16xf32>, vector<16xf32>
        %23 = loop.broadcast %21 : (f32) -> vector<16xf32>
        %24 = loop.fma %23, %22, %15 : vector<16xf32>
        %25 = loop.load %0[%3 * 2304 + %5 * 384 + %14 + 64] : memref<6x6x36x64xf32>, f32
        %26 = loop.broadcast %25 : (f32) -> vector<16xf32>
        %27 = loop.fma %26, %22, %16 : vector<16xf32>
        %28 = loop.load %0[%3 * 2304 + %5 * 384 + %14 + 128] : memref<6x6x36x64xf32>, f32
        %29 = loop.broadcast %28 : (f32) -> vector<16xf32>
        %30 = loop.fma %29, %22, %17 : vector<16xf32>
        %31 = loop.load %0[%3 * 2304 + %5 * 384 + %14 + 192] : memref<6x6x36x64xf32>, f32
        %32 = loop.broadcast %31 : (f32) -> vector<16xf32>
        %33 = loop.fma %32, %22, %18 : vector<16xf32>
        %34 = loop.load %0[%3 * 2304 + %5 * 384 + %14 + 256] : memref<6x6x36x64xf32>, f32
        %35 = loop.broadcast %34 : (f32) -> vector<16xf32>
        %36 = loop.fma %35, %22, %19 : vector<16xf32>
        %37 = loop.load %0[%3 * 2304 + %5 * 384 + %14 + 320] : memref<6x6x36x64xf32>, f32
        %38 = loop.broadcast %37 : (f32) -> vector<16xf32>
        %39 = loop.fma %38, %22, %20 : vector<16xf32>
        loop.yield %24, %27, %30, %33, %36, %39 : vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>
      }
      loop.store %8, %2[%3 * 2304 + %5 * 384 + %4 * 16] : memref<6x6x36x64xf32>, vector<16xf32>
      loop.store %9, %2[%3 * 2304 + %5 * 384 + %4 * 16 + 64] : memref<6x6x36x64xf32>, vector<16xf32>
      loop.store %10, %2[%3 * 2304 + %5 * 384 + %4 * 16 + 128] : memref<6x6x36x64xf32>, vector<16xf32>
      loop.store %11, %2[%3 * 2304 + %5 * 384 + %4 * 16 + 192] : memref<6x6x36x64xf32>, vector<16xf32>
      loop.store %12, %2[%3 * 2304 + %5 * 384 + %4 * 16 + 256] : memref<6x6x36x64xf32>, vector<16xf32>
      loop.store %13, %2[%3 * 2304 + %5 * 384 + %4 * 16 + 320] : memref<6x6x36x64xf32>, vector<16xf32>
    }
    func.return
  }
  func.func private @kernel5(%0: memref<6x6x36x64xf32>, %1: memref<4x12x12x64xf32>) {
    loop.parallel (%2 to 12 threads, %3 to 3 threads, %4 to 4 threads) tiled {
      %5 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192] : memref<6x6x36x64xf32>, vector<16xf32>
      %6 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 13824] : memref<6x6x36x64xf32>, vector<16xf32>
      %7 = loop.constant 1.0 : f32
      %8 = loop.broadcast %7 : (f32) -> vector<16xf32>
      %9 = loop.fma %6, %8, %5 : vector<16xf32>
      %10 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 27648] : memref<6x6x36x64xf32>, vector<16xf32>
      %11 = loop.constant 1.0 : f32
      %12 = loop.broadcast %11 : (f32) -> vector<16xf32>
      %13 = loop.fma %10, %12, %9 : vector<16xf32>
      %14 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 41472] : memref<6x6x36x64xf32>, vector<16xf32>
      %15 = loop.constant 1.0 : f32
      %16 = loop.broadcast %15 : (f32) -> vector<16xf32>
      %17 = loop.fma %14, %16, %13 : vector<16xf32>
      %18 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 55296] : memref<6x6x36x64xf32>, vector<16xf32>
      %19 = loop.constant 1.0 : f32
      %20 = loop.broadcast %19 : (f32) -> vector<16xf32>
      %21 = loop.fma %18, %20, %17 : vector<16xf32>
      %22 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 2304] : memref<6x6x36x64xf32>, vector<16xf32>
      %23 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 16128] : memref<6x6x36x64xf32>, vector<16xf32>
      %24 = loop.constant 1.0 : f32
      %25 = loop.broadcast %24 : (f32) -> vector<16xf32>
      %26 = loop.fma %23, %25, %22 : vector<16xf32>
      %27 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 29952] : memref<6x6x36x64xf32>, vector<16xf32>
      %28 = loop.constant 1.0 : f32
      %29 = loop.broadcast %28 : (f32) -> vector<16xf32>
      %30 = loop.fma %27, %29, %26 : vector<16xf32>
      %31 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 43776] : memref<6x6x36x64xf32>, vector<16xf32>
      %32 = loop.constant 1.0 : f32
      %33 = loop.broadcast %32 : (f32) -> vector<16xf32>
      %34 = loop.fma %31, %33, %30 : vector<16xf32>
      %35 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 57600] : memref<6x6x36x64xf32>, vector<16xf32>
      %36 = loop.constant 1.0 : f32
      %37 = loop.broadcast %36 : (f32) -> vector<16xf32>
      %38 = loop.fma %35, %37, %34 : vector<16xf32>
      %39 = loop.constant 1.0 : f32
      %40 = loop.broadcast %39 : (f32) -> vector<16xf32>
      %41 = loop.fma %38, %40, %21 : vector<16xf32>
      %42 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 4608] : memref<6x6x36x64xf32>, vector<16xf32>
      %43 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 18432] : memref<6x6x36x64xf32>, vector<16xf32>
      %44 = loop.constant 1.0 : f32
      %45 = loop.broadcast %44 : (f32) -> vector<16xf32>
      %46 = loop.fma %43, %45, %42 : vector<16xf32>
      %47 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 32256] : memref<6x6x36x64xf32>, vector<16xf32>
      %48 = loop.constant 1.0 : f32
      %49 = loop.broadcast %48 : (f32) -> vector<16xf32>
      %50 = loop.fma %47, %49, %46 : vector<16xf32>
      %51 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 46080] : memref<6x6x36x64xf32>, vector<16xf32>
      %52 = loop.constant 1.0 : f32
      %53 = loop.broadcast %52 : (f32) -> vector<16xf32>
      %54 = loop.fma %51, %53, %50 : vector<16xf32>
      %55 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 59904] : memref<6x6x36x64xf32>, vector<16xf32>
      %56 = loop.constant 1.0 : f32
      %57 = loop.broadcast %56 : (f32) -> vector<16xf32>
      %58 = loop.fma %55, %57, %54 : vector<16xf32>
      %59 = loop.constant 1.0 : f32
      %60 = loop.broadcast %59 : (f32) -> vector<16xf32>
      %61 = loop.fma %58, %60, %41 : vector<16xf32>
      %62 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 6912] : memref<6x6x36x64xf32>, vector<16xf32>
      %63 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 20736] : memref<6x6x36x64xf32>, vector<16xf32>
      %64 = loop.constant 1.0 : f32
      %65 = loop.broadcast %64 : (f32) -> vector<16xf32>
      %66 = loop.fma %63, %65, %62 : vector<16xf32>
      %67 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 34560] : memref<6x6x36x64xf32>, vector<16xf32>
      %68 = loop.constant 1.0 : f32
      %69 = loop.broadcast %68 : (f32) -> vector<16xf32>
      %70 = loop.fma %67, %69, %66 : vector<16xf32>
      %71 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 48384] : memref<6x6x36x64xf32>, vector<16xf32>
      %72 = loop.constant 1.0 : f32
      %73 = loop.broadcast %72 : (f32) -> vector<16xf32>
      %74 = loop.fma %71, %73, %70 : vector<16xf32>
      %75 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 62208] : memref<6x6x36x64xf32>, vector<16xf32>
      %76 = loop.constant 1.0 : f32
      %77 = loop.broadcast %76 : (f32) -> vector<16xf32>
      %78 = loop.fma %75, %77, %74 : vector<16xf32>
      %79 = loop.constant 1.0 : f32
      %80 = loop.broadcast %79 : (f32) -> vector<16xf32>
      %81 = loop.fma %78, %80, %61 : vector<16xf32>
      %82 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 9216] : memref<6x6x36x64xf32>, vector<16xf32>
      %83 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 23040] : memref<6x6x36x64xf32>, vector<16xf32>
      %84 = loop.constant 1.0 : f32
      %85 = loop.broadcast %84 : (f32) -> vector<16xf32>
      %86 = loop.fma %83, %85, %82 : vector<16xf32>
      %87 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 36864] : memref<6x6x36x64xf32>, vector<16xf32>
      %88 = loop.constant 1.0 : f32
      %89 = loop.broadcast %88 : (f32) -> vector<16xf32>
      %90 = loop.fma %87, %89, %86 : vector<16xf32>
      %91 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 50688] : memref<6x6x36x64xf32>, vector<16xf32>
      %92 = loop.constant 1.0 : f32
      %93 = loop.broadcast %92 : (f32) -> vector<16xf32>
      %94 = loop.fma %91, %93, %90 : vector<16xf32>
      %95 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 64512] : memref<6x6x36x64xf32>, vector<16xf32>
      %96 = loop.constant 1.0 : f32
      %97 = loop.broadcast %96 : (f32) -> vector<16xf32>
      %98 = loop.fma %95, %97, %94 : vector<16xf32>
      %99 = loop.constant 1.0 : f32
      %100 = loop.broadcast %99 : (f32) -> vector<16xf32>
      %101 = loop.fma %98, %100, %81 : vector<16xf32>
      loop.store %101, %1[%2 * 3072 + %3 * 256 + %4 * 16] : memref<4x12x12x64xf32>, vector<16xf32>
      %102 = loop.constant 0.625 : f32
      %103 = loop.broadcast %102 : (f32) -> vector<16xf32>
      %104 = loop.mul %38, %103 : vector<16xf32>
      %105 = loop.constant -0.625 : f32
      %106 = loop.broadcast %105 : (f32) -> vector<16xf32>
      %107 = loop.fma %58, %106, %104 : vector<16xf32>
      %108 = loop.constant 1.5 : f32
      %109 = loop.broadcast %108 : (f32) -> vector<16xf32>
      %110 = loop.fma %78, %109, %107 : vector<16xf32>
      %111 = loop.constant -1.5 : f32
      %112 = loop.broadcast %111 : (f32) -> vector<16xf32>
      %113 = loop.fma %98, %112, %110 : vector<16xf32>
      loop.store %113, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 64] : memref<4x12x12x64xf32>, vector<16xf32>
      %114 = loop.constant 0.390625 : f32
      %115 = loop.broadcast %114 : (f32) -> vector<16xf32>
      %116 = loop.mul %38, %115 : vector<16xf32>
      %117 = loop.constant 0.390625 : f32
      %118 = loop.broadcast %117 : (f32) -> vector<16xf32>
      %119 = loop.fma %58, %118, %116 : vector<16xf32>
      %120 = loop.constant 2.25 : f32
      %121 = loop.broadcast %120 : (f32) -> vector<16xf32>
      %122 = loop.fma %78, %121, %119 : vector<16xf32>
      %123 = loop.constant 2.25 : f32
      %124 = loop.broadcast %123 : (f32) -> vector<16xf32>
      %125 = loop.fma %98, %124, %122 : vector<16xf32>
      loop.store %125, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 128] : memref<4x12x12x64xf32>, vector<16xf32>
      %126 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 11520] : memref<6x6x36x64xf32>, vector<16xf32>
      %127 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 25344] : memref<6x6x36x64xf32>, vector<16xf32>
      %128 = loop.constant 1.0 : f32
      %129 = loop.broadcast %128 : (f32) -> vector<16xf32>
      %130 = loop.fma %127, %129, %126 : vector<16xf32>
      %131 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 39168] : memref<6x6x36x64xf32>, vector<16xf32>
      %132 = loop.constant 1.0 : f32
      %133 = loop.broadcast %132 : (f32) -> vector<16xf32>
      %134 = loop.fma %131, %133, %130 : vector<16xf32>
      %135 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 52992] : memref<6x6x36x64xf32>, vector<16xf32>
      %136 = loop.constant 1.0 : f32
      %137 = loop.broadcast %136 : (f32) -> vector<16xf32>
      %138 = loop.fma %135, %137, %134 : vector<16xf32>
      %139 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 66816] : memref<6x6x36x64xf32>, vector<16xf32>
      %140 = loop.constant 1.0 : f32
      %141 = loop.broadcast %140 : (f32) -> vector<16xf32>
      %142 = loop.fma %139, %141, %138 : vector<16xf32>
      %143 = loop.constant 0.24414062 : f32
      %144 = loop.broadcast %143 : (f32) -> vector<16xf32>
      %145 = loop.fma %38, %144, %142 : vector<16xf32>
      %146 = loop.constant -0.24414062 : f32
      %147 = loop.broadcast %146 : (f32) -> vector<16xf32>
      %148 = loop.fma %58, %147, %145 : vector<16xf32>
      %149 = loop.constant 3.375 : f32
      %150 = loop.broadcast %149 : (f32) -> vector<16xf32>
      %151 = loop.fma %78, %150, %148 : vector<16xf32>
      %152 = loop.constant -3.375 : f32
      %153 = loop.broadcast %152 : (f32) -> vector<16xf32>
      %154 = loop.fma %98, %153, %151 : vector<16xf32>
      loop.store %154, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 192] : memref<4x12x12x64xf32>, vector<16xf32>
      %155 = loop.constant 0.625 : f32
      %156 = loop.broadcast %155 : (f32) -> vector<16xf32>
      %157 = loop.mul %6, %156 : vector<16xf32>
      %158 = loop.constant -0.625 : f32
      %159 = loop.broadcast %158 : (f32) -> vector<16xf32>
      %160 = loop.fma %10, %159, %157 : vector<16xf32>
      %161 = loop.constant 1.5 : f32
      %162 = loop.broadcast %161 : (f32) -> vector<16xf32>
      %163 = loop.fma %14, %162, %160 : vector<16xf32>
      %164 = loop.constant -1.5 : f32
      %165 = loop.broadcast %164 : (f32) -> vector<16xf32>
      %166 = loop.fma %18, %165, %163 : vector<16xf32>
      %167 = loop.constant 0.625 : f32
      %168 = loop.broadcast %167 : (f32) -> vector<16xf32>
      %169 = loop.mul %23, %168 : vector<16xf32>
      %170 = loop.constant -0.625 : f32
      %171 = loop.broadcast %170 : (f32) -> vector<16xf32>
      %172 = loop.fma %27, %171, %169 : vector<16xf32>
      %173 = loop.constant 1.5 : f32
      %174 = loop.broadcast %173 : (f32) -> vector<16xf32>
      %175 = loop.fma %31, %174, %172 : vector<16xf32>
      %176 = loop.constant -1.5 : f32
      %177 = loop.broadcast %176 : (f32) -> vector<16xf32>
      %178 = loop.fma %35, %177, %175 : vector<16xf32>
      %179 = loop.constant 1.0 : f32
      %180 = loop.broadcast %179 : (f32) -> vector<16xf32>
      %181 = loop.fma %178, %180, %166 : vector<16xf32>
      %182 = loop.constant 0.625 : f32
      %183 = loop.broadcast %182 : (f32) -> vector<16xf32>
      %184 = loop.mul %43, %183 : vector<16xf32>
      %185 = loop.constant -0.625 : f32
      %186 = loop.broadcast %185 : (f32) -> vector<16xf32>
      %187 = loop.fma %47, %186, %184 : vector<16xf32>
      %188 = loop.constant 1.5 : f32
      %189 = loop.broadcast %188 : (f32) -> vector<16xf32>
      %190 = loop.fma %51, %189, %187 : vector<16xf32>
      %191 = loop.constant -1.5 : f32
      %192 = loop.broadcast %191 : (f32) -> vector<16xf32>
      %193 = loop.fma %55, %192, %190 : vector<16xf32>
      %194 = loop.constant 1.0 : f32
      %195 = loop.broadcast %194 : (f32) -> vector<16xf32>
      %196 = loop.fma %193, %195, %181 : vector<16xf32>
      %197 = loop.constant 0.625 : f32
      %198 = loop.broadcast %197 : (f32) -> vector<16xf32>
      %199 = loop.mul %63, %198 : vector<16xf32>
      %200 = loop.constant -0.625 : f32
      %201 = loop.broadcast %200 : (f32) -> vector<16xf32>
      %202 = loop.fma %67, %201, %199 : vector<16xf32>
      %203 = loop.constant 1.5 : f32
      %204 = loop.broadcast %203 : (f32) -> vector<16xf32>
      %205 = loop.fma %71, %204, %202 : vector<16xf32>
      %206 = loop.constant -1.5 : f32
      %207 = loop.broadcast %206 : (f32) -> vector<16xf32>
      %208 = loop.fma %75, %207, %205 : vector<16xf32>
      %209 = loop.constant 1.0 : f32
      %210 = loop.broadcast %209 : (f32) -> vector<16xf32>
      %211 = loop.fma %208, %210, %196 : vector<16xf32>
      %212 = loop.constant 0.625 : f32
      %213 = loop.broadcast %212 : (f32) -> vector<16xf32>
      %214 = loop.mul %83, %213 : vector<16xf32>
      %215 = loop.constant -0.625 : f32
      %216 = loop.broadcast %215 : (f32) -> vector<16xf32>
      %217 = loop.fma %87, %216, %214 : vector<16xf32>
      %218 = loop.constant 1.5 : f32
      %219 = loop.broadcast %218 : (f32) -> vector<16xf32>
      %220 = loop.fma %91, %219, %217 : vector<16xf32>
      %221 = loop.constant -1.5 : f32
      %222 = loop.broadcast %221 : (f32) -> vector<16xf32>
      %223 = loop.fma %95, %222, %220 : vector<16xf32>
      %224 = loop.constant 1.0 : f32
      %225 = loop.broadcast %224 : (f32) -> vector<16xf32>
      %226 = loop.fma %223, %225, %211 : vector<16xf32>
      loop.store %226, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 768] : memref<4x12x12x64xf32>, vector<16xf32>
      %227 = loop.constant 0.625 : f32
      %228 = loop.broadcast %227 : (f32) -> vector<16xf32>
      %229 = loop.mul %178, %228 : vector<16xf32>
      %230 = loop.constant -0.625 : f32
      %231 = loop.broadcast %230 : (f32) -> vector<16xf32>
      %232 = loop.fma %193, %231, %229 : vector<16xf32>
      %233 = loop.constant 1.5 : f32
      %234 = loop.broadcast %233 : (f32) -> vector<16xf32>
      %235 = loop.fma %208, %234, %232 : vector<16xf32>
      %236 = loop.constant -1.5 : f32
      %237 = loop.broadcast %236 : (f32) -> vector<16xf32>
      %238 = loop.fma %223, %237, %235 : vector<16xf32>
      loop.store %238, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 832] : memref<4x12x12x64xf32>, vector<16xf32>
      %239 = loop.constant 0.390625 : f32
      %240 = loop.broadcast %239 : (f32) -> vector<16xf32>
      %241 = loop.mul %178, %240 : vector<16xf32>
      %242 = loop.constant 0.390625 : f32
      %243 = loop.broadcast %242 : (f32) -> vector<16xf32>
      %244 = loop.fma %193, %243, %241 : vector<16xf32>
      %245 = loop.constant 2.25 : f32
      %246 = loop.broadcast %245 : (f32) -> vector<16xf32>
      %247 = loop.fma %208, %246, %244 : vector<16xf32>
      %248 = loop.constant 2.25 : f32
      %249 = loop.broadcast %248 : (f32) -> vector<16xf32>
      %250 = loop.fma %223, %249, %247 : vector<16xf32>
      loop.store %250, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 896] : memref<4x12x12x64xf32>, vector<16xf32>
      %251 = loop.constant 0.625 : f32
      %252 = loop.broadcast %251 : (f32) -> vector<16xf32>
      %253 = loop.mul %127, %252 : vector<16xf32>
      %254 = loop.constant -0.625 : f32
      %255 = loop.broadcast %254 : (f32) -> vector<16xf32>
      %256 = loop.fma %131, %255, %253 : vector<16xf32>
      %257 = loop.constant 1.5 : f32
      %258 = loop.broadcast %257 : (f32) -> vector<16xf32>
      %259 = loop.fma %135, %258, %256 : vector<16xf32>
      %260 = loop.constant -1.5 : f32
      %261 = loop.broadcast %260 : (f32) -> vector<16xf32>
      %262 = loop.fma %139, %261, %259 : vector<16xf32>
      %263 = loop.constant 0.24414062 : f32
      %264 = loop.broadcast %263 : (f32) -> vector<16xf32>
      %265 = loop.fma %178, %264, %262 : vector<16xf32>
      %266 = loop.constant -0.24414062 : f32
      %267 = loop.broadcast %266 : (f32) -> vector<16xf32>
      %268 = loop.fma %193, %267, %265 : vector<16xf32>
      %269 = loop.constant 3.375 : f32
      %270 = loop.broadcast %269 : (f32) -> vector<16xf32>
      %271 = loop.fma %208, %270, %268 : vector<16xf32>
      %272 = loop.constant -3.375 : f32
      %273 = loop.broadcast %272 : (f32) -> vector<16xf32>
      %274 = loop.fma %223, %273, %271 : vector<16xf32>
      loop.store %274, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 960] : memref<4x12x12x64xf32>, vector<16xf32>
      %275 = loop.constant 0.390625 : f32
      %276 = loop.broadcast %275 : (f32) -> vector<16xf32>
      %277 = loop.mul %6, %276 : vector<16xf32>
      %278 = loop.constant 0.390625 : f32
      %279 = loop.broadcast %278 : (f32) -> vector<16xf32>
      %280 = loop.fma %10, %279, %277 : vector<16xf32>
      %281 = loop.constant 2.25 : f32
      %282 = loop.broadcast %281 : (f32) -> vector<16xf32>
      %283 = loop.fma %14, %282, %280 : vector<16xf32>
      %284 = loop.constant 2.25 : f32
      %285 = loop.broadcast %284 : (f32) -> vector<16xf32>
      %286 = loop.fma %18, %285, %283 : vector<16xf32>
      %287 = loop.constant 0.390625 : f32
      %288 = loop.broadcast %287 : (f32) -> vector<16xf32>
      %289 = loop.mul %23, %288 : vector<16xf32>
      %290 = loop.constant 0.390625 : f32
      %291 = loop.broadcast %290 : (f32) -> vector<16xf32>
      %292 = loop.fma %27, %291, %289 : vector<16xf32>
      %293 = loop.constant 2.25 : f32
      %294 = loop.broadcast %293 : (f32) -> vector<16xf32>
      %295 = loop.fma %31, %294, %292 : vector<16xf32>
      %296 = loop.constant 2.25 : f32
      %297 = loop.broadcast %296 : (f32) -> vector<16xf32>
      %298 = loop.fma %35, %297, %295 : vector<16xf32>
      %299 = loop.constant 1.0 : f32
      %300 = loop.broadcast %299 : (f32) -> vector<16xf32>
      %301 = loop.fma %298, %300, %286 : vector<16xf32>
      %302 = loop.constant 0.390625 : f32
      %303 = loop.broadcast %302 : (f32) -> vector<16xf32>
      %304 = loop.mul %43, %303 : vector<16xf32>
      %305 = loop.constant 0.390625 : f32
      %306 = loop.broadcast %305 : (f32) -> vector<16xf32>
      %307 = loop.fma %47, %306, %304 : vector<16xf32>
      %308 = loop.constant 2.25 : f32
      %309 = loop.broadcast %308 : (f32) -> vector<16xf32>
      %310 = loop.fma %51, %309, %307 : vector<16xf32>
      %311 = loop.constant 2.25 : f32
      %312 = loop.broadcast %311 : (f32) -> vector<16xf32>
      %313 = loop.fma %55, %312, %310 : vector<16xf32>
      %314 = loop.constant 1.0 : f32
      %315 = loop.broadcast %314 : (f32) -> vector<16xf32>
      %316 = loop.fma %313, %315, %301 : vector<16xf32>
      %317 = loop.constant 0.390625 : f32
      %318 = loop.broadcast %317 : (f32) -> vector<16xf32>
      %319 = loop.mul %63, %318 : vector<16xf32>
      %320 = loop.constant 0.390625 : f32
      %321 = loop.broadcast %320 : (f32) -> vector<16xf32>
      %322 = loop.fma %67, %321, %319 : vector<16xf32>
      %323 = loop.constant 2.25 : f32
      %324 = loop.broadcast %323 : (f32) -> vector<16xf32>
      %325 = loop.fma %71, %324, %322 : vector<16xf32>
      %326 = loop.constant 2.25 : f32
      %327 = loop.broadcast %326 : (f32) -> vector<16xf32>
      %328 = loop.fma %75, %327, %325 : vector<16xf32>
      %329 = loop.constant 1.0 : f32
      %330 = loop.broadcast %329 : (f32) -> vector<16xf32>
      %331 = loop.fma %328, %330, %316 : vector<16xf32>
      %332 = loop.constant 0.390625 : f32
      %333 = loop.broadcast %332 : (f32) -> vector<16xf32>
      %334 = loop.mul %83, %333 : vector<16xf32>
      %335 = loop.constant 0.390625 : f32
      %336 = loop.broadcast %335 : (f32) -> vector<16xf32>
      %337 = loop.fma %87, %336, %334 : vector<16xf32>
      %338 = loop.constant 2.25 : f32
      %339 = loop.broadcast %338 : (f32) -> vector<16xf32>
      %340 = loop.fma %91, %339, %337 : vector<16xf32>
      %341 = loop.constant 2.25 : f32
      %342 = loop.broadcast %341 : (f32) -> vector<16xf32>
      %343 = loop.fma %95, %342, %340 : vector<16xf32>
      %344 = loop.constant 1.0 : f32
      %345 = loop.broadcast %344 : (f32) -> vector<16xf32>
      %346 = loop.fma %343, %345, %331 : vector<16xf32>
      loop.store %346, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 1536] : memref<4x12x12x64xf32>, vector<16xf32>
      %347 = loop.constant 0.625 : f32
      %348 = loop.broadcast %347 : (f32) -> vector<16xf32>
      %349 = loop.mul %298, %348 : vector<16xf32>
      %350 = loop.constant -0.625 : f32
      %351 = loop.broadcast %350 : (f32) -> vector<16xf32>
      %352 = loop.fma %313, %351, %349 : vector<16xf32>
      %353 = loop.constant 1.5 : f32
      %354 = loop.broadcast %353 : (f32) -> vector<16xf32>
      %355 = loop.fma %328, %354, %352 : vector<16xf32>
      %356 = loop.constant -1.5 : f32
      %357 = loop.broadcast %356 : (f32) -> vector<16xf32>
      %358 = loop.fma %343, %357, %355 : vector<16xf32>
      loop.store %358, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 1600] : memref<4x12x12x64xf32>, vector<16xf32>
      %359 = loop.constant 0.390625 : f32
      %360 = loop.broadcast %359 : (f32) -> vector<16xf32>
      %361 = loop.mul %298, %360 : vector<16xf32>
      %362 = loop.constant 0.390625 : f32
      %363 = loop.broadcast %362 : (f32) -> vector<16xf32>
      %364 = loop.fma %313, %363, %361 : vector<16xf32>
      %365 = loop.constant 2.25 : f32
      %366 = loop.broadcast %365 : (f32) -> vector<16xf32>
      %367 = loop.fma %328, %366, %364 : vector<16xf32>
      %368 = loop.constant 2.25 : f32
      %369 = loop.broadcast %368 : (f32) -> vector<16xf32>
      %370 = loop.fma %343, %369, %367 : vector<16xf32>
      loop.store %370, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 1664] : memref<4x12x12x64xf32>, vector<16xf32>
      %371 = loop.constant 0.390625 : f32
      %372 = loop.broadcast %371 : (f32) -> vector<16xf32>
      %373 = loop.mul %127, %372 : vector<16xf32>
      %374 = loop.constant 0.390625 : f32
      %375 = loop.broadcast %374 : (f32) -> vector<16xf32>
      %376 = loop.fma %131, %375, %373 : vector<16xf32>
      %377 = loop.constant 2.25 : f32
      %378 = loop.broadcast %377 : (f32) -> vector<16xf32>
      %379 = loop.fma %135, %378, %376 : vector<16xf32>
      %380 = loop.constant 2.25 : f32
      %381 = loop.broadcast %380 : (f32) -> vector<16xf32>
      %382 = loop.fma %139, %381, %379 : vector<16xf32>
      %383 = loop.constant 0.24414062 : f32
      %384 = loop.broadcast %383 : (f32) -> vector<16xf32>
      %385 = loop.fma %298, %384, %382 : vector<16xf32>
      %386 = loop.constant -0.24414062 : f32
      %387 = loop.broadcast %386 : (f32) -> vector<16xf32>
      %388 = loop.fma %313, %387, %385 : vector<16xf32>
      %389 = loop.constant 3.375 : f32
      %390 = loop.broadcast %389 : (f32) -> vector<16xf32>
      %391 = loop.fma %328, %390, %388 : vector<16xf32>
      %392 = loop.constant -3.375 : f32
      %393 = loop.broadcast %392 : (f32) -> vector<16xf32>
      %394 = loop.fma %343, %393, %391 : vector<16xf32>
      loop.store %394, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 1728] : memref<4x12x12x64xf32>, vector<16xf32>
      %395 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 69120] : memref<6x6x36x64xf32>, vector<16xf32>
      %396 = loop.constant 0.24414062 : f32
      %397 = loop.broadcast %396 : (f32) -> vector<16xf32>
      %398 = loop.fma %6, %397, %395 : vector<16xf32>
      %399 = loop.constant -0.24414062 : f32
      %400 = loop.broadcast %399 : (f32) -> vector<16xf32>
      %401 = loop.fma %10, %400, %398 : vector<16xf32>
      %402 = loop.constant 3.375 : f32
      %403 = loop.broadcast %402 : (f32) -> vector<16xf32>
      %404 = loop.fma %14, %403, %401 : vector<16xf32>
      %405 = loop.constant -3.375 : f32
      %406 = loop.broadcast %405 : (f32) -> vector<16xf32>
      %407 = loop.fma %18, %406, %404 : vector<16xf32>
      %408 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 71424] : memref<6x6x36x64xf32>, vector<16xf32>
      %409 = loop.constant 0.24414062 : f32
      %410 = loop.broadcast %409 : (f32) -> vector<16xf32>
      %411 = loop.fma %23, %410, %408 : vector<16xf32>
      %412 = loop.constant -0.24414062 : f32
      %413 = loop.broadcast %412 : (f32) -> vector<16xf32>
      %414 = loop.fma %27, %413, %411 : vector<16xf32>
      %415 = loop.constant 3.375 : f32
      %416 = loop.broadcast %415 : (f32) -> vector<16xf32>
      %417 = loop.fma %31, %416, %414 : vector<16xf32>
      %418 = loop.constant -3.375 : f32
      %419 = loop.broadcast %418 : (f32) -> vector<16xf32>
      %420 = loop.fma %35, %419, %417 : vector<16xf32>
      %421 = loop.constant 1.0 : f32
      %422 = loop.broadcast %421 : (f32) -> vector<16xf32>
      %423 = loop.fma %420, %422, %407 : vector<16xf32>
      %424 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 73728] : memref<6x6x36x64xf32>, vector<16xf32>
      %425 = loop.constant 0.24414062 : f32
      %426 = loop.broadcast %425 : (f32) -> vector<16xf32>
      %427 = loop.fma %43, %426, %424 : vector<16xf32>
      %428 = loop.constant -0.24414062 : f32
      %429 = loop.broadcast %428 : (f32) -> vector<16xf32>
      %430 = loop.fma %47, %429, %427 : vector<16xf32>
      %431 = loop.constant 3.375 : f32
      %432 = loop.broadcast %431 : (f32) -> vector<16xf32>
      %433 = loop.fma %51, %432, %430 : vector<16xf32>
      %434 = loop.constant -3.375 : f32
      %435 = loop.broadcast %434 : (f32) -> vector<16xf32>
      %436 = loop.fma %55, %435, %433 : vector<16xf32>
      %437 = loop.constant 1.0 : f32
      %438 = loop.broadcast %437 : (f32) -> vector<16xf32>
      %439 = loop.fma %436, %438, %423 : vector<16xf32>
      %440 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 76032] : memref<6x6x36x64xf32>, vector<16xf32>
      %441 = loop.constant 0.24414062 : f32
      %442 = loop.broadcast %441 : (f32) -> vector<16xf32>
      %443 = loop.fma %63, %442, %440 : vector<16xf32>
      %444 = loop.constant -0.24414062 : f32
      %445 = loop.broadcast %444 : (f32) -> vector<16xf32>
      %446 = loop.fma %67, %445, %443 : vector<16xf32>
      %447 = loop.constant 3.375 : f32
      %448 = loop.broadcast %447 : (f32) -> vector<16xf32>
      %449 = loop.fma %71, %448, %446 : vector<16xf32>
      %450 = loop.constant -3.375 : f32
      %451 = loop.broadcast %450 : (f32) -> vector<16xf32>
      %452 = loop.fma %75, %451, %449 : vector<16xf32>
      %453 = loop.constant 1.0 : f32
      %454 = loop.broadcast %453 : (f32) -> vector<16xf32>
      %455 = loop.fma %452, %454, %439 : vector<16xf32>
      %456 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 78336] : memref<6x6x36x64xf32>, vector<16xf32>
      %457 = loop.constant 0.24414062 : f32
      %458 = loop.broadcast %457 : (f32) -> vector<16xf32>
      %459 = loop.fma %83, %458, %456 : vector<16xf32>
      %460 = loop.constant -0.24414062 : f32
      %461 = loop.broadcast %460 : (f32) -> vector<16xf32>
      %462 = loop.fma %87, %461, %459 : vector<16xf32>
      %463 = loop.constant 3.375 : f32
      %464 = loop.broadcast %463 : (f32) -> vector<16xf32>
      %465 = loop.fma %91, %464, %462 : vector<16xf32>
      %466 = loop.constant -3.375 : f32
      %467 = loop.broadcast %466 : (f32) -> vector<16xf32>
      %468 = loop.fma %95, %467, %465 : vector<16xf32>
      %469 = loop.constant 1.0 : f32
      %470 = loop.broadcast %469 : (f32) -> vector<16xf32>
      %471 = loop.fma %468, %470, %455 : vector<16xf32>
      loop.store %471, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 2304] : memref<4x12x12x64xf32>, vector<16xf32>
      %472 = loop.constant 0.625 : f32
      %473 = loop.broadcast %472 : (f32) -> vector<16xf32>
      %474 = loop.mul %420, %473 : vector<16xf32>
      %475 = loop.constant -0.625 : f32
      %476 = loop.broadcast %475 : (f32) -> vector<16xf32>
      %477 = loop.fma %436, %476, %474 : vector<16xf32>
      %478 = loop.constant 1.5 : f32
      %479 = loop.broadcast %478 : (f32) -> vector<16xf32>
      %480 = loop.fma %452, %479, %477 : vector<16xf32>
      %481 = loop.constant -1.5 : f32
      %482 = loop.broadcast %481 : (f32) -> vector<16xf32>
      %483 = loop.fma %468, %482, %480 : vector<16xf32>
      loop.store %483, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 2368] : memref<4x12x12x64xf32>, vector<16xf32>
      %484 = loop.constant 0.390625 : f32
      %485 = loop.broadcast %484 : (f32) -> vector<16xf32>
      %486 = loop.mul %420, %485 : vector<16xf32>
      %487 = loop.constant 0.390625 : f32
      %488 = loop.broadcast %487 : (f32) -> vector<16xf32>
      %489 = loop.fma %436, %488, %486 : vector<16xf32>
      %490 = loop.constant 2.25 : f32
      %491 = loop.broadcast %490 : (f32) -> vector<16xf32>
      %492 = loop.fma %452, %491, %489 : vector<16xf32>
      %493 = loop.constant 2.25 : f32
      %494 = loop.broadcast %493 : (f32) -> vector<16xf32>
      %495 = loop.fma %468, %494, %492 : vector<16xf32>
      loop.store %495, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 2432] : memref<4x12x12x64xf32>, vector<16xf32>
      %496 = loop.load %0[%4 * 16 + %3 * 64 + %2 * 192 + 80640] : memref<6x6x36x64xf32>, vector<16xf32>
      %497 = loop.constant 0.24414062 : f32
      %498 = loop.broadcast %497 : (f32) -> vector<16xf32>
      %499 = loop.fma %127, %498, %496 : vector<16xf32>
      %500 = loop.constant -0.24414062 : f32
      %501 = loop.broadcast %500 : (f32) -> vector<16xf32>
      %502 = loop.fma %131, %501, %499 : vector<16xf32>
      %503 = loop.constant 3.375 : f32
      %504 = loop.broadcast %503 : (f32) -> vector<16xf32>
      %505 = loop.fma %135, %504, %502 : vector<16xf32>
      %506 = loop.constant -3.375 : f32
      %507 = loop.broadcast %506 : (f32) -> vector<16xf32>
      %508 = loop.fma %139, %507, %505 : vector<16xf32>
      %509 = loop.constant 0.24414062 : f32
      %510 = loop.broadcast %509 : (f32) -> vector<16xf32>
      %511 = loop.fma %420, %510, %508 : vector<16xf32>
      %512 = loop.constant -0.24414062 : f32
      %513 = loop.broadcast %512 : (f32) -> vector<16xf32>
      %514 = loop.fma %436, %513, %511 : vector<16xf32>
      %515 = loop.constant 3.375 : f32
      %516 = loop.broadcast %515 : (f32) -> vector<16xf32>
      %517 = loop.fma %452, %516, %514 : vector<16xf32>
      %518 = loop.constant -3.375 : f32
      %519 = loop.broadcast %518 : (f32) -> vector<16xf32>
      %520 = loop.fma %468, %519, %517 : vector<16xf32>
      loop.store %520, %1[%2 * 3072 + %3 * 256 + %4 * 16 + 2496] : memref<4x12x12x64xf32>, vector<16xf32>
    }
    func.return
  }
  func.func private @kernel6(%0: memref<4x14x14x64xf32>, %1: memref<3x3x64x64xf32>, %2: memref<4x12x12x64xf32>, %3: memref<4x12x12x64xf32>) {
    loop.parallel (%4 to 4 threads, %5 to 12 threads, %6 to 12 threads) tiled {
      %7 = loop.constant 0.0 : f32
      %8 = loop.broadcast %7 : (f32) -> vector<64xf32>
      %9 = loop.reduce add (%10 to 3, %11 to 192) carry(%12 = %8 : vector<64xf32>) {
        %13 = loop.load %0[%6 * 64 + %5 * 896 + %4 * 12544 + %11 + %10 * 896] : memref<4x14x14x64xf32>, f32
        %14 = loop.load %1[%10 * 12288 + %11 * 64] : memref<3x3x64x64xf32>, vector<64xf32>
        %15 = loop.broadcast %13 : (f32) -> vector<64xf32>
        %16 = loop.fma %15, %14, %12 : vector<64xf32>
        loop.yield %16 : vector<64xf32>
      }
      %17 = loop.load %2[%4 * 9216 + %5 * 768 + %6 * 64] : memref<4x12x12x64xf32>, vector<64xf32>
      %18 = loop.abs %17 : vector<64xf32>
      %19 = loop.constant 0x7F800000 : f32
      %20 = loop.broadcast %19 : (f32) -> vector<64xf32>
      %21 = loop.compare lt %18, %20 : (vector<64xf32>, vector<64xf32>) -> vector<64xi1>
      %22 = loop.constant true : i1
      %23 = loop.broadcast %22 : (i1) -> vector<64xi1>
      %24 = loop.xor %21, %23 : vector<64xi1>
      %25 = loop.rarely %24, %9, %17 : (vector<64xi1>, vector<64xf32>, vector<64xf32>) -> vector<64xf32>
      loop.store %25, %3[%4 * 9216 + %5 * 768 + %6 * 64] : memref<4x12x12x64xf32>, vector<64xf32>
    }
    func.return
  }
  func.func private @kernel7(%0: memref<i32>) {
    loop.parallel () tiled {
      %1 = loop.constant 0 : i32
      loop.store %1, %0[0] : memref<i32>, i32
    }
    func.return
  }
  func.func private @kernel8(%0: memref<8xf32>, %1: memref<8xf32>) {
    loop.parallel () tiled {
      %2 = loop.load %0[0] : memref<8xf32>, vector<8xf32>
      loop.store %2, %1[0] : memref<8xf32>, vector<8xf32>
    }
    func.return
  }
  func.func private @kernel9(%0: memref<i32>, %1: memref<i1>) {
    loop.parallel () tiled {
      %2 = loop.load %0[0] : memref<i32>, i32
      %3 = loop.constant 5 : i32
      %4 = loop.compare lt %2, %3 : (i32, i32) -> i1
      loop.store %4, %1[0] : memref<i1>, i1
    }
    func.return
  }
  func.func private @kernel10(%0: memref<i32>) {
    loop.parallel () tiled {
      %1 = loop.load %0[0] : memref<i32>, i32
      %2 = loop.constant 1 : i32
      %3 = loop.add %1, %2 : i32
      loop.store %3, %0[0] : memref<i32>, i32
    }
    func.return
  }
  func.func private @kernel11(%0: memref<8xf32>) {
    loop.parallel () tiled {
      %1 = loop.load %0[0] : memref<8xf32>, vector<8xf32>
      %2 = loop.abs %1 : vector<8xf32>
      %3 = loop.constant 9.357487 : f32
      %4 = loop.broadcast %3 : (f32) -> vector<8xf32>
      %5 = loop.compare lt %4, %2 : (vector<8xf32>, vector<8xf32>) -> vector<8xi1>
      %6 = loop.select %5, %4, %2 : (vector<8xi1>, vector<8xf32>, vector<8xf32>) -> vector<8xf32>
      %7 = loop.constant 2.88539 : f32
      %8 = loop.constant 1.2583039e+07 : f32
      %9 = loop.broadcast %7 : (f32) -> vector<8xf32>
      %10 = loop.broadcast %8 : (f32) -> vector<8xf32>
      %11 = loop.fma %6, %9, %10 : vector<8xf32>
      %12 = loop.constant 1.2583039e+07 : f32
      %13 = loop.broadcast %12 : (f32) -> vector<8xf32>
      %14 = loop.sub %11, %13 : vector<8xf32>
      %15 = loop.constant -0.3465736 : f32
      %16 = loop.broadcast %15 : (f32) -> vector<8xf32>
      %17 = loop.fma %14, %16, %6 : vector<8xf32>
      %18 = loop.bitcast %11 : (vector<8xf32>) -> vector<8xui32>
      %19 = loop.constant 23 : ui32
      %20 = loop.broadcast %19 : (ui32) -> vector<8xui32>
      %21 = loop.shl %18, %20 : vector<8xui32>
      %22 = loop.bitcast %21 : (vector<8xui32>) -> vector<8xf32>
      %23 = loop.mul %17, %17 : vector<8xf32>
      %24 = loop.constant 0.044388253 : f32
      %25 = loop.constant 0.13386363 : f32
      %26 = loop.broadcast %24 : (f32) -> vector<8xf32>
      %27 = loop.broadcast %25 : (f32) -> vector<8xf32>
      %28 = loop.fma %26, %17, %27 : vector<8xf32>
      %29 = loop.constant 0.33333945 : f32
      %30 = loop.broadcast %29 : (f32) -> vector<8xf32>
      %31 = loop.fma %28, %17, %30 : vector<8xf32>
      %32 = loop.constant 0.6666618 : f32
      %33 = loop.broadcast %32 : (f32) -> vector<8xf32>
      %34 = loop.fma %31, %17, %33 : vector<8xf32>
      %35 = loop.constant 0.99999994 : f32
      %36 = loop.broadcast %35 : (f32) -> vector<8xf32>
      %37 = loop.fma %34, %17, %36 : vector<8xf32>
      %38 = loop.fma %23, %37, %17 : vector<8xf32>
      %39 = loop.constant 0.5 : f32
      %40 = loop.constant -0.5 : f32
      %41 = loop.broadcast %39 : (f32) -> vector<8xf32>
      %42 = loop.broadcast %40 : (f32) -> vector<8xf32>
      %43 = loop.fma %22, %41, %42 : vector<8xf32>
      %44 = loop.fma %38, %22, %43 : vector<8xf32>
      %45 = loop.constant 1.0 : f32
      %46 = loop.broadcast %45 : (f32) -> vector<8xf32>
      %47 = loop.add %44, %46 : vector<8xf32>
      %48 = loop.div %44, %47 : vector<8xf32>
      %49 = loop.copysign %48, %1 : vector<8xf32>
      %50 = loop.mul %49, %1 : vector<8xf32>
      %51 = loop.add %50, %1 : vector<8xf32>
      loop.store %51, %0[0] : memref<8xf32>, vector<8xf32>
    }
    func.return
  }
  func.func private @kernel12(%0: memref<32x32xf32>, %1: memref<64x32xf32>) {
    loop.parallel (%2 to 2, %3 to 2, %4 to 4) tiled {
      %5 = loop.lanes : vector<16xi64>
      %6 = loop.constant 32 : i64
      %7 = loop.broadcast %6 : (i64) -> vector<16xi64>
      %8 = loop.mul %5, %7 : vector<16xi64>
      %9 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4] : memref<32x32xf32>, vector<4xf32>
      %10 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 32] : memref<32x32xf32>, vector<4xf32>
      %11 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 64] : memref<32x32xf32>, vector<4xf32>
      %12 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 96] : memref<32x32xf32>, vector<4xf32>
      %13 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 128] : memref<32x32xf32>, vector<4xf32>
      %14 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 160] : memref<32x32xf32>, vector<4xf32>
      %15 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 192] : memref<32x32xf32>, vector<4xf32>
      %16 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 224] : memref<32x32xf32>, vector<4xf32>
      %17 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 256] : memref<32x32xf32>, vector<4xf32>
      %18 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 288] : memref<32x32xf32>, vector<4xf32>
      %19 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 320] : memref<32x32xf32>, vector<4xf32>
      %20 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 352] : memref<32x32xf32>, vector<4xf32>
      %21 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 384] : memref<32x32xf32>, vector<4xf32>
      %22 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 416] : memref<32x32xf32>, vector<4xf32>
      %23 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 448] : memref<32x32xf32>, vector<4xf32>
      %24 = loop.load %0[%3 * 512 + %2 * 16 + %4 * 4 + 480] : memref<32x32xf32>, vector<4xf32>
      %25 = loop.shuffle %9, %13, %17, %21 [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<16xf32>
      %26 = loop.shuffle %10, %14, %18, %22 [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<16xf32>
      %27 = loop.shuffle %11, %15, %19, %23 [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<16xf32>
      %28 = loop.shuffle %12, %16, %20, %24 [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<16xf32>
      %29 = loop.shuffle %25, %27 [0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29] : (vector<16xf32>, vector<16xf32>) -> vector<16xf32>
      %30 = loop.shuffle %25, %27 [2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27, 14, 30, 15, 31] : (vector<16xf32>, vector<16xf32>) -> vector<16xf32>
      %31 = loop.shuffle %26, %28 [0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29] : (vector<16xf32>, vector<16xf32>) -> vector<16xf32>
      %32 = loop.shuffle %26, %28 [2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27, 14, 30, 15, 31] : (vector<16xf32>, vector<16xf32>) -> vector<16xf32>
      %33 = loop.shuffle %29, %31 [0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29] : (vector<16xf32>, vector<16xf32>) -> vector<16xf32>
      %34 = loop.shuffle %29, %31 [2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27, 14, 30, 15, 31] : (vector<16xf32>, vector<16xf32>) -> vector<16xf32>
      %35 = loop.shuffle %30, %32 [0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29] : (vector<16xf32>, vector<16xf32>) -> vector<16xf32>
      %36 = loop.shuffle %30, %32 [2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27, 14, 30, 15, 31] : (vector<16xf32>, vector<16xf32>) -> vector<16xf32>
      loop.store %33, %1[%2 * 512 + %4 * 128 + %3 * 16] : memref<64x32xf32>, vector<16xf32>
      loop.store %34, %1[%2 * 512 + %4 * 128 + %3 * 16 + 32] : memref<64x32xf32>, vector<16xf32>
      loop.store %35, %1[%2 * 512 + %4 * 128 + %3 * 16 + 64] : memref<64x32xf32>, vector<16xf32>
      loop.store %36, %1[%2 * 512 + %4 * 128 + %3 * 16 + 96] : memref<64x32xf32>, vector<16xf32>
    }
    loop.parallel (%37 to 32) tiled {
      %38 = loop.load %0[%37 * 32] : memref<32x32xf32>, vector<32xf32>
      %39 = loop.neg %38 : vector<32xf32>
      loop.store %39, %1[%37 * 32 + 1024] : memref<64x32xf32>, vector<32xf32>
    }
    func.return
  }
  func.func @main(%0: memref<4x12x12x64xf32>, %1: memref<3x3x64x64xf32>, %2: memref<32x32xf32>, %3: memref<8xf32>, %4: memref<4x12x12x64xf32>, %5: memref<64x32xf32>, %6: memref<8xf32>, %arena: memref<1712128xi8>) {
    %7 = loop.local : memref<i1>
    %8 = loop.local : memref<i32>
    %9 = loop.local : memref<8xf32>
    %10 = loop.view %arena at 1511424 : memref<1712128xi8> -> memref<4x14x14x64xf32>
    func.call @kernel0(%0, %10) : (memref<4x12x12x64xf32>, memref<4x14x14x64xf32>) -> ()
    %11 = loop.view %arena at 0 : memref<1712128xi8> -> memref<6x6x64x64xf32>
    func.call @kernel1(%1, %11) : (memref<3x3x64x64xf32>, memref<6x6x64x64xf32>) -> ()
    %12 = loop.view %arena at 1179648 : memref<1712128xi8> -> memref<6x6x36x64xf32>
    func.call @kernel2(%10, %12) : (memref<4x14x14x64xf32>, memref<6x6x36x64xf32>) -> ()
    %13 = loop.view %arena at 589824 : memref<1712128xi8> -> memref<6x6x4x64x16xf32>
    func.call @kernel3(%11, %13) : (memref<6x6x64x64xf32>, memref<6x6x4x64x16xf32>) -> ()
    %14 = loop.view %arena at 0 : memref<1712128xi8> -> memref<6x6x36x64xf32>
    func.call @kernel4(%12, %13, %14) : (memref<6x6x36x64xf32>, memref<6x6x4x64x16xf32>, memref<6x6x36x64xf32>) -> ()
    %15 = loop.view %arena at 331776 : memref<1712128xi8> -> memref<4x12x12x64xf32>
    func.call @kernel5(%14, %15) : (memref<6x6x36x64xf32>, memref<4x12x12x64xf32>) -> ()
    func.call @kernel6(%10, %1, %15, %4) : (memref<4x14x14x64xf32>, memref<3x3x64x64xf32>, memref<4x12x12x64xf32>, memref<4x12x12x64xf32>) -> ()
    func.call @kernel7(%8) : (memref<i32>) -> ()
    func.call @kernel8(%3, %9) : (memref<8xf32>, memref<8xf32>) -> ()
    loop.while {
      func.call @kernel9(%8, %7) : (memref<i32>, memref<i1>) -> ()
      %16 = loop.load %7[0] : memref<i1>, i1
      loop.yield %16 : i1
    } do {
      func.call @kernel10(%8) : (memref<i32>) -> ()
      func.call @kernel11(%9) : (memref<8xf32>) -> ()
      loop.yield
    }
    func.call @kernel12(%2, %5) : (memref<32x32xf32>, memref<64x32xf32>) -> ()
    func.call @kernel8(%9, %6) : (memref<8xf32>, memref<8xf32>) -> ()
    func.return
  }
}
