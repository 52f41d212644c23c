"""JSON in and out."""

import json

from starlette.requests import Request
from starlette.responses import Response

from occam_crawler.errors import BadInput
from occam_crawler.servers.guards import limited

MAX_JSON_BYTES = 2 * 10**6


def within(request: Request, most: int) -> Request:
    return Request(request.scope, limited(request.scope, request.receive, most))


async def json_body(request: Request) -> object:
    return parsed(await within(request, MAX_JSON_BYTES).body())


def parsed(text: str | bytes) -> object:
    try:
        data = json.loads(text)
        json.dumps(data, ensure_ascii=False).encode()  # An escape can name half a character.
    except (ValueError, RecursionError) as error:
        raise BadInput(f"the request is not JSON: {error}") from None
    return data


def good(**fields: object) -> Response:
    return Response(json.dumps({"success": True, **fields}), media_type="application/json")
