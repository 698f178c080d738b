"""The examples on other libraries' trees, on inputs other than their samples."""

import json
import runpy
import subprocess
import sys
from random import Random

import sqlglot

from paths import ROOT


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def codemod(*arguments):
    command = [sys.executable, ROOT / "examples/codemod.py", *arguments]
    return subprocess.run(command, capture_output=True, check=False)


FILES = {
    "crlf.py": (
        b"import a, b as c  # x\r\nif a:\r\n\tbreakpoint()\r\n",
        b"import a  # x\r\nimport b as c\r\nif a:\r\n\tpass\r\n",
    ),
    "in/latin.py": (
        b"# coding: latin-1\nimport a,b\ns = '\xe9'",
        b"# coding: latin-1\nimport a\nimport b\ns = '\xe9'",
    ),
    "bom.py": (b"\xef\xbb\xbfx  =  1\nbreakpoint()\n", b"\xef\xbb\xbfx  =  1\n"),
    "comment.py": (b"breakpoint()  # stays\n",) * 2,
    "broken.py": (b"import a, b\ndef (\n",) * 2,
}


def test_the_codemod_keeps_all_that_it_does_not_change(tmp_path):
    def contents():
        return [(tmp_path / name).read_bytes() for name in FILES]

    (tmp_path / "in").mkdir()
    for name, (old, _) in FILES.items():
        (tmp_path / name).write_bytes(old)
    shown = codemod(tmp_path)
    assert contents() == [old for old, _ in FILES.values()]
    assert b"-import a,b\n+import a\n+import b\n s = '\xe9'\n\\ No newline" in shown.stdout
    assert shown.returncode == 1 and b"broken.py: error:" in shown.stderr
    assert codemod(tmp_path, "--write").stdout == shown.stdout
    assert contents() == [new for _, new in FILES.values()]


def test_the_optimiser_keeps_the_rows_of_random_queries():
    optimiser, random = example("sql_optimiser"), Random(0)

    def number():
        return " + ".join(random.choices(["a", "b", "0", "1", "2"], k=random.choice([1, 1, 2, 3])))

    def condition(depth):
        leaves = [
            f"{number()} {random.choice(['<', '<=', '=', '<>', '>', '>='])} {number()}",
            f"{number()} IN ({number()}, {number()}, {number()})",
            number(),
        ]
        if not depth:
            return random.choice(leaves)
        p, q = condition(depth - 1), condition(depth - 1)
        return random.choice([f"NOT ({p})", f"{p} AND TRUE", f"({p}) OR {q}", *leaves[:2]])

    changed = 0
    for _ in range(150):
        query = sqlglot.parse_one(f"SELECT a, {condition(2)} FROM t WHERE {condition(2)}", "sqlite")
        text, result = query.sql(), optimiser["optimise"](query).unwrap().root
        assert optimiser["rows"](result) == optimiser["rows"](query), text
        assert query.sql() == text
        changed += result.sql() != text
    assert changed > 75


def test_the_migration_splices_steps_and_keeps_the_order_of_keys():
    steps = [{"run": ["a", "b"], "timeout_minutes": 1, "z": []}, {"run": "c", "disabled": True}]
    text = json.dumps(document := {"steps": steps, "notes": [[1, None], {}]})
    new = [{"run": command, "timeout": 60, "z": []} for command in "ab"]
    migrated = example("json_migration")["migrate"](document)
    assert json.dumps(migrated) == json.dumps({"steps": new, "notes": [[1, None], {}]})
    assert json.dumps(document) == text
