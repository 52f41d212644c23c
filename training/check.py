"""Check by hash that some folders hold the labelled pages, and name the source of any other.

It exits with 1 if a page is missing. A missing page's line has its repository, commit and path.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from training.labelled import LABELS, files_by_hash, hash_of, read_sources


def check(folders: Sequence[Path], label_files: Sequence[Path]) -> bool:
    """Print the pages that are missing, and say whether none is."""
    found, is_whole = files_by_hash(folders), True
    for file in label_files:
        labels = read_sources(file)
        missing = [row for row in labels if row.sha256 not in found]
        for row in missing:
            print(row.repository, row.commit, row.path, sep="\t")
        print(f"{file.name}: {len(labels) - len(missing)} of {len(labels)} pages", file=sys.stderr)
        is_whole = is_whole and not missing
    return is_whole


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.check", description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", metavar="DIR", help="searched to any depth")
    parser.add_argument("--labels", type=Path, nargs="+", help="instead of all in training/labels")
    parser.add_argument("--hash", action="store_true", help="print the hashes of the files given")
    options = parser.parse_args()
    for path in options.paths:
        if not (path.is_file() if options.hash else path.is_dir()):
            parser.error(f"{path} is not a {'file' if options.hash else 'folder'}")
    try:
        if options.hash:
            print(*(f"{hash_of(path)}\t{path}" for path in options.paths), sep="\n")
        elif not check(options.paths, options.labels or sorted(LABELS.rglob("*.tsv"))):
            sys.exit(1)
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
