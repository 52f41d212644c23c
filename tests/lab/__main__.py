"""Run the lab's cases, or those named, and print their table as Markdown.

Mistakes go to standard error, and make the exit status 1.
"""

import argparse
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.lab import installs, servers
from tests.lab.cases import CASES
from tests.lab.trial import crawl
from tests.support.crawling import OK, Workplace

COLUMNS = ("Program", "Case", "Verdicts", "Attempts by rung", "Requests", "Checks")
_AT_ONCE = 4  # As many as pytest's workers.


def with_version(package):
    pinned = installs.NPM | installs.PYPI
    return f"{package} {pinned.get(package) or servers.debian_version(package)}"


def tally(names):
    return ", ".join(f"{count} {name}" for name, count in Counter(names).most_common())


def short_verdict(line):
    verdict = line["final_access_outcome"]
    return "saved" if verdict["outcome"] == OK else f"`{verdict['reason']}`"


def cells(trial):
    lines = trial.out.lines
    return (
        ", ".join(map(with_version, trial.case.programs)),
        trial.case.description,
        tally(map(short_verdict, lines)),
        tally(f"`{attempt['strategy']}`" for line in lines for attempt in line["attempts"]),
        str(len(trial.requests)),
        tally(f"`{check['kind']}` (`{check['finding']}`)" for check in trial.checks),
    )


def row(cells):
    return f"| {' | '.join(cells)} |"


def main():
    by_name = {case.name: case for case in CASES}
    parser = argparse.ArgumentParser("python -m tests.lab", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help=", ".join(by_name))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the crawls")
    options = parser.parse_args()
    if unknown := set(options.names) - by_name.keys():
        parser.error(f"no such case: {', '.join(sorted(unknown))}")

    mistakes = []
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(_AT_ONCE) as pool:

        def run(name):
            folder = Path(options.keep or scratch).resolve() / name
            folder.mkdir(parents=True)
            return crawl(by_name[name], Workplace(folder))

        print(row(COLUMNS), "|---" * len(COLUMNS) + "|", sep="\n")
        for trial in pool.map(run, options.names or by_name):
            print(row(cells(trial)), flush=True)
            mistakes += [f"{trial.case.name}: {mistake}" for mistake in trial.mistakes()]
    sys.exit("\n".join(mistakes) or 0)


if __name__ == "__main__":
    main()
