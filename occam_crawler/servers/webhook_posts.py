"""Posting to a client's URL, through the address guard and with bounded retries."""

import asyncio
import socket
import time
from collections.abc import Mapping, Sequence

import httpx2

from occam_crawler.errors import BadInput, MaskedError
from occam_crawler.servers.http_client import new_client
from occam_crawler.urls.addresses import AddressRules
from occam_crawler.urls.hosts import is_localhost
from occam_crawler.urls.parsing import host_of, port_of

_TRY_SECONDS = 10
_CONNECT_SECONDS = 4
"""Less than a try, so that a host's second address gets its turn."""
_PAUSES = (1.0, 5.0)
"""Before the second try and the third."""
_WORTH_RETRYING = (408, 425, 429)
"""Beside the statuses from 500."""


class NotDelivered(MaskedError):
    """Its message quotes neither the URL's path nor a header, since both can be secrets."""

    def __init__(self, cause: object, *, is_final: bool = False) -> None:
        super().__init__(cause)
        self.is_final = is_final


class Receiver:
    """A webhook's URL. Its methods block, so call them from a thread."""

    def __init__(
        self,
        url: str,
        headers: Mapping[str, str],
        rules: AddressRules,
        pauses: Sequence[float] = _PAUSES,
    ) -> None:
        self._url, self._headers, self._rules, self._pauses = url, headers, rules, pauses

    def check(self) -> None:
        """Raise BadInput unless the host has an address that may be dialled."""
        try:
            self._addresses()
        except NotDelivered as error:
            raise BadInput(f"webhook: {error}") from None

    def post(self, body: bytes) -> None:
        """Send some JSON until it is accepted. Raise NotDelivered."""
        for pause in self._pauses:
            try:
                return self._try(body)
            except NotDelivered as error:
                if error.is_final:
                    raise
            time.sleep(pause)
        return self._try(body)

    def _try(self, body: bytes) -> None:
        try:
            status = asyncio.run(asyncio.wait_for(self._send(body), _TRY_SECONDS))
        except TimeoutError:
            raise NotDelivered(f"no answer came within {_TRY_SECONDS} s") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise NotDelivered(f"the request failed ({type(error).__name__})") from None
        if not 200 <= status < 300:
            is_final = status < 500 and status not in _WORTH_RETRYING
            raise NotDelivered(f"the answer had status {status}", is_final=is_final)

    async def _send(self, body: bytes) -> int:
        *others, last = self._addresses()
        for address in others:
            try:
                return await self._send_to(address, body)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return await self._send_to(last, body)

    async def _send_to(self, address: str, body: bytes) -> int:
        """Dial the address that was checked, so that a second look-up cannot give another."""
        url, headers = httpx2.URL(self._url), httpx2.Headers(self._headers, "utf-8")
        headers.update({"Host": url.netloc.decode(), "Content-Type": "application/json"})
        async with (
            new_client() as client,
            client.stream(
                "POST",
                url.copy_with(host=address),
                content=body,
                headers=headers,
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                extensions={"sni_hostname": host_of(self._url)},
            ) as response,
        ):
            return response.status_code

    def _addresses(self) -> list[str]:
        host, port = host_of(self._url), port_of(self._url)
        found = _look_up(host)
        if permitted := [each for each in found if self._rules.permits(host, port, each)]:
            return permitted
        cause = f"{host} is not a public address; to allow it, add it to OCCAM_ALLOW_PRIVATE"
        raise NotDelivered(cause, is_final=True)


def _look_up(host: str) -> list[str]:
    if is_localhost(host):  # RFC 6761, which not every system follows
        return ["127.0.0.1", "::1"]
    try:
        answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise NotDelivered(f"no such host: {host}") from None
    addresses = dict.fromkeys(str(answer[4][0]) for answer in answers)
    return sorted(addresses, key=lambda address: ":" in address)
