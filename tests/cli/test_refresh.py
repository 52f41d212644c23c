"""`scrapy refresh`, also when it is killed, short of room or one of a fleet."""

import resource
import shutil

import pytest

from tests.support import pages
from tests.support.crawling import Output, finish
from tests.support.system import nginx, require_path, wait_until
from tests.support.web import free_port, tagged

PATHS = [f"/p/{n}" for n in range(40)]
EDITED = PATHS[::2]


def harbour(web, address="127.0.0.1"):
    routes = {path: tagged(pages.noted(path, "Before.")) for path in PATHS}
    return web(routes | {"/": tagged(pages.article("Home", PATHS))}, address)


def edit(site, note="After."):
    site.routes |= {path: tagged(pages.noted(path, note)) for path in EDITED}


def assert_edits_are_listed(out, site):
    assert out.changes == dict.fromkeys(EDITED, "changed")
    assert all("-Before.\n+After." in out.diff(site.url(path)) for path in EDITED)
    out.assert_sound()


def crawled(place, site, settings=None):
    command, out = place.crawl_command(site.url(), settings)
    place.scrapy(*command)
    return out


@pytest.mark.slow
def test_a_finished_crawl_names_refresh_whose_summary_shows_the_diffs(web, place):
    site = harbour(web)
    command, out = place.crawl_command(site.url())
    assert "fetched nothing" not in place.scrapy(*command).stdout
    again = place.scrapy(*command).stdout
    assert "fetched nothing" in again and f"scrapy refresh {out.path}" in again

    edit(site, "After \x1b[31m[red]<b>it</b>.")
    shown = place.scrapy("refresh", out.path).stdout
    assert "Pass 2: 20 changed, 21 unchanged" in shown and "\x1b" not in shown
    assert "- Before." in shown and "+ After" in shown
    assert "20 changed" in place.scrapy("report", out.path).stdout

    for arguments, cause in (
        (["nowhere"], "not a crawl's output folder"),
        ([out.path, "--older-than", "7"], "with a unit"),
        ([], "name one crawl's output folder"),
    ):
        assert cause in place.scrapy("refresh", *arguments, status=2).stderr
    assert not (place.path / "nowhere").exists()


@pytest.mark.slow
def test_a_kill_between_a_files_replacement_and_its_record_loses_nothing(web, place):
    site = harbour(web)
    out = crawled(place, site)
    before = out.lines
    edit(site)
    place.write(
        "dying.py",
        "import os\nfrom occam_crawler.store.frontier import Frontier\ncommit = Frontier.commit\n"
        "async def dying(self, units, done=[]):\n"
        "    done += [u.lease.link.url for u in units if u.result and u.result.earlier]\n"
        "    if len(done) > 8:\n"
        "        open('last', 'w').write(done[-1]) and os._exit(9)\n"
        "    return await commit(self, units)\n"
        "Frontier.commit = dying\nclass Extension: pass\n",
    )
    flag = '-sEXTENSIONS={"dying.Extension": 0}'
    place.scrapy("refresh", out.path, flag, status=9, env={"PYTHONPATH": str(place.path)})
    assert out.lines == before
    assert all(pages.PROSE.strip() in out.markdown(line["url"]) for line in before)

    unrecorded = (place.path / "last").read_text()
    assert "After." in out.markdown(unrecorded)
    site.routes[path := unrecorded.removeprefix(site.origin)] = pages.CAPTCHA
    place.scrapy("refresh", out.path, "-abackend_policy=http")

    assert out.changes == dict.fromkeys(EDITED, "changed") | {path: "unreachable"}
    assert "Before." in (out.path / out.line(unrecorded)["last_good"]["markdown_path"]).read_text()
    assert not (out.path / "passes/0003.jsonl").exists()
    out.assert_sound()


@pytest.mark.slow
@pytest.mark.parametrize("padding", [0, 900_000], ids=["the database", "a page"])
def test_a_full_disk_stops_a_pass_and_it_resumes(web, place, padding):
    def small_disk():
        size = 800_000 if padding else 250_000
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    site = harbour(web)
    out = crawled(place, site)
    edit(site)
    site.routes[EDITED[9]] = pages.noted(EDITED[9], "After.") + " " * padding
    place.scrapy("refresh", out.path, status=1, preexec_fn=small_disk)
    assert all(pages.PROSE.strip() in out.markdown(line["url"]) for line in out.lines)
    place.scrapy("refresh", out.path)
    assert_edits_are_listed(out, site)


