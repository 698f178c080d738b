func.func @loops(%c: i1, %x: i32, %y: f32) {
  %0:2 = scf.while (%a = %x) : (i32) -> (i32, f32) {
    scf.condition(%c) {note} %a, %y : i32, f32
  } do {
  ^bb0(%b: i32, %d: f32):
    scf.yield %b : i32
  } attributes {note}
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}
func.func @once(%c: i1, %x: i32) {
  scf.execute_region {
    scf.yield
  }
  %0 = scf.execute_region -> i32 no_inline {
    cf.cond_br %c, ^bb1, ^bb2
  ^bb1:
    scf.yield %x : i32
  ^bb2:
    scf.yield %x : i32
  } {note}
  %1:2 = scf.execute_region -> (i32, i1) {
    scf.yield %x, %c : i32, i1
  }
  return
}
func.func @cases(%n: index, %x: i32) {
  %0:2 = scf.index_switch %n {note} -> i32, index
  case 2 {
    scf.yield %x, %n : i32, index
  }
  case -5 {
    scf.yield %x, %n : i32, index
  }
  default {
    scf.yield %x, %n : i32, index
  }
  scf.index_switch %n
  case 0 {
    scf.yield
  }
  default {
  }
  scf.index_switch %n
  default {
    "other.op"() : () -> ()
  }
  return
}
func.func @grids(%n: index, %x: i32, %y: f32, %t: tensor<?xf32>) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
    "other.op"(%i, %j) : (index, index) -> ()
  } {note}
  %0:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x, %y) -> (i32, f32) {
    scf.reduce(%x, %y : i32, f32) {
    ^bb0(%a: i32, %b: i32):
      scf.reduce.return %a : i32
    }, {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %b {note} : f32
    } {note}
  }
  %1 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) {
    ^bb0(%a: i32, %b: i32):
      scf.reduce.return %a : i32
    }
  }
  scf.forall (%i, %j) in (%n, 4) {
    "other.op"(%i, %j) : (index, index) -> ()
  } {mapping = [#gpu.thread<x>, #gpu.thread<y>], note}
  %2 = scf.forall (%i, %j) = (0, %n) to (%n, 8) step (2, %n) shared_outs(%o = %t) -> (tensor<?xf32>) {
    scf.forall.in_parallel {
    } {note}
  }
  scf.forall (%i) in (3) {
    scf.forall.in_parallel {
    }
  }
  return
}
