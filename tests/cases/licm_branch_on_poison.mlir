// What it guards: a shift that is too wide may leave a loop that never turns, but a branch on it may not.
// EXPECT: 1052
func.func private @mix(%h: i32, %v: i32) -> i32 {
  %k = arith.constant 31 : i32
  %s = arith.constant 7 : i32
  %m = arith.muli %h, %k : i32
  %a = arith.addi %m, %v : i32
  %t = arith.shrui %h, %s : i32
  %r = arith.xori %a, %t : i32
  return %r : i32
}
func.func private @shift(%x: i32, %n: index, %s: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 7 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> i32 {
    %sh = arith.shli %x, %s : i32
    %d = arith.divsi %sh, %k : i32
    %c = arith.cmpi slt, %d, %k : i32
    %v = scf.if %c -> i32 {
      %m = arith.muli %x, %x : i32
      scf.yield %m : i32
    } else {
      scf.yield %k : i32
    }
    %t = arith.addi %a, %v : i32
    scf.yield %t : i32
  }
  %h_r = func.call @mix(%x, %r) : (i32, i32) -> i32
  return %h_r : i32
}
func.func @main() -> i32 {
  %h0 = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 40 : i32
  %h1 = call @shift(%h0, %c0, %c1) : (i32, index, i32) -> i32
  %c2 = arith.constant 4 : index
  %c3 = arith.constant 1 : i32
  %h2 = call @shift(%h1, %c2, %c3) : (i32, index, i32) -> i32
  return %h2 : i32
}
