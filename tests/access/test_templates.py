"""What a site's other pages teach about one of them."""

import random

import pytest

from occam_crawler.access.classifier import Hints
from occam_crawler.access.judging import Detail, analyse
from occam_crawler.access.page import Page
from occam_crawler.access.templates.learning import learn_template
from occam_crawler.access.templates.outline import Outline
from tests.support import templated
from tests.support.pages import document, prose
from tests.support.templated import PROMO, framed, story


def read(html, template=""):
    headers = {"content-type": "text/html; charset=utf-8"}
    page = Page("http://a.test/page", html.encode(), headers=headers, template=template)
    return analyse(page, Hints(), Detail.CONTENT)


def template_of(site):
    return learn_template([Outline.load(read(html).outline) for html in site]).dump()


STORIES = [story(number) for number in range(6)]


def test_a_block_on_every_page_goes_and_the_rest_stays():
    alone, known = read(STORIES[0]).markdown, read(STORIES[0], template_of(STORIES)).markdown
    assert alone == f"{known}\n{PROMO}\n"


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
    assert (
        read(brief, template).markdown == "# Ferry news\n\nThe evening ferry now leaves at six.\n"
    )
