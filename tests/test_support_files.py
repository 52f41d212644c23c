"""The search by which other tests show that no secret was stored."""

import gzip
from pathlib import Path

from tests.support.crawling import Workplace
from tests.support.files import files_with


def test_a_text_is_found_beside_a_file_that_vanishes_and_in_one_half_written(tmp_path, monkeypatch):
    for name, content in {"state.db": b"", "plain": b"a secret", "passing": b"a secret"}.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "half.gz").write_bytes(gzip.compress(b"a secret") + gzip.compress(b"more")[:12])
    read_bytes = Path.read_bytes

    def after_a_removal(path):
        if path.name == "passing":
            path.unlink()
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", after_a_removal)
    found = files_with("secret", Workplace(tmp_path))
    assert {path.name for path in found} == {"plain", "half.gz"}
