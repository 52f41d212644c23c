"""Rebuild the models that choose a record's values, from the sites that are not held out."""

import argparse
from importlib import import_module

from training.records.pages import add_folder_options, all_pages

_STEPS = ("prices", "names", "stock", "jobs", "lists")
"""Each is a module with `rebuild(pages)`, which also prints its cross-validated scores."""


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.records", description=__doc__)
    add_folder_options(parser)
    parser.add_argument("--only", choices=_STEPS, nargs="+", default=_STEPS)
    options = parser.parse_args()
    pages = [page for page in all_pages(options) if not page.is_held_out]
    for step in options.only:
        import_module(f"training.records.{step}").rebuild(pages)


if __name__ == "__main__":
    main()
