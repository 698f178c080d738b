// What it guards: names stay apart when bodies are copied, and a loop's results can still be a switch's arguments.
// EXPECT: 1982441214
func.func private @mix(%h: i32, %v: i32) -> i32 {
  %k = arith.constant 31 : i32
  %s = arith.constant 7 : i32
  %m = arith.muli %h, %k : i32
  %a = arith.addi %m, %v : i32
  %t = arith.shrui %h, %s : i32
  %r = arith.xori %a, %t : i32
  return %r : i32
}
func.func private @lambda(%None: i32, %0: i32) -> i32 {
  %a.b = arith.addi %None, %0 : i32
  %a_b = arith.muli %a.b, %0 : i32
  %a-b = arith.subi %a_b, %None : i32
  %i32 = arith.xori %a-b, %a.b : i32
  return %i32 : i32
}
func.func private @"a.b"(%h: i32, %range: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %mix, %i_tile = scf.for %i = %0 to %range step %1 iter_args(%a_b = %h, %a_b_1 = %1) -> (i32, i32) : i32 {
    %a.b = func.call @lambda(%a_b, %i) : (i32, i32) -> i32
    %a_b_0 = func.call @lambda(%a.b, %a_b_1) : (i32, i32) -> i32
    scf.yield %a_b_0, %a.b : i32, i32
  }
  cf.switch %range : i32, [
    default: ^bb1(%mix, %i_tile : i32, i32),
    2: ^bb1(%i_tile, %mix : i32, i32)
  ]
^bb1(%self: i32, %a.b: i32):
  %h_self = func.call @mix(%h, %self) : (i32, i32) -> i32
  %h_a.b = func.call @mix(%h_self, %a.b) : (i32, i32) -> i32
  return %h_a.b : i32
}
func.func @main() -> i32 {
  %h0 = arith.constant 1 : i32
  %c0 = arith.constant 2 : i32
  %h1 = call @"a.b"(%h0, %c0) : (i32, i32) -> i32
  %c1 = arith.constant 7 : i32
  %h2 = call @"a.b"(%h1, %c1) : (i32, i32) -> i32
  return %h2 : i32
}
