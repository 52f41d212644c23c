"""What clients ask about their account, as when they test a key. Nothing is charged."""

from functools import partial

from pydantic.alias_generators import to_camel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from occam_crawler.servers.firecrawl.bodies import good

_PLENTY = 10**9


def account_routes() -> list[Route]:
    routes = []
    for unit in ("credit", "token"):
        usage = {f"remaining_{unit}s": _PLENTY, f"plan_{unit}s": _PLENTY}
        fields = usage | dict.fromkeys(("billing_period_start", "billing_period_end"))
        in_camel_case = {to_camel(name): value for name, value in fields.items()}
        for version, data in (("v1", fields), ("v2", in_camel_case)):
            path = f"/{version}/team/{unit}-usage"
            routes.append(Route(path, partial(_always, {"data": data})))
            routes.append(Route(f"{path}/historical", partial(_always, {"periods": []})))
    return routes


async def _always(fields: dict[str, object], request: Request) -> Response:
    return good(**fields)
