"""A URL in the place of a path is refused before any work."""

from pathlib import Path

import pytest

from occam_crawler.config.files import local_path
from occam_crawler.config.options import Options
from occam_crawler.errors import BadInput
from tests.support import pages

S3 = "s3://bucket/p"
REFUSAL = "is a URL, and only a path on this machine works here"


@pytest.mark.parametrize(
    "url",
    [
        *(f"{scheme}://host/a.jsonl" for scheme in ("s3", "GS", "abfss", "https", "git+ssh")),
        *("file:///tmp/a", "simplecache::s3://bucket/a", "me@host.example:/a", Path(S3)),
    ],
)
def test_a_url_is_no_path(url):
    with pytest.raises(BadInput, match=REFUSAL):
        local_path(url)


@pytest.mark.parametrize("path", ["C:/a", "./s3:/a", "/s3://a", "12:30/a", "a:b.jsonl", "s3/a"])
def test_a_path_may_have_a_colon(path):
    assert local_path(path) == Path(path)


@pytest.mark.parametrize("name", ["PLAYBOOKS", "MARKERS", "STATE_DIR", "BROWSER_PATH"])
def test_a_setting_is_named(name):
    with pytest.raises(BadInput, match=f"OCCAM_{name}: {S3} {REFUSAL}"):
        Options.read({}, {f"OCCAM_{name}": S3})


@pytest.mark.slow
def test_every_command_refuses_one_and_does_nothing(web, place):
    site = web({"/": pages.article()})
    command, out = place.crawl_command(site.url(), backend_policy="http")
    place.scrapy(*command)
    crawl = "crawl", "site", f"-aseeds={site.url()}"
    before, requests = sorted(place.path.rglob("*")), len(site.log)
    for arguments in (
        ("export", out.path, f"--to={S3}.parquet"),
        ("extract", out.path, "--schema=product", f"--to={S3}.parquet"),
        ("extract", out.path, f"--schema={S3}.yaml", "--to=p.csv"),
        ("learn", out.path, "--examples=e.csv", f"--to={S3}.yaml"),
        ("read", site.url(), f"--screenshot={S3}.png"),
        ("identity", "create", f"{S3}.pem"),
        ("serve", "--port=0", f"--jobs={S3}"),
        ("search", S3, "tides"),
        ("report", S3),
        ("refresh", S3),
        ("refresh", out.path, f"--logfile={S3}.log"),
        (*crawl, f"-aout={S3}"),
        (*crawl, f"-aconfig={S3}.yaml"),
        (*crawl, f"-sOCCAM_STATE_DIR={S3}"),
        (*crawl, f"-sJOBDIR={S3}"),
    ):
        assert REFUSAL in place.scrapy(*arguments, status=2).stderr, arguments
    assert (sorted(place.path.rglob("*")), len(site.log)) == (before, requests)
