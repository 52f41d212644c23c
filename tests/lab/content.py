"""What the lab's real pages say. Each ends with a token that no other page has."""

import json
from zlib import crc32

from tests.support import pages


def token(path):
    return f"Tern{crc32(path.encode()):08x}"


def article(path, links=(), paragraphs=6):
    """Return a page's data, with 60 words in each paragraph before the one with its token."""
    name = path.strip("/").removesuffix(".html").replace("/", " ") or "the harbour"
    text = [pages.prose((path, n)) for n in range(paragraphs)]
    text.append(f"The ferry {token(path)} leaves the north quay at nine, and is back by noon.")
    return {"title": f"About {name}", "paragraphs": text, "links": list(links)}


def site(paths, dead_links=(), paragraphs=6):
    """Return the data of a home page and of the pages that it links to, by path."""
    home = article("/", [*paths, *dead_links], paragraphs)
    return {"/": home} | {path: article(path, paragraphs=paragraphs) for path in paths}


def as_html(articles, head=""):
    def document(data):
        text = "".join(f"<p>{paragraph}</p>" for paragraph in data["paragraphs"])
        body = f"<h1>{data['title']}</h1>{text}<ul>{pages.anchors(data['links'])}</ul>"
        return pages.document(data["title"], f"<main>{body}</main>", head)

    return {path: document(data) for path, data in articles.items()}


def as_api(articles):
    """Return the files from which an app fetches each page's data, as /api/tides.json."""
    return {f"/api{path}.json": json.dumps(data) for path, data in articles.items()}
