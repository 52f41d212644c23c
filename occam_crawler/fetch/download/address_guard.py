"""The address guard: a name is resolved once, and only the addresses that passed are dialled."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.endpoints import TCP4ClientEndpoint, TCP6ClientEndpoint, wrapClientTLS
from twisted.internet.error import ConnectError
from twisted.internet.interfaces import IResolutionReceiver, IStreamClientEndpoint
from zope.interface import implementer

from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.urls.addresses import AddressRules
from occam_crawler.urls.hosts import is_address, is_localhost
from occam_crawler.urls.parsing import host_of, port_of
from occam_crawler.verdict.outcomes import Reason

logger = logging.getLogger(__name__)

CONNECT_TIMEOUT = 20
_MAX_WARNINGS = 5


class AddressGuard:
    def __init__(self, rules: AddressRules) -> None:
        self._rules = rules
        self._refused: set[str] = set()

    def resolve(self, host: str, port: int) -> Deferred[list[str]]:
        """Return the host's addresses that may be dialled. Fail with a Fault if it has none."""
        return Deferred.fromCoroutine(self._resolve(host.lower().removesuffix("."), port))

    async def check_url(self, url: str) -> None:
        """Refuse a private host on behalf of a proxy, which resolves names and dials by itself."""
        try:
            await self.resolve(host_of(url), port_of(url)).asFuture(asyncio.get_running_loop())
        except Fault as fault:
            if fault.verdict.reason != Reason.DNS_FAILURE:
                raise

    def endpoint(self, host: str, port: int, tls: Any, bind_address: Any) -> Any:
        endpoint: Any = _Endpoint(self, host, port, bind_address)
        return wrapClientTLS(tls, endpoint) if tls else endpoint

    async def _resolve(self, host: str, port: int) -> list[str]:
        addresses = await _look_up(host)
        if not addresses:
            raise Fault(Reason.DNS_FAILURE, f"no such host: {host}")
        permitted = [address for address in addresses if self._rules.permits(host, port, address)]
        if permitted:
            return permitted
        shown = host if is_address(host) else f"{host} ({addresses[0]})"
        message = (
            f"{shown} is not a public address, nor a seed's on port {port}; to allow it, add it "
            "to OCCAM_ALLOW_PRIVATE"
        )
        if host not in self._refused and len(self._refused) < _MAX_WARNINGS:
            self._refused.add(host)
            logger.warning("%s", message)
        raise Fault(Reason.ADDRESS_REFUSED, message)


async def _look_up(host: str) -> Sequence[str]:
    from twisted.internet import reactor

    if is_address(host):
        return [host]
    if is_localhost(host):  # RFC 6761, as browsers have it and not every system does
        return ["127.0.0.1", "::1"]
    answers = _Answers()
    reactor.nameResolver.resolveHostName(answers, host)
    return sorted(await answers.complete, key=lambda address: ":" in address)


@implementer(IResolutionReceiver)
class _Answers:
    def __init__(self) -> None:
        self.complete: Deferred[list[str]] = Deferred()
        self._addresses: list[str] = []

    def resolutionBegan(self, resolutionInProgress: Any) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self._addresses.append(address.host)

    def resolutionComplete(self) -> None:
        self.complete.callback(list(dict.fromkeys(self._addresses)))


@implementer(IStreamClientEndpoint)
class _Endpoint:
    def __init__(
        self, address_guard: AddressGuard, host: str, port: int, bind_address: Any
    ) -> None:
        self._guard = address_guard
        self._host = host
        self._port = port
        self._bind_address = bind_address

    def connect(self, protocolFactory: Any) -> Deferred[Any]:
        return Deferred.fromCoroutine(self._connect(protocolFactory))

    async def _connect(self, factory: Any) -> Any:
        from twisted.internet import reactor

        errors = []
        for address in await self._guard.resolve(self._host, self._port):
            kind = TCP6ClientEndpoint if ":" in address else TCP4ClientEndpoint
            try:
                endpoint = kind(reactor, address, self._port, CONNECT_TIMEOUT, self._bind_address)
                return await endpoint.connect(factory)
            except ConnectError as error:
                errors.append(error)
        raise errors[0]
