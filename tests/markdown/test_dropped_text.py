"""Text that a rule might drop on a guess is kept, or at least compared on a refresh."""

import pytest

from occam_crawler.page.ticking import steady_lines
from tests.markdown.test_templates import read, template_of
from tests.support.pages import document, prose

DISHES = [f"{name} pie with peanuts and greens" for name in ("Leek", "Fish", "Bean", "Apple")]
LISTED = "<ul>" + "".join(f"<li>{dish}" for dish in DISHES) + "</ul>"
PRICED = "".join(
    f"<div class=menu-item><h3>Dish {n}</h3><p>{dish}</p><span class=price>£{n}.50</span></div>"
    for n, dish in enumerate(DISHES, 7)
)


def page(inside="", before="", after="", number=0):
    text = "".join(f"<p>{prose((number, n))}</p>" for n in range(4))
    article = f"<article><h1>Item {number}</h1>{text}{inside}</article>"
    header = "<header><a href=/>Quay</a><nav><a href=/shop>Shop</a></nav></header>"
    return document("Quay", f"{header}{before}<div><main>{article}</main>{after}</div>")


def compared(html, template=""):
    analysis = read(html, template)
    return analysis.markdown, steady_lines(analysis.left_out)


@pytest.mark.parametrize("dishes", [LISTED, PRICED], ids=["listed", "priced"])
@pytest.mark.parametrize("place", ["inside", "after"])
@pytest.mark.parametrize("name", ["class=menu", "id=menu", "class=menu-section", "class=foodMenu"])
def test_a_menu_without_links_is_content(name, place, dishes):
    text = read(page(**{place: f"<div {name}><h2>Lunch</h2>{dishes}</div>"})).markdown
    assert all(dish in text for dish in DISHES)


def test_a_menu_of_links_is_not():
    links = "".join(f"<li><a href=/{n}>Our other branch {n}</a>" for n in range(6))
    assert compared(page(f"<ul class=menu>{links}</ul>")) == compared(page())


@pytest.mark.parametrize(
    ("place", "markup", "text"),
    [
        ("before", "<header class=page-header><p>{}</p></header>", "Applications are open."),
        ("inside", "<footer><p>{}</p></footer>", "Correction: the dose is 5 mg."),
        ("inside", "<div class=footer>{}</div>", "Correction: the dose is 5 mg."),
        ("after", "<aside><h3>Call</h3><p><a href=tel:1>{}</a></p></aside>", "0117 496 0123"),
    ],
)
def test_a_pages_own_header_footer_and_number_are_content(place, markup, text):
    assert text in read(page(**{place: markup.format(text)})).markdown


@pytest.mark.parametrize(
    ("icon", "shown"),
    [
        ("<i class='fa fa-check'></i>", "✓"),
        ("<i class='fa-solid fa-lg fa-circle-xmark'></i>", "✗"),
        ("<i class='bi bi-x'></i>", "✗"),
        ("<span class='glyphicon glyphicon-ok'></span>", "✓"),
        ("<span class=no></span>", "✗"),
        ("<svg><use href='/all.svg#check'></use></svg>", "✓"),
        ("<i class='fa fa-fw fa-lock'></i>", "lock"),
        ("<i class='fa fa-check' title=Included></i>", "Included"),
        ("<input type=checkbox disabled checked>", "☑"),
        ("<input type=checkbox>", "☐"),
    ],
)
def test_a_cells_icon_is_written(icon, shown):
    table = f"<table><tr><th>Feature<th>Basic<tr><td>Backups<td>{icon}<tr><td>Users<td>3</table>"
    assert f"| Backups | {shown} |" in read(page(table)).markdown


