"""Cancelling a request whose client has gone away."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send


async def while_connected(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Run an HTTP request, and cancel it if the client leaves before the response is complete."""
    # With one place, an upload is read no faster than the app takes it.
    messages: asyncio.Queue[Message] = asyncio.Queue(1)
    is_answered = False

    async def watch(limit: asyncio.Timeout) -> None:
        while (message := await receive())["type"] != "http.disconnect":
            await messages.put(message)
        if is_answered:  # The server reports the end of every response as a disconnect.
            await messages.put(message)
        else:
            limit.reschedule(0)

    async def send_and_note(message: Message) -> None:
        nonlocal is_answered
        is_answered = message["type"] == "http.response.body" and not message.get("more_body")
        await send(message)

    try:
        async with asyncio.timeout(None) as limit:
            watcher = asyncio.create_task(watch(limit))
            try:
                await app(scope, messages.get, send_and_note)
            finally:
                watcher.cancel()
    except TimeoutError:
        if not limit.expired():
            raise
