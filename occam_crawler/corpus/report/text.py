"""Tables and URL histories for a terminal."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import TextIOWrapper
from math import floor
from typing import Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from occam_crawler.corpus.diffs import equal_start
from occam_crawler.corpus.fill_rates import FillRates
from occam_crawler.corpus.report.changes import Changes
from occam_crawler.corpus.report.checks import Checks
from occam_crawler.corpus.report.cuts import Cuts
from occam_crawler.corpus.report.held_back import HeldBack
from occam_crawler.corpus.report.metrics import Report, Tally, is_left_out, label, ratio
from occam_crawler.corpus.report.origins import Origins
from occam_crawler.corpus.report.pages import CapturedPage
from occam_crawler.masking import mask_urls
from occam_crawler.messages import plural
from occam_crawler.page.words import printable
from occam_crawler.policy.attempts import AttemptJson, DecisionJson, OutcomeJson
from occam_crawler.store.lines import ManifestLine, SiteSummary
from occam_crawler.urls.scope import Filter

PLAYBOOK_LINES = 40
_PIPE_WIDTH = 400
_SEEDS_SHOWN, _PAGES_SHOWN, _SITES_SHOWN, _ROWS_SHOWN = 5, 5, 50, 20
_CHANGES_SHOWN, _EDITS_SHOWN, _EDIT_LENGTH = 20, 4, 100
_RATES = (
    "access_effective_success_rate",
    "soft_block_rate",
    "hard_block_rate",
    "challenge_clear_rate",
    "manual_queue_rate",
)


class Screen:
    """Prints crawled text as text: no markup in it is read, and no control character is passed."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self.console = Console(file=stream, markup=False, highlight=False, emoji=False)
        if isinstance(self.console.file, TextIOWrapper):
            self.console.file.reconfigure(errors="replace")
        if not self.console.is_terminal:
            self.console.width = _PIPE_WIDTH

    def say(self, text: str = "", style: str | None = None) -> None:
        self.console.print(mask_urls(printable(text)), style=style, soft_wrap=True)

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        rows = list(rows)
        for index, column in enumerate(columns):
            is_number = all(isinstance(row[index], int) for row in rows)
            table.add_column(column, justify="right" if is_number else "left", overflow="fold")
        for row in rows:
            table.add_row(*(Text(mask_urls(printable(str(cell)))) for cell in row))
        self.console.print(table)


def counts(counted: Mapping[Any, int], separator: str = "\n") -> str:
    return separator.join(f"{number} {name}" for name, number in counted.items()) or "-"


def percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.1%}"


def as_confidence(confidence: float | None) -> str:
    """Round down, so that only a certainty is shown as 1."""
    return "-" if confidence is None else f"{floor(confidence * 1000 + 1e-6) / 1000:.3f}"


def as_share(rate: float) -> str:
    """Round so that only all is 100%, and only none is 0%."""
    return percent(rate if rate in (0, 1) else min(max(rate, 0.001), 0.999)).replace(".0%", "%")


def show_fill_rates(screen: Screen, fill_rates: FillRates) -> None:
    rates = fill_rates.to_json()
    if filled := [f"{name} {as_share(rate)}" for name, rate in rates.items() if rate]:
        screen.say(f"Fill rates: {', '.join(filled)}.")
    if empty := [name for name, rate in rates.items() if not rate]:
        screen.say(f"Found in no record (0%): {', '.join(empty)}.")


def show_checks_in_brief(screen: Screen, checks: Checks) -> None:
    found = ", ".join(f"{group.count:,} {group.finding}" for group in checks.groups)
    details = f" Found: {found}. The report explains each." if found else ""
    screen.say(checks.overview() + details)


def show_sites(screen: Screen, summaries: Sequence[SiteSummary]) -> None:
    screen.table(
        ("Site", "Captured", "Failed", "Rungs used"),
        (
            (s["site"], s["captured"], counts(_failures(s)), counts(s["rung_counts"]))
            for s in summaries
        ),
    )
    screen.say()


def show_cuts(screen: Screen, cuts: Cuts) -> None:
    for sentence in cuts.sentences():
        screen.say(sentence, "yellow")


def show_filtered(screen: Screen, filtered: Mapping[str, int], exact_paths: Sequence[str]) -> None:
    """Say how many of the sites' own links were not followed, and why."""
    if own := {why: number for why, number in filtered.items() if why != Filter.OFFSITE}:
        screen.say(f"Links not followed: {counts(own, ', ')}.")
    if Filter.NOT_ALLOWED not in own:
        return
    for path in exact_paths:
        wider = f"{path.rstrip('/')}/**"
        screen.say(f"allow_paths: {path} matches one page. For all below it, use {wider}", "yellow")


def show_held_back(screen: Screen, held_back: HeldBack) -> None:
    for sentence in held_back.sentences():
        screen.say(f"{sentence}\n", "bold yellow")


