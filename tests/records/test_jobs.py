"""The `job` schema: one posting, its salary, and lists of postings."""

import pytest

from occam_crawler import extract, judge_page
from tests.support.store import linked_data

SITE = "http://board.test"
MENU = "<nav><a href=/>Home</a> <a href=/jobs>Jobs</a> <a href=/hire>Post a job</a></nav>"
DESCRIPTION = (
    "<h2>About the role</h2><p>We are looking for someone to join our small team by the harbour."
    " You will be responsible for the day's plan, and for showing new colleagues the ropes.</p>"
    "<h2>Requirements</h2><ul><li>Two years of experience<li>A calm manner</ul>"
    "<a href=/apply>Apply now</a>"
)
PROSE = (
    "<p>Most people start by helping out in the summer, and learn the rest as they go. The harbour"
    " is busiest in August, when the yachts come north and the ferries run until dark.</p><p>In"
    " winter the boats are lifted out, and there is time to paint, to mend the moorings and to"
    " study the charts. Storms can close the channel for several days at a time.</p><p>The office"
    " is on the north pier, above the chandlery, and its door is open on most weekdays.</p>"
)
JOBS = [
    ("Marine Engineer", "Holt & Sons Ltd", "Glasgow"),
    ("Deckhand", "Marlow Ferries", "Oban"),
    ("Office Manager", "Seasure Ltd", "Leeds"),
    ("Night Porter", "Tay Inn", "Dundee"),
]
CARDS = {
    "the company comes first": (
        "<ul>{}</ul>",
        "<li><a href=/companies/c{n}><img src=/l.png alt='{employer}'></a><h4><a"
        " href=/companies/c{n}>{employer}</a></h4><h3><a href=/jobs/{n}>{title}</a></h3>"
        "<span class=location>{place}</span></li>",
    ),
    "a table": (
        "<table><tr><th>Role<th>Employer<th>Where</tr>{}</table>",
        "<tr><td><a href=/jobs/{n}>{title}</a><td><a href=/employer/c{n}>{employer}</a>"
        "<td>{place}</tr>",
    ),
    "only a button is linked": (
        "<div>{}</div>",
        "<div class=card><h3>{title}</h3><a href=/company/c{n}/jobs>{employer}</a><p>{place}</p>"
        "<a href=/jobs/{n}>View job</a></div>",
    ),
    "the card is a link": (
        "<div>{}</div>",
        "<a href=/jobs/{n}><div>{employer}</div><div>{title}</div><div>{place}</div></a>",
    ),
}


def page(body, title, head=""):
    return (
        f"<!doctype html><html lang=en-GB><meta charset=utf-8><title>{title}</title>{head}{MENU}"
        f"<main>{body}</main><footer>© 2025 Seajobs</footer>"
    )


def records(body, title="Harbour Pilot | Seajobs", head="", path="/jobs/harbour-pilot-71"):
    return extract(page(body, title, head), SITE + path, "job")


def posting(facts="", head="", after=""):
    (record,) = records(f"<h1>Harbour Pilot</h1>{facts}{DESCRIPTION}{after}", head=head)
    return record


def declared(title="Harbour Pilot", **more):
    return linked_data({"@type": "JobPosting", "title": title, **more})


def cards(design="the company comes first", jobs=JOBS):
    holder, card = CARDS[design]
    each = (card.format(n=n, title=t, employer=e, place=p) for n, (t, e, p) in enumerate(jobs))
    return holder.format("".join(each))


def salary_of(record):
    return tuple(map(record.get, ("baseSalary", "baseSalaryMax", "currency", "salaryPeriod")))


def links_and_titles(found):
    return [(each["url"].removeprefix(SITE), each["jobTitle"]) for each in found]


LISTED = [(f"/jobs/{n}", title) for n, (title, *_) in enumerate(JOBS)]


