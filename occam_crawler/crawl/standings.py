"""Where links on trial stand in the order of admission."""

from collections.abc import Mapping

from occam_crawler.fetch.hosts.sites import SiteState
from occam_crawler.policy.traps.trials import Standing
from occam_crawler.store.links import Origin
from occam_crawler.store.unit_of_work import UnitOfWork
from occam_crawler.urls.traps import Shape

ORIGINS = {Standing.FOLLOW: Origin.LINK, Standing.WAIT: Origin.VARIANT, Standing.DROP: Origin.TRAP}


def bring_up_to_date(unit: UnitOfWork, open_sites: Mapping[str, SiteState]) -> None:
    """Make a unit that is about to be stored say what the trials say now.

    Units are not stored in the order in which their pages were judged, so an older decision to drop
    a shape could otherwise undo a newer find.
    """
    if unit.lease is None or unit.lease.link.site not in open_sites:
        return
    site = unit.lease.link.site
    trials = open_sites[site].trials

    def origin_of(shape: str) -> Origin:
        return ORIGINS[trials.standing(Shape.parse(shape))]

    unit.shapes = [(site, shape, origin_of(shape)) for shape in unit.moved_shapes]
    for index, link in enumerate(unit.links):
        if link.shape and link.origin >= Origin.VARIANT:
            unit.links[index] = link._replace(origin=origin_of(link.shape))
