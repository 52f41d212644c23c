"""Sites whose URLs multiply: shops with filters, calendars, and pages under parameters."""

import calendar
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support import pages

FILTERS = {
    "colour": "red blue green sand",
    "size": "s m l xl",
    "sort": "new price",
    "brand": "acme brio coil",
}
NOINDEX = "<meta name=robots content=noindex>"


def query(hit):
    return dict(parse_qsl(urlsplit(hit.path).query))


def canonical(url):
    return f'<link rel=canonical href="{url}">'


def short(title, *lines, links=(), head=""):
    """A page with a few facts under the site's usual paragraph, and its links in a menu."""
    facts = "".join(f"<p>{line}</p>" for line in (pages.PROSE, *lines))
    body = f"<nav>{pages.anchors(links)}</nav><main><h1>{title}</h1>{facts}</main>"
    return pages.document(title, body, head)


def shop(hit, *, products=48, head="", keeps_page=False, counts=False):
    """Eight products to a page, and filters that combine without end."""
    chosen, path = query(hit), urlsplit(hit.path).path
    page = int(chosen.pop("page", 1))
    matches = [
        n
        for n in range(products)
        if all(hash_of(n, name, value) % 3 for name, value in chosen.items() if name != "sort")
    ][:: -1 if chosen.get("sort") == "price" else 1]
    cards = "".join(
        f"<li><a href=/item?id={n}>Rope {n}</a> ${n}.50" for n in matches[8 * page - 8 : 8 * page]
    )
    kept = chosen | ({"page": page} if keeps_page and page > 1 else {})
    links = [kept | {name: v} for name, values in FILTERS.items() for v in values.split()]
    links += [chosen | {"page": page + 1}] * (8 * page < len(matches))
    menu = pages.anchors(f"{path}?{urlencode(each)}" for each in links)
    title = f"Rope {' '.join(chosen.values())}"
    count = f"<p>Showing {len(matches)} products</p>" * counts
    main = f"<main><h1>{title}</h1>{count}<ul>{cards}</ul></main>"
    return pages.document(title, f"<nav>{menu}</nav>{main}", head)


def hash_of(*parts):
    return sum(n * byte for n, byte in enumerate(repr(parts).encode(), 1))


def item(hit):
    return pages.distinct(f"Rope {query(hit)['id']}")


def month_page(year, month, url_of, event=""):
    """A month's grid, with links to the months before and after."""
    title = f"Events in {calendar.month_name[month]} {year}"
    before, after = (divmod(12 * year + month - 1 + step, 12) for step in (-1, 1))
    pager = " ".join(
        f'<a href="{url_of(y, m + 1)}">{calendar.month_name[m + 1]} {y}</a>'
        for y, m in (before, after)
    )
    weeks = calendar.monthcalendar(year, month)
    grid = "".join("<tr>" + "".join(f"<td>{day or ''}" for day in week) for week in weeks)
    said = event or f"Nothing is planned for {calendar.month_name[month]} {year}."
    main = f"<h1>{title}</h1><p>{pages.PROSE}<table>{grid}</table><p>{said}<p>{pager}"
    return pages.document(title, f"<main>{main}</main>")


def day_page(hit, line_for):
    day = date.fromisoformat(query(hit)["date"])
    links = [f"/day?date={day + timedelta(step)}" for step in (-1, 1)]
    return short(f"Events on {day:%A %d %B %Y}", line_for(day), links=links)


CALENDAR_URLS = {
    "query": lambda year, month: f"/events?y={year}&m={month}",
    "date": lambda year, month: f"/events?on={year}-{month:02}-01",
    "path": lambda year, month: f"/events/{year}/{month:02}/",
    "name": lambda year, month: f"/events/{calendar.month_name[month].lower()}-{year}",
}


def calendar_routes(style, events=None):
    """Routes for two centuries of months, and the path of the one in the middle."""
    url_of, events = CALENDAR_URLS[style], {} if events is None else events
    months = {url_of(y, m): (y, m) for y in range(1930, 2130) for m in range(1, 13)}

    def page(hit):
        month = months[hit.path]
        return month_page(*month, url_of, events.get(month, ""))

    return dict.fromkeys({path.partition("?")[0] for path in months}, page), url_of(2030, 6)