@pytest.mark.parametrize(
    ("title", "top"),
    [
        ("Seajobs", "<h1>Seajobs</h1><h2>Harbour Pilot</h2>"),
        ("Job details | Seajobs", "<h1>Job details</h1><p>Job title: Harbour Pilot</p>"),
        ("Apply now | Seajobs", "<h1><button>Apply now</button></h1><h2>Harbour Pilot</h2>"),
        ("Harbour Pilot - Oban - Seajobs", "<h1>Careers</h1><div>Harbour Pilot</div>"),
        ("Seajobs | Harbour Pilot", "<h1>Harbour Pilot <button>Save</button></h1>"),
        ("Seajobs", "<a class=title href=/save>Save this job</a><h2>Harbour Pilot</h2>"),
    ],
)
def test_the_title_is_no_button_banner_or_site_name(title, top):
    (record,) = records(f"{top}<p>Location: Oban</p>{DESCRIPTION}", title)
    assert (record["jobTitle"], record["jobLocation"]) == ("Harbour Pilot", "Oban")


@pytest.mark.parametrize(("path", "pay"), [("/jobs/7", ""), ("/p/7", "<p>Salary: £24,000</p>")])
def test_a_short_posting_without_the_usual_phrases(path, pay):
    body = f"<h1>Deckhand</h1><p>Location: Oban</p>{pay}{PROSE}<a href=/apply>Apply now</a>"
    found = records(body, "Deckhand | Tay Ferries", path=path)
    assert [each["jobTitle"] for each in found] == ["Deckhand"]


def test_a_posting_that_shows_no_title_has_none():
    facts = "<h1>Seajobs</h1><p>Location: Oban</p><p>Job type: Permanent</p><p>Salary: £30,000</p>"
    assert not any(each["jobTitle"] for each in records(facts + DESCRIPTION, "Seajobs"))


@pytest.mark.parametrize(
    "facts",
    [
        "<dl><dt>Employer<dd>Clyde Ports<dt>Location<dd>Greenock</dl>",
        "<p>Company: Clyde Ports</p><p>Location: Greenock</p>",
        "<div class=company>Clyde Ports</div><div class=location>Greenock</div>",
    ],
)
def test_the_employer_and_place_are_the_postings_own(facts):
    record = posting(facts, after=f"<h2>Similar jobs</h2>{cards()}")
    assert (record["hiringOrganization"], record["jobLocation"]) == ("Clyde Ports", "Greenock")
    assert {"jobTitle", "hiringOrganization", "jobLocation"} <= record["evidence"].keys()


@pytest.mark.parametrize("heading", ["Similar jobs", "Fresh this week"])
@pytest.mark.parametrize("count", [1, 3])
def test_another_jobs_values_are_never_taken(heading, count):
    others = "".join(
        f"<li><a href=/jobs/{n}>{title}</a><p class=company>Company: {employer}</p>"
        f"<p class=location>{place}</p><p>Salary: £2{n},000 a year</p>"
        for n, (title, employer, place) in enumerate(JOBS[:count])
    )
    record = posting(after=f"<div><h2>{heading}</h2><ul>{others}</ul></div>")
    names = "jobTitle", "hiringOrganization", "jobLocation", "baseSalary"
    assert list(map(record.get, names)) == ["Harbour Pilot", None, None, None]


def test_the_next_jobs_salary_is_not_taken():
    link = "<a href=/jobs/72><p>Next</p><p>Ferry crew</p><p>Salary: £22,000</p></a>"
    assert posting(link)["baseSalary"] is None


def test_a_title_in_microdata_is_not_run_together_with_its_next_line():
    title = "<h1 itemprop=title>Harbour Pilot<p>Salary: £30,000</p></h1>"
    item = f"<div itemscope itemtype=https://schema.org/JobPosting>{title}{DESCRIPTION}</div>"
    assert [each["jobTitle"] for each in records(item)] == ["Harbour Pilot"]


