// What it guards: each conversion and operation rounds once, to its own type, and none is skipped or fused.
// EXPECT: 1998574080
func.func private @mix(%h: i32, %v: i32) -> i32 {
  %k = arith.constant 31 : i32
  %s = arith.constant 7 : i32
  %m = arith.muli %h, %k : i32
  %a = arith.addi %m, %v : i32
  %t = arith.shrui %h, %s : i32
  %r = arith.xori %a, %t : i32
  return %r : i32
}
func.func private @round(%h: i32, %n: i64, %d: f64) -> i32 {
  %once = arith.sitofp %n : i64 to f32
  %wide = arith.sitofp %n : i64 to f64
  %twice = arith.truncf %wide : f64 to f32
  %unsigned = arith.uitofp %n : i64 to f32
  %narrow = arith.truncf %d : f64 to f32
  %again = arith.extf %narrow : f32 to f64
  %lost = arith.subf %d, %again : f64
  %error = arith.truncf %lost : f64 to f32
  %square = arith.mulf %narrow, %narrow : f32
  %minus = arith.negf %square : f32
  %fused = math.fma %narrow, %narrow, %minus : f32
  %one = arith.constant 1.0 : f32
  %up = arith.addf %narrow, %one : f32
  %upper = arith.addf %up, %one : f32
  %low = arith.trunci %n : i64 to i32
  %near = arith.sitofp %low : i32 to f32
  %limit = arith.constant 16777216.0 : f32
  %equal = arith.cmpf oeq, %near, %limit : f32
  %g = arith.extui %equal : i1 to i32
  %ra = arith.bitcast %once : f32 to i32
  %rb = arith.bitcast %twice : f32 to i32
  %rc = arith.bitcast %unsigned : f32 to i32
  %rd = arith.bitcast %error : f32 to i32
  %re = arith.bitcast %fused : f32 to i32
  %rf = arith.bitcast %upper : f32 to i32
  %h_ra = func.call @mix(%h, %ra) : (i32, i32) -> i32
  %h_rb = func.call @mix(%h_ra, %rb) : (i32, i32) -> i32
  %h_rc = func.call @mix(%h_rb, %rc) : (i32, i32) -> i32
  %h_rd = func.call @mix(%h_rc, %rd) : (i32, i32) -> i32
  %h_re = func.call @mix(%h_rd, %re) : (i32, i32) -> i32
  %h_rf = func.call @mix(%h_re, %rf) : (i32, i32) -> i32
  %h_g = func.call @mix(%h_rf, %g) : (i32, i32) -> i32
  return %h_g : i32
}
func.func @main() -> i32 {
  %h0 = arith.constant 1 : i32
  %c0 = arith.constant 0x1000001000000001 : i64
  %c1 = arith.constant 0.1 : f64
  %h1 = call @round(%h0, %c0, %c1) : (i32, i64, f64) -> i32
  %c2 = arith.constant 16777217 : i64
  %c3 = arith.constant 16777216.5 : f64
  %h2 = call @round(%h1, %c2, %c3) : (i32, i64, f64) -> i32
  %c4 = arith.constant -1 : i64
  %c5 = arith.constant 1.0e-45 : f64
  %h3 = call @round(%h2, %c4, %c5) : (i32, i64, f64) -> i32
  return %h3 : i32
}
