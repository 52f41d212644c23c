"""A page that repeats other pages, such as a book's print edition, gives only what is its own."""

import json
import random
import sqlite3
from contextlib import closing

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.config.options import Options
from occam_crawler.corpus.chunks import chunks_of
from occam_crawler.corpus.export import Export
from occam_crawler.corpus.repeats import Repeats
from occam_crawler.corpus.rows import RowOptions, Rows
from occam_crawler.corpus.search import search
from occam_crawler.corpus.stored import open_corpus
from tests.support import pages
from tests.support.pages import prose

WARNING = "**Warning:** " + prose("warning", 80)
NAMES = ("Oars", "Sails", "Nets", "Tides")


def joined(*paragraphs):
    return "\n\n".join(paragraphs) + "\n"


def chapter(name, title="# {}", *, link="a.html"):
    code = "```sh\nrinse\n\n# and dry\n```"
    own = f"{prose((name, 1))} See [the list]({link}).", prose((name, 2))
    return joined(title.format(name), own[0], "## Example", "Run:", code, own[1], WARNING)


def exported(**texts):
    """Return each page's text, less what it repeats."""
    with closing(sqlite3.connect(":memory:")) as connection:
        repeats, kept = Repeats(connection), {}
        for name, text in texts.items():
            repeats.add(name, "boats.example", text)
        for name, text in texts.items():
            omitted = {n for start, end in repeats.lines_in(name) for n in range(start, end)}
            kept[name] = "\n".join(x for n, x in enumerate(text.split("\n")) if n not in omitted)
        return kept


CHAPTERS = {name: chapter(name) for name in NAMES}


@pytest.mark.parametrize("title", ["# {}", "### 2.1 - {}", "## [{}](/post)", "[{}](/post)"])
def test_a_print_edition_keeps_only_its_own_passages(title):
    preface = joined("# The book", prose("preface"))
    whole = "\n---\n\n".join(chapter(name, title, link="#a") for name in NAMES)
    assert exported(**CHAPTERS, whole=f"{preface}\n{whole}") == CHAPTERS | {"whole": preface}


def test_a_chapter_without_a_page_stays_whole_with_what_it_shares_with_the_others():
    crawled = {name: CHAPTERS[name] for name in ("Oars", "Nets", "Tides")}
    assert exported(**crawled, whole="\n".join(CHAPTERS.values()))["whole"] == CHAPTERS["Sails"]


def test_a_paragraph_that_differs_stays_under_its_heading():
    whole = "\n".join(CHAPTERS.values()).replace(prose(("Nets", 2)), "Use 1.5 m.")
    chapters = CHAPTERS | {"Nets": CHAPTERS["Nets"].replace(prose(("Nets", 2)), "Use 15 m.")}
    assert exported(**chapters, whole=whole)["whole"] == joined(
        "# Nets", "## Example", "Use 1.5 m."
    )


def test_a_link_is_the_same_whatever_brackets_its_code_has():
    def linked(name, target):
        return f"{CHAPTERS[name]}\nSee [`{name}(a[, b[, c]])`]({target}) and [`]`]({target}).\n"

    whole = "\n".join(linked(name, "#a") for name in NAMES)
    assert exported(**{name: linked(name, "a.html") for name in NAMES}, whole=whole)["whole"] == ""


def test_a_title_that_is_only_a_link_stays_above_what_differs():
    whole = "\n".join(chapter(name, "[{}](/post)") for name in NAMES)
    whole = whole.replace(prose(("Nets", 2)), "Use 1.5 m.")
    kept = exported(**CHAPTERS, whole=whole)["whole"]
    assert kept == joined("[Nets](/post)", "## Example", "Use 1.5 m.")


@pytest.mark.parametrize("title", ["# Knots", "**Knots**"])
@pytest.mark.parametrize("place", range(len(NAMES) + 1))
def test_a_chapter_without_a_page_keeps_a_table_that_another_page_has(title, place):
    table = "| Setting | Value |\n| --- | --- |\n| timeout | 30 |\n| retries | 3 |"
    chapters = CHAPTERS | {"Sails": f"{CHAPTERS['Sails']}\n{table}\n"}
    printed = [text.replace("| 30 |", "| 60 |") for text in chapters.values()]
    knots = joined(title, "Its defaults are:", table, "That is the end.")
    printed.insert(place, knots)
    kept = exported(**chapters, whole="\n".join(printed))["whole"]
    assert knots in kept and "| 60 |" in kept and prose(("Sails", 1)) not in kept


