// stratagem opt program.mlir --pdl=examples/patterns.mlir

// x + x => x << 1, for i32. The shift is labelled, for whatever runs next.
pdl.pattern @double_to_shift : benefit(1) {
  %i32 = type : i32
  %x = operand : %i32
  %sum = operation "arith.addi"(%x, %x : !pdl.value, !pdl.value) -> (%i32 : !pdl.type)
  rewrite %sum {
    %one = attribute = 1 : i32
    %constant = operation "arith.constant" {"value" = %one}
    %amount = result 0 of %constant
    %shift = operation "arith.shli"(%x, %amount : !pdl.value, !pdl.value)
    replace %sum with %shift
    %name = attribute = "shift"
    apply_native_rewrite "stratagem.label"(%name, %shift : !pdl.attribute, !pdl.operation)
  }
}

// transpose(transpose(x)) => x
pdl.pattern @transpose_twice : benefit(2) {
  %type = type
  %flipped = type
  %x = operand : %type
  %inner = operation "toy.transpose"(%x : !pdl.value) -> (%flipped : !pdl.type)
  %y = result 0 of %inner
  %outer = operation "toy.transpose"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %outer {
    replace %outer with (%x : !pdl.value)
  }
}