@pytest.mark.slow
def test_files_that_a_power_cut_damaged_are_fetched_again(web, place):
    site = harbour(web)
    out = crawled(place, site, {"OCCAM_WARC": 1})
    edit(site)
    place.scrapy("refresh", out.path)
    missing, empty, cut, zeros = (out.line(site.url(path)) for path in PATHS[:4])
    (out.path / missing["markdown_path"]).unlink()
    (out.path / empty["html_path"]).write_text("")
    (out.path / cut["markdown_path"]).write_text("# /p")
    (out.path / zeros["markdown_path"]).write_bytes(bytes(len(out.markdown(zeros["url"]))))
    for name in ("manifest.jsonl", "changes.jsonl", "report.json", "pages.warc.gz"):
        (out.path / name).write_text("")
    shutil.rmtree(out.path / "passes/0002")
    site.log.clear()

    assert "Fetching 4 pages again" in place.scrapy("crawl", "site", f"-aout={out.path}").stderr
    assert sorted(site.paths) == PATHS[:4]
    assert_edits_are_listed(out, site)
    assert {url for kind, url, _ in out.warc() if kind == "response"} == out.captured()


@pytest.mark.slow
def test_a_fleet_refreshes_pages_that_another_worker_holds(web, place, postgres):
    sites = [harbour(web, f"127.0.0.{n}") for n in (2, 3)]
    env, seeds = {"OCCAM_FRONTIER_URL": postgres.url}, [site.url() for site in sites]
    command, first = place.crawl_command(seeds, crawl_id="fresh")
    place.scrapy(*command, env=env)
    place.export(first, to="new.jsonl", env=env)
    shutil.rmtree(first.path)  # As if it were on another machine.

    def held(hit):
        wait_until(lambda: all(site.hits("/") for site in sites))
        return pages.article("Home", PATHS)

    for site in sites:
        edit(site)
        site.log.clear()
        site.routes["/"] = held
    outs = [Output(place.path / name) for name in ("a", "b")]
    flags = ["-acrawl_id=fresh", *place.flags({"CONCURRENT_REQUESTS": 4})]
    for worker in [place.start("refresh", out.path, *flags, env=env) for out in outs]:
        finish(worker)

    for out in outs:
        listed = {(x["url"], x["change"], x["pass"]) for x in out.jsonl("changes.jsonl")}
        assert listed == {(site.url(path), "changed", 2) for site in sites for path in EDITED}
        assert all("-Before.\n+After." in out.diff(url) for url, *_ in listed)
        assert out.files("pages")
    assert [len(site.hits()) for site in sites] == [41, 41]
    assert place.json("export", outs[0].path, "--to=all.jsonl", env=env)["rows"] == 82
    assert len(place.export(outs[1], "--changed", to="new.jsonl", env=env)) == 40
    assert "OCCAM_FRONTIER_URL" in place.scrapy("rebuild", outs[0].path, status=2).stderr


@pytest.mark.slow
@pytest.mark.server
def test_the_python_docs_behind_nginx_give_exactly_the_list_of_what_was_done(place):
    root, port = place.path / "html", free_port()
    docs = require_path("/usr/share/doc/python3.11/html", "python3.11-doc")
    shutil.copytree(docs, root, ignore_dangling_symlinks=True)
    origin = f"http://127.0.0.1:{port}"

    def replace(path, old, new):
        html = (root / path).read_text()
        assert old in html
        (root / path).write_text(html.replace(old, new))

    command, out = place.crawl_command(origin, backend_policy="http")
    with nginx(place, port, f"root {root}; types {{ text/html html; text/plain txt py; }}"):
        place.scrapy(*command)
        replace(
            "library/json.html", "lightweight data interchange", "featherweight data interchange"
        )
        replace("tutorial/index.html", "easy to learn", 'easy <a href="/added.html">to learn</a>')
        replace("library/re.html", "Last updated on", "Last rebuilt on")
        (root / "library/os.html").touch()
        (root / "added.html").write_text(pages.article("Added"))
        (root / "library/zlib.html").unlink()
        (root / "library/csv.html").write_text(pages.CAPTCHA)
        (root / "faq/general.html").write_text(pages.SOFT_BLOCK)
        place.scrapy("refresh", out.path)

    assert out.changes == {
        "/library/json.html": "changed",
        "/tutorial/index.html": "changed",
        "/added.html": "new",
        "/library/zlib.html": "gone",
        "/library/csv.html": "unreachable",
        "/faq/general.html": "unreachable",
    }
    assert sum(line["final_access_outcome"]["http_status"] == 304 for line in out.lines) > 500
    assert out.line(f"{origin}/index.html")["duplicate_of"] == f"{origin}/"
    assert out.diff(f"{origin}/library/json.html").count("@@ -") == 1
