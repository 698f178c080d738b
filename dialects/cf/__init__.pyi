from .assertions import assert_ as assert_
from .branches import Branch as Branch, br as br, cond_br as cond_br
from .lifting import lift_assertion as lift_assertion
from .switches import switch as switch
