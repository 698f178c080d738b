module @outer attributes {demo.version = 1 : i32} {
  func.func private @declared(i32 {demo.in}, f32) -> (i64 {demo.out})
  func.func nested @hidden()
  func.func public @pair(%a: i32, %b: f32) -> (f32, i32) attributes {no_inline, note = "x"} {
    return %b, %a : f32, i32
  }
  func.func @calls(%a: i32, %b: f32) -> i64 {
    %r:2 = call @pair(%a, %b) {no_inline} : (i32, f32) -> (f32, i32)
    call @hidden() : () -> ()
    %f = constant @declared : (i32, f32) -> i64
    %x = call_indirect %f(%r#1, %r#0) {arg_attrs = [{demo.a}, {}]} : (i32, f32) -> i64
    %c:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32 {demo.tag}
    %d = builtin.unrealized_conversion_cast %c#0, %c#1 : i32, i32 to i64
    %e = builtin.unrealized_conversion_cast to i64
    return {demo.last} %d : i64
  }
  module @inner attributes {sym_visibility = "private"} {
    %early = "demo.use"(%late) : (i32) -> i32
    %late = "demo.use"(%early) : (i32) -> i32
    func.func @pair(%a: i32) -> i32 {
      %r = call @pair(%a) : (i32) -> i32
      return %r : i32
    }
  }
}
