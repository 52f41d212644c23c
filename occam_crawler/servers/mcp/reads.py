"""Reading URLs for an agent, and sharing the room in one answer among them."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from occam_crawler.errors import BadInput
from occam_crawler.reading.engine import Engine
from occam_crawler.reading.reader import new_job, read_through
from occam_crawler.reading.results import ReadFailure, ReadResult
from occam_crawler.records.schema import Schema
from occam_crawler.servers.busy import AtOnce
from occam_crawler.servers.mcp.answers import failure
from occam_crawler.servers.mcp.paging import Asked, LongText, LongTexts, fair_shares
from occam_crawler.servers.mcp.parts import MAX_RECORDS, Part, failed_part, records_part, text_part
from occam_crawler.verdict.outcomes import Outcome

MAX_READS = 32
MAX_PAGES = 10
"""Of one call."""
READ_SECONDS = 55
"""Clients commonly give up on a call after a minute."""
_OF_A_THIN_SELECTION = "What `selector` matches may be empty. Leave it out, or try another."
_OF_THE_WHOLE_PAGE = "The records are those of the whole page, whatever the #fragment or `query`."

_Found = LongText | ReadResult | Part
"""A page's text, the result that has its records, or the answer that says why it has neither."""


class Reads:
    def __init__(self, engine: Engine, session: str | None) -> None:
        self.engine, self.session = engine, session
        self.one_more = AtOnce(MAX_READS, "reads")
        self._texts = LongTexts()

    async def one(self, asked: Asked, schema: Schema | None, offset: int, size: int) -> Part:
        """Return a page's text or records from an offset on. Raise BadInput."""
        found = await self._read(asked, schema, offset)
        if isinstance(found, LongText) and offset and offset >= len(found.text):
            raise BadInput(
                f"The offset is past the end: the text has {len(found.text)} characters."
            )
        return self._part(asked, found, offset, MAX_RECORDS if schema else size)

    async def several(
        self,
        pages: Sequence[Asked],
        schema: Schema | None,
        size: int,
        seconds: float = READ_SECONDS,
    ) -> list[Part]:
        """Read pages at once, and return the start of each. They share `size` characters."""
        found = await asyncio.gather(*(self._try(each, schema, seconds) for each in pages))
        shares = fair_shares(list(map(_size_of, found)), MAX_RECORDS if schema else size)
        return [
            self._part(asked, page, 0, share)
            for asked, page, share in zip(pages, found, shares, strict=True)
        ]

    async def _try(self, asked: Asked, schema: Schema | None, seconds: float) -> _Found:
        try:
            return await self._read(asked, schema, 0, seconds)
        except (BadInput, RuntimeError) as error:  # The latter if it killed the engine's process.
            return failed_part({"error": str(error)})

    async def _read(
        self, asked: Asked, schema: Schema | None, offset: int, seconds: float = READ_SECONDS
    ) -> _Found:
        if not schema and (cached := self._texts.get(asked, offset)):
            return cached
        job = new_job(asked.url, None, self.session, False, seconds, schema, asked.query)
        job = replace(job, access=_playbook_keys(asked))
        with self.one_more:
            result = await read_through(self.engine, job)
        if result.failure:
            return _failed(asked, result.failure)
        if schema is None:
            return await asyncio.to_thread(LongText, result)
        if result.excerpt:
            return replace(result, warnings=[*result.warnings, _OF_THE_WHOLE_PAGE])
        return result

    def _part(self, asked: Asked, found: _Found, offset: int, size: int) -> Part:
        """Cut out a part, and cache a text of which more may be asked for."""
        if isinstance(found, Part):
            return found
        if isinstance(found, ReadResult):
            return records_part(found, offset, size)
        if offset or len(found.text) > size:
            self._texts.keep(asked, found)
        return text_part(found, offset, size)


def _failed(asked: Asked, why: ReadFailure) -> Part:
    data = failure(why.outcome, why.code)
    if asked.selector and why.outcome == Outcome.THIN_CONTENT:
        data["remedy"] = _OF_A_THIN_SELECTION
    return failed_part(data)


def _playbook_keys(asked: Asked) -> dict[str, str]:
    keys = {}
    if asked.selector:
        keys["content_selector"] = asked.selector
    if asked.wait_for:
        # Unlike `backend_policy`, this cannot overrule a playbook that allows no browser.
        keys |= {"wait_for": asked.wait_for, "preferred_start_strategy": "playwright"}
    return keys


def _size_of(found: _Found) -> int:
    if isinstance(found, Part):
        return 0
    return len(found.text) if isinstance(found, LongText) else len(found.records or ())
