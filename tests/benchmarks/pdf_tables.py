"""Scoring tables as the ICDAR 2013 competition did: F1 on pairs of neighbouring cells."""

import re
from collections import Counter
from itertools import pairwise
from statistics import mean

from lxml import etree
from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def relations(grid):
    """`grid` maps a row and a column to a cell, which is a number of its own and its text."""
    grid = {place: cell for place, cell in grid.items() if cell[1]}
    pairs = set()
    for way in (0, 1):
        line = sorted(grid, key=lambda place: (place[way], place[1 - way]))
        for one, other in pairwise(line):
            if one[way] == other[way] and grid[one] != grid[other]:
                pairs.add((way, grid[one], grid[other]))
    return Counter((way, one[1], other[1]) for way, one, other in pairs)


def true_relations(path):
    found = Counter()
    for region in etree.parse(path).iter("region"):
        grid = {}
        for number, cell in enumerate(region.iter("cell")):
            rows, columns = (
                range(first := int(cell.get(f"start-{w}")), int(cell.get(f"end-{w}", first)) + 1)
                for w in ("row", "col")
            )
            text = _squeezed(cell.findtext("content") or "")
            grid |= {(row, column): (number, text) for row in rows for column in columns}
        found += relations(grid)
    return found


def written_relations(markdown):
    found, grid, row, column = Counter(), None, 0, 0
    for token in _PARSER.parse(markdown):
        if token.type == "table_open":
            grid = {}
        elif token.type == "table_close":
            found, grid = found + relations(grid), None
        elif token.type == "tr_open":
            row, column = row + 1, 0
        elif token.type == "inline" and grid is not None:
            text = "".join(t.content for t in token.children if t.type in ("text", "code_inline"))
            grid[row, column], column = ((row, column), _squeezed(text)), column + 1
    return found


def table_score(pairs):
    """Return precision, recall and F1, from the means over pairs of Markdown and a truth file."""
    scores = []
    for markdown, path in pairs:
        found, truth = written_relations(markdown), true_relations(path)
        right = (found & truth).total()
        scores.append((right / (found.total() or 1), right / truth.total()))
    precision, recall = map(mean, zip(*scores, strict=True))
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


def _squeezed(text):
    return re.sub(r"\s", "", text)
