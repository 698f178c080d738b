"""What mypy and pyright see in a user's program. They are in the `lint` dependency group."""

import inspect
import re
import subprocess
import sys
from importlib import import_module

import pytest
from stratagem.ir import kit
from stratagem.ir.core.plugins import BUILT_IN

DIALECTS = BUILT_IN["stratagem.dialects"]

PROGRAM = """\
from typing import Any, assert_type

from stratagem.dialects import {dialects}
from stratagem.ir import Event, Failure, Op, Region, Value, kit, to_text
from stratagem.ir.attributes import TensorType
from stratagem.ir.kit import operand


class repeat(kit.OpDef, name="demo.repeat", relations=[kit.same_type("source", "result")]):
    source: kit.Single = operand()
    count: kit.Property[int] = kit.prop(kit.Integer(), default=1)
    result = kit.result()


def builders(op: Op, x: Value) -> Op:
    one = arith.constant(1, x.type)
    arith.addi(one, 1)  # error
    arith.addi(one, one, overfow="nsw")  # error
    kit.oprand()  # error
    assert_type(kit.with_axis_kinds("tensor<?xf32>", ["symbolic"]), TensorType)
    return op.replace(repeat(arith.addi(one, one, overflow="nsw"), count=2))


def members(op: Op, x: Value, outcome: Op | Failure) -> None:
    print(op.predicate, x.lhs, outcome.explain())
    print(op.oprands)  # error
    print(x.tpye)  # error


def patterns(op: Op) -> None:
    match op:
        case arith.muli(x, arith.addi(y, arith.constant(1)) as inner):
            assert_type(x, Value)
            print(y.tpye)  # error
            print(op.oprands)  # error
            op.replace(arith.addi(inner, op.lhs))
        case scf.for_():
            assert_type(op.body, Region)
        case repeat(count=count):
            assert_type(count, int)
            print(op.sorce)  # error


def events(event: Event) -> None:
    print(event.before.node, event.after.name, to_text(event.after))
    print(event.befor)  # error
"""


def built_in_ops():
    """All the hand-written classes, and a sample of the generated ones, which are all alike."""
    for dialect in DIALECTS:
        module = import_module(f"stratagem.dialects.{dialect}")
        for position, name in enumerate(getattr(module, "__all__", ())):
            op = getattr(module, name)
            is_op = isinstance(op, type) and issubclass(op, kit.OpDef) and op.op_name
            if is_op and (position % 25 == 0 or not op.__module__.endswith(".generated")):
                yield f"{dialect}.{name}", op


def uses_of(name, op):
    """Code that builds the op, reads its fields, and matches it. Each `case` holds an error."""
    parameters = [p for p in inspect.signature(op).parameters.values() if p.kind != p.VAR_KEYWORD]
    arguments = [f"{each.name}=a" if each.kind is each.KEYWORD_ONLY else "a" for each in parameters]
    pattern = ", ".join("_" for _ in op.__match_args__)
    yield f"def use_{name.replace('.', '_')}(a: Any, op: Op, value: Value) -> None:"
    yield f"    {name}({', '.join(arguments)})"
    yield f"    print({', '.join(f'op.{field}' for field in op.fields)})"
    for subject in "op", "value":
        yield f"    match {subject}:"
        yield f"        case {name}({pattern}):"
        yield "            len(0)  # error"


@pytest.mark.parametrize(
    "command",
    [["mypy", "--strict"], ["pyright", "--pythonpath", sys.executable]],
    ids=["mypy", "pyright"],
)
def test_a_checker_reports_exactly_the_marked_lines(command, tmp_path, monkeypatch):
    pytest.importorskip(command[0])
    monkeypatch.setenv("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1")  # or it looks for a newer version
    lines = PROGRAM.format(dialects=", ".join(DIALECTS)).splitlines()
    lines += [line for name, op in built_in_ops() for line in uses_of(name, op)]
    (tmp_path / "user.py").write_text("\n".join(lines))
    run = [sys.executable, "-m", *command, "user.py"]
    output = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    reported = {int(number) for number in re.findall(r"user\.py:(\d+):(?:\d+ -)? error", output)}
    marked = {number for number, line in enumerate(lines, 1) if line.endswith("# error")}
    assert [lines[number - 1] for number in sorted(reported - marked)] == []
    assert [lines[number - 2 : number] for number in sorted(marked - reported)] == []
