import pytest

from occam_crawler.config.options import Options
from occam_crawler.store.crawls import open_crawl_database


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.server)])
def back_end(request):
    """The options that choose each back end in turn."""
    url = request.getfixturevalue("postgres").url if request.param == "postgresql" else ""
    return Options.read({"OCCAM_FRONTIER_URL": url}, {})


@pytest.fixture
def open_database(back_end, tmp_path):
    """Return a function that opens a crawl's database by name, making it on first use."""

    def opened(name):
        (tmp_path / name).mkdir(exist_ok=True)
        return open_crawl_database(tmp_path / name, back_end, name)

    return opened
