"""An index that is fed only by `export --changed`, whatever befalls the site and the job."""

import json
import random
import shutil
import sys

import pytest

from tests.support import pages
from tests.support.clocks import SCRAPY, WRONG_CLOCK, set_clock
from tests.support.system import nginx, require_path
from tests.support.web import Reply, free_port, redirect, tagged

CHUNKS = "--chunk-chars=900"
# The command dies at its nth step, a step being a transaction or the renaming of a file.
DYING = """
import os
from occam_crawler.store.sql.database import SQLite
left = int(os.environ["STEPS"])
def counted(step):
    def take(*arguments):
        global left
        result = step(*arguments)
        left -= 1
        return result if left else os._exit(9)
    return take
SQLite.transact_now, os.replace = counted(SQLite.transact_now), counted(os.replace)
"""


def load(index, path, share=1.0):
    lines = path.read_text().splitlines()
    for row in map(json.loads, lines[: round(share * len(lines))]):
        if row.pop("op", "upsert") == "delete":
            index.pop(row["id"], None)
        else:
            index[row["id"]] = row


class Nights:
    """A site that things happen to, its crawl, and an index."""

    def __init__(self, web, place, seed):
        self.place, self.random, self.index = place, random.Random(seed), {}
        self.paths = [f"/{part}/{n}" for part in "ab" for n in range(5)]
        self.edits = dict.fromkeys(self.paths, 0)
        self.site = web({})
        self.news, self.days_off, self.is_between_passes = place.path / "news.jsonl", 0, True
        self.restore_all()
        command, self.out = place.crawl_command(self.site.url(), backend_policy="http")
        place.scrapy(*command)

    def some(self):
        return self.random.sample(self.paths, self.random.choice([1, 1, 2]))

    def show(self, path):
        note = f"<b>Edit {self.edits[path]}.</b>"
        self.site.routes[path] = tagged(pages.distinct(f"{path} {self.edits[path] // 3}", note))

    def edit(self):
        for path in self.some():
            self.edits[path] += 1
            self.show(path)

    def delete(self):
        self.site.routes |= dict.fromkeys(self.some())

    def block(self):
        notice = pages.document("The works", "<h1>The works</h1><p>The quay is being swept.</p>")
        walls = [pages.CAPTCHA, Reply(pages.SOFT_BLOCK, 404), Reply("", 500), notice]
        self.site.routes |= dict.fromkeys(self.some(), self.random.choice(walls))

    def redirect(self):
        self.site.routes[self.random.choice(self.paths)] = redirect(self.random.choice(self.paths))

    def restore(self):
        for path in self.some():
            self.show(path)

    def restore_all(self):
        self.site.routes = {"/": tagged(pages.distinct("Home", links=self.paths))}
        for path in self.paths:
            self.show(path)

    def outage(self):
        routes = self.site.routes
        self.site.routes = self.random.choice([{}, {"*": pages.long_notice()}])
        self.refresh()
        self.site.routes = routes

    def jump(self):
        self.days_off = self.random.choice([days for days in (30, -30, 0) if days != self.days_off])

    def refresh(self, most_steps=70):
        self.site.log.clear()
        begins_pass = self.is_between_passes
        self.is_between_passes = self.run("refresh", self.out.path, most_steps=most_steps)
        if begins_pass and self.is_between_passes:
            assert set(self.site.paths) >= {"/", *self.paths}

    def rebuild(self):
        trial = self.place.write("trial.yaml", {self.site.host: {"skip_selectors": ["b"]}})
        flags = self.random.choice([[], [f"-sOCCAM_PLAYBOOKS={trial}"]])
        self.run("rebuild", self.out.path, *flags, most_steps=30)

    def export(self, most_steps=28):
        """Export, and leave the file where it is. So the next export is a doubled one."""
        command = "export", self.out.path, f"--to={self.news}", CHUNKS, "--changed"
        return self.run(*command, most_steps=most_steps)

    def failed_load(self):
        """The loader gets through none, some or all of the rows, and the file is not removed."""
        self.export()
        if self.news.exists():
            load(self.index, self.news, self.random.choice([0, 0.5, 1]))

    def good_load(self, most_steps=28):
        is_whole = self.export(most_steps)
        if self.news.exists():
            load(self.index, self.news)
            self.news.unlink()
        if is_whole:
            self.check_index()

    def check_index(self):
        rows = self.place.export(self.out, CHUNKS, to="all.jsonl")
        assert self.index == {row["id"]: row for row in rows}
        saved = [path.read_text() for path in self.out.files("pages")]
        for text in (*saved, *(row["markdown"] for row in rows)):
            assert not any(wall in text for wall in ("The works", "blocked", "are human"))
        assert self.site.url() in {row["url"] for row in rows}
        self.out.assert_sound()

    def run(self, *command, most_steps):
        """Kill it one time in three. Return whether it came to its end."""
        steps = (
            self.random.randint(1, most_steps)
            if most_steps and self.random.random() < 1 / 3
            else -1
        )
        process = self.place.start(
            *command,
            program=[sys.executable, "-c", WRONG_CLOCK + DYING + SCRAPY],
            env={"STEPS": str(steps)} | set_clock(self.place, self.days_off),
        )
        _, errors = process.communicate(timeout=100)
        assert process.returncode in (0, 9) and "edited by hand" not in errors, errors
        return process.returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 6))
