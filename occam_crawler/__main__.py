"""The `occam` command: `scrapy` with this project's settings, in any folder."""

import os
import sys

from scrapy.cmdline import execute


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "occam_crawler.settings"
    execute(["occam", *sys.argv[1:]])


if __name__ == "__main__":
    main()
