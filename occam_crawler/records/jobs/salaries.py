"""A job's salary. Its amounts, currency and period always come from one statement of it."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from turbohtml import Text

from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.element_names import words_of_element
from occam_crawler.page.prices import NUMBER, price_spans
from occam_crawler.page.texts import clean, line_of, parent_of, short_text
from occam_crawler.page.visible import VisiblePage
from occam_crawler.page.words import fold
from occam_crawler.records.jobs import job_words
from occam_crawler.records.schema import Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import decimal_text
from occam_crawler.records.values.currencies import currency_of, sign_in

_THOUSANDS = re.compile(rf"({NUMBER.pattern})(?<!\b401) ?[kK]\b")
"""401k is a pension plan."""
_TO = r"(?:,-)? ?(?:[-–—~]|to|and|bis|und|à|et|a|y|tot|en|do) ?"
_UPPER_END = re.compile(rf"{_TO}(?:[A-Z]{{0,3}} ?[^\w\s(]? ?)({NUMBER.pattern})(?![\d%]| ?%)")
_LOWER_END = re.compile(rf"(?<![\d.,])({NUMBER.pattern}){_TO}$")
_RATE_BEFORE_UPPER_END = re.compile(r" ?(?:/ ?|per |an? )[a-z]+(?= ?(?:[-–—]|to) ?\D{1,3}\d)")
_COUNTED = re.compile(
    r"(?i) ?(?:\(?k\b|(?:hours?|hrs|days|weeks|months?|years|stunden|tage|heures|jours|horas"
    r"|días|uur|dagen)\b)"
)
"""After a number, these make it a count of hours or holidays. A rate has "per" before them."""
_CODE = re.compile(r" ?\(?(USD|CAD|AUD|NZD|SGD|HKD|MXN)\b")
_SHIFT = re.compile(r"(?i)\bday(?= shift| off)")
_MILLIONS = re.compile(r"(?i) ?(m|mm|bn?|million|billion|mio|mrd)\b")
_END_OF_CLAUSE = re.compile(r"[\d;|•·+]|\. [A-Z]|\b(?:plus|with|and|for|working|full|part|paid)\b")
_END_OF_SENTENCE = re.compile(r"[.!?] (?=[A-Z])|[;|•·]")
_BLOCKS = ", ".join(BLOCK_TAGS)
_OF_OTHER_PAGES = "a[href]:not([href^='#']), select"
# These bounds were set by judgement, and not fitted to any pages.
_A_PARAGRAPH, _A_SENTENCE, _A_LINE, _A_CLAUSE = 1200, 200, 80, 30
"""In characters."""
_TIMES_FOR_ANOTHER_PERIOD = 8
_UNDER_THE_TITLE = 25
"""The texts after a title that may be its facts, which need no label."""


class Salary(NamedTuple):
    low: Decimal | None
    high: Decimal | None
    period: str | None
    currency: Found | None
    evidence: str

    @property
    def fields(self) -> FoundFields:
        values = {
            "baseSalary": self.low and decimal_text(self.low),
            "baseSalaryMax": self.high and decimal_text(self.high),
            "salaryPeriod": self.period,
        }
        found = {name: first([Found(value, self.evidence)]) for name, value in values.items()}
        return {**found, "currency": self.currency}


def one_salary(declared: Salary | None, shown: Salary | None) -> FoundFields:
    """Return the fields of one of two statements, and never the amounts of both.

    The shown one wins if it contradicts the declared one. A rate for another period does not.
    """
    if declared is None or shown is None:
        only = declared or shown
        return only.fields if only else {}
    if _are_for_other_periods(declared, shown):
        return declared.fields
    if {shown.low, shown.high} - {None} <= {declared.low, declared.high}:
        currency = declared.currency or shown.currency
        return declared._replace(period=declared.period or shown.period, currency=currency).fields
    if shown.low == declared.low:
        shown = shown._replace(period=shown.period or declared.period)
    return shown._replace(currency=shown.currency or declared.currency).fields


def _are_for_other_periods(declared: Salary, shown: Salary) -> bool:
    """Where a period is not said, it shows in the size: a year has 12 months."""
    if not declared.period:
        return False
    if shown.period:
        return declared.period != shown.period
    less, more = sorted(each.low or each.high or Decimal(0) for each in (declared, shown))
    return 0 < _TIMES_FOR_ANOTHER_PERIOD * less <= more


def shown_salary(page: ScrapedPage, visible: VisiblePage, title_at: int) -> Salary | None:
    """Return the first amount that is called pay, or else a rate or range under the title."""
    unlabelled = None
    for node, line in _lines_with_money(visible):
        at = visible.places[node]
        label = _label_of(visible, at, line)
        if salary := salary_in(page, f"{label} {line}".strip(), needs_name=True):
            return salary
        if unlabelled is None and len(line) <= _A_LINE and 0 <= at - title_at <= _UNDER_THE_TITLE:
            unlabelled = _evident_salary(page, node, line)
    return unlabelled


def _lines_with_money(visible: VisiblePage) -> Iterator[tuple[Text, str]]:
    seen = set()
    for node in visible.numeric:
        block = parent_of(node).closest(_BLOCKS)
        is_one_line = block and not block.select_one(f"{_BLOCKS}, br")
        holder = block if block and is_one_line and short_text(block, _A_PARAGRAPH) else node
        if holder not in seen and not parent_of(node).closest(_OF_OTHER_PAGES):
            seen.add(holder)
            line = line_of(holder)
            if any(price_spans(_in_full(line))) and not visible.is_elsewhere(parent_of(node)):
                yield node, line


def _label_of(visible: VisiblePage, at: int, line: str) -> str:
    """Return the short text before a line if it names pay, as a table's header may."""
    texts = (clean(each) for each in reversed(visible.strings[max(0, at - 3) : at]))
    before = next((text for text in texts if text not in line and text != ":"), "")
    is_label = len(before) <= _A_CLAUSE and not NUMBER.search(before)
    return before if is_label and job_words.PAY.are_in(before) else ""


