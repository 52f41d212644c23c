"""What holds for every call: unknown arguments are named, and it ends if its client leaves."""

import asyncio
from collections.abc import Coroutine, Iterable
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult
from starlette.types import ASGIApp, Receive, Scope, Send

from occam_crawler.servers.mcp.answers import with_warning

_REQUEST_ENDED = "occam.request_ended"
"""The key of a future in an HTTP request's scope."""
_NAMES_SHOWN, _NAME_CHARS = 10, 40


class ToolServer(MCPServer):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult:
        warning = await self._about_unknown(name, arguments)
        try:
            result = await _while_connected(super().call_tool(name, arguments, context), context)
        except ToolError as error:
            if warning:  # A misspelt name may be the cause.
                error.args = (f"{warning}\n{error}",)
            raise
        assert isinstance(result, CallToolResult)
        return with_warning(result, warning) if warning else result

    async def _about_unknown(self, name: str, arguments: Iterable[str]) -> str | None:
        """Return a warning if a tool was given arguments that it does not take."""
        tool = next((each for each in await self.list_tools() if each.name == name), None)
        if tool is None:
            return None
        known = tool.input_schema["properties"]
        unknown = [each[:_NAME_CHARS] for each in arguments if each not in known]
        if not unknown:
            return None
        ignored = ", ".join(unknown[:_NAMES_SHOWN])
        return f"Unknown arguments were ignored: {ignored}. `{name}` takes {', '.join(known)}."


def noting_ends(app: ASGIApp) -> ASGIApp:
    """Let a call know when its HTTP request has ended.

    In a session, the SDK lets a call run on after its client has disconnected, in case the client
    comes back for the answer. We store no answers, so that work would be wasted.
    """

    async def noting(scope: Scope, receive: Receive, send: Send) -> None:
        ended = scope[_REQUEST_ENDED] = asyncio.get_running_loop().create_future()
        try:
            await app(scope, receive, send)
        finally:
            ended.set_result(None)

    return noting


async def _while_connected(
    work: Coroutine[Any, Any, object], context: Context[Any, Any] | None
) -> object:
    """Return a call's result, or cancel it and raise ToolError if its HTTP request ends first."""
    request = context.request_context.request if context else None
    if request is None:
        return await work
    call = asyncio.create_task(work)
    try:
        await asyncio.wait(
            [call, request.scope[_REQUEST_ENDED]], return_when=asyncio.FIRST_COMPLETED
        )
        if not call.done():
            raise ToolError("The client has disconnected.")
        return call.result()
    finally:
        call.cancel()
