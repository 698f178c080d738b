"""How hard the tests try. `HYPOTHESIS_PROFILE=thorough` asks for full sizes and more cases."""

import os

PROFILE = os.environ.get("HYPOTHESIS_PROFILE", "quick")


def effort(quick, thorough):
    return thorough if PROFILE == "thorough" else quick
