"""Debian's searx on loopback, whose one engine is a local site."""

import json
import os
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import yaml

from tests.support.system import require, require_path, running
from tests.support.web import Reply, Site, free_port, text

RESULTS_IN_A_PAGE = 3


class Searx:
    """`url` is for OCCAM_SEARCH_URL. A query finds the URLs that `results` has for its first word.

    The result for the nth URL, from 1, has the title "Result n" and the description "About n".
    The word "broken" makes the engine fail.
    """

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.results = {}

    def answer(self, hit):
        asked = parse_qs(urlsplit(hit.path).query)
        word, page = asked["q"][0].split()[0], int(asked["page"][0])
        if word == "broken":
            return Reply("Out of order", 500)
        found = [
            {"url": url, "title": f"Result {n}", "content": f"About {n}"}
            for n, url in enumerate(self.results.get(word, []), 1)
        ]
        shown = found[(page - 1) * RESULTS_IN_A_PAGE : page * RESULTS_IN_A_PAGE]
        return text(json.dumps({"results": shown}), "application/json")


@contextmanager
def searching(place):
    """Run searx for the length of the block, and yield its Searx."""
    program, port = require("searx-run", "searx"), free_port()
    example = require_path("/usr/share/doc/searx/examples/settings.yml", "searx")
    searx = Searx(port)
    index = Site({"/find": searx.answer})
    settings = yaml.load(example.read_text(), yaml.CSafeLoader)
    settings["server"] |= {"port": port, "bind_address": "127.0.0.1", "secret_key": "for tests"}
    settings["search"] |= {"ban_time_on_fail": 0, "max_ban_time_on_fail": 0}
    settings["outgoing"]["request_timeout"] = 60.0
    settings["engines"] = [
        {
            "name": "local",
            "shortcut": "lo",
            "engine": "json_engine",
            "categories": "general, news",
            "enable_http": True,
            "paging": True,
            "search_url": index.url("/find?q={query}&page={pageno}"),
            "results_query": "results",
            "url_query": "url",
            "title_query": "title",
            "content_query": "content",
        }
    ]
    path = place.write("searx.yml", yaml.safe_dump(settings))
    try:
        with running([program], port, env=os.environ | {"SEARX_SETTINGS_PATH": str(path)}):
            yield searx
    finally:
        index.close()
