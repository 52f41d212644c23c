"""Made-up postings, lists and pages about work, in the layouts of job boards and careers sites."""

import random
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import NamedTuple

import yaml

from training.saving import SEED

_LANGUAGES = ("en",) * 9 + ("de", "de", "de", "fr", "es", "nl", "pl", "it")
_SYLLABLES = re.findall("...", "bardelfinkorlummarnexorvpelquarivsoltanvelwinzenashbroclatre")
_NAME_WORDS = ("Harbour", "Blue Sky", "Bristol", "Open", "North", "Texas", "Data", "Care", "3D")
_CLASSES = {
    "title": "job-title title posting-headline jobTitle position-name page-title heading",
    "employer": "company company-name employer job-company org subtitle hiringOrganization",
    "place": "location job-location city jobLocation place meta-item",
    "other": "meta tag job-info detail badge department job-type posted category",
}
_UNKNOWN_PLACES = ("{town}", "{town}", "{town}, {town}", "{town} - RS", "{town} ({town})")
_MEANINGLESS = ("", "", "text-sm", "css-1x9", "mb-2 font-bold", "col", "item", "value")
_HEAD_TITLES = (
    *("{title} | {site}", "{title} - {site}", "{title}", "{site} - {title}", "{site}"),
    *("{title} {at} {employer}", "{title} {at} {employer} | {site}", "{employer} - {title}"),
    *("{title} - {employer} - {place} | {site}", "{title} {in_} {place} | {site}"),
    *("{title} - {place} - {site}", "{banner} | {site}", "{banner}: {title}", "{banner}"),
    *("{title} job {in_} {place} {at} {employer}", "{employer} hiring {title} {in_} {place}"),
    *("{title} | {place} | {employer}", "{title} @ {employer}", "{site} | {banner} | {title}"),
    *("Job Application for {title} at {employer}", "{title} (40912) | {site}"),
    *("{title} | {site}", "{title} - {site}", "{title}, {place} | {site}"),
    *("", "", "{banner} - {title} (88104)", "{title} - {fact} - {banner} - {site}", "{site}"),
    *("{title} - {place} - {site}", "{employer} - {title}", "{title} | {fact} | {site}"),
    *("{title} {banner} {at} {site}", "{title} {employer} {place}", "{title} - {employer}"),
    *("{banner} {title} {in_} {place} - {site}", "{banner} {title}, {employer}, {place}"),
    *("{employer} {title} {banner} - {site}", "{banner} | {title}"),
)
_LABELLED = (
    ("<dl>{}</dl>", "<dt>{label}</dt><dd{named}>{value}</dd>"),
    ("<table>{}</table>", "<tr><th>{label}</th><td{named}>{value}</td></tr>"),
    ("<table>{}</table>", "<tr><td>{label}:</td><td>{value}</td></tr>"),
    ("<ul>{}</ul>", "<li><strong>{label}:</strong> <span{named}>{value}</span></li>"),
    ("<div>{}</div>", "<p>{label}: {value}</p>"),
    ("<p>{}</p>", "<b>{label}</b>: {value}<br>"),
    ("<aside>{}</aside>", "<div><h3>{label}</h3><p>{value}</p></div>"),
)
_UNLABELLED = (
    ("<div>{}</div>", "<div{named}>{value}</div>"),
    ("<ul>{}</ul>", "<li{named}>{value}</li>"),
    ("<div>{}</div>", "<span{named}>{value}</span> "),
    ("<div>{}</div>", "<p{named}>{value}</p>"),
    ("<div>{}</div>", "<div><a{named} href=/find?q=1>{value}</a></div>"),
    ("<p>{}</p>", "{value} · "),
    ("<p>{}</p>", "{value} | "),
)


class WrittenPage(NamedTuple):
    url: str
    html: str
    values: dict[str, tuple[str, ...]] | None
    """Each field's right values. None for a page that is not one posting."""


