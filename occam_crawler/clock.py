"""Time for waits and leases, which must hold when the system's clock is set forward or back."""

import sys
import time
from functools import partial

SKEW = 60.0
"""The seconds by which two sound clocks may differ, as in a fleet."""

# Linux's monotonic clock stops while the machine sleeps, and a host's pause does not.
if sys.platform == "linux":
    _elapsed = partial(time.clock_gettime, time.CLOCK_BOOTTIME)
else:
    _elapsed = time.monotonic
_ORIGIN = time.time() - _elapsed()


def steady() -> float:
    """Return the seconds since the epoch, by the clock as it was set when the process began."""
    return _ORIGIN + _elapsed()


def as_shown(moment: float) -> float:
    """Return a `steady` time by the clock as it is set now."""
    return moment + time.time() - steady()


def as_steady(moment: float) -> float:
    """Return a past time, which the system's clock has shown, as a `steady` one."""
    return steady() - max(time.time() - moment, 0.0)


def horizon(longest: float = 0.0) -> float:
    """Return the latest that a wait of some length can end, if a sound clock has stored it."""
    return steady() + longest + SKEW
