"""A scan's words keep their order, and a table without rules keeps its rows."""

import re
import textwrap

import pytest
from PIL import Image

from tests.documents.test_pdf import installed_ocr
from tests.support import pdfs
from tests.support.documents import PROSE, analysed, both, drawn, typed

GOODS = ("Oak oar", "Brass bell", "Rope", "Small anchor", "Tide table", "Lamp oil", "Flag")
PRICES = [(name, f"{10 + 7 * number}.50") for number, name in enumerate(GOODS * 3)]
ROLES = list(
    zip(GOODS, ("Shed", "Office", "North quay", "Yard", "Office", "Shed", "Mast"), strict=True)
)


def by_rows(rows, top=640, step=18, lefts=(72, 330, 450)):
    return both(
        *(
            typed(cell, left=left, top=top - step * number)
            for number, row in enumerate(rows)
            for left, cell in zip(lefts, row, strict=False)
        )
    )


def rows_in(markdown):
    lines = (line for line in markdown.splitlines() if line.startswith("| ") and "---" not in line)
    return [tuple(line[2:-2].split(" | ")) for line in lines]


def read_by_ocr(draw, tilt):
    picture = pdfs.picture_of(draw, 300).rotate(tilt, Image.BICUBIC, fillcolor=255)
    return analysed(drawn(pdfs.placed(picture)), ocr=installed_ocr()).markdown


def words(text):
    return re.findall(r"\w+", text)


@pytest.mark.parametrize("step", [14, 26])
@pytest.mark.parametrize("rows", [PRICES, PRICES[:3], ROLES], ids=["long", "short", "words"])
def test_two_columns_without_rules_keep_their_rows(rows, step):
    alone = analysed(drawn(by_rows(rows, step=step))).markdown
    page = both(typed(*PROSE, top=740), by_rows(rows, step=step), typed(PROSE[0], top=60))
    within_text = analysed(drawn(page)).markdown
    assert rows_in(alone) == rows_in(within_text) == rows
    assert words(within_text) == words(" ".join((*PROSE, *map(" ".join, rows), PROSE[0])))


def test_a_wrapped_name_stays_in_its_row_and_one_without_a_price_has_its_own():
    lines = [*PRICES[:4], ("with a chain",), ("Sold out",), *PRICES[4:]]
    rows = [*PRICES[:3], ("Small anchor with a chain", "31.50"), ("Sold out", ""), *PRICES[4:]]
    assert rows_in(analysed(drawn(by_rows(lines, step=14))).markdown) == rows


NO_TABLES = {
    "figures beside text": both(
        typed(*textwrap.wrap(" ".join(PROSE * 2), 38)),
        typed(*(price for _, price in PRICES), left=330),
    ),
    "bullets": by_rows([("•", name) for name in GOODS], lefts=(72, 108)),
    "clauses": by_rows([(f"{n}.", line) for n, line in enumerate(PROSE, 1)], lefts=(72, 108)),
}


@pytest.mark.parametrize("name", NO_TABLES)
def test_columns_of_text_and_lists_are_no_table(name):
    assert rows_in(analysed(drawn(NO_TABLES[name])).markdown) == []


@pytest.mark.parametrize("tilt", [1, *(pytest.param(t, marks=pytest.mark.slow) for t in (0, -2))])
def test_a_tilted_scan_keeps_its_words_in_order_and_its_paragraphs(tilt):
    lines = textwrap.wrap(" ".join(PROSE), 80)
    markdown = read_by_ocr(both(typed(*lines), typed(*lines, top=620)), tilt)
    assert list(map(words, markdown.split("\n\n"))) == [words(" ".join(PROSE))] * 2


@pytest.mark.slow
def test_a_scan_in_two_columns_is_read_column_by_column():
    texts = " ".join(PROSE * 2), " ".join(PROSE[::-1] * 2)
    left, right = (textwrap.wrap(text, 38) for text in texts)
    markdown = read_by_ocr(both(typed(*left), typed(*right, left=320)), 1)
    assert words(markdown) == words(" ".join(texts))


@pytest.mark.slow
@pytest.mark.parametrize("rows", [PRICES[:7], [(*row, "Shed") for row in PRICES[:7]]])
def test_a_tilted_scan_of_a_table_keeps_its_rows_and_its_heading(rows):
    page = both(typed("Price list", size=24, top=740), typed(*PROSE), by_rows(rows, top=600))
    markdown = read_by_ocr(page, 1)
    assert rows_in(markdown) == rows and markdown.startswith("# Price list\n")