def show_changes(screen: Screen, changes: Changes) -> None:
    for each in changes.shown[:_CHANGES_SHOWN]:
        screen.say(f"  {each.line['change']:12}{each.line['url']}")
        edits = [text for text in each.diff() if text.startswith(("+", "-")) and text[1:].strip()]
        for text in _where_they_differ(edits[:_EDITS_SHOWN]):
            screen.say(f"      {text}", "green" if text.startswith("+") else "red")
        for text in each.fields()[:_EDITS_SHOWN]:
            screen.say(f"      {text}")
        if each.line["diff_path"]:
            screen.say(f"      {each.line['diff_path']}", "dim")
    if (more := sum(changes.counts.values()) - _CHANGES_SHOWN) > 0:
        screen.say(f"  and {more} more, in changes.jsonl")


def _where_they_differ(edits: Sequence[str]) -> Iterator[str]:
    """Shorten a diff's lines. A paragraph is one line, and may have changed near its end."""
    for text in edits:
        others = (other[1:] for other in edits if other[0] != text[0])
        alike = max((equal_start(text[1:], other) for other in others), default=0)
        start = max(0, alike - _EDIT_LENGTH // 3) if len(text) > _EDIT_LENGTH else 0
        rest = text[1 + start :]
        cut = "…" if len(rest) > _EDIT_LENGTH else ""
        yield f"{text[0]} {'…' if start else ''}{rest[:_EDIT_LENGTH]}{cut}"


def _failures(summary: SiteSummary) -> dict[str, int]:
    return {name: urls for name, urls in summary["failure_counts"].items() if not is_left_out(name)}


def show_report(screen: Screen, report: Report, data: Mapping[str, Any]) -> None:
    """Print a report. `data` is its JSON."""
    _show_origins(screen, report.origins)
    show_held_back(screen, report.held_back)
    _show_figures(screen, report, data)
    if report.fill_rates.records:
        screen.say(f"\n{plural(report.fill_rates.records, 'record')}", "bold")
        show_fill_rates(screen, report.fill_rates)
    _show_checks(screen, report.checks)
    if report.cuts.kept or report.filtered.keys() - {Filter.OFFSITE}:
        screen.say("\nWhat was left out", "bold")
        show_cuts(screen, report.cuts)
        show_filtered(screen, report.filtered, ())
    _show_remedies(screen, report)
    _show_pages(screen, report)
    _show_outcomes(screen, report)
    _show_failures(screen, data)
    if changes := data["change_counts"]:
        screen.say(f"\nThe last refresh found: {counts(changes, ', ')}", "bold")
        show_changes(screen, report.changes)
    if report.workers:
        screen.say()
        screen.table(("Worker", "Pages held"), data["pages_by_worker"].items())
    if data["suggested_playbooks"]:
        screen.say("\n# To save attempts, add this to the file that OCCAM_PLAYBOOKS names:", "bold")
        lines = data["suggested_playbooks"].splitlines()
        screen.say("\n".join(lines[:PLAYBOOK_LINES]))
        if len(lines) > PLAYBOOK_LINES:
            screen.say("# --json has the rest, under suggested_playbooks.")


def _show_origins(screen: Screen, origins: Origins) -> None:
    more = origins.seed_count - _SEEDS_SHOWN
    rest = f" and {more:,} more" if more > 0 else ""
    screen.say(f"Seeds: {', '.join(origins.seeds[:_SEEDS_SHOWN]) or '-'}{rest}")
    screen.say(f"Fetched: {origins.period()}\n")


def _show_checks(screen: Screen, checks: Checks) -> None:
    screen.say("\nChecks", "bold")
    screen.say(checks.overview())
    for group in checks.groups:
        more = f" and {group.count - 1:,} more" if group.count > 1 else ""
        screen.say(f"  {group.kind}: {group.meaning}")
        screen.say(f"      {group.listed[0][1]}{more}", "dim")


def _show_remedies(screen: Screen, report: Report) -> None:
    remedies = report.remedies.in_order()
    if remedies:
        screen.say("\nWhat failed, and what to do", "bold")
    for each in remedies:
        where = f"such as {each.example}" if each.urls > 1 else each.example
        screen.say(f"  {each.failure}: {plural(each.urls, 'URL')}, {where}")
        screen.say(f"      {each.remedy}", "yellow" if each.needs_person else "dim")


def _show_pages(screen: Screen, report: Report) -> None:
    least_certain = report.pages.least_certain()[:_PAGES_SHOWN]
    if least_certain:
        screen.say("\nThe least certain successes", "bold")
    for page, _ in least_certain:
        _show_page(screen, page)
    captured = report.total.captured
    if captured > len(least_certain):
        screen.say("\nCaptured pages", "bold")
        for page in report.pages.listed[:_PAGES_SHOWN]:
            _show_page(screen, page)
    if captured > _PAGES_SHOWN:
        screen.say(
            f"manifest.jsonl lists all {captured:,}. To search them, open report.html or run "
            "`scrapy search DIR WORDS`."
        )


def _show_page(screen: Screen, page: CapturedPage) -> None:
    facts = plural(page.words, "word")
    if page.confidence is not None:
        facts = f"confidence {as_confidence(page.confidence)}, {facts}"
    screen.say(f"  {page.url} ({facts}) {page.title}".rstrip())
    if saved := page.markdown:
        folder = saved.holding_folder()
        place = folder / saved.path if folder else f"{saved.path} on {saved.worker}"
        screen.say(f"      {place}", "dim")


def _show_figures(screen: Screen, report: Report, data: Mapping[str, Any]) -> None:
    attempts = data["average_attempts_per_success"]
    captured = f"{data['captured']} of {data['counted_urls']} that count, {data['urls']} in all"
    if report.cuts.urls_past_limits:
        captured += f"; {report.cuts.urls_past_limits} more found and not fetched"
    climbs = {f"x {steps}": urls for steps, urls in data["escalation_distribution"].items()}
    screen.table(
        ("Figure", "Value"),
        (
            ("captured", captured),
            *((name, percent(data[name])) for name in _RATES),
            ("average_attempts_per_success", "-" if attempts is None else f"{attempts:.2f}"),
            ("escalation_distribution (URLs x climbs)", counts(climbs, ", ")),
        ),
    )


def _show_outcomes(screen: Screen, report: Report) -> None:
    _show_tallies(screen, "Domain", report.worst_sites(_SITES_SHOWN))
    if len(report.sites) > _SITES_SHOWN:
        screen.say(f"These have most failures. --json has all {len(report.sites):,} sites.")
    _show_tallies(screen, "Tier", report.tiers.items())


def _show_tallies(screen: Screen, heading: str, tallies: Iterable[tuple[object, Tally]]) -> None:
    screen.say()
    screen.table(
        (heading, "Success", "Outcomes"),
        (
            (str(key), percent(ratio(tally.captured, tally.counted)), counts(tally.outcomes))
            for key, tally in tallies
        ),
    )


def _show_failures(screen: Screen, data: Mapping[str, Any]) -> None:
    failing = data["domains_with_repeated_terminal_failures"]
    tables = {
        ("Top block markers", "URLs"): [
            (m["marker"], m["urls"]) for m in data["top_block_markers"]
        ],
        ("Repeated terminal failures", "URLs"): [
            (d["domain"], counts(d["outcomes"])) for d in failing
        ],
        ("Dead link", "Linked from"): [
            (d["url"], d["referrer"] or "-") for d in data["dead_links"]
        ],
    }
    for columns, rows in tables.items():
        if rows:
            screen.say()
            screen.table(columns, rows[:_ROWS_SHOWN])
        if len(rows) > _ROWS_SHOWN:
            screen.say(f"--json has {len(rows) - _ROWS_SHOWN:,} more.")


def show_attempts(screen: Screen, attempts: Sequence[AttemptJson]) -> None:
    for attempt in attempts:
        verdict, decision = attempt["outcome"], attempt["decision"]
        status = f"status {verdict['http_status']}" if verdict["http_status"] else "no response"
        screen.say(
            f"  {attempt['attempt_index']}. {attempt['source'] or attempt['strategy']}: "
            f"{label(verdict)} ({status}, {attempt['duration_ms']} ms, at {attempt['started_at']})"
        )
        details = {
            "markers": "; ".join(verdict["detected_markers"]),
            "decided by": explanation(verdict),
            "error": attempt["capture_error"],
            "evidence": attempt["evidence_path"],
            "decision": decision and _decision(decision),
        }
        for name, text in details.items():
            if text:
                screen.say(f"     {name}: {text}")


def explanation(verdict: OutcomeJson) -> str:
    """Return the signals that decided a verdict, with its confidence."""
    signals = "; ".join(verdict.get("signals", ()))
    return signals and f"{signals} (confidence {verdict.get('confidence') or 0:.2f})"


def show_story(screen: Screen, line: ManifestLine) -> None:
    screen.say(line.url, "bold")
    show_attempts(screen, line.attempts)
    screen.say(f"  Result: {label(line.final_access_outcome)} on {line.backend}")
    if line.final_url != line.url:
        screen.say(f"  Final URL: {line.final_url}")
    if line.referrer:
        screen.say(f"  Linked from {line.referrer}")
    if good := line.last_good:
        screen.say(f"  Its last good copy, of {good['fetched_at']}, is {good['markdown_path']}")
    if line.markdown_path:
        holder = f" on {line.worker}" if line.worker else ""
        screen.say(f"  Saved as {line.markdown_path}{holder}")


def _decision(decision: DecisionJson) -> str:
    rung, delay = decision["next_strategy"], decision["delay_seconds"]
    wait = f" after {delay:g} s" if delay else ""
    step = f" on {rung}{wait}" if rung else ""
    return f"{decision['action']}{step}, because: {decision['cause']}"
