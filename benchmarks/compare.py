"""Stratagem beside its peers: `uv run --group bench benchmarks/compare.py`.

It prints the table of docs/performance.md, which gives the method. The exit status is 1 if the
engines' results disagree.
"""

import argparse
import re
import sys
from pathlib import Path

import table
from agreement import disagreements
from engines import version
from jobs import Settings, measure
from rows import rows

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
TABLE = re.compile(r"(?<=<!-- table -->\n).*(?=<!-- end of table -->)", re.DOTALL)
QUICK = Settings(size=1_000, runs=1, patience=1)


def main(arguments: list[str]) -> None:
    names = list(rows(QUICK.size))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, help="ops or nodes in an input (default: 100000)")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--runs", type=int, help="how many to take the least of (default: 3)")
    parser.add_argument("--only", metavar="ROW,...", help=f"of {', '.join(names)}; or growth")
    parser.add_argument("--quick", action="store_true", help="one run, on small inputs")
    parser.add_argument("--write", action="store_true", help="put the table and plot in docs/")
    options = parser.parse_args(arguments)
    given = {
        key: value for key in Settings._fields if (value := vars(options).get(key)) is not None
    }
    settings = (QUICK if options.quick else Settings())._replace(**given)
    if settings.size < 1_000 or settings.runs < 1:
        parser.error("--size must be at least 1000, and --runs at least 1")
    if options.only:
        if options.write:
            parser.error("--write needs every row")
        wanted = re.sub(r"growth(?!-)", ",".join(n for n in names if "growth" in n), options.only)
        if unknown := set(wanted.split(",")) - set(names):
            parser.error(f"no row is called {min(unknown)!r}; there are {', '.join(names)}")
        names = [name for name in names if name in wanted.split(",")]

    chosen = [row for name in names for row in rows(settings.size)[name]]
    outcomes = measure((f.job for row in chosen for f in (row.ours, row.other)), settings)
    lines = table.lines(chosen, outcomes, settings.seed)
    print(text := table.markdown(lines, outcomes, settings), flush=True)
    if not version("mlir-opt"):
        print("Without mlir-opt, MLIR results are compared only by running them.", file=sys.stderr)
    if problems := list(disagreements(outcomes, settings.seed)):
        sys.exit("\n".join(problems))
    print("The results agree.", file=sys.stderr)
    if options.write:
        table.plot(lines, PAGE.with_suffix(".svg"))
        PAGE.write_text(TABLE.sub(lambda _: f"\n{text}\n\n", PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
