"""Scoring the main content, on pages alone and as sites, beside Trafilatura."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import trafilatura

from occam_crawler.markdown.content_model import ContentModel
from occam_crawler.markdown.extractor import Extractor
from occam_crawler.markdown.main_content import MainContent
from occam_crawler.markdown.rendering import to_markdown
from occam_crawler.markdown.templates.from_outlines import (
    LEAST_PAGES,
    completed,
    learn_template,
    on_all,
)
from occam_crawler.markdown.templates.template import Template
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from training.wcxb import Sample, fold_of, markdown_words, score, words_of

_A_SITE = 6
_NUMBER = re.compile(r"\d+(?:[., ']\d{3}(?!\d))*(?:[.,]\d\d?(?!\d))?")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")


def report_wcxb(samples: Iterable[Sample], models: Mapping[int, ContentModel]) -> None:
    """`models` has, for each fold, one that has not seen it."""
    rows = defaultdict(list)
    for sample in samples:
        page, truth = sample.page(), words_of(sample.text)
        main = MainContent(page.content, page.subject, Template(), models[sample.fold])
        ours = score(markdown_words(to_markdown(main.root, page.response.url)), truth)
        row = [*ours, _peer(page, truth), main.page_type is sample.page_type]
        for group in (sample.kind, f"fold {sample.fold}", "all"):
            rows[group].append(row)
    _show("WCXB: pages, precision, recall, F1, Trafilatura's F1, right page_type", rows)


def report_news(folder: Path) -> None:
    """The rules were tuned on half of the sites. No model has seen any."""
    rows = defaultdict(list)
    for site, pages in news_sites(folder).items():
        half = "held out" if fold_of(site, 2) else "tuned on"
        outlines = list(filter(None, (Extractor(page).main.outline for page, _ in pages)))
        template = learn_template(outlines)
        if len(outlines) >= LEAST_PAGES:
            template = completed(template, on_all(outlines))
        for page, truth in pages:
            peer = _peer(page, truth)
            alone = [*score(markdown_words(Extractor(page).markdown), truth), peer]
            rows[f"{half}, alone"].append(alone)
            if len(pages) >= _A_SITE:
                text = Extractor(page, template.dump()).markdown
                rows[f"{half}, large sites alone"].append(alone)
                rows[f"{half}, large sites"].append([*score(markdown_words(text), truth), peer])
    _show("News: pages, precision, recall, F1, Trafilatura's F1", rows)


def report_prices(folder: Path) -> None:
    rows = defaultdict(list)
    for number, page, prices in priced_pages(folder):
        if shows(page.content.text + " " + page.content.boilerplate_text, prices):
            texts = (
                _LINK_TARGET.sub("]", Extractor(page).markdown),
                trafilatura.extract(page.response.body) or "",
            )
            half = "held out" if number % 2 else "tuned on"
            rows[half].append([shows(text, prices) for text in texts])
    _show("Products that show their price: pages, share that keep it, Trafilatura's share", rows)


def news_sites(folder: Path) -> dict[str, list[tuple[Page, list[str]]]]:
    sites = defaultdict(list)
    with gzip.open(folder / "truth.jsonl.gz") as lines:
        for row in map(json.loads, lines):
            page = _page(folder, row["id"], f"http://{row['site']}/{row['id']}")
            sites[row["site"]].append((page, words_of(row["main_content"])))
    return sites


def priced_pages(folder: Path) -> Iterator[tuple[int, Page, set[Decimal]]]:
    for row in map(json.loads, (folder / "truth.jsonl").read_text("utf-8").splitlines()):
        if prices := set(map(Decimal, row.get("price", ()))):
            yield row["id"], _page(folder, row["id"], row["url"]), prices


def shows(text: str, prices: set[Decimal]) -> bool:
    """Say whether a text has one of some amounts, by any country's separators."""
    for number in _NUMBER.findall(" ".join(text.replace("\\", "").split())):
        whole, cents = re.fullmatch(r"(.*?)(?:[.,](\d\d?))?", number).groups("0")
        if Decimal(f"{re.sub(r'[^0-9]', '', whole)}.{cents}") in prices:
            return True
    return False


def _page(folder: Path, number: int, url: str) -> Page:
    body = gzip.decompress((folder / f"html/{number}.html.gz").read_bytes())
    return Page(RawResponse(url, body, headers={"content-type": "text/html; charset=utf-8"}))


def _peer(page: Page, truth: Sequence[str]) -> float:
    return score(words_of(trafilatura.extract(page.response.body) or ""), truth)[2]


def _show(title: str, rows: Mapping[str, list[Any]]) -> None:
    print(title)
    for group, scores in sorted(rows.items()):
        print(f"  {group:28}{len(scores):5}", *(f"{mean:.3f}" for mean in np.mean(scores, 0)))
