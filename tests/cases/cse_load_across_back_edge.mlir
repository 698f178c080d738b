// What it guards: a load in a loop of blocks or a while sees the store of the turn before, through any alias.
// EXPECT: 946944560
func.func private @mix(%h: i32, %v: i32) -> i32 {
  %k = arith.constant 31 : i32
  %s = arith.constant 7 : i32
  %m = arith.muli %h, %k : i32
  %a = arith.addi %m, %v : i32
  %t = arith.shrui %h, %s : i32
  %r = arith.xori %a, %t : i32
  return %r : i32
}
func.func private @turns(%h: i32, %n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %cell = memref.alloc() : memref<i32>
  %spare = memref.alloc() : memref<i32>
  %some = arith.cmpi sgt, %n, %one : i32
  %alias = arith.select %some, %cell, %spare : memref<i32>
  memref.store %one, %cell[] : memref<i32>
  %first = memref.load %cell[] : memref<i32>
  cf.br ^head(%one, %first : i32, i32)
^head(%i: i32, %sum: i32):
  %now = memref.load %cell[] : memref<i32>
  %more = arith.cmpi slt, %i, %n : i32
  cf.cond_br %more, ^body, ^exit
^body:
  %total = arith.addi %sum, %now : i32
  memref.store %total, %alias[] : memref<i32>
  %next = arith.addi %i, %one : i32
  cf.br ^head(%next, %total : i32, i32)
^exit:
  %limit = arith.constant 1000 : i32
  %last = scf.while : () -> i32 {
    %seen = memref.load %cell[] : memref<i32>
    %small = arith.cmpi slt, %seen, %limit : i32
    scf.condition(%small) %seen : i32
  } do {
  ^bb0(%old: i32):
    %same = memref.load %cell[] : memref<i32>
    %double = arith.addi %same, %old : i32
    memref.store %double, %cell[] : memref<i32>
    scf.yield
  }
  memref.dealloc %cell : memref<i32>
  memref.dealloc %spare : memref<i32>
  %h_sum = func.call @mix(%h, %sum) : (i32, i32) -> i32
  %h_now = func.call @mix(%h_sum, %now) : (i32, i32) -> i32
  %h_last = func.call @mix(%h_now, %last) : (i32, i32) -> i32
  return %h_last : i32
}
func.func @main() -> i32 {
  %h0 = arith.constant 1 : i32
  %c0 = arith.constant 0 : i32
  %h1 = call @turns(%h0, %c0) : (i32, i32) -> i32
  %c1 = arith.constant 6 : i32
  %h2 = call @turns(%h1, %c1) : (i32, i32) -> i32
  return %h2 : i32
}
