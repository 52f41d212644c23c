"""A short text gives its own characters, however it is encoded and labelled."""

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.documents import analysed
from tests.support.web import text

CHINESE = "港口办公室每年春天发布这些说明。\n超过十二米的船只必须提前通知。\n"
TAIWANESE = "港口辦公室每年春天發布這些說明。\n超過十二米的船隻必須提前通知。\n"
JAPANESE = "港の事務所は毎年春にこの案内を出します。\n大きな船は事前に連絡してください。\n"
KOREAN = "항구 사무소는 봄마다 안내서를 냅니다.\n큰 배는 미리 연락해야 합니다.\n"
FRENCH = "Le café du port ouvre à neuf heures en été.\nIl est fermé à Noël.\n"
LABELLED = [
    (CHINESE, "gbk", "gbk"),
    (CHINESE, "gb18030", "GB2312"),
    (TAIWANESE, "big5", "big5"),
    (JAPANESE, "shift_jis", "Shift_JIS"),
    (JAPANESE, "euc-jp", "EUC-JP"),
    (JAPANESE, "iso-2022-jp", "iso-2022-jp"),
    (KOREAN, "euc-kr", "euc-kr"),
    (JAPANESE, "utf-16", "utf-16"),
    (JAPANESE, "utf-16-be", "utf-16be"),
    (FRENCH, "utf-16-le", "utf-16le"),
    (FRENCH, "latin-1", "iso-8859-1"),
]
MISLABELLED = [
    (JAPANESE, "shift_jis", ""),
    (JAPANESE, "shift_jis", "cp932"),
    (JAPANESE, "shift_jis", "utf-8"),
    (JAPANESE, "utf-16", "utf-8"),
    (JAPANESE, "utf-16-be", "utf-16"),
    (JAPANESE, "utf-32", "utf-32"),
    (JAPANESE, "utf-8-sig", "shift_jis"),
    (FRENCH, "utf-8", "iso-8859-1"),
    (FRENCH, "latin-1", "utf-8"),
]


@pytest.mark.parametrize("media", ["text/plain", "text/markdown", "text/csv"])
def test_two_lines_are_read(media):
    for lines, codec, label in LABELLED + MISLABELLED:
        analysis = analysed(lines.encode(codec), f"{media}; charset={label}")
        assert analysis.outcome.ok, (codec, label)
        assert all(line in analysis.markdown for line in lines.splitlines()), (codec, label)


def test_a_page_is_read():
    for lines, codec, label in LABELLED:
        html = f"<!doctype html><title>{lines[:4]}</title><h1>{lines[:4]}</h1><p>{lines * 6}"
        analysis = analysed(html.encode(codec), f"text/html; charset={label}")
        assert analysis.outcome.ok and lines[:12] in analysis.markdown, codec


def test_a_text_that_is_cut_within_a_character_stays_utf8():
    body = JAPANESE.encode()[:-2]
    assert JAPANESE[:20] in analysed(body, "text/plain; charset=utf-8").markdown


def test_a_refusal_is_still_seen_in_another_encoding():
    body = "Access denied. You do not have permission to access this file.".encode("utf-16-le")
    assert analysed(body, "text/plain; charset=utf-16le").outcome.is_wall


@ensureDeferred
async def test_a_crawl_keeps_them(web, place):
    files = {
        f"/{codec}": text(lines.encode(codec), f"text/plain; charset={label}")
        for lines, codec, label in LABELLED
    }
    site = web({"/": pages.article("Home", files)} | files)
    out = await place.crawl(site.url(), documents="txt")
    assert all(lines in out.markdown(site.url(f"/{codec}")) for lines, codec, _ in LABELLED)