def test_a_section_that_is_only_called_related_is_the_postings_own():
    record = posting(after="<h3>Related duties</h3><p>Salary: £30,000. <a href=/pay>Scales</a></p>")
    assert record["baseSalary"] == "30000.00"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Salary: £30,000 per annum (37.5 hours per week)", ("30000.00", None, "GBP", "yearly")),
        ("£30,000 per annum (37.5 hours per week)", ("30000.00", None, "GBP", "yearly")),
        ("Salary: £30,000 (37.5 hours per week)", ("30000.00", None, "GBP", None)),
        ("Salary: 37 hours a week, £28,000 p.a.", ("28000.00", None, "GBP", "yearly")),
        ("Salary: £30,000, Monday to Friday, day shift", ("30000.00", None, "GBP", None)),
        ("The pay range for this role is $21–$25 per hour.", ("21.00", "25.00", None, "hourly")),
        ("Pay: $21/hr - $25/hr", ("21.00", "25.00", None, "hourly")),
        ("Pay: £12.50 per hour - 37.5 hours per week", ("12.50", None, "GBP", "hourly")),
        ("Pay: £12.50 and 28 days holiday", ("12.50", None, "GBP", None)),
        ("Salary: $60,000 and 401k", ("60000.00", None, None, None)),
        ("Pay: $20 and 401(k) match", ("20.00", None, None, None)),
        ("Pay: £12 - £15 hour", ("12.00", "15.00", "GBP", "hourly")),
        ("Hourly rate: £12.50", ("12.50", None, "GBP", "hourly")),
        ("Pay: £12.50 an hour, paid weekly", ("12.50", None, "GBP", "hourly")),
        ("Salary: £30,000, paid monthly", ("30000.00", None, "GBP", None)),
        ("Salary: £30-35k + bonus", ("30000.00", "35000.00", "GBP", None)),
        ("Salary: £30,000 and 25 days of leave", ("30000.00", None, "GBP", None)),
        ("Salary: £30,000 - 37.5 hours per week", ("30000.00", None, "GBP", None)),
        ("Salary: £30,000 and £2,000 towards a car", ("30000.00", None, "GBP", None)),
        (
            "We pay between $90,000 and $110,000 USD a year",
            ("90000.00", "110000.00", "USD", "yearly"),
        ),
        ("Salary: up to £42.5k a year", (None, "42500.00", "GBP", "yearly")),
        ("Gehalt: 3.200 - 3.800 € pro Monat", ("3200.00", "3800.00", "EUR", "monthly")),
        ("Salaire : 32 000 € par an", ("32000.00", None, "EUR", "yearly")),
        ("<b>Salary</b></p><p>£410 per day", ("410.00", None, "GBP", "daily")),
        ("We pay a £1,000 welcome bonus. The salary is £26,000.", ("26000.00", None, "GBP", None)),
        ("£1,500 a year learning budget", (None,) * 4),
        ("We have raised $61M, and pay well.", (None,) * 4),
        ("Salary: competitive", (None,) * 4),
    ],
)
def test_a_shown_salary(text, expected):
    assert salary_of(posting(f"<p>{text}</p>")) == expected


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("Pay: £16 per hour", ("30000.00", "35000.00", "GBP", "yearly")),
        ("Pay: £15.50", ("30000.00", "35000.00", "GBP", "yearly")),
        ("Salary: from £30,000", ("30000.00", "35000.00", "GBP", "yearly")),
        ("Salary: £38,000 a year", ("38000.00", None, "GBP", "yearly")),
    ],
)
def test_a_declared_and_a_shown_salary_are_never_mixed(shown, expected):
    pay = {"currency": "GBP", "value": {"minValue": 30000, "maxValue": 35000, "unitText": "YEAR"}}
    assert salary_of(posting(f"<p>{shown}</p>", declared(baseSalary=pay))) == expected


def test_several_declared_places_and_types_are_joined():
    towns = ("Oban", "Leith", "Oban")
    places = [{"address": {"addressLocality": town, "addressCountry": "GB"}} for town in towns]
    record = posting(head=declared(jobLocation=places, employmentType=["FULL_TIME", "PART_TIME"]))
    assert record["jobLocation"] == "Oban, GB; Leith, GB"
    assert record["employmentType"] == "FULL_TIME, PART_TIME"


def test_several_shown_places_are_joined():
    facts = "<h3>Locations</h3><ul><li>Leeds, UK</li><li>Oban, UK</li></ul>"
    assert posting(facts)["jobLocation"] == "Leeds, UK; Oban, UK"


def test_a_link_is_not_an_employers_name():
    record = posting("<p>Company: Clyde Ports</p>", declared(hiringOrganization=f"{SITE}/c/7"))
    assert record["hiringOrganization"] == "Clyde Ports"


