"""A codemod that deletes and splices, beside the libraries' own transformers:
`uv run --extra test benchmarks/codemods.py`.

It erases each import, and puts a call before each `assert` and `return`, in the standard library.
"""

import argparse
import ast
import sys
import sysconfig
import warnings
from collections import Counter
from pathlib import Path

import libcst as cst
from stratagem.ir import Splice
from stratagem.strategies import rule, try_all

from timing import timed


def ast_log():
    return ast.Expr(ast.Call(ast.Name("log", ast.Load()), [], []))


def cst_log():
    return cst.Expr(cst.Call(cst.Name("log")))


@rule(ast.Import, ast.ImportFrom, cst.Import, cst.ImportFrom)
def erase(statement):
    return Splice()


ast_rules = erase | rule(ast.Assert, ast.Return, name="log")(lambda e: Splice(ast_log(), e))
cst_rules = erase | rule(cst.Assert, cst.Return, name="log")(lambda e: Splice(cst_log(), e))


class AstCodemod(ast.NodeTransformer):
    def visit_Import(self, node):
        return None

    def visit_Assert(self, node):
        return [ast_log(), self.generic_visit(node)]

    visit_ImportFrom, visit_Return = visit_Import, visit_Assert


class CstCodemod(cst.CSTTransformer):
    def leave_Import(self, original, updated):
        return cst.RemoveFromParent()

    def leave_Assert(self, original, updated):
        return cst.FlattenSentinel([cst_log(), updated])

    leave_ImportFrom, leave_Return = leave_Import, leave_Assert


PEERS = {
    "`ast.NodeTransformer`": (ast.parse, ast.dump, ast_rules, AstCodemod().visit),
    "`CSTTransformer`": (
        cst.parse_module,
        lambda tree: tree.code,
        cst_rules,
        lambda tree: tree.visit(CstCodemod()),
    ),
}


def compare(peer: str, paths: list[Path]) -> str:
    parse, show, rules, theirs = PEERS[peer]
    codemod, seconds = try_all(rules), Counter()
    for path in paths:
        tree = parse(path.read_bytes())
        # Ours goes first, so the results agree only if it left the input as it was.
        mine, ours = timed(lambda tree: codemod(tree).root, tree)
        text = show(mine)
        expected, other = timed(theirs, tree)
        if text != show(expected):
            sys.exit(f"the results differ on {path}")
        seconds.update(ours=ours, other=other)
    ours, other = seconds["ours"], seconds["other"]
    return f"| {peer} | {len(paths)} | {ours:.2f} | {other:.2f} | {other / ours:.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, help="take every n-th module (default: 1, LibCST 4)")
    every = parser.parse_args().every
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    warnings.simplefilter("ignore", SyntaxWarning)
    print("| peer | modules | Stratagem, s | peer, s | times as fast |\n|---|--:|--:|--:|--:|")
    for peer, default in zip(PEERS, (1, 4)):  # LibCST is slow to parse
        print(compare(peer, paths[:: every or default]), flush=True)


if __name__ == "__main__":
    main()
