// What it guards: carried values change places all at once, in for, while and branches, even if they start equal.
// EXPECT: -2030261282
func.func private @mix(%h: i32, %v: i32) -> i32 {
  %k = arith.constant 31 : i32
  %s = arith.constant 7 : i32
  %m = arith.muli %h, %k : i32
  %a = arith.addi %m, %v : i32
  %t = arith.shrui %h, %s : i32
  %r = arith.xori %a, %t : i32
  return %r : i32
}
func.func private @rotate(%h: i32, %n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %f:4 = scf.for %i = %zero to %n step %one iter_args(%a = %h, %b = %h, %c = %n, %d = %one) -> (i32, i32, i32, i32) : i32 {
    scf.yield %b, %c, %a, %i : i32, i32, i32, i32
  }
  %w:3 = scf.while (%a = %f#0, %b = %f#2, %i = %zero) : (i32, i32, i32) -> (i32, i32, i32) {
    %more = arith.cmpi slt, %i, %n : i32
    scf.condition(%more) %i, %b, %a : i32, i32, i32
  } do {
  ^bb0(%i: i32, %a: i32, %b: i32):
    %next = arith.addi %i, %one : i32
    scf.yield %a, %b, %next : i32, i32, i32
  }
  cf.br ^head(%w#1, %w#2, %f#3 : i32, i32, i32)
^head(%x: i32, %y: i32, %left: i32):
  %fewer = arith.subi %left, %one : i32
  %again = arith.cmpi sgt, %left, %zero : i32
  cf.cond_br %again, ^swap(%x, %y : i32, i32), ^exit
^swap(%p: i32, %q: i32):
  cf.br ^head(%q, %p, %fewer : i32, i32, i32)
^exit:
  %h_x = func.call @mix(%h, %x) : (i32, i32) -> i32
  %h_y = func.call @mix(%h_x, %y) : (i32, i32) -> i32
  %h_f_1 = func.call @mix(%h_y, %f#1) : (i32, i32) -> i32
  return %h_f_1 : i32
}
func.func @main() -> i32 {
  %h0 = arith.constant 1 : i32
  %c0 = arith.constant 0 : i32
  %h1 = call @rotate(%h0, %c0) : (i32, i32) -> i32
  %c1 = arith.constant 1 : i32
  %h2 = call @rotate(%h1, %c1) : (i32, i32) -> i32
  %c2 = arith.constant 2 : i32
  %h3 = call @rotate(%h2, %c2) : (i32, i32) -> i32
  %c3 = arith.constant 5 : i32
  %h4 = call @rotate(%h3, %c3) : (i32, i32) -> i32
  %c4 = arith.constant 9 : i32
  %h5 = call @rotate(%h4, %c4) : (i32, i32) -> i32
  return %h5 : i32
}
