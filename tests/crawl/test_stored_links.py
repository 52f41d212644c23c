"""The table of stored links may forget a link, but never claims one that it was not given."""

from occam_crawler.crawl.stored_links import StoredLinks


def test_a_link_is_known_from_its_depth_on():
    stored = StoredLinks()
    stored.add("http://a.test/1", 300)
    links = ["http://a.test/1", "http://a.test/2"]
    assert stored.others(links, 299) == links
    assert stored.others(links, 300) == stored.others(links) == links[1:]
    stored.add("http://a.test/1", 2)
    assert stored.others(links, 2) == links[1:]


def test_a_large_sites_links_fit_and_no_other_is_taken_for_one():
    stored = StoredLinks()
    given, others = ([f"http://a.test/{part}/{n}" for n in range(200_000)] for part in "ab")
    for link in given:
        stored.add(link, 1)
    assert len(stored.others(given, 1)) < len(given) / 25
    assert stored.others(others) == others
