"""What a site's other pages teach about one of them."""

import random
from functools import cache

import pytest

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.markdown.templates.from_outlines import completed, learn_template, on_all
from occam_crawler.markdown.templates.outline import Outline
from occam_crawler.page.response import RawResponse
from tests.support import templated
from tests.support.pages import document, prose
from tests.support.templated import PROMO, RECALL, framed, story


@cache
def read(html, template=""):
    headers = {"content-type": "text/html; charset=utf-8"}
    response = RawResponse("http://a.test/page", html.encode(), headers=headers)
    return analyse(response, AnalysisOptions(template=template))


def template_of(site):
    outlines = [Outline.load(read(html).outline) for html in site]
    return completed(learn_template(outlines), on_all(outlines)).dump()


def assert_loses_nothing(site):
    template = template_of(site)
    assert [read(html, template).markdown for html in site] == [read(h).markdown for h in site]


STORIES = [story(number) for number in range(6)]


def test_furniture_on_every_page_goes_and_the_rest_stays():
    alone, known = read(STORIES[0]).markdown, read(STORIES[0], template_of(STORIES)).markdown
    assert alone == f"{known}\n{PROMO}\n"


def test_a_picture_beside_furniture_stays():
    site = [story(n, note=f"<figure><img src=/{n}.png alt=Map></figure>") for n in range(4)]
    text = read(site[0], template_of(site)).markdown
    assert "/0.png" in text and PROMO not in text


@pytest.mark.parametrize("having", [3, 11])
@pytest.mark.parametrize(
    "markup", ["<p>{}</p>", "<div class=x><p>{}</p></div>", "<div class=helpful><p>{}</p></div>"]
)
def test_a_block_that_any_page_lacks_stays(markup, having):
    notes = [markup.format(RECALL)] * having + [""] * (12 - having)
    site = [story(n, promo="", note=note) for n, note in enumerate(notes)]
    assert RECALL in read(site[0]).markdown
    assert_loses_nothing(site)


@pytest.mark.parametrize(
    "notes",
    [
        ["<p>Contains peanuts.</p>", "<p>Free from nuts.</p>"],
        ["<ul><li>12 V<li>Steel</ul>", "<ul><li>230 V<li>Steel</ul>"],
        [f"<p>{RECALL}</p>"],
        [f"<div class=box><p>{RECALL}</p></div>"],
        [f"<div class=helpful><p>{PROMO}</p><p>{prose(n)}</p></div>" for n in range(6)],
        [f"<div class=helpful><p>{prose('long', 250)}</p></div>"],
        [f"<div class=helpful><p class=recall>{RECALL}</p></div>"],
    ],
    ids=["allergens", "volts", "prose", "unnamed box", "own text", "most of the page", "warning"],
)
def test_what_is_not_plainly_furniture_stays_though_many_pages_have_it(notes):
    assert_loses_nothing([story(n, promo="", note=notes[n % len(notes)]) for n in range(6)])


def test_a_template_from_only_some_of_the_pages_drops_nothing():
    early = learn_template([Outline.load(read(html).outline) for html in STORIES]).dump()
    assert early and PROMO in read(STORIES[0], early).markdown


def test_a_stored_template_with_no_version_drops_nothing():
    unversioned = template_of(STORIES).partition(":")[2]
    assert read(STORIES[0], unversioned).markdown == read(STORIES[0]).markdown


def test_a_picture_on_every_page_is_no_cause_to_read_one_again():
    seal = "<figure><img src=/seal.png alt=Seal></figure>"
    site = [story(number, promo="", note=seal) for number in range(6)]
    template = template_of(site)
    alone, known = read(site[0]), read(site[0], template)
    assert template and "/seal.png" in known.markdown
    assert (known.markdown, known.edits) == (alone.markdown, alone.edits)


def test_the_order_of_the_pages_makes_no_difference():
    site = STORIES + [templated.product(templated.LAYOUTS[0], f"Rope {n}") for n in range(4)]
    chance = random.Random(1)
    assert len({template_of(chance.sample(site, len(site))) for _ in range(4)}) == 1


def version(number, chapter):
    shared = "".join(f"<p>{prose((chapter, n))}</p>" for n in range(4))
    news = f"<p>New in {number}: {prose(number, 14)}</p>"
    return document("Manual", f"<main><h1>{chapter} {number}</h1>{news}{shared}</main>")


