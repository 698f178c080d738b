// Each function @NAME must simplify to @NAME_is.
func.func private @use(i32)
func.func private @get() -> i32
func.func private @at(index, index)

func.func @equal_targets(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^a(%x : i32), ^a(%y : i32)
^a(%r: i32):
  return %r : i32
}
func.func @equal_targets_is(%c: i1, %x: i32, %y: i32) -> i32 {
  %r = arith.select %c, %x, %y : i32
  return %r : i32
}

func.func @wrapped_case(%x: i32, %y: i32) -> i32 {
  %n = arith.constant 200 : i8
  cf.switch %n : i8, [default: ^a(%x : i32), 1: ^a(%x : i32), -56: ^a(%y : i32)]
^a(%r: i32):
  cf.switch %x : i32, [default: ^b]
^b:
  return %r : i32
}
func.func @wrapped_case_is(%x: i32, %y: i32) -> i32 {
  return %y : i32
}

func.func @switch_again(%n: i32, %x: i32, %y: i32) -> i32 {
  cf.switch %n : i32, [default: ^a, 1: ^b]
^a:
  cf.switch %n : i32, [default: ^x, 1: ^never]
^b:
  cf.switch %n : i32, [default: ^never, 1: ^y]
^x:
  return %x : i32
^y:
  return %y : i32
^never:
  return %n : i32
}
func.func @switch_again_is(%n: i32, %x: i32, %y: i32) -> i32 {
  cf.switch %n : i32, [default: ^x, 1: ^y]
^x:
  return %x : i32
^y:
  return %y : i32
}

func.func @negated_with_weights(%c: i1, %x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  cf.cond_br %not weights([1, 9]), ^x, ^y {note}
^x:
  return %x : i32
^y:
  cf.assert %c, "known here"
  return %y : i32
}
func.func @negated_with_weights_is(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c weights([9, 1]), ^y, ^x {note}
^x:
  return %x : i32
^y:
  return %y : i32
}

func.func @empty_cycle() {
  cf.br ^a
^a:
  cf.br ^b
^b:
  cf.br ^c
^c:
  cf.br ^a
}
func.func @empty_cycle_is() {
  cf.br ^a
^a:
  cf.br ^a
}

func.func @dead_cycle(%x: i32, %y: i32) {
  cf.br ^a(%x, %y, %x : i32, i32, i32)
^a(%p: i32, %q: i32, %same: i32):
  %sum = arith.addi %p, %q : i32
  %n = func.call @get() : () -> i32
  cf.switch %n : i32, [default: ^a(%q, %sum, %same : i32, i32, i32), 0: ^b]
^b:
  func.call @use(%same) : (i32) -> ()
  return
}
func.func @dead_cycle_is(%x: i32, %y: i32) {
  cf.br ^a
^a:
  %n = func.call @get() : () -> i32
  cf.switch %n : i32, [default: ^a, 0: ^b]
^b:
  func.call @use(%x) : (i32) -> ()
  return
}

func.func @adjacent(%c: i1, %x: i32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %c {
    func.call @use(%x) : (i32) -> ()
  }
  scf.if %not {
    %n = func.call @get() : () -> i32
  }
  return
}
func.func @adjacent_is(%c: i1, %x: i32) {
  scf.if %c {
    func.call @use(%x) : (i32) -> ()
  } else {
    %n = func.call @get() : () -> i32
  }
  return
}

func.func @nested(%c: i1, %d: i1, %x: i32) {
  scf.if %c {
    scf.if %d {
      scf.if %c {
        func.call @use(%x) : (i32) -> ()
      }
    } else {
    }
  }
  return
}
func.func @nested_is(%c: i1, %d: i1, %x: i32) {
  %false = arith.constant false
  %both = arith.select %c, %d, %false : i1
  scf.if %both {
    func.call @use(%x) : (i32) -> ()
  }
  return
}

func.func @carried(%n: index, %c: i1, %x: i32, %y: i32) -> (i32, i32, i32) {
  %r:4 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %y, %d = %x, %e = %x) -> (i32, i32, i32, i32) {
    scf.yield %b, %a, %d, %e : i32, i32, i32, i32
  }
  %one = arith.constant 1 : index
  %s:4 = scf.for %i = %one to %n step %one iter_args(%a = %x, %b = %x, %same = %y, %idle = %y) -> (i32, i32, i32, i32) {
    %sum = arith.addi %a, %same : i32
    %more = scf.if %c -> i32 {
      %twice = arith.muli %idle, %b : i32
      scf.yield %twice : i32
    } else {
      scf.yield %idle : i32
    }
    scf.yield %sum, %sum, %same, %more : i32, i32, i32, i32
  } {note}
  return %r#0, %s#1, %s#2 : i32, i32, i32
}
func.func @carried_is(%n: index, %c: i1, %x: i32, %y: i32) -> (i32, i32, i32) {
  %one = arith.constant 1 : index
  %s = scf.for %i = %one to %n step %one iter_args(%a = %x) -> i32 {
    %sum = arith.addi %a, %y : i32
    scf.yield %sum : i32
  } {note}
  return %x, %s, %y : i32, i32, i32
}

