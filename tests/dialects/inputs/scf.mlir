func.func private @effect()

func.func @loops(%n: index, %w: i16, %x: f32) {
  scf.for %i = %n to %n step %n {}
  scf.for %i = %w to %w step %w : i16 {
    func.call @effect() : () -> ()
    scf.yield
  } {my.flag}
  scf.for unsigned %i = %n to %n step %n : index {
    scf.for %j = %i to %n step %n {
      func.call @effect() : () -> ()
    }
  }
  %0 = scf.for unsigned %i = %w to %w step %w iter_args(%a = %x) -> f32 : i16 {
    scf.yield {my.flag} %a : f32
  }
  %1:2 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %0) -> (f32, f32) {
    scf.yield %b, %a : f32, f32
  }
  return
}

func.func @branches(%c: i1, %x: f32) {
  scf.if %c {}
  scf.if %c {} else {} {my.flag}
  scf.if %c -> () {
  ^entry:
    func.call @effect() : () -> ()
  } else {
    scf.yield
  }
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    %1:2 = scf.if %c -> (f32, i1) {
      scf.yield %x, %c : f32, i1
    } else {
      scf.yield %x, %c : f32, i1
    }
    scf.yield %1#0 : f32
  }
  return
}
