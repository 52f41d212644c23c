"""What the crawler calls itself."""

NAME = "occam_crawler"
VERSION = "0.2.0"
USER_AGENT = f"{NAME}/{VERSION}"
