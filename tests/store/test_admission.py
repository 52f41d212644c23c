"""A URL that is found in several ways is admitted by the best of them."""

import uuid

import pytest

from occam_crawler.config.seeds import Seed
from occam_crawler.store.frontier import Frontier
from occam_crawler.store.links import Link, Origin
from occam_crawler.store.unit_of_work import UnitOfWork
from tests.support.system import run

URL = "http://a.test/x?id=1"
DIRECT, IN_RUN = "direct_query a.test/x id", "run_series a.test/x id"


def way(origin, depth, shape=None):
    return Link(URL, "a.test", "seed", depth, origin, "http://a.test/", shape)


@pytest.mark.parametrize("is_together", [False, True])
@pytest.mark.parametrize(
    ("first", "second", "best"),
    [
        (way(Origin.VARIANT, 2, DIRECT), way(Origin.LINK, 3), (Origin.LINK, 2)),
        (way(Origin.VARIANT, 3, DIRECT), way(Origin.VARIANT, 2, DIRECT), (Origin.VARIANT, 2)),
        (way(Origin.TRAP, 3, DIRECT), way(Origin.LISTED, 1), (Origin.LISTED, 1)),
        (way(Origin.TRAP, 3, IN_RUN), way(Origin.VARIANT, 4, DIRECT), (Origin.VARIANT, 3)),
        (way(Origin.VARIANT, 2, DIRECT), way(Origin.TRAP, 3, IN_RUN), (Origin.VARIANT, 2)),
    ],
)
def test_a_url_keeps_its_least_depth_and_its_best_origin(
    open_database, first, second, best, is_together
):
    database = open_database(uuid.uuid4().hex)
    frontier = Frontier(database)
    run(frontier.add_seeds([("a.test", Seed("http://a.test/"))]))
    for links in [[first, second]] if is_together else [[first], [second]]:
        run(frontier.commit([UnitOfWork(links=links)]))
    sql = "SELECT origin, depth FROM urls WHERE url = ?"
    rows = run(database.transact(lambda transaction: transaction.run(sql, [URL])))
    database.close()
    assert rows == [best]
