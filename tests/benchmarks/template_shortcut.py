"""What skipping the main-content model would do, on pages whose site's other pages are known."""

import gzip
import json
import os
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from occam_crawler.markdown.content_model import bundled_model
from occam_crawler.markdown.main_content import MainContent
from occam_crawler.markdown.rendering import to_markdown
from occam_crawler.markdown.templates.template import Template
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from training.wcxb import markdown_words, score

_A_SITE = 6
_DROPPED_BELOW, _KEPT_ABOVE = 0.2, 0.45
_UNSURE_SHARES = (0, 0.05, 0.2, 1)


class Recorded:
    """The model's answer for one page."""

    blocks, page_type = (), None

    def score(self, layout, subject):
        chances, self.page_type = bundled_model().score(layout, subject)
        places = ((layout.slots[block.box], block.text) for block in layout.blocks)
        self.blocks = list(zip(places, chances, strict=True))
        return chances, self.page_type


class Shortcut:
    """Scores a block as the model scored its text, or else its slot, on the other pages.

    It asks the model if they disagree on more than a share of the page's words.
    """

    def __init__(self, others, unsure_share):
        self._share, self.has_skipped = unsure_share, False
        self._seen = defaultdict(list)
        for (slot, text), chance in (block for page in others for block in page.blocks):
            self._seen[slot].append(chance)
            self._seen[slot, text].append(chance)
        self._page_type = Counter(page.page_type for page in others).most_common(1)[0][0]

    def score(self, layout, subject):
        seen = [self._chances(layout.slots[block.box], block.text) for block in layout.blocks]
        is_sure = (max(each) < _DROPPED_BELOW or min(each) > _KEPT_ABOVE for each in seen)
        unsure = sum(size for size, sure in zip(layout.sizes, is_sure, strict=True) if not sure)
        if unsure > self._share * sum(layout.sizes):
            return bundled_model().score(layout, subject)
        self.has_skipped = True
        return [sum(each) / len(each) for each in seen], self._page_type

    def _chances(self, slot, text):
        same = self._seen[slot, text]
        return same if len(same) > 1 else self._seen[slot] or [0, 1]


def _markdown(page, model):
    return to_markdown(
        MainContent(page.content, page.subject, Template(), model).root, page.response.url
    )


def _trials(files):
    """Yield, for each page and share, whether it skipped, whether it differs, and its recall."""
    pages = [
        Page(RawResponse("http://a.test/", gzip.decompress(file.read_bytes()))) for file in files
    ]
    answers = [Recorded() for _ in pages]
    for page, own, usual in list(zip(pages, answers, map(_markdown, pages, answers), strict=True)):
        others = [each for each in answers if each.blocks and each is not own]
        for share in _UNSURE_SHARES if own.blocks and others else ():
            text = _markdown(page, shortcut := Shortcut(others, share))
            recall = score(markdown_words(text), markdown_words(usual))[1]
            yield share, shortcut.has_skipped, text != usual, 1 - recall


def _news_sites(folder):
    sites = defaultdict(list)
    with gzip.open(folder / "truth.jsonl.gz") as lines:
        for row in map(json.loads, lines):
            sites[row["site"]].append(folder / f"html/{row['id']}.html.gz")
    return [files for files in sites.values() if len(files) >= _A_SITE]


def template_shortcut():
    """Skipping the model where a site's other pages agree on each block"""
    if not (os.environ.get("NEWS") and os.environ.get("BOOKS")):
        print("  skipped: set NEWS and BOOKS")
        return
    shop = sorted(Path(os.environ["BOOKS"]).glob("html/*.html.gz"))[:60]
    for name, sites in (("news", _news_sites(Path(os.environ["NEWS"]))), ("shop", [shop])):
        trials = [trial for files in sites for trial in _trials(files)]
        for share in _UNSURE_SHARES:
            rows = [row for own, *row in trials if own == share]
            skipped, changed, lost = map(mean, zip(*rows, strict=True))
            print(
                f"  {name}, {len(rows)} pages, unsure of up to {share:.0%}: {skipped:.0%} skip it,"
                f" {changed:.0%} change, and {lost:.1%} of the words are lost"
            )
