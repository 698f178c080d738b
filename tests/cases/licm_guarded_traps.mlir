// What it guards: a remainder by -1, a guarded division and a load out of bounds stay in a loop that never turns.
// EXPECT: 858994102
func.func private @mix(%h: i32, %v: i32) -> i32 {
  %k = arith.constant 31 : i32
  %s = arith.constant 7 : i32
  %m = arith.muli %h, %k : i32
  %a = arith.addi %m, %v : i32
  %t = arith.shrui %h, %s : i32
  %r = arith.xori %a, %t : i32
  return %r : i32
}
func.func private @idle(%h: i32, %turns: index, %x: i32, %y: i32, %at: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %minus = arith.constant -1 : i32
  %cells = memref.alloca() : memref<1xi32>
  memref.store %x, %cells[%c0] : memref<1xi32>
  %a = scf.for %i = %c0 to %turns step %c1 iter_args(%sum = %h) -> i32 {
    %rest = arith.remsi %x, %minus : i32
    %floor = arith.floordivsi %x, %minus : i32
    %ceiling = arith.ceildivui %x, %y : i32
    %cell = memref.load %cells[%at] : memref<1xi32>
    %s = arith.addi %sum, %rest : i32
    %t = arith.xori %s, %floor : i32
    %u = arith.addi %t, %ceiling : i32
    %v = arith.addi %u, %cell : i32
    scf.yield %v : i32
  }
  %b, %count = scf.while (%sum = %a, %i = %c0) : (i32, index) -> (i32, index) {
    %safe = arith.cmpi ne, %y, %zero : i32
    %share = scf.if %safe -> i32 {
      %q = arith.divui %x, %y : i32
      scf.yield %q : i32
    } else {
      scf.yield %minus : i32
    }
    %s = arith.addi %sum, %share : i32
    %more = arith.cmpi ult, %i, %turns : index
    scf.condition(%more) %s, %i : i32, index
  } do {
  ^bb0(%sum: i32, %i: index):
    %rest = arith.remui %x, %y : i32
    %s = arith.addi %sum, %rest : i32
    %next = arith.addi %i, %c1 : index
    scf.yield %s, %next : i32, index
  }
  %h_b = func.call @mix(%h, %b) : (i32, i32) -> i32
  return %h_b : i32
}
func.func @main() -> i32 {
  %h0 = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant -2147483648 : i32
  %c2 = arith.constant 0 : i32
  %c3 = arith.constant 1099511627776 : index
  %h1 = call @idle(%h0, %c0, %c1, %c2, %c3) : (i32, index, i32, i32, index) -> i32
  %c4 = arith.constant 5 : index
  %c5 = arith.constant -47 : i32
  %c6 = arith.constant 5 : i32
  %h2 = call @idle(%h1, %c4, %c5, %c6, %c0) : (i32, index, i32, i32, index) -> i32
  return %h2 : i32
}
