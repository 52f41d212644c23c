"""The model-written walls and honest look-alikes in texts/, a file for each language.

A line is `TITLE | TEXT` or only a text, and is of the kind that the last `[kind]` line names.
"""

from dataclasses import dataclass
from pathlib import Path

from occam_crawler.verdict.markers import Wall
from training.wcxb import fold_of


@dataclass(frozen=True)
class WrittenText:
    language: str
    kind: Wall | None
    title: str
    text: str

    @property
    def fold(self) -> int:
        return fold_of(self.text)


def written_texts() -> list[WrittenText]:
    texts, kind = [], None
    for path in sorted(Path(__file__).with_name("texts").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("["):
                kind = None if line == "[content]" else Wall(line.strip("[]"))
            elif line:
                title, _, text = line.rpartition(" | ")
                texts.append(WrittenText(path.stem, kind, title, text))
    return texts
