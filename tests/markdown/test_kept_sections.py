"""A document stays whole even where the model doubts a part of it."""

import pytest

from occam_crawler.markdown.page_types import PageType
from occam_crawler.markdown.selection import select_blocks
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from tests.support.pages import document, prose

DOUBTED = "Doubted are these words on slack water."
TEXT = "".join(f"<p>{prose(n)}</p>" for n in range(4))


class Doubter:
    """A model that is sure of every block but those that say "Doubted"."""

    def __init__(self, page_type):
        self.types = dict.fromkeys(PageType, 0) | {page_type: 20, PageType.OTHER: 9}

    def score(self, tree, _):
        return [float("Doubted" not in block.text) for block in tree.blocks], self.types


def keeps(body, text=DOUBTED, page_type=PageType.ARTICLE, title="Tides", frame="<div>{}</div>"):
    page = Page(RawResponse("http://a.test/", document(title, frame.format(body)).encode()))
    chosen = select_blocks(page.content, page.subject, Doubter(page_type))
    blocks = chosen.structure.tree.blocks
    return any(kept and block.text == text for block, kept in zip(blocks, chosen.keep, strict=True))


def sections(form, *texts):
    return "".join(form.format(n=n, text=text) for n, text in enumerate(texts))


@pytest.mark.parametrize(
    "form",
    [
        "<div class=part><h2 id=s{n}>Part {n}</h2><p>{text}</p></div>",
        "<div><h3><a name=s{n}></a>Part {n}</h3><dl><dt>Term<dd>{text}</dl></div>",
        "<section id=s{n}><h2>Part {n}</h2><p>{text}</p></section>",
    ],
)
def test_the_last_sections_are_kept_like_the_first(form):
    assert keeps(sections(form, prose(1), prose(2), prose(3), DOUBTED, DOUBTED))


@pytest.mark.parametrize(
    ("form", "last"),
    [
        ("<div class=band><h2>Part {n}</h2><p>{text}</p></div>", DOUBTED),
        ("<div><h2 id=s{n}>Part {n}</h2><p>{text}</p></div>", f"<a href=/x>{DOUBTED}</a>"),
        ("<div><h2 id=s{n}>Part {n}</h2>{text}</div>", f"<p class=newsletter>{DOUBTED}</p>"),
    ],
    ids=["no anchors", "links", "a promotion"],
)
def test_what_only_looks_like_a_section_is_not(form, last):
    assert not keeps(sections(form, prose(1), prose(2), prose(3), last))


def test_a_title_that_is_no_heading_is_kept():
    assert keeps(
        f"<div class=big>Doubted Tides</div>{TEXT}", "Doubted Tides", title="Doubted Tides"
    )
    assert not keeps(f"<div class=big>Doubted Tides</div>{TEXT}", "Doubted Tides")


@pytest.mark.parametrize(
    "body",
    [
        f"<div id=header><h1>tides(1)</h1><h2>NAME</h2><p>{DOUBTED}</p></div><div>{TEXT}</div>",
        f"<h1>Tides</h1><div class=preamble><p>{DOUBTED}</p></div><div>{TEXT}</div>",
    ],
)
def test_a_manuals_summary_is_kept(body):
    assert keeps(body, page_type=PageType.DOCUMENTATION)


def test_a_sentence_after_a_manuals_text_is_not():
    body = f"<h1>Tides</h1><div>{TEXT}</div><div><p>{DOUBTED}</p></div>"
    assert not keeps(body, page_type=PageType.DOCUMENTATION)


@pytest.mark.parametrize(
    ("last", "is_kept"),
    [
        (f"<p>{DOUBTED}</p>", True),
        (f"<ul><li><a href=/x>{DOUBTED}</a></ul>", True),
        (f"<div class=extra><p>{DOUBTED}</p></div>", False),
        (f"<p class=newsletter>{DOUBTED}</p>", False),
    ],
)
def test_text_in_no_container_is_kept_on_a_hand_made_page(last, is_kept):
    assert keeps(f"<div>Quay</div>{TEXT}{last}", frame="{}") is is_kept
