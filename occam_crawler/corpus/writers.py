"""Writing rows to a file, which appears only once it is whole."""

from collections.abc import AsyncIterable, Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from occam_crawler.corpus.rows import Row
from occam_crawler.errors import BadInput, StorageError, require_extra
from occam_crawler.page.metadata import no_metadata
from occam_crawler.store.atomic import FileMode, Sync, replacing
from occam_crawler.store.lines import to_json

if TYPE_CHECKING:
    import pyarrow

_GROUP_ROWS, _GROUP_CHARS = 10_000, 2**22

Writer = Callable[[AsyncIterable[Row], BinaryIO, list[str]], Awaitable[None]]


async def jsonl(rows: AsyncIterable[Row], file: BinaryIO, columns: list[str]) -> None:
    async for row in rows:
        file.write(f"{to_json(row)}\n".encode(errors="replace"))


async def parquet(rows: AsyncIterable[Row], file: BinaryIO, schema: "pyarrow.Schema") -> None:
    """Write rows in groups, each of which is small enough to hold in memory."""
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    # Statistics of the text would be held for every group until the end.
    with ParquetWriter(file, schema, compression="zstd", write_statistics=False) as writer:
        group: list[Row] = []
        size = 0
        async for row in rows:
            group.append(row)
            size += sum(len(value) for value in row.values() if isinstance(value, str))
            if len(group) >= _GROUP_ROWS or size >= _GROUP_CHARS:
                writer.write_table(pyarrow.Table.from_pylist(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


async def _pages_as_parquet(rows: AsyncIterable[Row], file: BinaryIO, columns: list[str]) -> None:
    import pyarrow

    text = pyarrow.string()
    types = {
        "metadata": pyarrow.struct([(name, text) for name in no_metadata()]),
        "chunk_index": pyarrow.int32(),
        "headings": pyarrow.list_(text),
        "page": pyarrow.int32(),
    }
    await parquet(rows, file, pyarrow.schema([(name, types.get(name, text)) for name in columns]))


_WRITERS: dict[str, Writer] = {".jsonl": jsonl, ".ndjson": jsonl, ".parquet": _pages_as_parquet}


def writer_for(path: Path) -> Writer:
    """Return the writer for a path's extension. Raise BadInput."""
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        raise BadInput(f"--to takes a file that ends in .jsonl or .parquet, not {str(path)!r}")
    if writer is _pages_as_parquet:
        require_extra("parquet", "pyarrow", "Parquet")
    if path.is_dir():
        raise BadInput(f"{path} is a folder")
    return writer


async def write_rows(
    rows: AsyncIterable[Row], path: Path, columns: list[str], writer: Writer | None = None
) -> None:
    scratch, is_open = path.with_name(f".{path.name}.partial"), False
    # Once a loader has removed the file, its rows are not sent again, so it has to be synced.
    output = replacing(path, mode=FileMode.ORDINARY, sync=Sync.FILE_AND_FOLDER, scratch=scratch)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with output as file:
            is_open = True
            await (writer or writer_for(path))(rows, file, columns)
    except OSError as error:
        if not is_open:
            raise BadInput(f"{path} cannot be written: {error.strerror}") from error
        raise StorageError(f"{path}: {error.strerror or error}") from error
