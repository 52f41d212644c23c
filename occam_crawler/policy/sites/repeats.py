"""The same short text at many URLs of a site: a wall or a soft 404, whatever its words."""

from collections import defaultdict
from dataclasses import replace

from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

COPIES = 5
MAX_TEXTS = 2000
"""How many of a site's short texts are counted in memory."""

_MARKER = "site:same_text_at_many_urls"


def as_repeat(outcome: AccessOutcome) -> AccessOutcome:
    return replace(
        outcome,
        outcome=Outcome.SOFT_BLOCK,
        reason=Reason.REPEATED_TEXT,
        detected_markers=(_MARKER,),
        signals=(_MARKER,),
        confidence=None,
    )


class RepeatedTexts:
    """The short texts of one site, and where each was seen."""

    def __init__(self) -> None:
        self._places: dict[str, set[str]] = defaultdict(set)
        self.condemned: set[str] = set()
        self.is_complete = True
        """False once a text has been forgotten, after which the store has to be asked too."""

    def see(self, text: str, group: str) -> bool:
        """Count a page by its fingerprint and alias group. Say whether its text is a repeat."""
        if text not in self.condemned:
            self._places[text].add(group)
            if len(self._places[text]) >= COPIES:
                self.condemned.add(text)
                del self._places[text]
            elif len(self._places) > MAX_TEXTS:
                del self._places[next(iter(self._places))]
                self.is_complete = False
        return text in self.condemned