def test_the_pages_own_posting_is_picked_among_those_declared():
    head = declared("Harbour Pilot Assistant", url="/jobs/9") + declared(identifier="HP-71")
    assert posting(head=head)["requisitionId"] == "HP-71"


@pytest.mark.parametrize("design", CARDS)
@pytest.mark.parametrize("heading", ["Jobs at sea", "Marine Engineer jobs", "Find your next berth"])
def test_a_list_gives_each_posting_with_its_own_link(design, heading):
    found = records(f"<h1>{heading}</h1>{cards(design)}", heading, path="/search")
    assert links_and_titles(found) == LISTED
    assert [(each["hiringOrganization"], each["jobLocation"]) for each in found] == [
        (employer, place) for _, employer, place in JOBS
    ]


def test_a_plain_list_of_links_in_several_departments():
    links = [f"<li><a href={url}>{title}</a></li>" for url, title in LISTED]
    body = (
        f"<h2>At sea</h2><ul>{links[0]}{links[1]}</ul><h2>Ashore</h2><ul>{links[2]}{links[3]}</ul>"
    )
    assert links_and_titles(records(f"<h1>Careers</h1>{PROSE}{body}", "Careers")) == LISTED


def test_a_list_of_one():
    found = records(f"<h1>Current vacancies</h1>{PROSE}{cards(jobs=JOBS[:1])}", "Vacancies")
    assert links_and_titles(found) == LISTED[:1]


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_list_that_declares_some_postings_is_not_one_job(count):
    head = "".join(declared(title, datePosted="2025-03-01") for title, *_ in JOBS[:count])
    heading = "Marine Engineer jobs"
    found = records(f"<h1>{heading}</h1>{cards()}", heading, head, "/search")
    assert links_and_titles(found) == LISTED
    assert found[0]["datePublished"] == "2025-03-01"


@pytest.mark.parametrize(
    ("heading", "path", "body"),
    [
        ("How to become a harbour pilot", "/career-advice/pilot", PROSE * 2 + cards()),
        ("Careers", "/careers", f"{PROSE}<p>We have no vacancies.</p><a href=/cv>Apply</a>"),
        ("Apply for a mooring", "/moorings", f"<p>Location: Oban</p>{PROSE}<a href=/a>Apply</a>"),
        ("Our team", "/about/team", "".join(
            f"<div><h3><a href=/team/{n}>Ann Lee{n}</a></h3><p>{title}</p></div>"
            for n, (title, *_) in enumerate(JOBS)
        ) + PROSE),
        ("Browse jobs", "/jobs/browse", "".join(
            f"<div><h3><a href=/jobs/c{n}>{title} jobs</a></h3><p>12 open</p></div>"
            for n, (title, *_) in enumerate(JOBS)
        ) + PROSE),
        ("Companies with jobs", "/companies", "".join(
            f"<div><h3><a href=/companies/c{n}>{name} Engineers</a></h3><p>3 jobs</p></div>"
            for n, (_, name, _) in enumerate(JOBS)
        ) + PROSE),
    ],
)  # fmt: skip
def test_a_page_that_is_no_job_gives_no_record(heading, path, body):
    html = page(f"<h1>{heading}</h1>{body}", heading)
    assert judge_page(html, SITE + path).outcome.ok
    assert extract(html, SITE + path, "job") == []


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Harbour Pilot job in Oban | Seajobs", "Harbour Pilot"),
        ("Harbour Pilot (Nights)", "Harbour Pilot (Nights)"),
        ("Pilot &amp;amp; Coxswain", "Pilot & Coxswain"),
        ("/jobs/harbour-pilot-71", "Harbour Pilot"),
    ],
)
def test_a_declared_title_wins_unless_it_is_the_pages_or_a_link(title, expected):
    assert posting(head=declared(title))["jobTitle"] == expected


def test_an_employers_name_in_microdata_is_not_the_title():
    employer = "<p itemprop=hiringOrganization><span itemprop=name>Clyde Ports</span></p>"
    item = "<div itemscope itemtype=https://schema.org/JobPosting><h1>Harbour Pilot</h1>"
    (record,) = records(f"{item}{employer}{DESCRIPTION}</div>")
    assert (record["jobTitle"], record["hiringOrganization"]) == ("Harbour Pilot", "Clyde Ports")