def test_a_section_that_only_the_edition_has_is_all_that_stays_of_its_chapter():
    start = joined("# Knots", *(prose(("start", n)) for n in range(6)))
    end = joined("## Bends", *(prose(("end", n)) for n in range(6)))
    added = joined("## Hitches", prose("hitches"))
    whole = "\n".join((start, added, end, *CHAPTERS.values()))
    kept = exported(**CHAPTERS, knots=f"{start}\n{end}", whole=whole)["whole"]
    assert kept == f"# Knots\n\n{added}"


def test_chapters_are_found_behind_the_sites_title_and_long_menus():
    def body(n):
        return joined(f"## Part {n}x", *(prose((n, i)) for i in range(20)))

    def menus(n):
        return joined("# Manual", WARNING, *(f"- {prose(('menu', n, i), 900)}" for i in range(3)))

    chapters = {str(n): f"{menus(n)}\n{body(n)}" for n in range(20)}
    opening = joined("# Manual", WARNING)
    kept = exported(**chapters, whole="\n".join((opening, *map(body, range(20)))))["whole"]
    assert "## Part" not in kept


def bundle(names, *price):
    parts = {
        name: joined(f"# {name}", *price, prose((name, 1)), prose((name, 2))) for name in names
    }
    described = (f"## {name}\n\n{prose((name, 1))}\n\n{prose((name, 2))}" for name in names)
    return parts | {"bundle": joined("# Boating bundle", *price, *described)}


def test_of_nested_editions_the_smallest_that_has_a_passage_keeps_it():
    lead = joined("# Part one", prose("lead"))
    part = "\n".join((lead, *(CHAPTERS[name] for name in NAMES[:3])))
    whole = "\n".join((part, CHAPTERS["Tides"]))
    assert exported(**CHAPTERS, part=part, whole=whole) == CHAPTERS | {"part": lead, "whole": ""}


def test_a_product_that_only_the_full_list_has_keeps_its_price():
    def cards(*names):
        return joined(*(f"## {n}\n\n{prose(n)}\n\n£10\n\nAdd to basket" for n in names))

    lists = {"a": cards("Oar", "Net"), "b": cards("Pot", "Keg"), "c": cards("Fid", "Awl")}
    kept = exported(**lists, all=cards("Oar", "Net", "Tar", "Pot", "Keg", "Fid", "Awl"))
    assert cards("Tar") in kept["all"]


@pytest.mark.parametrize(
    "texts",
    [
        CHAPTERS,
        {name: joined(f"# {name}", WARNING, prose(name, n + 1)) for n, name in enumerate(NAMES)},
        {name: joined("# Shop", WARNING, prose(name, n + 1)) for n, name in enumerate(NAMES)},
        {f"v{n}": joined(chapter("Oars"), *map(prose, range(n))) for n in range(4)},
        {
            "shipping": joined("# Shipping", prose("shipping")),
            "returns": joined("# Returns", prose("returns")),
            "oar": joined("# Oar", "Ash, 2 m.", prose("shipping"), prose("returns")),
        },
        CHAPTERS | {"teasers": joined(*(f"## {n}\n\n{prose((n, 2))}" for n in NAMES))},
        bundle(NAMES[:2]),
        bundle(NAMES, "£50.00"),
    ],
    ids=["warning", "mostly warning", "one title", "versions", "terms", "teasers", "two", "priced"],
)
def test_ordinary_pages_keep_what_they_share(texts):
    assert exported(**texts) == texts


@pytest.mark.parametrize("seed", range(20))
def test_no_paragraph_is_lost_however_pages_overlap(seed):
    rng = random.Random(seed)
    texts = {
        str(n): joined(f"# Page {n}x", *map(prose, rng.sample(range(30), 3))) for n in range(8)
    }
    for n in range(6):
        parts = rng.sample(list(texts.values()), rng.randint(2, 6))
        texts[f"all{n}"] = "\n".join((*parts, joined(prose(rng.randrange(60)))))
    kept = exported(**texts)
    assert kept != texts
    assert {*"\n".join(kept.values()).split("\n")} == {*"\n".join(texts.values()).split("\n")}


def test_a_chunk_knows_the_headings_that_are_omitted():
    text = joined("# Book", "## Use", "Row.", "# Sails", "## Use", "Hoist.")
    chunks = chunks_of(text, 500, omitted=range(2, 8))
    assert [(c.text, c.headings, c.namesakes) for c in chunks] == [
        ("# Book", ("Book",), 0),
        ("## Use\n\nHoist.", ("Sails", "Use"), 1),
    ]


def section(name, *more):
    texts = (*more, prose((name, 1)), prose((name, 2)), f"The last word is {name}ology.")
    parts = (f"<h2 id={name}{len(texts) - n}>Step</h2><p>{x}</p>" for n, x in enumerate(texts))
    return f"<h1 id={name}>{name}</h1>{''.join(parts)}"


