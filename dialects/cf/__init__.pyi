from .ops import (
    Branch as Branch,
    assert_ as assert_,
    br as br,
    cond_br as cond_br,
    switch as switch,
)
from .transforms.lifting import lift_assertion as lift_assertion