def test_a_placeholder_is_no_part_of_a_place():
    address = {"addressLocality": "Oban", "addressRegion": "UNAVAILABLE", "addressCountry": "GB"}
    assert posting(head=declared(jobLocation={"address": address}))["jobLocation"] == "Oban, GB"


@pytest.mark.parametrize(
    ("title", "path", "label", "section", "apply"),
    [
        ("Nuohooja", "/tyopaikat/1877", "Sijainti", "Tarjoamme", "Hae paikkaa"),
        ("Targoncavezető", "/allas/2211", "Munkavégzés helye", "Elvárások", "Jelentkezem"),
        ("Depo Görevlisi", "/is-ilani/331", "Konum", "İş Tanımı", "Başvur"),
    ],
)
def test_a_posting_whose_role_is_unknown(title, path, label, section, apply):
    body = f"<h1>{title}</h1><p>{label}: Oban</p><h2>{section}</h2>{PROSE}<a href=/a>{apply}</a>"
    (record,) = records(body, f"{title} | Seajobs", path=path)
    assert (record["jobTitle"], record["jobLocation"]) == (title, "Oban")


def listing(heading, folder, titles, beside):
    items = (
        f"<li><h3><a href={folder}/{4100 + n}>{title}</a></h3>{beside}</li>"
        for n, title in enumerate(titles.split("|"))
    )
    return page(f"<h1>{heading}</h1><ul>{''.join(items)}</ul>{PROSE}", heading)


@pytest.mark.parametrize(
    ("heading", "folder", "titles", "beside"),
    [
        ("Avoimet työpaikat", "/tyopaikat", "Kokki|Hitsaaja|Myyjä", "<p>Oulu</p>"),
        ("Állások", "/allas", "Szakács|Hegesztő|Eladó", ""),
        ("Vacancies", "/vacancies", "Shipwright|Caulker|Farrier", "<p>2 positions<p>Permanent"),
        ("求人一覧", "/detail", "調理師|溶接工|保育士", "<p>勤務地: 大阪府<p>正社員"),
        ("Vacancies", "/news", "Night Porter|Sous Chef|Cleaner", "<p>Full-time</p>"),
    ],
)  # fmt: skip
def test_a_list_in_any_trade_or_language(heading, folder, titles, beside):
    found = extract(listing(heading, folder, titles, beside), f"{SITE}/list", "job")
    expected = [(f"{folder}/{4100 + n}", title) for n, title in enumerate(titles.split("|"))]
    assert links_and_titles(found) == expected


@pytest.mark.parametrize(
    ("heading", "folder", "titles", "beside"),
    [
        ("Careers", "/careers", "Our values|Pensions|Life at the yard", "<p>Read more</p>"),
        ("Jobs by town", "/jobs/in", "Oban|Troon|Wick", "<p>12 open</p>"),
        ("Browse jobs", "/jobs", "Nurse|Driver|Teacher", "<p>120 jobs</p>"),
        ("Careers", "/careers/stories", "Ann Lee, Engineer|Bo Chan, Designer|Cy Ross, Cook", ""),
        ("Steve Jobs", "/b", "The Designer|The Programmer|The Manager", "<button>Buy</button>"),
        ("Leadership roles", "/people", "Chief Executive|Finance Director|Head of Sales", ""),
        ("Karriere", "/berufe", "Altenpfleger|Busfahrer|Erzieher", ""),
        ("Jobs and work", "/jobs/blog", "Pay is rising|Summer is here|Rest well", "<p>3 May</p>"),
    ],
)
def test_a_list_of_other_things_gives_no_jobs(heading, folder, titles, beside):
    html = listing(heading, folder, titles, beside)
    assert judge_page(html, f"{SITE}/list").outcome.ok
    assert extract(html, f"{SITE}/list", "job") == []


def test_a_copyright_line_without_a_name():
    assert posting(after="<p>Copyright ©\xa0\xa0</p>")["jobTitle"] == "Harbour Pilot"
