"""Cutting content into blocks and boxes."""

import random

import pytest
import turbohtml

from occam_crawler.page.blocks import cut_into_blocks


def blocks_of(html):
    return cut_into_blocks(turbohtml.parse(html).select_one("body"))


def test_wrappers_are_one_box_with_all_their_names():
    tree = blocks_of(
        "<div class=sideBar> <section id=tides><div></div><p role=note>High at noon</section></div>"
        "<p>Low at six"
    )
    _, note, other = tree.boxes
    assert (note.outer.tag, note.tag, other.tag) == ("div", "p", "p")
    assert {"side", "bar", "tides", "note", "<section>"} <= set(note.names)
    assert note.parent is other.parent is tree.boxes[0]


def test_an_element_with_text_of_its_own_is_no_wrapper():
    tree = blocks_of("<div>Tides<p>High at noon</p></div>")
    assert [box.tag for box in tree.boxes] == ["body", "div", "p"]


@pytest.mark.parametrize("tag", ["h1", "blockquote", "footer", "a"])
def test_a_tag_that_the_rules_look_for_is_never_merged_away(tag):
    tree = blocks_of(f"<{tag}><div>High at noon</div></{tag}>")
    assert [box.tag for box in tree.boxes] == ["body", tag, "div"]


def test_slots_are_those_that_earlier_releases_stored():
    tree = blocks_of(
        "<body class=home><div id=page><div class='mainColumn wide col-2'>"
        "<article itemprop=articleBody><h1>Tides</h1>By Ann<div class=text><p>High at noon</div>"
        "</article></div></div><ul role=list><li><div>One</div><li>Two</ul>Loose words"
    )
    assert tree.slots == [3738196115, 3823227677, 2284765270, 1983342598, 630231092, 0]


@pytest.mark.parametrize(
    ("html", "is_priced"),
    [
        ("<p>Rope, $9", True),
        ("<div class=price><p>19,99</div>", True),
        ("<span class=salePrice>19,99</span>", True),
        ("<p>Basket: $0.00", False),
        ("<p>Since 1999", False),
    ],
)
def test_prices(html, is_priced):
    assert blocks_of(f"<p>Rope</p>{html}").priced == ([1] if is_priced else [])


def test_any_tree_is_cut_with_all_its_text_in_order_and_boxes_that_nest():
    chance = random.Random(0)
    tags = ["div", "div", "p", "ul", "li", "span", "a", "pre", "h2", "section", "table", "td"]
    pieces = [*(f"<{tag}>" for tag in tags), *(f"</{tag}>" for tag in tags), " ", "<img>"]
    for _ in range(200):
        html = "".join(chance.choice([*pieces, *[f" w{n} "] * 8]) for n in range(60))
        tree = blocks_of(html)
        words = " ".join(tree.boxes[0].element.strings).split()
        assert [word for block in tree.blocks for word in block.text.split()] == words
        assert all(place in block.box.places for place, block in enumerate(tree.blocks))
        for box in tree.boxes[1:]:
            assert tree.boxes[box.parent.index] is box.parent
            assert box.parent.start <= box.start < box.end <= box.parent.end