def _evident_salary(page: ScrapedPage, node: Text, line: str) -> Salary | None:
    salary = salary_in(page, line)
    is_named = job_words.PAY.are_in(" ".join(words_of_element(parent_of(node))))
    return salary if salary and (is_named or salary.period or salary.high) else None


def salary_in(page: ScrapedPage, line: str, *, needs_name: bool = False) -> Salary | None:
    """Read a text such as "£30k - 35k a year". A bonus, or an amount without a currency, is none.

    With `needs_name`, a word such as "salary" has to come before the amount in its sentence.
    """
    text = _in_full(line)
    for start, end in price_spans(text):
        before = _END_OF_SENTENCE.split(text[max(0, start - _A_SENTENCE) : start])[-1]
        if needs_name and not job_words.PAY.are_in(before):
            continue
        salary = _salary_at(page, before, text[start:end], text[end : end + _A_SENTENCE])
        if salary:
            said = line if len(line) <= _A_LINE else f"{before}{text[start:end]}"[-_A_LINE:]
            return salary._replace(evidence=f"shown as {said!r}")
    return None


def _salary_at(page: ScrapedPage, before: str, price: str, after: str) -> Salary | None:
    """Read an amount with the other end of its range, and the period in the words next to them."""
    upper = _upper_end(page, price, after)
    lower = None if upper else _LOWER_END.search(before)
    rest = after[upper.end() :] if upper else after
    lead = before[: lower.start()] if lower else before
    clause = _END_OF_CLAUSE.split(rest, maxsplit=1)[0][:_A_CLAUSE]
    if _MILLIONS.match(rest) or _is_other_money(lead, clause):
        return None
    ends = [lower and f"${lower[1]}", price, upper and f"${upper[1]}"]
    low, high = _range_of([page.values.price(each) for each in ends if each], lead)
    code = _CODE.match(rest)
    currency = currency_of(code[1] if code else sign_in(price), page.url, page.language)
    period = period_in(_SHIFT.sub("", clause)) or _period_before(lead)
    return Salary(low, high, period, currency, "") if low or high else None


def _upper_end(page: ScrapedPage, price: str, after: str) -> re.Match[str] | None:
    """Find the end of the range that a price starts. "£30,000 - 37 hours a week" has none."""
    rate = _RATE_BEFORE_UPPER_END.match(after)
    upper = _UPPER_END.match(after, rate.end() if rate else 0)
    if upper is None:
        return None
    if _COUNTED.match(after, upper.end()) and not any(price_spans(upper[0])):
        return None
    high = page.values.price(f"${upper[1]}")
    return upper if high and high >= (page.values.price(price) or 0) else None


def _range_of(ends: list[Decimal | None], lead: str) -> tuple[Decimal | None, Decimal | None]:
    """Return the least and the most. "30 - 35,000" starts at 30,000, and "up to" has no start."""
    low, high = ends[0], ends[-1]
    if not (low and high) or high <= low:
        is_most = job_words.UP_TO.are_in(" ".join(lead.split()[-2:]))
        return (None, low) if is_most else (low, None)
    is_short_for_thousands = 100 * low < high and 1000 * low <= high
    return (1000 * low if is_short_for_thousands else low), high


def _is_other_money(lead: str, clause: str) -> bool:
    """Say whether the nearest word that names an amount makes it a bonus, a budget or the like."""
    after_pay = job_words.PAY.pattern.split(fold(lead))[-1]
    is_average = job_words.OTHER_MONEY.are_in(" ".join(lead.split()[-3:]))
    next_words = re.split(r"[,(&]|\binc", clause, maxsplit=1)[0]
    return is_average or job_words.OTHER_MONEY.are_in(f"{after_pay[-2 * _A_CLAUSE :]} {next_words}")


def _period_before(lead: str) -> str | None:
    """Read "Hourly rate:" and "Salary per year", but not "37 hours a week, salary"."""
    clause = re.split(r"\d[^,)]*", lead)[-1]
    return period_in(re.sub(r"(?i)\b(an|day|ora)\b(?! rate)", "", clause))


def period_in(text: str) -> str | None:
    """Return the first period that a text names. "An hour" is English, and "par an" French."""
    words = re.sub(r"(?<!par )(?<!/)(?<!/ )\ban (?=\w)", "", fold(text))
    matches = ((period.pattern.search(words), period.kind) for period in job_words.PERIODS)
    return min(((found.start(), kind) for found, kind in matches if found), default=(0, None))[1]


def _in_full(text: str) -> str:
    """Write "32.5k" as "32500"."""

    def in_full(found: re.Match[str]) -> str:
        number = found[1].replace(",", ".")
        return f"{Decimal(number) * 1000:.0f}" if re.fullmatch(r"\d+(\.\d\d?)?", number) else number

    return _THOUSANDS.sub(in_full, text)
