from .base import Event as Event, Listener as Listener, Rewrite as Rewrite
from .blame import Blame as Blame
from .dialect_check import DialectCheck as DialectCheck
from .origins import Origin as Origin
from .profile import Profile as Profile
from .report import Report as Report
from .statistics import Statistics as Statistics
from .timing import Timing as Timing
from .trace import Trace as Trace
from .tracing.entry import TraceEntry as TraceEntry
from .tracing.jsonl import read_trace as read_trace
