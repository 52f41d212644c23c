"""The progress line, as a terminal gets it."""

import os
import re
import subprocess
import sys

import pytest

from tests.support import pages

# Holds the event loop up, as SQLite does at the end of a large crawl.
SLOW_ENDING = """
import logging, time
from scrapy.cmdline import execute
from occam_crawler.crawl import outputs

render = outputs.render_html
def render_slowly(*arguments):
    time.sleep(1)
    logging.getLogger("occam_crawler").warning("A warning")
    time.sleep(2.5)
    return render(*arguments)

outputs.render_html = render_slowly
execute()
"""


@pytest.mark.slow
def test_it_names_slow_steps_and_keeps_time_while_the_event_loop_stands(web, place, browser):
    site = web({"/": pages.shell()})
    slow_browser = place.write("browser", f'#!/bin/sh\nsleep 1.5\nexec "{browser}" "$@"\n')
    slow_browser.chmod(0o755)
    command, _ = place.crawl_command(site.url(), {"OCCAM_BROWSER_PATH": slow_browser})
    controller, terminal = os.openpty()
    program = (sys.executable, place.write("slow_ending.py", SLOW_ENDING))
    wide = {"TERM": "xterm", "COLUMNS": "200"}  # So that no line is wrapped.
    crawl = place.start(*command, program=program, stderr=terminal, env=wide)
    os.close(terminal)
    shown = subprocess.run(["cat"], stdin=controller, capture_output=True, text=True).stdout
    os.close(controller)
    crawl.communicate()
    assert crawl.returncode == 0, shown

    assert "starting a browser, 1 s" in shown
    times = re.findall(r"(\d:\d\d:\d\d) \| .*\nwriting the manifest and the report", shown)
    assert len(set(times)) > 1
    # The display is erased before a log line, which is not joined to it.
    assert re.search(r"\x1b\[2K[\d: -]+\[occam_crawler\] WARNING: A warning", shown)
