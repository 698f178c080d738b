// What it guards: true is -1 when signed, and shifts and casts keep to the width at which they stand.
// EXPECT: -1429528463
func.func private @mix(%h: i32, %v: i32) -> i32 {
  %k = arith.constant 31 : i32
  %s = arith.constant 7 : i32
  %m = arith.muli %h, %k : i32
  %a = arith.addi %m, %v : i32
  %t = arith.shrui %h, %s : i32
  %r = arith.xori %a, %t : i32
  return %r : i32
}
func.func private @bits(%h: i32, %p: i1, %q: i1) -> i32 {
  %true = arith.constant true
  %less = arith.cmpi slt, %p, %q : i1
  %most = arith.maxsi %p, %true : i1
  %sum = arith.addi %p, %q : i1
  %low, %high = arith.mulsi_extended %p, %true : i1
  %index = arith.index_cast %p : i1 to index
  %real = arith.sitofp %q : i1 to f32
  %a = arith.extsi %less : i1 to i32
  %b = arith.extui %most : i1 to i32
  %c = arith.extsi %sum : i1 to i32
  %d = arith.extui %high : i1 to i32
  %e = arith.index_castui %index : index to i32
  %f = arith.fptosi %real : f32 to i32
  %h_a = func.call @mix(%h, %a) : (i32, i32) -> i32
  %h_b = func.call @mix(%h_a, %b) : (i32, i32) -> i32
  %h_c = func.call @mix(%h_b, %c) : (i32, i32) -> i32
  %h_d = func.call @mix(%h_c, %d) : (i32, i32) -> i32
  %h_e = func.call @mix(%h_d, %e) : (i32, i32) -> i32
  %h_f = func.call @mix(%h_e, %f) : (i32, i32) -> i32
  return %h_f : i32
}
func.func private @widths(%h: i32, %x: i8, %by: i8) -> i32 {
  %left = arith.shli %x, %by : i8
  %right = arith.shrsi %left, %by : i8
  %half = arith.extsi %right : i8 to i13
  %a = arith.extui %half : i13 to i32
  %huge = arith.extsi %x : i8 to i128
  %far = arith.constant 100 : i128
  %top = arith.shrui %huge, %far : i128
  %b = arith.trunci %top : i128 to i32
  %index = arith.index_cast %top : i128 to index
  %byte = arith.index_cast %index : index to i5
  %c = arith.extui %byte : i5 to i32
  %signed = arith.extsi %x : i8 to i32
  %bound = arith.constant 200 : i32
  %below = arith.cmpi ult, %signed, %bound : i32
  %d = arith.extui %below : i1 to i32
  %h_a = func.call @mix(%h, %a) : (i32, i32) -> i32
  %h_b = func.call @mix(%h_a, %b) : (i32, i32) -> i32
  %h_c = func.call @mix(%h_b, %c) : (i32, i32) -> i32
  %h_d = func.call @mix(%h_c, %d) : (i32, i32) -> i32
  return %h_d : i32
}
func.func @main() -> i32 {
  %h0 = arith.constant 1 : i32
  %c0 = arith.constant 0 : i1
  %h1 = call @bits(%h0, %c0, %c0) : (i32, i1, i1) -> i32
  %c1 = arith.constant 1 : i1
  %h2 = call @bits(%h1, %c0, %c1) : (i32, i1, i1) -> i32
  %h3 = call @bits(%h2, %c1, %c0) : (i32, i1, i1) -> i32
  %h4 = call @bits(%h3, %c1, %c1) : (i32, i1, i1) -> i32
  %c2 = arith.constant -128 : i8
  %c3 = arith.constant 7 : i8
  %h5 = call @widths(%h4, %c2, %c3) : (i32, i8, i8) -> i32
  %c4 = arith.constant -77 : i8
  %c5 = arith.constant 0 : i8
  %h6 = call @widths(%h5, %c4, %c5) : (i32, i8, i8) -> i32
  %c6 = arith.constant 93 : i8
  %c7 = arith.constant 3 : i8
  %h7 = call @widths(%h6, %c6, %c7) : (i32, i8, i8) -> i32
  return %h7 : i32
}
