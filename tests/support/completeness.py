"""A check that needs no model: the text of a page's known main element that its Markdown lacks."""

import re

import lxml.html

_UNSEEN = "script, style, template, noscript, svg, select, textarea, [hidden], [aria-hidden=true]"
_LINK_TARGET = re.compile(r"\]\((?:<[^<>]*>|(?:\\.|[^\s()]|\([^\s()]*\))*)\)")


def letters(text):
    return "".join(re.findall(r"[^\W_]", text.lower()))


def lost_text(html, markdown, main, controls=""):
    """Return the runs of text in `main` that are lost, and how many it has.

    `controls` selects what is there to be clicked, and not to be read. Another parser than the
    product's reads the page.
    """
    elements = lxml.html.document_fromstring(
        html, lxml.html.HTMLParser(encoding="utf-8")
    ).cssselect(main)
    for element in elements:
        for unseen in element.cssselect(", ".join(filter(None, (_UNSEEN, controls)))):
            unseen.drop_tree()
    runs = [
        " ".join(run.split()) for element in elements for run in element.itertext() if letters(run)
    ]
    kept = f"{letters(_LINK_TARGET.sub('', markdown))} {letters(markdown)}"
    return [run for run in runs if letters(run) not in kept], len(runs)
