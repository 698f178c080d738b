"""Migrate a JSON description of a build from one schema to the next.

python examples/json_migration.py [FILE]
"""

import json
import sys
from pathlib import Path
from typing import Any

from stratagem.ir import Cursor, Splice
from stratagem.strategies import innermost, rule

SAMPLE = """{"jobs": [{"name": "test", "timeout_minutes": 2, "steps": [
    {"run": ["make", "make check"], "timeout_minutes": 1},
    {"run": "make old", "disabled": true}
]}]}"""

Object = dict[str, Any]


@rule(dict)
def minutes_to_seconds(it: Object) -> Object | None:
    """{timeout_minutes: n} => {timeout: 60 n}, in the same position among the keys"""
    if type(it.get("timeout_minutes")) not in (int, float) or "timeout" in it:
        return None
    return dict(("timeout", 60 * v) if k == "timeout_minutes" else (k, v) for k, v in it.items())


@rule(dict)
def one_command_each(step: Object) -> Splice | None:
    """A step that runs several commands becomes a step for each, and a disabled one goes."""
    match step:
        case {"run": _, "disabled": True}:
            return Splice()
        case {"run": list(commands)}:
            return Splice(*(step | {"run": command} for command in commands))
    return None


def migrate(document: Any) -> Any:
    start = Cursor(document, nodes=(dict, list))  # otherwise they are containers, not places
    return innermost(minutes_to_seconds | one_command_each)(start).unwrap().root


if __name__ == "__main__":
    text = Path(sys.argv[1]).read_text("utf-8") if sys.argv[1:] else SAMPLE
    print(json.dumps(migrate(json.loads(text)), indent=2))
