# isort: split
# The imports below are written by tools/generate_dialects.py.
from .attributes import NumberAttr as NumberAttr
from .generated import (
    abs as abs,
    add as add,
    angle as angle,
    atan2 as atan2,
    bitcast as bitcast,
    conj as conj,
    constant as constant,
    cos as cos,
    div as div,
    eq as eq,
    exp as exp,
    expm1 as expm1,
    im as im,
    log as log,
    log1p as log1p,
    mul as mul,
    neg as neg,
    neq as neq,
    pow as pow,
    powi as powi,
    re as re,
    rsqrt as rsqrt,
    sign as sign,
    sin as sin,
    sqrt as sqrt,
    sub as sub,
    tan as tan,
    tanh as tanh,
)
from .ops import create as create
