"""The content and the visible view share one normalising, and neither depends on that."""

import pytest

from occam_crawler import extract
from occam_crawler.page import normalising
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.selectors import Selectors
from occam_crawler.page.usage import says_noindex
from tests.support.pages import PROSE, document, prose

URL = "http://a.test/kettle"
SHOP = f"""<nav><a href=/lids>Spare lids</a></nav><main><h1>Kettle</h1>
    <p class=price><span class=old-price>£30</span> £24<sup>50</sup></p><p class=d-none>Hemp</p>
    <button>Add to basket</button><p class=weed>Kelp</p><p>{PROSE}</p></main>"""
STORIES = f"""<article><h1>Kettle</h1><p>{PROSE}</p></article>
    <article><h1>Council votes to close the library</h1><p>Kelp. {prose(1)}</p></article>"""


def page_of(body, skip=(), **keeps):
    response = RawResponse(URL, document("Kettle", body).encode())
    return Page(response, Selectors(skip=skip), **keeps)


def test_a_record_needs_no_second_normalising(monkeypatch):
    bodies, drop_unseen = [], normalising.drop_unseen

    def counted(body, *others, **options):
        bodies.append(body)
        return drop_unseen(body, *others, **options)

    monkeypatch.setattr(normalising, "drop_unseen", counted)
    [record] = extract(document("Kettle", SHOP).encode(), URL, "product")
    assert (record["price"], len(bodies)) == ("24.50", 1)


@pytest.mark.parametrize("keeps", [False, True])
@pytest.mark.parametrize("first", ["content", "visible"])
@pytest.mark.parametrize(
    ("body", "skip", "is_in_content"),
    [(SHOP, (), True), (SHOP, (".weed",), False), (STORIES, (), False)],
    ids=["whole", "skipped", "later story"],
)
def test_the_views_are_the_same_in_any_order(body, skip, is_in_content, first, keeps):
    page = page_of(body, skip, keeps_document=keeps, keeps_visible=keeps)
    getattr(page, first)
    assert page.content.root.html == page_of(body, skip).content.root.html
    assert page.visible.body.html == page_of(body).visible.body.html
    assert ("Kelp" in page.content.text) is is_in_content
    assert "Kelp" in page.visible.text
    assert "Hemp" not in page.visible.text


@pytest.mark.parametrize(
    ("head", "generated_as"),
    [
        ('<meta name=generator content="Doxygen 1.9.8">', "documentation"),
        ('<meta name=Generator content="MediaWiki 1.41">', "article"),
        (
            "<meta name=generator content=Hugo><meta name=generator content=rustdoc>",
            "documentation",
        ),
        ('<meta name=generator content="WordPress, not Doxygen">', None),
        ('<meta name=description content="Doxygen for beginners">', None),
    ],
)
def test_a_generator_is_known_by_what_the_page_declares(head, generated_as):
    page = Page(RawResponse(URL, document("Kettle", SHOP, head).encode()))
    assert page.content.generated_as == generated_as


@pytest.mark.parametrize(
    ("head", "is_noindex"),
    [
        ('<meta name=ROBOTS content="NOINDEX,nofollow">', True),
        ("<meta name=googlebot content=noindex>", True),
        ('<meta name=" Robots " content=" NONE ">', True),
        ('<meta name=robots content="noindex;follow">', True),
        ('<meta name=robots content="index, max-image-preview: none">', False),
        ('<meta name=robots content="max-image-preview:none noindex">', True),
        ("<meta name=bottom-banner content=none>", False),
        (f'<meta data-id="{"x" * 90}" name=robots content=noindex>', True),
        ('<meta name=description content="When to use noindex">', False),
        ("<!-- <meta name=robots content=noindex> -->", False),
    ],
)
def test_only_a_tag_for_crawlers_says_noindex(head, is_noindex):
    page = Page(RawResponse(URL, document("Kettle", SHOP, head).encode()))
    assert says_noindex(page.declared.directives_to_any_crawler) is is_noindex


def test_the_space_around_a_meta_tags_name_and_content_is_no_part_of_them():
    head = """<meta name=" " property=" og:type " content=" product "><meta name=author content=" ">
        <meta name="author " content="Ann Roe"><meta name=tdm-reservation content=" 1">"""
    declared = Page(RawResponse(URL, document("Kettle", SHOP, head).encode())).declared
    assert (declared.kinds, declared.meta["author"]) == (["product"], "Ann Roe")
    assert declared.meta["tdm-reservation"] == "1"