def book(names, **more):
    sections = {name: section(name, *more.get(name, ())) for name in NAMES}
    whole = f"{''.join(sections.values())}<h1 id=end>Colophon</h1><p>Set in Caslon.</p>"
    routes = {f"/{name}": sections[name] for name in names} | {"/whole": whole}
    routes = {path: pages.document(path, f"<main>{body}</main>") for path, body in routes.items()}
    home = pages.distinct("Home", links=[f"/{name}" for name in (*NAMES, "whole")])
    return {f"/{name}": None for name in NAMES} | routes | {"/": home}


@pytest.mark.slow
@ensureDeferred
async def test_a_search_finds_each_passage_once_and_needs_no_html(web, place):
    site = web(book(NAMES))
    out = await place.crawl(site.url(), backend_policy="http")

    def found(query):
        return [(x["url"], x["anchor"], x["chunk_index"]) for x in search(out.path, query, 5)]

    (out.path / out.line(site.url("/Nets"))["html_path"]).unlink()
    assert found("Netsology") == [(site.url("/Nets"), "Nets1", 2)]
    assert found("Caslon") == [(site.url("/whole"), "end", 0)]
    site.routes["/Nets"] = None
    await place.refresh(out)
    assert found("Netsology") == [(site.url("/whole"), "Nets1", 2)]


@pytest.mark.slow
def test_an_index_follows_chapters_that_come_change_and_go(web, place):
    site = web(book(NAMES[:1]))
    command, out = place.crawl_command(site.url(), backend_policy="http")
    place.scrapy(*command)

    def export(*options, to):
        return place.export(out, "--chunk-chars=600", *options, to=f"{to}.jsonl")

    def updated(index, news):
        ops = {row["id"]: (row.pop("op"), row) for row in news}
        rows = index | {key: row for key, (op, row) in ops.items() if op == "upsert"}
        return {key: row for key, row in rows.items() if key not in ops or ops[key][0] == "upsert"}

    first = index = {row["id"]: row for row in export(to="nightly")}
    nights = [book(NAMES), book(NAMES[1:]), book(NAMES[1:], Nets=["Mend it first."])]
    for number, routes in enumerate(nights, 1):
        site.routes |= routes
        place.scrapy("refresh", out.path)
        since, changed = export(f"--since={number}", to="since"), export("--changed", to="nightly")
        full = {row["id"]: row for row in export(to="full")}
        assert updated(index, since) == updated(index, changed) == full
        index = full
        texts = [row["markdown"] for row in full.values()]
        assert len(texts) == len(set(texts)) and json.dumps(texts).count("ology") == len(NAMES)
    assert updated(first, export("--since=1", to="since")) == full

    # A new first section shifts the page's other chunks, and nothing else is sent.
    assert {row["url"] for row in changed} == {site.url("/Nets")}
    assert [row["chunk_index"] for row in changed if "markdown" in row] == [0, 1, 2, 3]
    said = place.scrapy("export", out.path, "--to=pages.jsonl").stdout
    assert f"Trimmed 1 page, such as {site.url('/whole')}: passages" in said
    assert (place.path / "pages.jsonl").read_text().count("ology") == len(NAMES)


@pytest.mark.slow
def test_a_capture_without_ids_gets_its_anchors_from_its_html(web, place):
    site = web(book(NAMES))
    command, out = place.crawl_command(site.url(), backend_policy="http")
    place.scrapy(*command)
    rows = place.export(out, "--chunk-chars=600")
    assert "Nets2" in {row["anchor"] for row in rows}
    with closing(sqlite3.connect(out.path / "crawl.db")) as database, database:
        database.execute("UPDATE entries SET capture = json_remove(capture, '$.heading_ids')")
    assert place.export(out, "--chunk-chars=600") == rows


@pytest.mark.slow
@ensureDeferred
async def test_since_replaces_the_rows_that_another_release_gave(web, place, monkeypatch):
    site = web(book(NAMES))
    out = await place.crawl(site.url(), backend_policy="http")

    async def since(number):
        with open_corpus(out.path, Options()) as corpus:
            return [row async for row in Export(corpus, Rows(RowOptions(600))).since(number)]

    with monkeypatch.context() as earlier:
        earlier.setattr("occam_crawler.corpus.export.fingerprint_of", lambda *_: "earlier")
        earlier.setattr("occam_crawler.corpus.export.can_repeat", lambda _: False)
        index = {row["id"]: row | {"chunk_index": None} for row in await since(0)}
    site.routes["/Nets"] = None
    site.routes["/whole"] = book(NAMES, Oars=["Feather the blade."])["/whole"]
    await place.refresh(out)
    for row in await since(1):
        index[row["id"]] = row
    standing = {key: row for key, row in index.items() if row["op"] == "upsert"}
    assert standing == {row["id"]: row for row in await since(0)}
    assert await since(2) == []
