from .basic import (
    apply_n as apply_n,
    apply_until as apply_until,
    choice as choice,
    fail as fail,
    identity as identity,
    if_then_else as if_then_else,
    not_ as not_,
    observe as observe,
    progress as progress,
    repeat as repeat,
    repeat1 as repeat1,
    seq as seq,
    try_ as try_,
    where as where,
)
from .budget import Diverged as Diverged
from .children import (
    all_ as all_,
    child as child,
    congruence as congruence,
    one as one,
    some as some,
)
from .core import (
    Failure as Failure,
    Guarantees as Guarantees,
    Steps as Steps,
    Strategy as Strategy,
    StrategyLike as StrategyLike,
    as_strategy as as_strategy,
    combinator as combinator,
    strategy as strategy,
)
from .equations.equation import equation as equation
from .equations.placeholders import computed as computed, pattern as pattern
from .everywhere import (
    all_bottomup as all_bottomup,
    all_topdown as all_topdown,
    alltd as alltd,
    downup as downup,
    somebu as somebu,
    sometd as sometd,
    try_all as try_all,
)
from .groups import Group as Group, register as register
from .normal_forms import innermost as innermost, normalize as normalize
from .places import at as at, label as label, stay as stay
from .recursion import fix as fix
from .rules import Rule as Rule, rule as rule
from .search import (
    apply_once as apply_once,
    bottomup as bottomup,
    collect as collect,
    count as count,
    matches as matches,
    nth as nth,
    topdown as topdown,
)
from .tree.environments import Binders as Binders, binders as binders
