"""The data that an app's shell embeds, which its scripts often remove once they have drawn it."""

import re
from html import escape

import turbohtml

_JSON_START = re.compile(r"""\s*(\{\s*"|\[\s*[{\["\d])""")
_END_OF_BODY = re.compile(r"(?i)(</body>\s*)?(</html>\s*)?$")


def with_embedded_data(rendered: str, shell: str) -> str:
    """Return a rendered page, followed by the shell's scripts and JSON that it no longer has."""
    kept = set(_data_in(turbohtml.parse(rendered)))
    lost = [markup for markup in _data_in(turbohtml.parse(shell)) if markup not in kept]
    if not lost:
        return rendered
    end = _END_OF_BODY.search(rendered, max(0, len(rendered) - 100))
    assert end
    return f"{rendered[: end.start()]}<div hidden>{''.join(lost)}</div>{end[0]}"


def _data_in(document: turbohtml.Document) -> list[str]:
    """Return the markup of each element that holds data, without any elements inside it."""
    found = []
    for element in document.select("*"):
        attributes = {name: element.attr(name) or "" for name in element.attrs}
        text = "" if element.select_one("*") else element.text
        if element.tag == "script" and text.strip():
            inside = text
        elif _JSON_START.match(text):
            inside = escape(text, quote=False)
        elif any(map(_JSON_START.match, attributes.values())):
            inside = ""
        else:
            continue
        start = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
        found.append(f"<{element.tag}{start}>{inside}</{element.tag}>")
    return found
