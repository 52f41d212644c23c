"""The command line of `python -m training`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

MANUALS = (
    "debian-handbook",
    "ghc-doc",
    "libcommons-lang3-java-doc",
    "libjsoncpp-doc",
    "octave-doc",
)
_STEPS = ("words", "content", "verdict", "scores")
_NOT_TRAINED_ON = "pages to score; no model learns from them, but rules were tuned on half"


def read_options(description: str, arguments: Sequence[str] | None = None) -> argparse.Namespace:
    """Exit with a message unless the chosen steps have all that they learn from."""
    parser = argparse.ArgumentParser("python -m training", description=description)
    parser.add_argument("--wcxb", type=Path, required=True, help="as training.convert writes it")
    parser.add_argument("--crawled", type=Path, required=True, help="the pages of crawled.tsv")
    parser.add_argument("--notices", type=Path, help="those of notices.tsv")
    parser.add_argument("--pages", type=Path, nargs="+", default=[], help="those of captured.tsv")
    parser.add_argument("--news", type=Path, help=_NOT_TRAINED_ON)
    parser.add_argument("--products", type=Path, help=_NOT_TRAINED_ON)
    parser.add_argument("--manuals", type=Path, default="/usr/share/doc", help=", ".join(MANUALS))
    parser.add_argument("--only", choices=_STEPS, nargs="+", default=_STEPS)
    options = parser.parse_args(arguments)
    needed = [options.wcxb, options.crawled, *options.pages, options.news, options.products]
    if "verdict" in options.only:
        if not (options.notices and options.pages):
            parser.error("the verdict step needs --notices and --pages. Use --only to leave it out")
        needed += [options.notices, *(options.manuals / name for name in MANUALS)]
    for folder in filter(None, needed):
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    return options
