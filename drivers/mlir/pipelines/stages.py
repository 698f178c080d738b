"""Passes and pipelines as strategies."""

from __future__ import annotations

from collections.abc import Sequence

from ....ir.core.failure import Failure
from ....ir.core.handle import Handle, Key
from ....ir.core.notices import with_notice
from ....ir.mlir.store.registry import COMPLETE_DIALECTS, all_op_names, definition, traits
from ....strategies.basic import identity
from ....strategies.budget import Budget
from ....strategies.core import Result, Steps, Strategy
from ....strategies.expression import Expression
from ....strategies.groups import unknown
from ....strategies.heads import Heads

ANY = "any"


class Stage(Strategy):
    """A pass or a nested pipeline. It returns to its starting place, and prints as its text."""

    is_connector = True  # its edits are attributed to the pass, not to this wrapper
    title: str
    """Its name in IR dumps and timing reports."""
    _text: str

    def __init__(self, heads: Heads, parts: Sequence[bool], made: Expression) -> None:
        """`parts` says whether each part of the stage is infallible."""
        super().__init__(self._begin, heads, False, all(parts) and heads is None, None, 0, made)
        vars(self).update(infallible_once_begun=all(parts))

    def _begin(self, here: Handle, budget: Budget) -> Result | Steps:
        return self._steps(here) if self.admits(here.ir_key) else self.mismatch(here)

    def _steps(self, here: Handle) -> Steps:
        raise NotImplementedError

    def _instrumented(self, here: Handle, steps: Steps) -> Steps:
        """Run `steps` between the instruments' hooks. The last instrument is the innermost."""
        assert here.ir_version.listeners is not None
        instruments = here.ir_version.listeners.instruments
        for instrument in instruments:
            instrument.before_stage(self, self.title)
        result = yield from steps
        for instrument in reversed(instruments):
            instrument.after_stage(self, result and result.ir_with_listeners(None))
        return result

    def __str__(self) -> str:
        return self._text


class Pass(Stage):
    """A named strategy. Listeners are told when it starts and ends."""

    name: str
    strategy: Strategy

    def __init__(
        self,
        name: str,
        strategy: Strategy,
        made: Expression,
        text: str,
        title: str,
        on: Heads,
    ) -> None:
        super().__init__(on, [strategy.guarantees.infallible or _never_fails(strategy, on)], made)
        vars(self).update(name=name, strategy=strategy, title=title, _text=text)

    def _steps(self, here: Handle) -> Steps:
        assert here.ir_version.listeners is not None
        if observers := here.ir_version.listeners.pass_listeners:
            here = with_notice(here, [each.on_pass_start for each in observers], self.name)
            yield identity, here  # lets the engine deliver the notice
        result = yield from self._instrumented(here, self._body(here))
        if result and observers:
            return with_notice(result, [each.on_pass_end for each in observers], self.name)
        return result

    def _body(self, here: Handle) -> Steps:
        listeners = here.ir_version.listeners
        assert listeners is not None
        result = yield self.strategy, here.ir_with_listeners(listeners.inside(self.name))
        return result and here.ir_revisit(result).ir_with_listeners(listeners)


class Pipeline(Stage):
    """Passes to run in order on an op called `anchor`, and pipelines to run on its children."""

    anchor: str
    stages: tuple[Stage, ...]

    def __init__(self, anchor: str, *stages: Stage) -> None:
        check_anchor(anchor)
        heads: Heads = None if anchor == ANY else frozenset([anchor])
        for stage in stages:
            check_runs_on(anchor, stage)
            if isinstance(stage, Pass) and stage.heads is not None:
                heads = stage.heads if heads is None else heads & stage.heads
        made = Expression(Pipeline, "Pipeline", (anchor, *stages))
        super().__init__(heads, [stage.infallible_once_begun for stage in stages], made)
        text = f"{anchor}({','.join(map(str, stages))})"
        vars(self).update(anchor=anchor, stages=stages, title=f"'{anchor}' Pipeline", _text=text)

    def _steps(self, here: Handle) -> Steps:
        key = here.ir_key
        for stage in self.stages:
            if isinstance(stage, Pipeline):
                result = yield from stage._instrumented(here, stage._on_children(here))
            else:
                result = yield stage, here
            if not result:
                return result
            here = result
            if here.ir_key is None or (self.heads is not None and here.ir_key != key):
                break  # a pass removed or replaced the anchor op
        return here

    def _on_children(self, parent: Handle) -> Steps:
        latest = parent
        for child in parent.children():
            place = child.ir_revisit_child(latest)
            if place and self._nests_on(place.ir_key):
                result = yield self, place
                if not result:
                    return result
                latest = result
        return parent.ir_revisit(latest)

    def _nests_on(self, key: Key) -> bool:
        if not isinstance(key, str) or not self.admits(key):
            return False
        return self.anchor != ANY or traits(key).isolated

    def mismatch(self, here: Handle) -> Failure:
        if self.anchor == ANY or not isinstance(key := here.ir_key, str):
            return super().mismatch(here)
        why = f"it is for '{self.anchor}', not '{key}': to nest it, write {key}({self})"
        return Failure(why, self, here)

    def __repr__(self) -> str:
        return f"pipeline({self._text!r})"


def check_anchor(anchor: str) -> None:
    """Raise `ValueError` if no pipeline can run on `anchor`. Unknown dialects' ops are accepted."""
    if anchor == ANY:
        return
    known = definition(anchor)
    if known is None and ("." not in anchor or anchor.partition(".")[0] in COMPLETE_DIALECTS):
        names = [name for name in all_op_names() if traits(name).isolated]
        meant = [name for name in names if anchor in name.split(".")]
        hint = f"there is no op called '{anchor}': did you mean '{meant[0]}'?" if meant else ""
        raise ValueError(hint or unknown("op", anchor, [ANY, *names]))
    if known is not None and not known.traits.isolated:
        raise ValueError(f"a pipeline cannot run on '{anchor}', which is not isolated from above")


def check_runs_on(anchor: str, stage: Stage) -> None:
    if isinstance(stage, Pass) and anchor != ANY and not stage.admits(anchor):
        wanted = sorted(map(str, stage.heads or ()))
        raise ValueError(
            f"the pass '{stage.name}' runs on {' or '.join(map(repr, wanted))}, not '{anchor}': "
            f"put it in {wanted[0]}(...)"
        )


def _never_fails(strategy: Strategy, heads: Heads) -> bool:
    return strategy.infallible_once_begun and all(map(strategy.admits, heads or [None]))
