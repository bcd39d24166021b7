// This file is written as tfopt prints it, so a round trip must give it back.
// RUN: %{without-comments} %s > %t
// RUN: tfopt %s | tfopt | diff -u %t -

builtin.module {
  func.func @constants() {
    %nan = loop.constant 0x7FC00000 : f32
    %infinity = loop.constant 0x7F800000 : f32
    %lowest = loop.constant 0xFFF0000000000000 : f64
    %zero = loop.constant -0.0 : f32
    %signed = loop.constant -128 : i8
    %unsigned = loop.constant 255 : ui8
    %flag = loop.constant true : i1
    %table = loop.data dense<[0xFFC00123, 0x7F800000, 0xFF800000, 0.0, -0.0]> : tensor<5xf32>
    func.return
  }

  func.func @nests(%x: memref<8x64xf32>, %arena: memref<512xi8>, %start: f32) {
    %y = loop.view %arena at 256 : memref<512xi8> -> memref<64xf32>
    loop.parallel (%i to 4 threads, %j to 2 unroll, %l to 8 vector) tiled {
      %sum, %other = loop.reduce add (%k to 8) carry(%first = %start : f32, %second = %start : f32) {
        loop.prefetch %x[%k * 64 + 64] : memref<8x64xf32>
        %v = loop.load %x[%k * -64 + %i * 16 + %j * 8 + %l + 448] : memref<8x64xf32>, f32
        %next = loop.fma %v, %v, %first : f32
        loop.yield %next, %second : f32, f32
      }
      %position = loop.offset [%i * 4 + -1]
      loop.store %sum, %y[%i * 16 + %j * 8 + %l] : memref<64xf32>, f32
    }
    loop.parallel () {
      loop.store %start, %y[0] : memref<64xf32>, f32
    }
    func.return
  }

  func.func @vectors(%x: memref<64xf32>, %s: f32) -> f32 {
    %offsets = loop.lanes : vector<8xi64>
    %v = loop.load %x[3] lanes(%offsets) : memref<64xf32>, vector<8xf32>
    %splat = loop.broadcast %s : (f32) -> vector<8xf32>
    %less = loop.compare lt %v, %splat : (vector<8xf32>, vector<8xf32>) -> vector<8xi1>
    %picked = loop.select %less, %v, %splat : (vector<8xi1>, vector<8xf32>, vector<8xf32>) -> vector<8xf32>
    %bits = loop.bitcast %picked : (vector<8xf32>) -> vector<8xi32>
    %floats = loop.convert %bits : (vector<8xi32>) -> vector<8xf32>
    loop.store %floats, %x[0] lanes(%offsets) : memref<64xf32>, vector<8xf32>
    %largest = loop.combine max %floats : (vector<8xf32>) -> f32
    func.return %largest : f32
  }
}
