"""Rebuild the bundled models, and print their scores on pages that they have not seen.

The models are first trained without the held-out sites and texts, and scored on those. Then they
are trained on everything, and left in the package.
"""

import argparse

import torch

from occam_crawler.markdown.content_model import LEGEND, ContentModel
from occam_crawler.models import load_model
from training import content, content_scores, examples, scores, verdict, verdict_scores, words
from training.judged import Judged
from training.labelled import CAPTURED, CRAWLED, NOTICES, LabelledPage, labelled_pages
from training.options import MANUALS, read_options
from training.prose import honest_lines
from training.saving import save_model
from training.texts import WrittenText, written_texts
from training.verdict_data import Part, split
from training.wcxb import FOLDS, Sample, fold_of, samples


def rebuild_content(pages: list[Sample], crawled: list[LabelledPage]) -> None:
    found = [each for page in pages for each in examples.annotated(page)]
    found += [each for page in crawled for each in examples.agreed(page)]
    models = {
        fold: ContentModel(content.train([each for each in found if fold_of(each.site) != fold]))
        for fold in range(FOLDS)
    }
    content_scores.report_wcxb(pages, models)
    save_model("content", content.train(found), LEGEND)


def rebuild_verdict(
    pages: list[Sample], crawled: list[LabelledPage], options: argparse.Namespace
) -> None:
    notices = labelled_pages(NOTICES, [options.notices])
    whole = Part([*crawled, *notices], pages, [options.manuals / name for name in MANUALS])
    kept, held = split(whole, labelled_pages(CAPTURED, options.pages))
    texts, vectors = written_texts(), load_model("words")
    lines = honest_lines(kept.samples, options.manuals / "debian-handbook/html")

    def train(texts: list[WrittenText], saved: list[Judged]) -> None:
        for name, arrays in verdict.train(vectors, texts, saved, lines).items():
            save_model(name, arrays, verdict.LEGENDS[name])

    seen = kept.judged()
    train([text for text in texts if text.fold], seen)
    verdict_scores.report(held, [text for text in texts if not text.fold], seen)
    train(texts, [*seen, *held.judged()])


def main() -> None:
    options = read_options(__doc__)
    torch.set_num_threads(1)  # So that the sums come out the same on any number of cores.
    pages, crawled = samples(options.wcxb), labelled_pages(CRAWLED, [options.crawled])
    print(f"{len(pages)} pages of WCXB, and {len(crawled)} crawled pages")
    if "words" in options.only:
        own = (f"{text.title} {text.text}" for text in written_texts() if text.fold)
        save_model("words", words.distil(own))
    if "content" in options.only:
        rebuild_content(pages, crawled)
    if "verdict" in options.only:
        rebuild_verdict(pages, crawled, options)
    if "scores" in options.only:
        scores.report_metadata([each for each in pages if not each.fold])
        if options.news:
            content_scores.report_news(options.news)
        if options.products:
            content_scores.report_prices(options.products)


if __name__ == "__main__":
    main()
