"""A page's diff, as text and in the structure that Firecrawl's clients read."""

import re
from typing import Any

from occam_crawler.corpus.diffs import diff_of

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


def git_diff(before: str, after: str, url: str) -> dict[str, Any]:
    text = diff_of(before, after, url)
    chunks: list[dict[str, Any]] = []
    old = new = 0
    for line in text.split("\n")[2:-1]:
        if hunk := _HUNK.fullmatch(line):
            old, new = map(int, hunk.groups())
            chunks.append({"content": line, "changes": []})
            continue
        chunks[-1]["changes"].append({**_change(line[0], old, new), "content": line})
        old += line[0] != "+"
        new += line[0] != "-"
    return {"text": text, "json": {"files": [{"from": url, "to": url, "chunks": chunks}]}}


def _change(sign: str, old: int, new: int) -> dict[str, Any]:
    if sign == "+":
        return {"type": "add", "add": True, "ln": new}
    if sign == "-":
        return {"type": "del", "del": True, "ln": old}
    return {"type": "normal", "normal": True, "ln1": old, "ln2": new}