def test_an_index_fed_by_changes_equals_a_full_export_whatever_happens(web, place, seed):
    nights = Nights(web, place, seed)
    on_the_site = ["edit", "edit", "delete", "block", "redirect", "restore", "restore", "jump"]
    on_the_crawl = ["refresh"] * 4 + ["rebuild", "outage"]
    on_the_index = ["good_load", "good_load", "failed_load", "failed_load", "export"]
    for _ in range(6 if seed == 1 else 10):
        steps = nights.random.choices(on_the_site, k=4)
        for step in [*steps, *map(nights.random.choice, (on_the_crawl, on_the_index))]:
            print(step)
            getattr(nights, step)()

    nights.good_load(most_steps=0)
    nights.edit()
    nights.restore_all()
    nights.days_off = 0
    for _ in range(2):  # The first may only finish a pass that was killed.
        nights.refresh(most_steps=0)
    nights.run("rebuild", nights.out.path, most_steps=0)  # It undoes any trial.
    nights.export(most_steps=0)
    nights.good_load(most_steps=0)
    for path, edits in nights.edits.items():
        own = [row for row in nights.index.values() if row["url"] == nights.site.url(path)]
        assert any(f"Edit {edits}." in row["markdown"] for row in own)
    assert {row["url"] for row in nights.index.values()} == set(
        map(nights.site.url, ["/", *nights.paths])
    )


@pytest.mark.slow
@pytest.mark.server
def test_the_python_manual_through_two_outages_and_a_missed_export(place):
    root, port = place.path / "html", free_port()
    docs = require_path("/usr/share/doc/python3.11/html", "python3.11-doc")
    shutil.copytree(docs, root, ignore_dangling_symlinks=True)
    origin, index = f"http://127.0.0.1:{port}", {}
    serving = f"root {root}; types {{ text/html html; text/plain txt py; }}"
    place.write("notice.html", pages.long_notice())
    command, out = place.crawl_command(origin, backend_policy="http")

    def export():
        rows = place.export(out, "--chunk-chars=2000", "--changed", to="chunks.jsonl")
        load(index, place.path / "chunks.jsonl")
        return {(row["op"], row["url"].removeprefix(origin)) for row in rows}

    def refresh(server):
        with nginx(place, port, server):
            return place.scrapy("refresh", out.path).stdout

    with nginx(place, port, serving):
        place.scrapy(*command)
    export()
    first, captured = dict(index), len(out.captured())
    for server, said in (
        ("return 404;", "not found or disallowed"),
        (
            f"root {place.path}; default_type text/html; try_files /notice.html =404;",
            "showing the same text",
        ),
    ):
        summary = refresh(server)
        print(summary[:700])
        assert said in summary.splitlines()[0] and f"{captured} unreachable" in summary
        assert export() == set()

    edited = {
        "/library/json.html": "lightweight",
        "/tutorial/index.html": "easy to learn",
        "/library/re.html": "Perl",
    }
    deleted = ["/library/zlib.html", "/faq/gui.html"]
    for path, words in edited.items():
        file = root / path[1:]
        file.write_text(file.read_text().replace(words, "quite otherwise"))
    for path in deleted:
        (root / path[1:]).unlink()
    summary = refresh(serving)
    print(summary[:1500])
    assert "3 changed, 2 gone" in summary and "held back" not in summary
    refresh(serving)  # That night's export was missed.
    assert export() == {("upsert", p) for p in edited} | {
        ("delete", p) for p in (*edited, *deleted)
    }
    differing = {row["url"] for i, row in (first | index).items() if first.get(i) != index.get(i)}
    assert differing == {origin + path for path in (*edited, *deleted)}
    assert index == {row["id"]: row for row in place.export(out, "--chunk-chars=2000")}
