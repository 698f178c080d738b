"""Small programs, and ways to point into them."""

from stratagem.ir import Draft, parse

FUNCTION = """
func.func @f(%x: i32, %c: i1) -> i32 {
  %two = arith.constant 2 : i32
  %a = arith.muli %x, %two : i32
  %b = arith.addi %a, %a : i32
  %r = scf.if %c -> i32 {
    %t = arith.subi %b, %x : i32
    scf.yield %t : i32
  } else {
    scf.yield %x : i32
  }
  %p:2 = "test.pair"(%r) {tag = 1 : i64} : (i32) -> (i32, f32)
  return %p#0 : i32
}
"""

DIAMOND = """
func.func @f(%x: i32) {
  %entry = "test.def"() : () -> i32
  "test.br"()[^left, ^right] : () -> ()
^left:
  %left = "test.def"() : () -> i32
  "test.br"()[^join] : () -> ()
^right:
  %right = "test.use"(%entry) : (i32) -> i32
  %late = "test.def"() : () -> i32
  "test.br"()[^join] : () -> ()
^join:
  %join = "test.def"() : () -> i32
  "test.br"()[^left] : () -> ()
^dead:
  %dead = "test.def"() : () -> i32
  "test.br"()[^join] : () -> ()
}
"""

GRAPH = """
func.func @f() {
  %g = "test.graph"() ({
    %first = "test.use"(%second) : (i32) -> i32
    %second = "test.use"(%first) : (i32) -> i32
    "test.yield"(%first) : (i32) -> ()
  }) : () -> i32
  return
}
"""


class Named:
    """The ops of a program, by the names of their first results."""

    def __init__(self, source=FUNCTION):
        self.module = parse(source) if isinstance(source, str) else source.root
        self.function = next(self.module.children())
        self.body = self.function.regions[0].entry
        self.x = self.body.arguments[0] if self.body.arguments else None
        for op in self.module.walk():
            if op.results and op.results[0].name:
                setattr(self, op.results[0].name, op)


def names(block):
    return [op.results[0].name if op.results else op.name for op in block.ops]


def marker(name, *operands):
    return Draft("test.op", operands, ["i32"], names=[name])
