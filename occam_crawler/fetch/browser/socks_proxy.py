"""The browser's way to the network: a SOCKS5 proxy on loopback that applies the address guard.

Every connection passes here, whatever made it: a frame, a worker, a WebSocket or a redirect.
"""

import asyncio
import socket
import struct
from contextlib import suppress

from occam_crawler.fetch.download.address_guard import CONNECT_TIMEOUT, AddressGuard
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.ladder.faults import as_fault

_VERSION, _CONNECT = 5, 1
_IPV4, _NAME, _IPV6 = 1, 3, 4
_SUCCEEDED = b"\x05\x00\x00\x01" + bytes(6)
_FAILED = b"\x05\x01\x00\x01" + bytes(6)
_FAULTS_KEPT = 256

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class GuardProxy:
    def __init__(self, address_guard: AddressGuard) -> None:
        self._guard = address_guard
        self._server: asyncio.Server | None = None
        self._writers: set[asyncio.StreamWriter] = set()
        self.faults: dict[str, Fault] = {}
        """Why each host last failed. The browser is only told that the proxy did."""

    async def start(self) -> int:
        """Listen, and return the port."""
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return int(self._server.sockets[0].getsockname()[1])

    def close(self) -> None:
        if self._server:
            self._server.close()
        for writer in self._writers:
            writer.transport.abort()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writers = {writer}
        self._writers.add(writer)
        try:
            with suppress(OSError, EOFError, ValueError, asyncio.CancelledError):
                far = await self._connect(*await _read_target(reader, writer))
                writer.write(_SUCCEEDED if far else _FAILED)
                if far:
                    writers.add(far[1])
                    self._writers.add(far[1])
                    await asyncio.gather(_pipe(reader, far[1]), _pipe(far[0], writer))
        finally:
            self._writers -= writers
            for each in writers:
                each.close()

    async def _connect(self, host: str, port: int) -> Streams | None:
        errors: list[Exception] = []
        try:
            addresses = await self._guard.resolve(host, port).asFuture(asyncio.get_running_loop())
        except Fault as fault:
            addresses, errors = [], [fault]
        for address in addresses:
            try:
                return await asyncio.wait_for(
                    asyncio.open_connection(address, port), CONNECT_TIMEOUT
                )
            except OSError as error:
                errors.append(error)
        self.faults.pop(host, None)
        self.faults[host] = as_fault(errors[0])
        if len(self.faults) > _FAULTS_KEPT:
            del self.faults[next(iter(self.faults))]
        return None


async def _read_target(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> tuple[str, int]:
    version, methods = await reader.readexactly(2)
    if version != _VERSION:
        raise ValueError("not SOCKS5")
    await reader.readexactly(methods)
    writer.write(b"\x05\x00")
    _, command, _, kind = await reader.readexactly(4)
    if command != _CONNECT or kind not in (_IPV4, _NAME, _IPV6):
        raise ValueError("not a TCP connection")
    if kind == _NAME:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii")
    elif kind == _IPV4:
        host = socket.inet_ntop(socket.AF_INET, await reader.readexactly(4))
    else:
        host = socket.inet_ntop(socket.AF_INET6, await reader.readexactly(16))
    return host.strip("[]"), int.from_bytes(await reader.readexactly(2))


async def _pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()
    except OSError:
        # Passed on as a reset, so that a page that was cut short does not look complete.
        with suppress(OSError):
            linger = struct.pack("ii", 1, 0)
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        writer.transport.abort()
    else:
        writer.close()