def variant(colour):
    about = "".join(f"<p>{prose(('jacket', n))}</p>" for n in range(3))
    own = f"<p>{prose(colour, 12)}</p>"
    return document("Shop", f"<main><h1>{colour} trail jacket</h1><p>$45</p>{own}{about}</main>")


VARIANTS = [variant(colour) for colour in ("Red", "Blue", "Green", "Sand", "Black", "Plum")]


@pytest.mark.parametrize(
    ("alike", "others"),
    [
        ([version(f"{n}.0", "Mooring") for n in range(8)], []),
        ([version(f"{n}.0", name) for n in range(4) for name in ("Mooring", "Knots")], STORIES),
        (VARIANTS, []),
        (VARIANTS, STORIES[:3]),
    ],
)
def test_pages_that_rightly_share_text_lose_none(alike, others):
    template = template_of(alike + others)
    assert [read(html, template).markdown for html in alike] == [read(h).markdown for h in alike]


def test_a_price_that_every_product_has_stays():
    site = [templated.product(templated.LAYOUTS[2], f"Rope {name}") for name in "abcdef"]
    text = read(site[0], template_of(site)).markdown
    assert "$45.00" in text
    assert "In stock" in text


def test_a_short_line_that_differs_from_page_to_page_is_content():
    def tool(n):
        text = "".join(f"<p>{prose((n, k))}</p>" for k in range(3))
        facts = f"<aside><p class=maker>Made in workshop {n}</p><p>Ask us anything</p></aside>"
        return document("Tools", f"<main><h1>Tool {n}</h1>{text}</main>{facts}")

    site = [tool(n) for n in range(5)]
    alone, known = read(site[3]).markdown, read(site[3], template_of(site)).markdown
    assert known == f"{alone}\nMade in workshop 3\n"


def test_the_template_with_only_a_notice_is_no_content():
    promo = " ".join(prose(("promo", n)) for n in range(6))
    template = template_of([story(n, promo=promo, note=f"<p>{prose(n, 300)}") for n in range(5)])
    notice = framed("Quay Times", "<p>Sorry, we could not find that page.</p>", promo=promo)
    brief = framed("Ferry news", "<p>The evening ferry now leaves at six.</p>", promo=promo)
    assert read(notice).outcome.ok
    assert read(notice, template).outcome.reason == "not_found"
    assert "The evening ferry now leaves at six." in read(brief, template).markdown


def test_a_variant_whose_own_sentence_sounds_like_a_notice_is_a_page():
    sold_out = variant("Teal").replace(prose("Teal", 12), "Sorry, we could not find that size.")
    site = [html.replace("<p>$45</p>", "") for html in (*VARIANTS, sold_out)]
    assert read(site[-1], template_of(site + STORIES)).outcome.ok


def test_a_page_whose_only_own_part_is_a_picture_is_a_page():
    template = template_of(STORIES)
    assert read(framed("Dawn", "<p><img src=/dawn.jpg></p>"), template).outcome.ok


@pytest.mark.parametrize(
    "page",
    [
        "<main><div role=alert>{note}</div>{body}</main>",
        "<main>{body}<div class='alert x'>{note}</div></main>",
        "<main>{body}</main><aside class=warning>{note}</aside>",
        "<div class=recall-banner>{note}</div><main>{body}</main>",
    ],
)
def test_a_box_that_is_named_as_a_warning_is_content(page):
    body = f"<h1>Cake</h1><div>{''.join(f'<p>{prose(n)}</p>' for n in range(3))}</div>"
    html = document("Cake", page.format(body=body, note="Contains peanuts."))
    assert "Contains peanuts." in read(html).markdown


@pytest.mark.parametrize(
    "page",
    [
        "<div id=header><h1>Cake</h1><h2>NAME</h2><p>{note}</p></div><div>{body}</div>",
        "<article><h1>Cake</h1>{body}<footer>{note}</footer></article>",
        "<main><h1>Cake</h1>{body}</main><aside>{note}</aside>",
        "<main><h1>Cake</h1>{body}" + "<p>Line</p>" * 2100 + "</main><aside>{note}</aside>",
    ],
    ids=["beside the title", "the article's footer", "a sidebar", "a page with no outline"],
)
def test_a_pages_own_text_is_compared_even_if_it_is_not_kept(page):
    body = "".join(f"<p>{prose(n)}</p>" for n in range(3))
    analysis = read(document("Cake", page.format(body=body, note="Bakes a cake")))
    assert "Bakes a cake" in " ".join([analysis.markdown, *analysis.left_out])
