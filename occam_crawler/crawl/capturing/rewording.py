"""Telling a site that has reworded its furniture from one whose pages have changed.

One page cannot show which it is. So the page is `changed`, and its capture notes what would have to
be true of the rest of the site for that to be taken back at the end of the pass.
"""

from collections.abc import Sequence

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.corpus.stored import Corpus
from occam_crawler.markdown.comparison import without_noise
from occam_crawler.markdown.templates.outline import LINKS, MARGIN, TRIMMING, Outline, OutlineItem
from occam_crawler.markdown.templates.template import Template
from occam_crawler.markdown.text_hashes import text_hash
from occam_crawler.page.ticking import steady_line, steady_lines
from occam_crawler.store.captures import Rewording, StoredEntry
from occam_crawler.store.history import Amendment
from occam_crawler.store.lines import Change


def rewording_of(
    old: PageAnalysis, new: PageAnalysis, template: Template, changed_at: str | None
) -> Rewording | None:
    """Return what a page has in the place of site-wide furniture that its Markdown left out.

    Return None if it has gained or lost a part, or if other left-out text differs.
    """
    before, after = _parts(old, template), _parts(new, template)
    if len(before) != len(after) or _set_aside(old, template) != _set_aside(new, template):
        return None
    keys = []
    for (was, old_text), (part, text) in zip(before, after, strict=True):
        if was.key == part.key or old_text == text:
            continue
        is_furniture = was.flags & (TRIMMING | MARGIN) and was.key in template.everywhere
        if old_text is None or not is_furniture or was.slot != part.slot:
            return None
        keys.append(part.key)
    if not keys:
        return None
    return Rewording(keys=keys, markdown=_hash(old.markdown or ""), changed_at=changed_at)


async def take_back_changes(
    corpus: Corpus, pages: Sequence[StoredEntry], everywhere: set[int]
) -> None:
    """Call a page unchanged if every page has its new parts, and its Markdown is as it was."""
    amendments = []
    for stored in pages:
        rewording = _undecided(corpus, stored)
        if not (rewording and everywhere.issuperset(rewording["keys"])):
            continue
        if _hash(await corpus.markdown(stored) or "") == rewording["markdown"]:
            same = {"change": Change.UNCHANGED.value, "changed_at": rewording["changed_at"]}
            entry = stored.entry.with_saved(**same).with_capture(rewording=None, is_unsent=True)
            amendments.append(Amendment(stored, entry))
    await corpus.history.amend(amendments)


def _undecided(corpus: Corpus, stored: StoredEntry) -> Rewording | None:
    if not (stored.is_of_latest_pass and stored.entry.capture):
        return None
    line = stored.entry.line
    is_ours = line.change == Change.CHANGED and line.worker == corpus.worker
    return stored.entry.capture.rewording if is_ours else None


def _parts(analysis: PageAnalysis, template: Template) -> list[tuple[OutlineItem, str | None]]:
    """Return a page's parts but for links, each with its steady text if it is left out."""
    if not analysis.outline:
        return []
    outline = Outline.load(analysis.outline)
    places = template.edits(outline).left_out(outline)
    texts = dict(zip(places, map(steady_line, analysis.left_out), strict=False))
    return [(part, texts.get(n)) for n, part in enumerate(outline.items) if not part.flags & LINKS]


def _set_aside(analysis: PageAnalysis, template: Template) -> list[str]:
    """Return the left-out texts that come after those of the outline's parts."""
    outline = Outline.load(analysis.outline) if analysis.outline else Outline([])
    return steady_lines(analysis.left_out[len(template.edits(outline).left_out(outline)) :])


def _hash(markdown: str) -> str:
    return text_hash(without_noise(markdown))[:24]
