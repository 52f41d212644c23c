"""The public benchmarks convert to what training reads, and no input is left out in silence."""

import gzip
import json

import pytest

from tests.benchmarks.records import pages_in
from training.convert import BENCHMARKS, convert
from training.labelled import NOTICES, labelled_pages
from training.options import read_options
from training.wcxb import samples

PAGE = b"<title>Tides</title><p>High at noon"


def converted(name, files, tmp_path):
    for path, data in files.items():
        file = tmp_path / "clone" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    assert convert(BENCHMARKS[name], tmp_path / "clone", tmp_path / "out") == 1
    return tmp_path / "out"


def test_wcxb(tmp_path):
    truth = {
        "url": "https://tides.example.org/",
        "_internal": {"page_type": {"primary": "collection"}},
        "ground_truth": {"title": "Tides", "author": None, "main_content": "High at noon"},
    }
    files = {"dev/ground-truth/0007.json": truth, "dev/html/0007.html.gz": gzip.compress(PAGE)}
    (sample,) = samples(converted("wcxb", files, tmp_path))
    assert (sample.site, sample.page_type, sample.text) == ("example", "listing", "High at noon")
    assert sample.page().title == sample.title == "Tides"


@pytest.mark.parametrize("saved_in", ["utf-8", "cp1251"])
def test_news(tmp_path, saved_in):
    folder, name = "corpora/Corpus_daniel_v2.1", "20120101_news.example.org_ab12"
    files = {
        f"{folder}/html/{name}": "<meta charset=windows-1251><p>Прилив".encode(saved_in),
        f"{folder}/html/20120102_news.example.org_cd34": PAGE,
        f"{folder}/reference/{name}": "<p>Прилив</p>\n<p>Отлив</p>\n".encode(),
    }
    out = converted("news", files, tmp_path)
    row = json.loads(gzip.decompress((out / "truth.jsonl.gz").read_bytes()))
    assert row == {"id": 0, "site": "news.example.org", "main_content": "Прилив\nОтлив"}
    assert "Прилив" in gzip.decompress((out / "html/0.html.gz").read_bytes()).decode()


def test_products(tmp_path, monkeypatch):
    truth = {"url": "https://shop.example.org/rope", "price": ["4.50"]}
    files = {
        "dataset/ground-truth.json": {"ab12": truth},
        "dataset/html/ab12.html.gz": gzip.compress(PAGE),
    }
    monkeypatch.setenv("PRODUCTS", str(converted("products", files, tmp_path)))
    assert list(pages_in("PRODUCTS")) == [({"id": 0, **truth}, PAGE)]


@pytest.mark.parametrize("given", ["--notices", "--pages"])
def test_only_the_verdict_step_needs_the_notices_and_the_captured_pages(tmp_path, capsys, given):
    arguments = [f"{name}={tmp_path}" for name in ("--wcxb", "--crawled", given)]
    assert read_options("", [*arguments, "--only", "content"]).only == ["content"]
    with pytest.raises(SystemExit):
        read_options("", arguments)
    assert "needs --notices and --pages" in capsys.readouterr().err


def test_pages_that_are_not_found_are_counted(tmp_path, capsys):
    assert labelled_pages(NOTICES, [tmp_path]) == []
    assert "pages of notices.tsv were not found" in capsys.readouterr().err
