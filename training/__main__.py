"""Rebuild the bundled models, and print their scores on pages that they have not seen.

The models are first trained without the held-out sites and texts, and scored on those. Then they
are trained on everything, and left in the package.
"""

import argparse
from pathlib import Path

import torch

from occam_crawler.access.extraction.pruning import ContentModel
from occam_crawler.access.models import load_model
from training import content, scores, verdict, words
from training.labelled import labelled_pages
from training.prose import honest_lines
from training.saving import save_model
from training.texts import written_texts
from training.wcxb import FOLDS, Sample, fold_of, samples

_STEPS = ("words", "content", "verdict", "metadata")


def rebuild_content(pages: list[Sample]) -> None:
    examples = [(each.fold, found) for each in pages if (found := content.example_of(each))]
    models = {
        fold: ContentModel(content.train([each for own, each in examples if own != fold]))
        for fold in range(FOLDS)
    }
    scores.report_content(pages, models)
    save_model("content", content.train([each for _, each in examples]))


def rebuild_verdict(pages: list[Sample], options: argparse.Namespace) -> None:
    tuned, others = labelled_pages(options.tuned_pages), labelled_pages(options.pages)
    sites = {each.site for each in tuned}
    unseen = [each for each in others if each.site not in sites and fold_of(each.site, 2) == 0]
    seen = tuned + [each for each in others if each not in unseen]
    texts, vectors = written_texts(), load_model("words")
    kept, held = [each for each in pages if each.fold], [each for each in pages if not each.fold]
    real, lines = list(verdict.real_pages(seen, kept)), honest_lines(kept, options.handbook)

    def train(*data: object) -> None:
        for name, arrays in verdict.train(vectors, *data, lines)[0].items():
            save_model(name, arrays)

    train([text for text in texts if text.fold], real)
    scores.report_verdicts(unseen, held, [text for text in texts if not text.fold])
    train(texts, [*real, *verdict.real_pages(unseen, held)])


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("--wcxb", type=Path, required=True, help="truth.jsonl.gz and html/")
    parser.add_argument("--pages", type=Path, nargs="+", default=[], help="labelled pages")
    parser.add_argument(
        "--tuned-pages", type=Path, nargs="+", default=[], help="those that the rules were tuned on"
    )
    parser.add_argument("--handbook", type=Path, default="/usr/share/doc/debian-handbook/html")
    parser.add_argument("--only", choices=_STEPS, nargs="+", default=_STEPS)
    options = parser.parse_args()
    needed = [options.wcxb, *options.pages, *options.tuned_pages]
    for folder in needed + [options.handbook] * ("verdict" in options.only):
        if not folder.is_dir():
            parser.error(f"{folder} is no folder")
    torch.set_num_threads(1)  # So that the sums come out the same on any number of cores.
    pages = samples(options.wcxb)
    if "words" in options.only:
        own = (f"{text.title} {text.text}" for text in written_texts() if text.fold)
        save_model("words", words.distil(own))
    if "content" in options.only:
        rebuild_content(pages)
    if "verdict" in options.only:
        rebuild_verdict(pages, options)
    if "metadata" in options.only:
        scores.report_metadata([each for each in pages if not each.fold])


if __name__ == "__main__":
    main()
