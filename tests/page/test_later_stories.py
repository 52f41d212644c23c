"""A story is read without the stories that follow it, and with all that is its own."""

import pytest

from occam_crawler import extract, judge_page
from occam_crawler.analysis.judge_page import response_from
from occam_crawler.markdown.extractor import Extractor
from occam_crawler.page.page import Page
from occam_crawler.page.selectors import Selectors
from tests.support.pages import document, prose

URL = "https://news.example/2024/ferry"
TITLE = "Harbour ferry returns after repairs"
OTHER = "Council votes to close the library"
SIGNED = '<p class="byline">By Ann Other</p><time datetime="2024-03-01">1 March 2024</time>'
FIRST, SECOND = prose("first"), prose("second")


def article(top, text, attributes=""):
    return f"<article {attributes}>{top}<p>{text}</p><p>{prose(text)}</p></article>"


def page_of(*parts, title=f"{TITLE} | The Courier", head=""):
    return document(title, f"<main>{''.join(parts)}</main>", head).encode()


STORY = article(f"<h1>{TITLE}</h1>", FIRST)
NEXT = article(f"<h1>{OTHER}</h1>{SIGNED}", SECOND)
DATE = "<time>1 May 2024</time>"
LIVE_BLOG = '<script type="application/ld+json">{"@type": "LiveBlogPosting"}</script>'
FOLLOWED = {
    "by another h1": page_of(STORY, article(f"<h1>{OTHER}</h1>", SECOND)),
    "by an h2 on another subject": page_of(STORY, article(f"<h2>{OTHER}</h2>", SECOND)),
    "by a signed h2": page_of(STORY, article(f"<h2>{OTHER}</h2>{SIGNED}", SECOND)),
    "by a dated h2": page_of(STORY, article(f"<h2>{OTHER}</h2>{DATE}", SECOND)),
    "by several signed h2s": page_of(STORY, article(f"<h2>{OTHER}</h2>{SIGNED}", SECOND) * 2),
    "by several dated h1s": page_of(STORY, article(f"<h1>{OTHER}</h1>{DATE}", SECOND) * 2),
    "by a linked h2": page_of(STORY, article(f'<h2><a href="/library">{OTHER}</a></h2>', SECOND)),
    "by several, in wrappers": page_of(f"<div>{STORY}</div>", f"<div>{NEXT}</div>" * 3),
    "by one with its hour": page_of(
        STORY, article(f"<h1>{OTHER}</h1><time>1 March 2024, 10:32</time>", SECOND)
    ),
    "under a logo": page_of(
        '<h1><a href="/">The Courier</a></h1>',
        article(f"<h2>{TITLE}</h2>", FIRST),
        article(f"<h2>{OTHER}</h2>{SIGNED}", SECOND),
    ),
}
WHOLE = {
    "sections": page_of(STORY, article("<h2>What the repairs will cost</h2>", SECOND)),
    "a part with no heading": page_of(STORY, article("", SECOND)),
    "a numbered part": page_of(STORY, article(f"<h1>Part two: the engine</h1>{SIGNED}", SECOND)),
    "a continuation": page_of(STORY, article(f"<h1>{TITLE} (continued)</h1>", SECOND)),
    "a short heading": page_of(STORY, article("<h1>Our team</h1>", SECOND)),
    "a recipe's steps": page_of(
        STORY, article("<h2>How to make it</h2>", f"{SECOND} Bake for <time>1 hour</time>.")
    ),
    "a declared live blog": page_of(STORY, NEXT, head=LIVE_BLOG),
    "a live blog by its title": page_of(STORY, NEXT, title=f"Live: {TITLE}"),
    "updates by the hour": page_of(STORY, article(f"<time>10:32</time><h1>{OTHER}</h1>", SECOND)),
    "dated updates": page_of(
        STORY, article(f"<h2>{OTHER}</h2><time>1 March 2024, 10:32</time>", SECOND)
    ),
    "a dated section": page_of(STORY, article(f"<h2>Dark mode in the app</h2>{DATE}", SECOND)),
    "a changelog's entries": page_of(
        STORY,
        article(f"<h2>Dark mode in the app</h2>{DATE}", prose("third")),
        article(f"<h2>Faster search across every project</h2>{DATE}", SECOND),
    ),
    "release notes by their title": page_of(
        STORY, article(f"<h2>{OTHER}</h2>{DATE}", SECOND), title=f"Release notes: {TITLE}"
    ),
    "signed updates": page_of(
        STORY,
        article(f"<h2>First ferry leaves the harbour</h2>{SIGNED}", prose("third")),
        article(f"<h2>{OTHER}</h2>{SIGNED}", SECOND),
    ),
    "comments": page_of(STORY, f'<section id="comments">{NEXT}</section>'),
    "comments under a heading": page_of(
        STORY, "<h2>2 comments</h2>", article(f"<h2>{OTHER}</h2>{SIGNED}", SECOND)
    ),
    "a forum's reply": page_of(STORY, article(f"<h2>Re: ferry</h2>{SIGNED}", SECOND)),
    "a list": page_of(STORY, NEXT, title="The Courier"),
    "a list under its heading": page_of(
        "<h1>Harbour ferry news</h1>",
        article(f"<h2>{TITLE}</h2>{SIGNED}", FIRST),
        article(f"<h2>{OTHER}</h2>{SIGNED}", SECOND),
    ),
    "a recall": page_of(STORY, article("<h1>Product recall notice for kettles</h1>", SECOND)),
    "a product's guide": page_of(
        article(f"<h1>{TITLE}</h1><p>£24.50</p><button>Buy</button>", FIRST), NEXT
    ),
    "nested articles": page_of(STORY.replace("</article>", f"{NEXT}</article>")),
}


def parsed(body, **selectors):
    return Page(response_from(body, URL, 200, {}), Selectors(**selectors))


@pytest.mark.parametrize("body", FOLLOWED.values(), ids=FOLLOWED)
def test_the_stories_after_a_story_are_not_its_text(body):
    (record,) = extract(body, URL, "article")
    assert record["headline"] == TITLE
    assert record["articleBody"] == judge_page(body, URL).markdown
    assert FIRST in record["articleBody"]
    assert SECOND not in record["articleBody"] and OTHER not in record["articleBody"]
    assert not record["authors"] and not record["datePublished"]


@pytest.mark.parametrize("body", WHOLE.values(), ids=WHOLE)
def test_articles_that_are_not_other_stories_stay_in_the_content(body):
    text = parsed(body).content.text
    assert FIRST in text and SECOND in text


def test_a_later_story_is_compared_its_links_are_followed_and_a_selector_keeps_it():
    body = FOLLOWED["by a linked h2"]
    page = parsed(body)
    assert any(SECOND in text for text in Extractor(page).main.left_out)
    assert "https://news.example/library" in page.links()
    assert SECOND in Extractor(parsed(body, content="main")).markdown


def test_a_hidden_article_is_not_the_story():
    body = page_of(article(f"<h1>{TITLE}</h1>", FIRST, "hidden"), NEXT)
    assert SECOND in judge_page(body, URL).markdown
