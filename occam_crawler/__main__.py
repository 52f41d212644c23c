"""The `occam` command: `scrapy` with this project's settings, in any folder."""

import os
import sys

from occam_crawler.memory import tune_memory


def main() -> None:
    tune_memory()  # Before the imports, which would set off many collections.
    from scrapy.cmdline import execute

    os.environ["SCRAPY_SETTINGS_MODULE"] = "occam_crawler.settings"
    execute(["occam", *sys.argv[1:]])


if __name__ == "__main__":
    main()
