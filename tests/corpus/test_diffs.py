"""A diff is whole and short at any length, whatever lines repeat or move."""

import random
import re
from difflib import unified_diff

import pytest

from occam_crawler.corpus.diffs import diff_of


def diff(old, new):
    return diff_of("\n".join(old) + "\n", "\n".join(new) + "\n", "page")


def changed(old, new):
    return re.findall(r"(?m)^[-+](?![-+]{2} page).*", diff(old, new))


def patched(old, text):
    """Apply a diff, whose hunks must each fit at the very line that they name."""
    new, done = [], 0
    for hunk in text.split("\n@@ -")[1:]:
        head, *lines = hunk.splitlines()
        start = int(re.match(r"\d+", head)[0]) - 1
        taken, given = ([line[1:] for line in lines if line[0] != other] for other in "+-")
        assert old[start : start + len(taken)] == taken
        new += old[done:start] + given
        done = start + len(taken)
    return new + old[done:]


def edited(lines, chance, edits):
    lines = list(lines)
    for _ in range(edits):
        place, size = chance.randrange(len(lines)), chance.choice([1, 1, 1, 5, 80])
        taken = lines[place : place + size]
        lines[place : place + size] = chance.choice([[], ["new"], taken * 2, taken[::-1]])
        lines = lines or ["only"]
    return lines


@pytest.mark.parametrize("seed", range(30))
def test_a_diff_makes_the_new_text_from_the_old(seed):
    chance = random.Random(seed)
    kinds = chance.choice([2, 20, 500, 10**6])
    old = [f"row {chance.randrange(kinds)}" for _ in range(chance.choice([1, 8, 600]))]
    new = [*edited(old, chance, chance.choice([1, 5, 60])), "end"]
    assert patched(old, diff(old, new)) == new


def test_a_diff_has_the_usual_form():
    old = [f"row {n}" for n in range(40)]
    for new in (["first", *old], old[:-1], [*old[:9], "other", *old[10:30], *old[32:]], old, ["a"]):
        usual = unified_diff(old, new, "page", "page", "before", "after", lineterm="")
        assert diff(old, new).splitlines() == list(usual)


def test_a_long_table_shows_only_the_rows_that_changed():
    old = [f"| Rope {n} | 1.50 |" for n in range(30_000)]
    new = [row.replace("1.50", "2.50") if n % 1000 == 0 else row for n, row in enumerate(old)]
    assert len(changed(old, new)) == 60


def test_cards_with_lines_in_common_show_only_their_prices():
    def cards(rise):
        prices = (n % 9 + rise * (n % 3 == 0) for n in range(900))
        return [line for n, p in enumerate(prices) for line in (f"# {n}", "", f"£{p}", "In stock")]

    lines = changed(cards(0), cards(1))
    assert len(lines) == 600 and all("£" in line for line in lines)


def test_a_section_that_moved_is_shown_once_on_each_side():
    old = [f"row {n}" for n in range(5000)]
    assert len(changed(old, old[300:] + old[:300])) == 600
