// What it guards: a NaN keeps its sign and payload through identities, negations in another block, and merging.
// EXPECT: -742111847
func.func private @mix(%h: i32, %v: i32) -> i32 {
  %k = arith.constant 31 : i32
  %s = arith.constant 7 : i32
  %m = arith.muli %h, %k : i32
  %a = arith.addi %m, %v : i32
  %t = arith.shrui %h, %s : i32
  %r = arith.xori %a, %t : i32
  return %r : i32
}
func.func private @pass(%h: i32, %bits: i32) -> i32 attributes {no_inline} {
  %x = arith.bitcast %bits : i32 to f32
  %one = arith.constant 1.0 : f32
  %zero = arith.constant -0.0 : f32
  %other = arith.constant 0x7FC00055 : f32
  %times = arith.mulf %one, %x : f32
  %plus = arith.addf %x, %zero : f32
  %wide = arith.extf %x : f32 to f64
  %back = arith.truncf %wide : f64 to f32
  %most = arith.maximumf %x, %x : f32
  %same = arith.cmpf oeq, %x, %x : f32
  %chosen = arith.select %same, %other, %x : f32
  %nx = arith.negf %x : f32
  %hf = arith.sitofp %h : i32 to f32
  %nh = arith.negf %hf : f32
  %product = scf.if %same -> f32 {
    scf.yield %nx : f32
  } else {
    %p = arith.mulf %nx, %nh : f32
    scf.yield %p : f32
  }
  %a = arith.bitcast %times : f32 to i32
  %b = arith.bitcast %plus : f32 to i32
  %c = arith.bitcast %back : f32 to i32
  %d = arith.bitcast %most : f32 to i32
  %e = arith.bitcast %chosen : f32 to i32
  %f = arith.bitcast %product : f32 to i32
  %h_a = func.call @mix(%h, %a) : (i32, i32) -> i32
  %h_b = func.call @mix(%h_a, %b) : (i32, i32) -> i32
  %h_c = func.call @mix(%h_b, %c) : (i32, i32) -> i32
  %h_d = func.call @mix(%h_c, %d) : (i32, i32) -> i32
  %h_e = func.call @mix(%h_d, %e) : (i32, i32) -> i32
  %h_f = func.call @mix(%h_e, %f) : (i32, i32) -> i32
  return %h_f : i32
}
func.func @main() -> i32 {
  %h0 = arith.constant 1 : i32
  %c0 = arith.constant 0x7FC01234 : i32
  %h1 = call @pass(%h0, %c0) : (i32, i32) -> i32
  %c1 = arith.constant 0xFFC00001 : i32
  %h2 = call @pass(%h1, %c1) : (i32, i32) -> i32
  %c2 = arith.constant 0x7F801234 : i32
  %h3 = call @pass(%h2, %c2) : (i32, i32) -> i32
  %c3 = arith.constant 0x80000000 : i32
  %h4 = call @pass(%h3, %c3) : (i32, i32) -> i32
  return %h4 : i32
}
