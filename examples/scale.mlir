func.func @scale(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %four = arith.constant 4 : i32
  %eight = arith.addi %four, %four : i32
  %same = arith.addi %x, %zero : i32
  %scaled = arith.muli %same, %eight : i32
  return %scaled : i32
}
