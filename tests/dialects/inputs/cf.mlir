func.func @branches(%c: i1, %x: i32, %y: f32) -> i32 {
  cf.assert %c, "must \"hold\"" {note}
  cf.cond_br %c, ^bb1, ^bb2(%x, %y : i32, f32)
^bb1:
  cf.br ^bb2(%x, %y : i32, f32) {note = 1 : i32}
^bb2(%a: i32, %b: f32):
  cf.cond_br %c weights([60, 40]), ^bb3(%a : i32), ^bb4 {note}
^bb3(%r: i32):
  return %r : i32
^bb4:
  cf.br ^bb1
}
func.func @switches(%c: i1, %x: i8, %w: i64, %y: f32) {
  cf.switch %x : i8, [
    default: ^bb1(%y : f32),
    -1: ^bb2,
    3: ^bb1(%y : f32),
    200: ^bb3(%y, %x : f32, i8)
  ] {note}
^bb1(%a: f32):
  cf.switch %w : i64, [
    default: ^bb2
  ]
^bb2:
  cf.switch %c : i1, [
    default: ^bb4,
    1: ^bb4
  ]
^bb3(%b: f32, %d: i8):
  cf.switch %w : i64, [
    default: ^bb4,
    5: ^bb2,
    9223372036854775807: ^bb2
  ]
^bb4:
  return
}
