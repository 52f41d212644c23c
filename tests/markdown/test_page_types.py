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

    def score(self, layout, subject):
        chances, _ = bundled_model().score(layout, subject)
        return chances, [PageType.FORUM, PageType.DOCUMENTATION, PageType.OTHER]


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