@pytest.mark.parametrize(
    ("icon", "shown"),
    [
        ("<i class='fas fa-times'></i>", "✗ "),
        ("<span class=icon-check></span>", "✓ "),
        ("<svg class='lucide lucide-check'></svg>", "✓ "),
        ("<input type=checkbox disabled checked>", "☑ "),
        ("<input type=checkbox disabled>", "☐ "),
        ("<i class='fa fa-calendar-check'></i>", ""),
        ("<i class='fab fa-x-twitter'></i>", ""),
        ("<button><i class='fa fa-times'></i></button>", ""),
        ("<input type=checkbox>", ""),
    ],
)
def test_an_items_tick_or_cross_is_written(icon, shown):
    html = document("Tests", f"<h1>Tests</h1><ul><li>{icon} Passed the fire test</ul>")
    assert f"- {shown}Passed the fire test" in read(html).markdown


@pytest.mark.parametrize(
    ("field", "shown"),
    [
        ("<select><option>S - £10<option>L - £15</select>", "S - £10; L - £15"),
        ("<select><option>Red<option>Blue - Sold out</select>", "Red; Blue - Sold out"),
        (
            "<select name=size><option value=''>Choose<option>S<option disabled>L</select>",
            "Pick S; L (unavailable) Buy",
        ),
        ("<select><option>S<option>M<option>XL (+£2)</select>", "S; M; XL (+£2)"),
        ("<select><option>Under £5<option>£5 - £9<option>£10+</select>", "Pick Buy"),
        ("<select><option>A £3 fare" + "<option>News" * 12 + "</select>", "Pick Buy"),
        ("<select name=page_size><option>10<option>50</select>", "Pick Buy"),
    ],
)
def test_a_products_variants_are_written(field, shown):
    form = f"<form><label>Pick</label>{field}<button>Buy</button></form>"
    assert shown in read(document("Lamp", f"<h1>Lamp</h1><p>{prose(1)}</p>{form}")).markdown


@pytest.mark.parametrize(
    ("place", "markup"),
    [
        ("inside", "<div class=modal role=dialog><h2>Allergens</h2><p>Serves {}</p></div>"),
        ("inside", "<dialog><p>Serves {}</p></dialog>"),
        ("inside", "<nav>Step {} of the form</nav>"),
        ("inside", "<aside><footer>Serves {}</footer></aside>"),
        ("inside", "<p>Rated <span class=sr-only>{} stars</span></p>"),
        ("inside", f"<p>{prose(9)} <select><option>Room {{}}</select></p>"),
        ("inside", f"<p>{prose(9)} <input readonly value=eu{{}}.a.test></p>"),
        ("inside", f"<p>{prose(9)} <progress max=9 value={{}}></progress></p>"),
        ("inside", f"<div class=x><a href=/f>Firmware 2.{{}}</a></div><p>{prose(9)}</p>"),
        ("before", "<header><p>Closed for {} weeks</p></header>"),
        ("after", "<div class=menu>Soup for {}</div>"),
        ("after", "<aside><ul><li><a href=mailto:a@a.test>desk{}@a.test</a></ul></aside>"),
        ("after", "<aside><h3>Download</h3><a href=/f.zip>Firmware 2.{}</a></aside>"),
        ("after", "<aside><ul><li><p><a href=tel:1>0117 496</a><li><p>Open until {}</ul></aside>"),
        ("after", "<aside><p>Inspected 3 days ago: grade {}</p></aside>"),
    ],
)
def test_what_is_dropped_from_the_content_is_compared(place, markup):
    old, new = (page(**{place: markup.format(number)}) for number in (4, 5))
    assert compared(old) != compared(new)


@pytest.mark.parametrize(
    "markup",
    [
        "<aside><p>{views} views</p><p>Posted {days} days ago</p></aside>",
        "<aside><ul><li>Views: {views}<li>{days} hours ago</ul></aside>",
        "<div class=sidebar><p>Posted {days} days ago, {views} likes</p></div>",
    ],
)
def test_a_sidebars_counters_stay_out_of_the_markdown(markup):
    def post(number, night):
        side = markup.format(views=100 * number + night, days=number + night + 2)
        return page(after=side, number=number)

    template = template_of([post(number, 0) for number in range(5)])
    assert compared(post(3, 0), template) == compared(post(3, 1), template)
