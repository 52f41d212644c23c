"""A page is a forum because people have posted on it, and never because of its words."""

import pytest

from occam_crawler import judge_page
from occam_crawler.markdown.content_model import bundled_model
from occam_crawler.markdown.page_types import PageType
from occam_crawler.markdown.selection import select_blocks
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from tests.support.pages import document, prose

URL = "http://a.test/docs/forum/create-a-blog-post"
HOW_TO = "".join(
    f"<div class=step><h2>{step}</h2><p>Thanks! Reply to a thread, or quote a post. {prose(n)}"
    "</div>"
    for n, step in enumerate(["Post a topic", "Reply to a thread", "Message a member"])
)


class SaysForum:
    """The bundled model, had a page's words misled it."""

    def score(self, tree, subject):
        chances, _ = bundled_model().score(tree, subject)
        return chances, dict.fromkeys(PageType, 0) | {PageType.FORUM: 20, PageType.DOCUMENTATION: 9}


def type_when_misled(body):
    html = document("Create a Blog Post", f"<main><h1>Create a Blog Post</h1>{body}</main>")
    page = Page(RawResponse(URL, html.encode()))
    return select_blocks(page.content, page.subject, SaysForum()).page_type


@pytest.mark.parametrize(
    "body",
    [
        HOW_TO,
        f"<div class='post message'>{HOW_TO}</div>",
        f"{HOW_TO}<div class=updated>Last updated on <time>1 May</time></div>",
        HOW_TO.replace("class=step", "class=comment"),
    ],
    ids=["steps", "named as a post", "dated", "named as comments"],
)
def test_a_page_without_posts_is_no_forum(body):
    assert type_when_misled(body) is PageType.DOCUMENTATION


@pytest.mark.parametrize(
    "body",
    [
        f"<div class=post><a href=/members/1>Ann</a><p>{prose(1, 120)}</div>",
        "".join(f"<div class=x1><time>1 May</time><p>{prose(n)}</div>" for n in range(3)),
    ],
    ids=["a question with no reply", "posts without names"],
)
def test_a_page_with_posts_may_be_one(body):
    assert type_when_misled(body) is PageType.FORUM


def test_a_docusaurus_page_about_posts_is_documentation():
    html = (
        "<html class='docs-wrapper plugin-docs docs-doc-page docs-doc-id-create-a-blog-post'>"
        f"<title>Create a Blog Post</title><main><article><h1>Create a Blog Post</h1>{HOW_TO}"
    )
    assert judge_page(html, URL).metadata["page_type"] == "documentation"


class Leans:
    """A model that keeps every block but some, and leans a little to one type."""

    def __init__(self, page_type, doubted=()):
        self.page_type, self.doubted = page_type, doubted

    def score(self, tree, subject):
        chances = [0.0 if block.text in self.doubted else 1.0 for block in tree.blocks]
        return chances, dict.fromkeys(PageType, 0) | {PageType.LISTING: 1, self.page_type: 2.5}


def selected(body, model, url="http://a.test/lamps", head=""):
    html = f"<title>Lamps</title>{head}<main><h1>Lamps</h1>{body}</main>"
    page = Page(RawResponse(url, html.encode()))
    return select_blocks(page.content, page.subject, model)


CARDS = "".join(
    f"<div class=tile><h3><a href=/{n}>Lamp {n}</a></h3><p>{prose(n, 30)}</p>"
    "<div class=more>Compare</div></div>"
    for n in range(6)
)
OFFER = f"<div><p>£20</p><button>Buy</button><p>{prose(7, 100)}</div>"
DECLARED = "<meta property=og:type content=product>"


def test_a_page_that_is_mostly_cards_is_a_listing():
    assert selected(CARDS, Leans(PageType.ARTICLE)).page_type is PageType.LISTING


def test_an_article_with_some_cards_is_no_listing():
    body = f"<p>{prose(9, 400)}</p>{CARDS}"
    assert selected(body, Leans(PageType.ARTICLE)).page_type is PageType.ARTICLE


def test_a_product_with_many_related_cards_is_no_listing():
    assert selected(OFFER + CARDS, Leans(PageType.PRODUCT)).page_type is PageType.PRODUCT


@pytest.mark.parametrize(
    ("head", "expected"), [(DECLARED, PageType.PRODUCT), ("", PageType.OTHER)], ids=["is", "is not"]
)
def test_a_doubtful_page_is_a_product_if_it_is_declared_one(head, expected):
    assert selected(OFFER, Leans(PageType.OTHER), head=head).page_type is expected


def test_a_long_list_is_no_product_for_being_declared_one():
    cards = "".join(f"<div class=tile><h3><a href=/{n}>Lamp</a></h3><p>£9</div>" for n in range(40))
    body = f"<p>{prose(1, 200)}</p>{cards}"
    assert selected(body, Leans(PageType.LISTING), head=DECLARED).page_type is PageType.LISTING


def test_a_listing_keeps_its_last_cards_as_it_does_the_others():
    doubted = {"Compare", "Lamp 4", "Lamp 5", prose(4, 30), prose(5, 30)}
    selection = selected(CARDS, Leans(PageType.LISTING, doubted))
    blocks = selection.structure.tree.blocks
    assert {b.text for b, kept in zip(blocks, selection.keep, strict=True) if not kept} == {
        "Compare"
    }
