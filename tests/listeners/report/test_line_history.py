"""The history gives back every listing that went in."""

import random
from itertools import count

from stratagem.listeners.diff import Hunk, Line
from stratagem.listeners.report.line_history import LineHistory


def at(history, time):
    rows = zip(*history.columns().values())
    return [(depth, text) for depth, text, since, until in rows if since <= time < until]


def test_every_version_can_be_read_back():
    for seed in range(30):
        rng, keys, history, listing, versions = random.Random(seed), count(), LineHistory(), [], []
        for time in range(30):
            start = rng.randint(0, len(listing))
            end = rng.randint(start, min(start + 2, len(listing)))
            new = [Line(next(keys), rng.randrange(3), f"{rng.random()}") for _ in range(3)]
            hunk = Hunk(listing[start - 1].key if start else None, listing[start:end], new)
            listing[start:end] = new
            if rng.random() < 0.7:
                history.apply([hunk], time)
            else:
                listing.insert(rng.randrange(len(listing)), listing.pop())
                listing[0] = listing[0]._replace(text=f"changed at {time}")
                history.switch_to(listing, time)
            versions.append([line[1:] for line in listing])
        assert [at(history, time) for time in range(30)] == versions


def test_an_unheard_change_stores_only_what_differs():
    history, listing = LineHistory(), [Line(n, 0, str(n)) for n in range(100)]
    history.switch_to(listing, 0)
    history.switch_to([Line("a", 0, "a"), *listing[1:-1], Line("z", 0, "z")], 1)
    assert len(history.columns()["text"]) == 102
