"""How far the index that is fed from a path has come. There is a row for each set of options.

| Column | Holds |
|---|---|
| `begun` | The last export that began. It may have been killed after its file had appeared |
| `finished` | The export whose file was left at the path, if loading it brings the index that far |
| `stamp`, `machine` | Which file was left at the path, and where |
| `consumed` | The last such export whose file was then found gone. This is the cursor |
| `is_withdrawn` | The file that was left deletes the rows that these options once gave |

An export clears `finished` as it begins and sets it once its file is whole, so wherever it is
killed, rows are sent again and none is lost. Both steps are synced, as the file is.
"""

from dataclasses import dataclass
from typing import NamedTuple

from occam_crawler.store.export_files import ExportFile
from occam_crawler.store.sql.database import Database, Transaction


@dataclass(frozen=True)
class Cursor:
    """Where one export starts from."""

    file: ExportFile
    options: str
    number: int
    """This export's own."""
    consumed: int | None
    begun: int | None
    former_options: list[str]
    """Those of the path's earlier exports whose rows its index may still have."""
    has_unloaded_file: bool


class _LastFile(NamedTuple):
    stamp: str | None
    """None if an earlier release wrote it."""
    machine: str | None


async def begin(database: Database, file: ExportFile, options: str) -> Cursor:
    """Move the path's cursor if its last file is gone, and number a new export."""
    present = file.stamp()

    def work(transaction: Transaction) -> tuple[Cursor, _LastFile | None]:
        number = last_number(transaction, options) + 1
        transaction.run(
            "INSERT INTO export_numbers VALUES (?, ?)"
            " ON CONFLICT (options) DO UPDATE SET number = excluded.number",
            [options, number],
        )
        last = _last_file(transaction, file)
        is_loaded = _settle(transaction, file, last)
        sql = "SELECT options, consumed, begun FROM export_cursors WHERE file = ? ORDER BY options"
        rows = {name: numbers for name, *numbers in transaction.run(sql, [file.key])}
        is_unloaded = bool(rows) and not is_loaded and bool(present or last)
        consumed, begun = rows.pop(options, (None, None))
        # This export's rows take the place of theirs, so a return to those options starts anew.
        sql = "UPDATE export_cursors SET consumed = NULL WHERE file = ? AND options <> ?"
        transaction.run(sql, [file.key, options])
        transaction.run(
            "INSERT INTO export_cursors (options, file, begun) VALUES (?, ?, ?)"
            " ON CONFLICT (options, file) DO UPDATE SET begun = excluded.begun",
            [options, file.key, number],
        )
        return Cursor(file, options, number, consumed, begun, list(rows), is_unloaded), last

    cursor, last = await database.transact(work)
    database.sync()
    _before_replacing(file, present, last)
    return cursor


async def begin_untracked(database: Database, file: ExportFile) -> None:
    """Prepare for an export that replaces the path's file and has no cursor, as with `--since`."""
    present = file.stamp()

    def work(transaction: Transaction) -> _LastFile | None:
        transaction.lock("exports")
        last = _last_file(transaction, file)
        _settle(transaction, file, last)
        return last

    last = await database.transact(work)
    database.sync()
    _before_replacing(file, present, last)


async def finish(
    database: Database, cursor: Cursor, *, is_complete: bool, has_deletions: bool
) -> None:
    """Note the file that has appeared. Unless it `is_complete`, loading it moves nothing."""
    file = cursor.file
    finished = cursor.number if is_complete else None

    def work(transaction: Transaction) -> None:
        transaction.run(
            "UPDATE export_cursors SET finished = ?, stamp = ?, machine = ?"
            " WHERE options = ? AND file = ?",
            [finished, file.stamp(), file.machine, cursor.options, file.key],
        )
        transaction.run(
            "UPDATE export_cursors SET stamp = NULL, is_withdrawn = ?"
            " WHERE options <> ? AND file = ?",
            [int(has_deletions), cursor.options, file.key],
        )

    await database.transact(work)
    database.sync()


def last_number(transaction: Transaction, options: str) -> int:
    """Return the number of the last export that began, and keep others from beginning."""
    transaction.lock("exports")
    rows = transaction.run("SELECT number FROM export_numbers WHERE options = ?", [options])
    return int(rows[0][0]) if rows else 0


def _before_replacing(file: ExportFile, present: str | None, last: _LastFile | None) -> None:
    """If the file that is there is another crawl's, let that crawl know that it was not loaded."""
    if last and last.stamp:
        file.clear_mark(last.stamp)
    is_own = last is not None and last.stamp in (present, None)
    if present and not is_own:
        file.mark_overwritten(present)


def _last_file(transaction: Transaction, file: ExportFile) -> _LastFile | None:
    rows = transaction.run(
        "SELECT stamp, machine FROM export_cursors"
        " WHERE file = ? AND (stamp IS NOT NULL OR finished IS NOT NULL)",
        [file.key],
    )
    return _LastFile(*rows[0]) if rows else None


def _settle(transaction: Transaction, file: ExportFile, last: _LastFile | None) -> bool:
    """Move the cursor if the path's last file was loaded, and say so. Later it is too late."""
    is_loaded = last is not None and _was_taken(file, last)
    if is_loaded:
        transaction.run(
            "UPDATE export_cursors SET consumed = coalesce(finished, consumed) WHERE file = ?",
            [file.key],
        )
        sql = "DELETE FROM export_cursors WHERE file = ? AND is_withdrawn = 1"
        transaction.run(sql, [file.key])
    sql = "UPDATE export_cursors SET finished = NULL, is_withdrawn = 0 WHERE file = ?"
    transaction.run(sql, [file.key])
    return is_loaded


def _was_taken(file: ExportFile, last: _LastFile) -> bool:
    """Say whether the file is gone from where it was written, and not through another export."""
    if file.stamp() or last.machine != file.machine:
        return False
    return last.stamp is None or not file.was_overwritten(last.stamp)
