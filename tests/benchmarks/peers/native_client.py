"""`occam`, or as a plugin pytest, with the native client in NATIVE_CLIENT on the http rung.

It has no address guard, limits or proxies, so it shows the most that such a client could gain.
"""

import os

from scrapy.http import Headers
from scrapy.responsetypes import responsetypes

from occam_crawler.fetch.download.http import HttpDownloads


def pyreqwest():
    from pyreqwest.client import ClientBuilder

    client = ClientBuilder().no_proxy().follow_redirects(False).gzip(False).build()

    async def get(url, headers):
        response = await client.get(url).headers(headers).build().send()
        return response.status, response.headers.items(), bytes(await response.bytes())

    return get


def wreq():
    from wreq import Client

    client = Client(no_proxy=True, gzip=False)

    async def get(url, headers):
        response = await client.get(url, headers=headers)
        return response.status.as_int(), response.headers, await response.bytes()

    return get


def curl_cffi():
    from curl_cffi import AsyncSession

    client = AsyncSession(max_clients=32, allow_redirects=False, trust_env=False)

    async def get(url, headers):
        response = await client.get(url, headers=headers)
        return response.status_code, response.headers.multi_items(), response.content

    return get


async def download(self, request, guard, on_sent, *, verify):
    if not hasattr(self, "get"):
        self.get = globals()[os.environ["NATIVE_CLIENT"]]()
    on_sent()
    status, pairs, body = await self.get(request.url, dict(request.headers.to_unicode_dict()))
    headers = Headers()
    for name, value in pairs:
        headers.appendlist(*(x if isinstance(x, str) else bytes(x) for x in (name, value)))
    kind = responsetypes.from_args(headers=headers, url=request.url, body=bytes(body))
    return kind(request.url, status=status, headers=headers, body=bytes(body))


HttpDownloads.download = download

if __name__ == "__main__":
    from occam_crawler.__main__ import main

    main()
