"""Random edits to random old versions do what they do to a naive model, and harm no version."""

from collections import Counter

from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from random_edits import EDITS
from ssa_versions import Versions

SELDOM_REFUSED = {"set_attributes", "set_type", "add_argument", "replace_keeping_regions"}


def test_random_edits_to_random_versions_agree_with_the_model():
    outcomes = Counter()
    # With mixed seeds, a shorter run is another run, so shrinking would only waste time.
    budget = settings(
        max_examples=settings().max_examples // 4, stateful_step_count=60, phases=[Phase.generate]
    )
    # What Hypothesis draws shifts with its version and the source, so go on until all is reached.
    for salt in range(6):
        run_state_machine_as_test(lambda salt=salt: Versions(outcomes, salt), settings=budget)
        missed = [name for name in EDITS if outcomes[name, "made"] < 10]
        missed += [n for n in EDITS if not outcomes[n, "refused"] and n not in SELDOM_REFUSED]
        if not missed:
            break
    assert missed == []
