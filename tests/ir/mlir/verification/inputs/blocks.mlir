func.func @tangle(%a: i32) -> i32 {
  %b = "demo.use"(%a) : (i32) -> i32
  "demo.br"(%b)[^left, ^right] : (i32) -> ()
^left:
  %c = "demo.use"(%b) : (i32) -> i32
  "demo.br"(%c)[^right, ^join] : (i32) -> ()
^right:
  %d = "demo.use"(%a) : (i32) -> i32
  "demo.br"(%d)[^left, ^join] : (i32) -> ()
^dead:
  %e = "demo.use"(%f) : (i32) -> i32
  %f = "demo.use"(%d) : (i32) -> i32
  "demo.br"(%e)[^exit] : (i32) -> ()
^exit:
  return %h : i32
^join(%g: i32):
  %h = "demo.use"(%g) : (i32) -> i32
  %i = "demo.regions"(%h) ({
    %j = "demo.use"(%k) : (i32) -> i32
    %k = "demo.use"(%h) : (i32) -> i32
  }, {
    %l = "demo.use"(%g) : (i32) -> i32
    "demo.br"(%l)[^inner] : (i32) -> ()
  ^inner:
    %m = "demo.use"(%l) : (i32) -> i32
    "demo.end"(%m) : (i32) -> ()
  }) : (i32) -> i32
  "demo.br"(%i)[^exit, ^join] : (i32) -> ()
}
