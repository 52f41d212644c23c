"""The real pages with known verdicts, and the one split by site that holds for all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from occam_crawler.page.page import Page
from training.judged import Judged, judged, manual_pages
from training.labelled import LabelledPage
from training.wcxb import Sample, fold_of, score, words_of


@dataclass(frozen=True)
class Part:
    labelled: Sequence[LabelledPage]
    samples: Sequence[Sample]
    manuals: Sequence[Path] = ()

    def real_samples(self) -> Iterator[tuple[Sample, Page]]:
        """Some of WCXB's pages are walls or shells, though annotated as the real page."""
        for sample in self.samples:
            page = sample.page()
            if sample.text and score(words_of(page.content.text), words_of(sample.text))[1] > 0.5:
                yield sample, page

    def judged(self) -> list[Judged]:
        return [
            *(judged(each.masked_page(), each.site, each.kind) for each in self.labelled),
            *(judged(page, sample.site, None) for sample, page in self.real_samples()),
            *(page for manual in self.manuals for page in manual_pages(manual)),
        ]


def split(whole: Part, captured: Sequence[LabelledPage]) -> tuple[Part, Part]:
    """Return the part to train on, and the quarter of the sites that is held out.

    The rules were written for the `captured` pages, so their sites are never held out. Nor is a
    page whose site is unknown, and which has its repository's name instead.
    """
    studied = {each.site for each in captured}

    def is_held(site: str) -> bool:
        return fold_of(site, 4) == 1 and site not in studied and "/" not in site

    kept = Part(
        [*captured, *(each for each in whole.labelled if not is_held(each.site))],
        [each for each in whole.samples if not is_held(each.site)],
        whole.manuals,
    )
    held = Part(
        [each for each in whole.labelled if is_held(each.site)],
        [each for each in whole.samples if is_held(each.site)],
    )
    return kept, held