func.func @one_step(%x: i32) {
  %four = arith.constant 4 : i32
  %end = arith.addi %x, %four overflow<nsw> : i32
  scf.for %i = %x to %end step %four : i32 {
    func.call @use(%i) : (i32) -> ()
  }
  return
}
func.func @one_step_is(%x: i32) {
  func.call @use(%x) : (i32) -> ()
  return
}

func.func @while_values(%x: i32, %y: i32) -> i32 {
  %r:3 = scf.while (%same = %x, %idle = %y) : (i32, i32) -> (i32, i32, i32) {
    %n = func.call @get() : () -> i32
    %go = arith.cmpi slt, %n, %same : i32
    scf.condition(%go) %same, %idle, %n : i32, i32, i32
  } do {
  ^body(%a: i32, %b: i32, %m: i32):
    %again = arith.cmpi slt, %m, %a : i32
    cf.assert %again, "known here"
    %more = arith.addi %b, %m : i32
    scf.yield %a, %more : i32, i32
  }
  return %r#0 : i32
}
func.func @while_values_is(%x: i32, %y: i32) -> i32 {
  scf.while : () -> () {
    %n = func.call @get() : () -> i32
    %go = arith.cmpi slt, %n, %x : i32
    scf.condition(%go)
  } do {
    scf.yield
  }
  return %x : i32
}

func.func @several_blocks(%c: i1, %x: i32) -> i32 {
  %n = func.call @get() : () -> i32
  %r = scf.execute_region -> i32 {
    cf.cond_br %c, ^a, ^b
  ^a:
    func.call @use(%x) : (i32) -> ()
    scf.yield %x : i32
  ^b:
    scf.yield %n : i32
  }
  return %r : i32
}
func.func @several_blocks_is(%c: i1, %x: i32) -> i32 {
  %n = func.call @get() : () -> i32
  cf.cond_br %c, ^a, ^end(%n : i32)
^a:
  func.call @use(%x) : (i32) -> ()
  cf.br ^end(%x : i32)
^end(%r: i32):
  return %r : i32
}

func.func @parallels(%n: index, %m: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.parallel (%i, %unit) = (%zero, %zero) to (%n, %one) step (%one, %one) {
    scf.parallel (%j) = (%unit) to (%m) step (%one) {
      func.call @at(%i, %j) : (index, index) -> ()
    }
  }
  return
}
func.func @parallels_is(%n: index, %m: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.parallel (%i, %j) = (%zero, %zero) to (%n, %m) step (%one, %one) {
    func.call @at(%i, %j) : (index, index) -> ()
  }
  return
}

func.func @forall_dimensions(%n: index) {
  %four = arith.constant 4 : index
  scf.forall (%i, %j) = (3, 0) to (%four, %n) step (1, 1) {
    func.call @at(%i, %j) : (index, index) -> ()
  }
  scf.forall (%i, %j) in (0, %n) {
    func.call @at(%i, %j) : (index, index) -> ()
  }
  return
}
func.func @forall_dimensions_is(%n: index) {
  %three = arith.constant 3 : index
  scf.forall (%j) in (%n) {
    func.call @at(%three, %j) : (index, index) -> ()
  }
  return
}

func.func @forall_once(%s: tensor<2xf32>, %t: tensor<8xf32>, %n: index) -> (tensor<8xf32>, tensor<8xf32>) {
  %r:2 = scf.forall (%i) in (1) shared_outs(%a = %t, %b = %t) -> (tensor<8xf32>, tensor<8xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %b[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
      tensor.parallel_insert_slice %s into %b[%n] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  return %r#0, %r#1 : tensor<8xf32>, tensor<8xf32>
}
func.func @forall_once_is(%s: tensor<2xf32>, %t: tensor<8xf32>, %n: index) -> (tensor<8xf32>, tensor<8xf32>) {
  %a = tensor.insert_slice %s into %t[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %b = tensor.insert_slice %s into %a[%n] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %t, %b : tensor<8xf32>, tensor<8xf32>
}

func.func @forall_shared(%s: tensor<1xf32>, %t: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %vague = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %r:3 = scf.forall (%i) in (8) shared_outs(%unused = %t, %unwritten = %t, %o = %vague) -> (tensor<8xf32>, tensor<8xf32>, tensor<?xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %unused[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  %exact = tensor.cast %r#2 : tensor<?xf32> to tensor<8xf32>
  return %r#1, %exact : tensor<8xf32>, tensor<8xf32>
}
func.func @forall_shared_is(%s: tensor<1xf32>, %t: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %r = scf.forall (%i) in (8) shared_outs(%o = %t) -> tensor<8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  }
  return %t, %r : tensor<8xf32>, tensor<8xf32>
}
