"""The vocabulary of job postings, which job_words.yaml lists by kind."""

import re
from functools import cache, cached_property
from importlib.resources import files

import yaml

from occam_crawler.page.words import fold


class Phrases:
    """One kind of phrase. Its pattern is compiled on first use."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def are_in(self, text: str) -> bool:
        return self.pattern.search(fold(text)) is not None

    def match(self, text: str) -> bool:
        """Say whether a whole text is one of the phrases."""
        return self.pattern.fullmatch(fold(text)) is not None

    def found_in(self, text: str) -> list[str]:
        return self.pattern.findall(fold(text))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """It matches text in lower case, and tries the longest phrase first."""
        phrases = sorted(_lists()[self.kind].split(", "), key=len, reverse=True)
        starts = "|".join(_pattern_of(each) for each in phrases if not each.startswith("*"))
        within = [_pattern_of(each) for each in phrases if each.startswith("*")]
        return re.compile("|".join([rf"(?<!\w)(?:{starts})", *within]))


def _pattern_of(phrase: str) -> str:
    return re.escape(phrase.strip("*")) + (r"\w*" if phrase.endswith("*") else r"(?!\w)")


@cache
def _lists() -> dict[str, str]:
    text = files("occam_crawler.records.jobs").joinpath("job_words.yaml").read_text("utf-8")
    lists: dict[str, str] = yaml.safe_load(text)
    return lists


JOBS = Phrases("jobs")
MANY_JOBS = Phrases("many_jobs")
OTHER_JOBS = Phrases("other_jobs")
POSTING_FOLDER = Phrases("posting_folder")
OTHER_FOLDER = Phrases("other_folder")
BUYING = Phrases("buying")
BOARD = Phrases("board")
SECTION = Phrases("section")
HIRING = Phrases("hiring")
EDITORIAL = Phrases("editorial")
ROLE = Phrases("role")
CONTROL = Phrases("control")
FIELD_OF_WORK = Phrases("field_of_work")
LEGAL_FORM = Phrases("legal_form")
REMOTE = Phrases("remote")
PLACE = Phrases("place")
EMPLOYMENT_TYPE = Phrases("employment_type")
TITLE_LABEL = Phrases("title_label")
EMPLOYER_LABEL = Phrases("employer_label")
PLACE_LABEL = Phrases("place_label")
TYPE_LABEL = Phrases("type_label")
POSTED_LABEL = Phrases("posted_label")
CLOSING_LABEL = Phrases("closing_label")
ID_LABEL = Phrases("id_label")
PAY = Phrases("pay")
OTHER_MONEY = Phrases("other_money")
UP_TO = Phrases("up_to")
APPLY = Phrases("apply")
PERIODS = tuple(map(Phrases, ("hourly", "daily", "weekly", "monthly", "yearly")))
