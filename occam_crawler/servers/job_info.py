"""job.json: what a job was asked to do, and how far it has come."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import FiniteFloat, TypeAdapter

from occam_crawler.errors import BadInput, StorageError
from occam_crawler.store.atomic import FileMode, Sync, write_file
from occam_crawler.store.formats import check_version

JOB, VERSION = "job.json", 2

State = Literal["running", "finished", "failed", "cancelled"]


@dataclass
class JobInfo:
    arguments: dict[str, Any]
    """The spider's."""
    request: dict[str, Any] = field(default_factory=dict)
    """What its server needs in order to give the results."""
    state: State = "running"
    error: str | None = None
    ended_at: FiniteFloat | None = None
    has_headers: bool = False
    """Its client gave headers, which only the memory of the server that took them holds."""
    version: int = VERSION

    def save(self, folder: Path) -> None:
        """Raise OSError."""
        data = json.dumps(asdict(self)).encode()
        write_file(folder / JOB, data, mode=FileMode.PRIVATE, sync=Sync.FILE_AND_FOLDER)

    @classmethod
    def load(cls, folder: Path) -> "JobInfo":
        """Raise StorageError, with a message that a client may see."""
        try:
            stored = json.loads((folder / JOB).read_bytes())
            check_version(stored["version"], VERSION, JOB)
            info = TypeAdapter(cls).validate_python(stored)
        except OSError as error:
            raise StorageError(f"its {JOB} cannot be read: {error.strerror}") from error
        except BadInput as error:
            raise StorageError(str(error).rstrip(".")) from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise StorageError(f"its {JOB} is damaged") from error
        with suppress(OSError):  # Earlier releases let others read its URLs.
            folder.chmod(0o700)
            (folder / JOB).chmod(0o600)
        if info.state == "running":
            info.ended_at = None
        elif info.ended_at is None or not 0 < info.ended_at <= time.time():
            info.ended_at = _changed_at(folder)
        return info

    @classmethod
    def of_lost_job(cls, folder: Path, cause: StorageError) -> "JobInfo":
        """Stand in for a job.json that cannot be read, so that its job says so and expires."""
        error = f"The job is lost, as {cause}. Start it again."
        return cls({}, state="failed", error=error, ended_at=_changed_at(folder))


def _changed_at(folder: Path) -> float:
    return min(folder.stat().st_mtime, time.time())
