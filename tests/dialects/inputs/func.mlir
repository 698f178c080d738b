module @outer attributes {my.note = 1 : i32} {
  func.func private @declared(i32 {my.a}, f32) -> (i32 {my.b = "r"}) attributes {no_inline, my.c}
  func.func private @named_but_declared(%x: i32, %y: i1 {my.a})
  func.func nested @returns_function() -> ((i32) -> i32)
  func.func private @"odd name"() -> ()
  func.func private @bracketed() -> (i32)
  func.func private @empty_dictionaries(i32 {}) -> (i32 {})
  func.func private @spelled_out(i32) attributes {arg_attrs = [{my.a}]}

  func.func public @calls(%a: i32 {my.a = 1} loc("here"), %x: f32) -> (i32, f32) {
    %0 = call @declared(%a, %x) : (i32, f32) -> i32
    %1 = func.call @declared(%0, %x) {no_inline, arg_attrs = [{my.a}, {}]} : (i32, f32) -> (i32)
    call @"odd name"() : () -> ()
    %f = constant {my.flag} @declared : (i32, f32) -> i32
    %2 = call_indirect %f(%1, %x) {my.flag} : (i32, f32) -> i32
    %g = func.constant @"odd name" : () -> ()
    func.call_indirect %g() : () -> ()
    return {my.flag} %2, %x : i32, f32
  }

  func.func @blocks(%c: i1) -> i1 {
    "my.branch"(%c)[^next] : (i1) -> ()
  ^next(%d: i1):
    func.return %d : i1
  }

  func.func @casts(%a: i32, %x: f32) {
    %0 = builtin.unrealized_conversion_cast to i32
    %1:2 = builtin.unrealized_conversion_cast %a, %x : i32, f32 to !my.t, i1 {my.flag}
    return
  }

  module {}
  builtin.module @inner attributes {sym_visibility = "private"} {
    %late = unrealized_conversion_cast %early : i1 to i8
    %early = unrealized_conversion_cast to i1
  }
}
