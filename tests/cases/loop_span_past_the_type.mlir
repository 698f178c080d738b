// What it guards: neither the span, the trip count nor a multiple of the step need fit the counter.
// EXPECT: -364307614
func.func private @mix(%h: i32, %v: i32) -> i32 {
  %k = arith.constant 31 : i32
  %s = arith.constant 7 : i32
  %m = arith.muli %h, %k : i32
  %a = arith.addi %m, %v : i32
  %t = arith.shrui %h, %s : i32
  %r = arith.xori %a, %t : i32
  return %r : i32
}
func.func private @signed(%h: i32, %lo: i8, %hi: i8, %by: i8) -> i32 {
  %r = scf.for %i = %lo to %hi step %by iter_args(%sum = %h) -> (i32) : i8 {
    %v = arith.extsi %i : i8 to i32
    %n = func.call @mix(%sum, %v) : (i32, i32) -> i32
    scf.yield %n : i32
  }
  return %r : i32
}
func.func private @unsigned(%h: i32, %lo: i8, %hi: i8, %by: i8) -> i32 {
  %r = scf.for unsigned %i = %lo to %hi step %by iter_args(%sum = %h) -> (i32) : i8 {
    %v = arith.extsi %i : i8 to i32
    %n = func.call @mix(%sum, %v) : (i32, i32) -> i32
    scf.yield %n : i32
  }
  return %r : i32
}
func.func private @wide(%h: i32, %lo: index, %hi: index, %by: index) -> i32 {
  %r = scf.for %i = %lo to %hi step %by iter_args(%sum = %h) -> (i32) : index {
    %v = arith.index_cast %i : index to i32
    %n = func.call @mix(%sum, %v) : (i32, i32) -> i32
    scf.yield %n : i32
  }
  return %r : i32
}
func.func @main() -> i32 {
  %h0 = arith.constant 1 : i32
  %c0 = arith.constant -128 : i8
  %c1 = arith.constant 127 : i8
  %c2 = arith.constant 1 : i8
  %h1 = call @signed(%h0, %c0, %c1, %c2) : (i32, i8, i8, i8) -> i32
  %c3 = arith.constant 100 : i8
  %c4 = arith.constant 50 : i8
  %h2 = call @signed(%h1, %c0, %c3, %c4) : (i32, i8, i8, i8) -> i32
  %c5 = arith.constant 120 : i8
  %h3 = call @signed(%h2, %c5, %c1, %c2) : (i32, i8, i8, i8) -> i32
  %h4 = call @signed(%h3, %c1, %c0, %c2) : (i32, i8, i8, i8) -> i32
  %c6 = arith.constant 0 : i8
  %c7 = arith.constant 255 : i8
  %h5 = call @unsigned(%h4, %c6, %c7, %c2) : (i32, i8, i8, i8) -> i32
  %c8 = arith.constant 3 : i8
  %c9 = arith.constant 200 : i8
  %h6 = call @unsigned(%h5, %c8, %c9, %c3) : (i32, i8, i8, i8) -> i32
  %c10 = arith.constant -9223372036854775808 : index
  %c11 = arith.constant 4611686018427387904 : index
  %c12 = arith.constant 2305843009213693953 : index
  %h7 = call @wide(%h6, %c10, %c11, %c12) : (i32, index, index, index) -> i32
  %c13 = arith.constant 9223372036854775802 : index
  %c14 = arith.constant 9223372036854775807 : index
  %c15 = arith.constant 1 : index
  %h8 = call @wide(%h7, %c13, %c14, %c15) : (i32, index, index, index) -> i32
  return %h8 : i32
}
