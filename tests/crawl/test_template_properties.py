"""On sites with any mix of shared and unshared blocks, what tells pages apart is kept."""

import random
from dataclasses import dataclass

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler import judge_page
from tests.support.pages import anchors, document, prose

MARKUPS = (
    "<p>{}</p>",
    "<div>{}</div>",
    "<div class=note><p>{}</p></div>",
    "<div class=helpful><p>{}</p></div>",
    "<div class=promo><p>{}</p></div>",
    "<section><h2>More</h2><p>{}</p></section>",
    "<ul><li>{}</li><li>Steel</li></ul>",
    "<table><tr><th>Kind<td>{}<tr><th>Made of<td>Steel</table>",
    "<blockquote>{}</blockquote>",
    "<aside><p>{}</p></aside>",
)


@dataclass
class Block:
    sentence: str
    markup: str
    pages: set[int]


class Shop:
    """Like pages, each with some text of its own, and blocks that any number of them share."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.pages = range(chance.randint(3, 11))
        self.blocks = [self._shared((seed, n)) for n in range(chance.randint(4, 9))]
        for page in self.pages:
            words = chance.choice((12, 60, 150))
            own = Block(_sentence((seed, "own", page), words), "<p>{}</p>", {page})
            self.blocks.insert(chance.randint(0, len(self.blocks)), own)
        self.blocks.insert(0, Block(_sentence(seed, 70), "<p>{}</p>", set(self.pages)))
        self.shared = [block for block in self.blocks[1:] if len(block.pages) != 1]

    def _shared(self, seed):
        chance, count = self.chance, len(self.pages)
        having = chance.choice((0, 3, count - 1, count, chance.randint(2, count)))
        sentence = _sentence(seed, chance.choice((1, 3, 12, 40)))
        return Block(sentence, chance.choice(MARKUPS), set(chance.sample(self.pages, having)))

    def html(self, page):
        text = "".join(b.markup.format(b.sentence) for b in self.blocks if page in b.pages)
        menu = f"<nav><ul>{anchors(f'/{n}' for n in self.pages)}</ul></nav>"
        return document(f"Item {page}", f"{menu}<main><h1>Item {page}</h1>{text}</main>")

    def routes(self):
        return {f"/{page}": self.html(page) for page in self.pages}

    def kept_alone(self):
        """Return each page with each sentence that it keeps when it is read alone."""
        texts = {n: judge_page(self.html(n), "http://a.test/").markdown for n in self.pages}
        return {(n, b.sentence) for b in self.blocks for n in b.pages if b.sentence in texts[n]}

    def edit(self):
        """Let some pages, or all, gain or lose a block. Return those pages."""
        block = self.chance.choice(self.shared)
        count = self.chance.choice((1, 3, len(self.pages)))
        edited = set(self.chance.sample(self.pages, count))
        block.pages ^= edited
        return edited


def _sentence(seed, words):
    return f"{prose(seed, words)[:-1]} no {random.Random(str(seed)).randrange(10**5, 10**6)}."


def assert_keeps_what_tells_pages_apart(shop, site, out):
    on_all = {block.sentence for block in shop.blocks if len(block.pages) == len(shop.pages)}
    texts = {page: out.markdown(site.url(f"/{page}")) for page in shop.pages}
    lost = {sentence for page, sentence in shop.kept_alone() if sentence not in texts[page]}
    assert lost <= on_all - {shop.blocks[0].sentence}


@pytest.mark.parametrize("seeds", [range(5), pytest.param(range(5, 25), marks=pytest.mark.slow)])
@ensureDeferred
async def test_what_tells_pages_apart_is_kept_and_its_coming_or_going_is_a_change(
    web, place, seeds
):
    shops = list(map(Shop, seeds))
    sites = [web(shop.routes(), f"127.0.0.{n}") for n, shop in enumerate(shops, 1)]
    out = await place.crawl([site.url("/0") for site in sites], backend_policy="http")
    edited = set()
    for shop, site in zip(shops, sites, strict=True):
        assert_keeps_what_tells_pages_apart(shop, site, out)
        edited |= {site.url(f"/{page}") for page in shop.edit()}
        site.routes |= shop.routes()

    await place.refresh(out)
    out.assert_sound()
    changes = {line["url"]: line["change"] for line in out.jsonl("changes.jsonl")}
    assert changes == dict.fromkeys(edited, "changed")
    for shop, site in zip(shops, sites, strict=True):
        assert_keeps_what_tells_pages_apart(shop, site, out)
