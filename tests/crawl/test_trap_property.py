"""On generated sites, every page with text of its own is exported, and the crawl ends."""

import random
from functools import partial

import pytest
from pytest_twisted import ensureDeferred

from tests.crawl.test_traps import exported
from tests.support import mazes, pages

MAX_PAGES = 900
ADDRESSES = (
    "/{name}.php?id={n}",
    "/{name}?cat=1&item={n}&lang=en",
    "/{name}?title=T{n}&action=info",
    "/{name}?oldid={n}&title=x",
    "/{name}?page={n}",
    "/{name}/{n}",
    "/{name}/2021/{n}/",
    "/index.php?view={name}&year=20{n:02}",
)
NO_DETAILS = "Details are to follow."
EXTRAS = ("ref={}", "sort=k{}", "print={}", "replytocom={}", "currency=c{}")


class Site:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pages, self.routes, self.entrances, self.own_texts = {}, {}, [], []
        for name in ("staff", "parts", "films"):
            self.add_group(name)
        self.random.choice([self.add_shop, self.add_calendar, self.add_endless_pager])()
        self.routes |= {"/": pages.distinct("home", links=self.entrances), "*": self.serve}

    def serve(self, hit):
        return self.pages[hit.path]

    def add_group(self, name):
        """Add pages of one kind, which the front page lists or which each lead to the next."""
        pick = self.random.choice
        address, is_chain = pick(ADDRESSES), self.random.random() < 0.3
        paths = [address.format(name=name, n=n) for n in range(1, self.random.randint(5, 13))]
        heads = [pick(["", mazes.NOINDEX, mazes.canonical("/"), mazes.canonical(paths[0])])]
        heads += [""] * pick([0, 1])
        extras, own_share = self.random.sample(EXTRAS, pick([0, 1, 2])), pick([0.3, 0.7, 1])
        for n, path in enumerate(paths):
            views = [path + "&?"["?" not in path] + extra.format(n) for extra in extras]
            links = views + paths[n + 1 : n + 2] * is_chain
            title, fact = self.text_of(name, own_share)
            self.pages[path] = mazes.short(title, fact, links=links, head=pick(heads))
            # One short text at many paths is taken for a wall, whose links are not followed.
            may_be_wall = fact == NO_DETAILS and "?" not in path
            for view in views:
                has_note = self.random.random() < 0.1 and not may_be_wall
                more = self.own_text("Note {}.") if has_note else ""
                self.pages[view] = mazes.short(title, fact, more, links=links, head=pick(heads))
        self.entrances += paths[:1] if is_chain else paths

    def text_of(self, name, own_share):
        """Return a title and a line, of which one may be the page's alone."""
        if self.random.random() > own_share:
            return name, NO_DETAILS
        return self.random.choice(
            [
                lambda: (self.own_text("Model {}"), "In stock."),
                lambda: (name, self.own_text("{} volts")),
                lambda: (name, self.own_text("${}.50")),
                lambda: (name, self.own_text(pages.prose(self.random.random(), 9)[:-1] + " {}.")),
            ]
        )()

    def own_text(self, pattern):
        self.own_texts.append(pattern.format(5000 + len(self.own_texts)))
        return self.own_texts[-1]

    def add_shop(self):
        head = self.random.choice(["", mazes.NOINDEX, mazes.canonical("/shop")])
        kind = {name: self.random.random() < 0.5 for name in ("keeps_page", "counts")}
        self.routes |= {"/shop": partial(mazes.shop, products=20, head=head, **kind)}
        self.routes |= {"/item": mazes.item}
        self.own_texts += [pages.prose((f"Rope {n}", 0)) for n in range(20)]
        self.entrances.append("/shop")

    def add_calendar(self):
        events = {(2030, self.random.randint(1, 12)): self.own_text("Race {} is on.")}
        routes, first = mazes.calendar_routes(self.random.choice([*mazes.CALENDAR_URLS]), events)
        self.routes |= routes
        self.entrances.append(first)

    def add_endless_pager(self):
        def page(hit):
            number = int(mazes.query(hit).get("page", 1))
            fact = texts.get(number, "Nothing was found.")
            return mazes.short(f"News, page {number}", fact, links=[f"/news?page={number + 1}"])

        texts = {n: self.own_text("Story {} is out.") for n in self.random.sample(range(1, 12), 3)}
        self.routes["/news"] = page
        self.entrances.append("/news")


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))]
)
@ensureDeferred
async def test_every_page_with_text_of_its_own_is_exported_and_the_crawl_ends(web, place, seed):
    made = Site(seed)
    site = web(made.routes)
    out = await place.crawl(site.url(), max_pages=MAX_PAGES)
    text = "".join(map(out.markdown, exported(out)))
    assert [own for own in made.own_texts if own not in text] == []
    assert len(out.lines) < len(made.pages) + 100
    assert out.site(site.host)["limit_reached"] is None
