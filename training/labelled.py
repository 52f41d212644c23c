"""Folders of real pages, each with a labels.tsv whose columns include `file` and `label`."""

import csv
import gzip
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.markers import Wall
from training.wcxb import site_name

_OTHER_NAMES = {"content": None, "server_error": Wall.ERROR}
_CRAWLED_LABELS = Path(__file__).with_name("labels") / "crawled.tsv"


@dataclass(frozen=True)
class LabelledPage:
    path: Path
    kind: Wall | None
    site: str

    def page(self) -> Page:
        body = self.path.read_bytes()
        body = gzip.decompress(body) if self.path.suffix == ".gz" else body
        return Page(
            RawResponse("http://saved.invalid/", body, headers={"content-type": "text/html"})
        )


def labelled_pages(folders: Iterable[Path]) -> list[LabelledPage]:
    """A page's site is the name that it was saved under, in the column `path` if there is one."""
    pages = []
    for folder in folders:
        with (folder / "labels.tsv").open(encoding="utf-8") as labels:
            for row in csv.DictReader(labels, delimiter="\t"):
                label, name = row["label"], Path(row.get("path") or row["file"]).name
                site = name.lower().removeprefix("www.").replace("_", ".").partition(".")[0]
                pages.append(LabelledPage(folder / row["file"], _kind(label), site))
    return pages


def crawled_pages(folder: Path) -> list[LabelledPage]:
    """Return the pages that labels/crawled.tsv is sure of. `folder` has them, and sources.tsv."""
    with _CRAWLED_LABELS.open(encoding="utf-8") as file:
        labels = {row["file"]: row["label"] for row in csv.DictReader(file, delimiter="\t")}
    with (folder / "sources.tsv").open(encoding="utf-8") as file:
        return [
            LabelledPage(folder / row["file"], _kind(label), site_name(row["site"]) or row["repo"])
            for row in csv.DictReader(file, delimiter="\t")
            if (label := labels[row["file"]]) != "unsure"
        ]


def _kind(label: str) -> Wall | None:
    return _OTHER_NAMES[label] if label in _OTHER_NAMES else Wall(label)
