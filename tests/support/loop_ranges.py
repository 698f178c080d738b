"""A function with one loop over a given range, and the value that it computes."""


def limits(width, unsigned):
    least = 0 if unsigned else -(1 << width - 1)
    return least, least + (1 << width) - 1


def signed(value, width):
    return (value + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def digest(lower, upper, step, width):
    """What `function` computes. It swaps two carried values, and carries the counter."""
    a, b, last = 1, 2, lower
    for i in range(lower, upper, step):
        a, b, last = b, a * 31 + b + signed(i, width) - 3 * signed(last, width), i
    return signed(a * 7 + b + signed(last, width), 64)


def function(name, type_, unsigned, bounds=(None, None, None)):
    """A function of three bounds, which ignores those that are given here."""
    width = 64 if type_ == "index" else int(type_[1:])
    cast = {"index": "arith.index_cast", "i64": "arith.bitcast"}.get(type_, "arith.extsi")
    names = [f"%p{n}" if known is None else f"%c{n}" for n, known in enumerate(bounds)]
    constants = "\n".join(
        f"%c{n} = arith.constant {signed(known, width)} : {type_}"
        for n, known in enumerate(bounds)
        if known is not None
    )
    return f"""
    func.func @{name}(%p0: {type_}, %p1: {type_}, %p2: {type_}) -> i64 {{
      {constants}
      %k1 = arith.constant 1 : i64
      %k2 = arith.constant 2 : i64
      %k3 = arith.constant 3 : i64
      %k7 = arith.constant 7 : i64
      %k31 = arith.constant 31 : i64
      %r:3 = scf.for {"unsigned" * unsigned} %i = {names[0]} to {names[1]} step {names[2]}
          iter_args(%a = %k1, %b = %k2, %last = {names[0]}) -> (i64, i64, {type_}) : {type_} {{
        %x = {cast} %i : {type_} to i64
        %y = {cast} %last : {type_} to i64
        %0 = arith.muli %a, %k31 : i64
        %1 = arith.addi %0, %b : i64
        %2 = arith.addi %1, %x : i64
        %3 = arith.muli %y, %k3 : i64
        %4 = arith.subi %2, %3 : i64
        scf.yield %b, %4, %i : i64, i64, {type_}
      }}
      %z = {cast} %r#2 : {type_} to i64
      %5 = arith.muli %r#0, %k7 : i64
      %6 = arith.addi %5, %r#1 : i64
      %7 = arith.addi %6, %z : i64
      return %7 : i64
    }}"""
