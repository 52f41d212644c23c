"""Commands whose clock is wrong, or is set while they run."""

import sys

DAY = 86_400
# The clock is off by the seconds in the file CLOCK. So are the times of its files.
WRONG_CLOCK = """
import os, time
def offset():
    with open(os.environ["CLOCK"]) as file:
        return int(file.read())
true_ns = time.time_ns
time.time_ns = lambda: true_ns() + offset() * 10**9
time.time = lambda: time.time_ns() / 1e9
def dated(source, target, replace=os.replace):
    os.utime(source, ns=(time.time_ns(),) * 2)
    replace(source, target)
os.replace = dated
"""
SCRAPY = """
import sys
from scrapy.cmdline import execute
execute(["scrapy", *sys.argv[1:]])
"""


def set_clock(place, days):
    """Set the clock of a workplace's commands. Return the environment in which they have it."""
    place.write("clock.new", str(round(days * DAY))).replace(place.path / "clock")
    return {"CLOCK": str(place.path / "clock")}


def off_by(place, days):
    """Return the options that run a command with its clock wrong."""
    return {"program": [sys.executable, "-c", WRONG_CLOCK + SCRAPY], "env": set_clock(place, days)}