def written_pages(postings: int, others: int) -> Iterator[WrittenPage]:
    texts = yaml.safe_load(Path(__file__).with_name("job_texts.yaml").read_text("utf-8"))
    dice = random.Random(SEED)
    for number in range(postings + others):
        site = _Site(dice, texts[dice.choice(_LANGUAGES)])
        others_of_site = [site.listing, site.listing, site.article, site.article, site.offer]
        yield site.posting() if number < postings else dice.choice(others_of_site)()


class _Site:
    """A board or an employer's own site, with one job."""

    def __init__(self, dice: random.Random, texts: dict[str, str]) -> None:
        self._dice, self._texts = dice, texts
        self._is_board, self._has_names = self._maybe(0.5), self._maybe(0.55)
        self._has_unknown_roles = self._maybe(0.3)
        self._title, self._employer, self._place = self._some_job()
        self._names_employer = self._maybe(0.6)
        if self._maybe(0.12):
            self._title += dice.choice([" - {}", " ({})", ", {}"]).format(self._place.split(",")[0])
        elif self._maybe(0.15):
            self._title += dice.choice([" / ", " - ", ", ", " "]) + self._pick("tails")
        self._at, self._in, self._about, jobs = texts["joints"].split("|")
        board = self._name() + dice.choice(
            ["", "", " Jobs", "jobs", ".com", ".co.uk", "Work", " Talent"]
        )
        own = self._employer + dice.choice(["", "", f" {jobs}", " Careers"])
        self._site = board if self._is_board else own

    def posting(self) -> WrittenPage:
        title, above = self._heading()
        if self._maybe(0.04):  # A script was to fill its title in.
            title, self._title = "", ""
        head = self._head_title()
        trail = self._trail() if self._maybe(0.3) else ""
        parts = [trail, above, title, self._controls(), self._facts(), self._description()]
        if self._maybe(0.2):
            parts[-2:] = reversed(parts[-2:])
        if self._maybe(0.1):
            towns = [self._place.split(",")[0], self._name(), self._name(), self._name()]
            links = "".join(f"<li><a href=/in/{_slug(x)}>{x}</a>" for x in sorted(towns))
            parts.insert(0, f"<ul>{links}</ul>")
        if self._maybe(0.85):
            parts.insert(self._dice.choice([0, 3, 5, 6, 6]), self._apply())
        if self._maybe(0.4):
            cards = self._cards(self._dice.randint(1, 6))
            others = f"<div><h2>{self._pick('others')}</h2>{cards}</div>"
            parts.insert(self._dice.choice([0, 9, 9, 9]), others)
        folder = self._dice.choice(["jobs", "job", "careers", "vacancy", "p", "o", "view"])
        if self._maybe(0.2):
            parts = [above, title, self._facts(most=1), self._plain(), self._apply()]
            pay = f"<p>{self._texts['pay']}</p>" * self._maybe(0.5)
            parts.insert(2, pay)
            folder = folder if pay else "jobs"
        if not self._is_board and self._maybe(0.25):  # An applicant-tracking system hosts it.
            folder = f"{_slug(self._employer)}/{folder}"
        slug = self._dice.choice(["48213", _slug(self._title), f"{_slug(self._title)}-771"])
        values = {
            "jobTitle": (self._title,),
            "hiringOrganization": (self._employer,),
            "jobLocation": (self._place,),
        }
        return self._page(f"{folder}/{slug}", head, "".join(parts), values)

    def listing(self) -> WrittenPage:
        heading = self._filled(self._pick("lists") if self._maybe(0.8) else "{name}")
        filters = "".join(f"<h4>{self._pick(kind)}</h4>" for kind in ("place_label", "controls"))
        parts = [filters * self._maybe(0.5), self._cards(self._dice.randint(2, 14))]
        if heading != self._title and self._maybe(0.4):
            parts.insert(0, self._description(most=1))
        path = self._dice.choice(["jobs", "careers", "search?q=1", f"jobs/{_slug(heading)}"])
        return self._page(path, f"{heading} | {self._site}", f"<h1>{heading}</h1>{''.join(parts)}")

    def article(self) -> WrittenPage:
        heading = self._filled(self._pick("articles"))
        cards = self._cards(3) * self._maybe(0.3)
        body = f"<h1>{heading}</h1>{self._description(most=2)}{self._apply() * self._maybe(0.3)}"
        folder = self._dice.choice(["blog", "careers", "career-advice", "news", "about"])
        return self._page(f"{folder}/{_slug(heading)}", f"{heading} | {self._site}", body + cards)

    def offer(self) -> WrittenPage:
        """Return a page of a course, an event or a person, which also has a place and a form."""
        heading = self._dice.choice([self._title, self._person(), f"{self._title} Level 2"])
        place = f"<p>{self._pick('place_label')}: {self._place}</p>" * self._maybe(0.6)
        section = f"<h2>{self._pick('sections')}</h2>" * self._maybe(0.5)
        body = (
            f"<h1>{heading}</h1>{place}{section}{self._plain()}{self._apply() * self._maybe(0.7)}"
        )
        body += "<button>Add to cart</button>" * self._maybe(0.2)
        folder = self._dice.choice(["courses", "study", "events", "people", "p", "services"])
        return self._page(f"{folder}/{_slug(heading)}", f"{heading} | {self._name()}", body)

    def _plain(self) -> str:
        """Return prose that has none of a posting's usual phrases."""
        return f"<p>{' '.join(self._name().lower() for _ in range(40))}.</p>"

    def _page(
        self, path: str, title: str, body: str, values: dict[str, tuple[str, ...]] | None = None
    ) -> WrittenPage:
        site, meta = escape(self._site), ""
        if self._maybe(0.3):
            social = self._dice.choice([title, self._title if values else title])
            meta = f'<meta property=og:title content="{escape(social)}">'
            meta += f'<meta property=og:site_name content="{site}">'
        logos = ["<a href=/>{}</a>", '<img src=/l.png alt="{} logo">', '<img src=/l.png alt="{}">']
        logos += ["<div class=logo>{}</div>", "", "<h1><a href=/>{}</a></h1>", "<h1>{}</h1>"]
        menu = "".join(f"<li><a href=/{_slug(x)}>{x}</a>" for x in self._several("menu", 6))
        if self._is_board and self._maybe(0.7):
            menu += "<li><a href=/hire>Post a job</a>"
        top, nav, foot = self._dice.choice([("header", "nav", "footer"), ("div", "div", "div")])
        header = f"<{top}>{self._dice.choice(logos).format(site)}<{nav}><ul>{menu}</ul></{nav}>"
        owner = site if self._is_board else escape(self._employer)
        notes = [f"© 2025 {owner}. All rights reserved.", f"Powered by {self._name()}", owner, ""]
        html = (
            f"<!doctype html><meta charset=utf-8><title>{escape(title)}</title>{meta}{header}"
            f"</{top}><div>{body}</div><{foot}>{self._dice.choice(notes)}</{foot}>"
        )
        return WrittenPage(f"https://{self._host()}/{path}", html, values)

    def _host(self) -> str:
        name = self._name() if self._maybe(0.15 if self._is_board else 0.4) else self._site
        return f"{self._dice.choice(['www', 'www', 'jobs'])}.{_slug(name.split()[0])}.invalid"

    def _head_title(self) -> str:
        shapes = ("{site}", "{banner} | {site}") if self._maybe(0.12) else _HEAD_TITLES
        return self._dice.choice(shapes).format(
            title=self._title,
            employer=self._employer,
            place=self._place,
            site=self._site,
            at=self._at,
            in_=self._in,
            fact=self._filled(self._pick("facts")).partition("=")[2],
            banner=self._pick("banners"),
        )

    def _heading(self) -> tuple[str, str]:
        """Return the title's markup, and what stands above it."""
        title, tag = (
            escape(self._title),
            self._dice.choice(["h1"] * 9 + ["h2", "h2", "h2", "h3", "div", "span"]),
        )
        banner = f"<h1>{self._pick('banners')}</h1>" * self._maybe(0.15 if tag == "h1" else 0.6)
        if banner and not self._is_board and self._maybe(0.25):
            banner = f"<h1>Careers at {escape(self._employer)}</h1>"
        if self._maybe(0.12):
            holder, row = self._dice.choice(_LABELLED)
            line = row.format(label=self._pick("title_label"), value=title, named="")
            return holder.format(line), banner or f"<h1>{self._pick('banners')}</h1>"
        if self._maybe(0.06):  # A small employer writes it into a sentence.
            opening = f"<p>{self._filled(self._pick('prose'))[:60]}</p>"
            return f"{opening}<p><strong>{title}</strong></p>", f"<h1>{self._pick('banners')}</h1>"
        if self._maybe(0.04):
            byline = f"<a href=/company/7>{escape(self._employer)}</a>"
            return f"<{tag}><span>{title}</span>{byline}</{tag}>", banner
        if self._maybe(0.06):
            title = title.replace(" ", " <br>", 1)
        if self._maybe(0.1):
            tail = self._dice.choice([f"({self._name()})", f"- {self._pick('controls')}", "- 8810"])
            title = f"<span>{title}</span> <span>{tail}</span>"
        elif self._maybe(0.12):
            tails = [f"<small>{self._place}</small>", f"{self._at} {escape(self._employer)}"]
            title += " " + self._dice.choice([*tails, f"<span>{self._pick('controls')}</span>"])
        return f"<{tag}{self._named('title')}>{title}</{tag}>", banner

    def _trail(self) -> str:
        middle = self._dice.choice([self._employer, self._place.split(",")[0], self._person()])
        steps = [*self._several("menu", 2), escape(middle), escape(self._title)]
        return f"<div class=breadcrumb>{' › '.join(f'<a href=/>{x}</a>' for x in steps)}</div>"

    def _facts(self, most: int = 5) -> str:
        is_labelled = self._maybe(0.5)
        holder, row = self._dice.choice(_LABELLED if is_labelled else _UNLABELLED)
        facts = [("other", *self._filled(x).split("=")) for x in self._several("facts", most)]
        if self._maybe(0.88):
            at = self._dice.choice([0, 0, self._dice.randint(0, len(facts))])
            place = self._place + " <a href=/map>View on map</a>" * self._maybe(0.08)
            facts.insert(at, ("place", self._pick("place_label"), place))
        byline = ""
        if self._maybe(0.85 if self._is_board else 0.15):
            if self._maybe(0.5):
                facts.insert(0, ("employer", self._pick("employer_label"), escape(self._employer)))
            else:
                byline = self._byline()
        rows = (row.format(label=x, value=y, named=self._named(kind)) for kind, x, y in facts)
        return byline + holder.format("".join(rows))

    def _byline(self) -> str:
        shapes = ["<a{0} href=/company/7>{1}</a>", "<div{0}>{1}</div>", "<h2{0}>{1}</h2>"]
        shapes += [f"<p{{0}}>{self._at} {{1}}</p>", "<p><a{0} href=/c7>{1}</a></p>"]
        shapes += ["<div data-testid=companyName><a href=/c/7>{1}</a></div>", "<span{0}>{1}</span>"]
        shapes += ['<img src=/c.png alt="Logo {1}"><p{0}>{1}</p>', "<button{0}>{1}</button>"]
        return self._dice.choice(shapes).format(self._named("employer"), escape(self._employer))

    def _description(self, most: int = 4) -> str:
        tag = self._dice.choice(["h2", "h3", "strong"])
        headings = self._several("sections", most) or [self._pick("sections")]
        if self._names_employer and self._maybe(0.4):
            headings.append(f"{self._about} {escape(self._employer)}")
        parts = [f"<p>{self._filled(self._pick('prose'))}</p>"]
        for heading in headings:
            parts.append(f"<{tag}>{heading}</{tag}><p>{self._filled(self._pick('prose'))}</p>")
        if self._maybe(0.5):
            words = self._filled(self._pick("prose")).split()
            lines = (self._dice.sample(words, 6) for _ in range(self._dice.randint(3, 60)))
            parts.append(f"<ul>{''.join('<li>' + ' '.join(x).capitalize() for x in lines)}</ul>")
        if self._maybe(0.3):
            subject = self._dice.choice([self._title, self._name(), self._person(), "Team Leaders"])
            parts.append(
                f"<p>{subject} is at the heart of what we do, on each day of the year.</p>"
            )
        if self._maybe(0.2):
            parts.append(f"<p>{self._person()}</p><p>{self._pick('titles')}</p>")
        return f"<div>{''.join(parts)}</div>"

    def _cards(self, count: int) -> str:
        tag, cards = self._dice.choice(["h2", "h3", "div"]), []
        named = [self._named(kind) for kind in ("title", "employer", "place")]
        more = self._dice.choice(["", "", self._apply(), f"<p>{self._pick('prose')[:90]}</p>"])
        fact = "<p>{}: {}</p>".format(*self._pick("facts").split("=")) * self._maybe(0.5)
        for number in range(count):
            title, employer, place = map(escape, self._some_job())
            cards.append(
                f"<li><{tag}{named[0]}><a href=/jobs/{number}>{title}</a></{tag}>"
                + f"<div{named[1]}>{employer}</div>" * self._is_board
                + f"<div{named[2]}>{place}</div>{fact}{more}</li>"
            )
        return f"<ul>{''.join(cards)}</ul>"

    def _apply(self) -> str:
        shapes = ["<a class=btn href=/apply>{}</a>", "<button>{}</button>", "<h2>{}</h2>"]
        return self._dice.choice(shapes).format(self._pick("apply"))

    def _controls(self) -> str:
        shape = self._dice.choice(["<a href=#>{}</a> ", "<div>{}</div>", "", ""])
        return "".join(map(shape.format, self._several("controls", 3)))

    def _named(self, kind: str) -> str:
        name = self._dice.choice(_CLASSES[kind].split() if self._has_names else _MEANINGLESS)
        return f' class="{name}"' if name else ""

    def _some_job(self) -> tuple[str, str, str]:
        name = " ".join(self._name() for _ in range(self._dice.choice([1, 1, 2])))
        if self._maybe(0.3):  # A name may be any word, or have a town's in it.
            word = self._dice.choice(_NAME_WORDS)
            name = self._dice.choice([word, f"{name} {word}", f"{word} {name}", name.upper()])
            name = self._dice.choice([name, name, name, f"{name}'s"])
        shape = self._dice.choice(_UNKNOWN_PLACES) if self._maybe(0.2) else self._pick("places")
        place = re.sub("{town}", lambda _: self._name(), shape)
        title = self._unknown_role() if self._has_unknown_roles else self._pick("titles")
        return title, (name + self._pick("forms")).strip(), place

    def _unknown_role(self) -> str:
        """Return a title in a language or a trade that the vocabulary lacks."""
        more = (self._name() for _ in range(self._dice.choice([0, 1, 1, 2, 3])))
        return " ".join([self._name(), *map(self._dice.choice([str.lower, str.title]), more)])

    def _filled(self, text: str) -> str:
        employer = self._employer if self._names_employer else "Our firm"
        job = {"title": self._title, "employer": employer, "place": self._place}
        return escape(text.format(**job, person=self._person(), name=self._name()), quote=False)

    def _person(self) -> str:
        return f"{self._name()} {self._name()}"

    def _name(self) -> str:
        return "".join(self._dice.sample(_SYLLABLES, self._dice.choice([2, 2, 3]))).title()

    def _pick(self, kind: str) -> str:
        return self._dice.choice(self._texts[kind].split("|"))

    def _several(self, kind: str, most: int) -> list[str]:
        choices = self._texts[kind].split("|")
        return self._dice.sample(choices, self._dice.randint(0, min(most, len(choices))))

    def _maybe(self, chance: float) -> bool:
        return self._dice.random() < chance


def _slug(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))
