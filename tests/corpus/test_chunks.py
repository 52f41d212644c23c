import re
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from occam_crawler.corpus.blocks import without_links
from occam_crawler.corpus.chunks import chunks_of

words = st.lists(
    st.sampled_from(["tide", "quay.", "港口。", "x" * 70]), min_size=1, max_size=30
).map(" ".join)
lines = st.lists(words, min_size=1, max_size=8)
code = lines.map(lambda rows: "```py\n# note\n\n" + "\n".join(rows) + "\n```")
table = lines.map(lambda rows: "| h |\n| --- |\n" + "\n".join(f"| {row} |" for row in rows))
blocks = st.one_of(
    words,
    code,
    table,
    st.builds("{} {}".format, st.sampled_from(["#", "##", "###"]), words),
    lines.map(lambda rows: "\n".join(f"- {row}" for row in rows)),
    code.map(lambda text: "1. step\n\n" + "\n".join(f"   {x}" for x in text.split("\n"))),
)


def texts(markdown, limit):
    return [chunk.text for chunk in chunks_of(markdown, limit)]


def letters(text):
    return re.sub(r"[^tidequa港口x]", "", re.sub(r"```py|\| h \|", "", text))


@given(st.lists(blocks, max_size=8), st.integers(1, 900))
@settings(max_examples=300, derandomize=True, deadline=None)
def test_chunks_keep_their_limit_all_the_text_and_each_block_that_fits(parts, limit):
    markdown = "\n\n".join(parts)
    chunks = texts(markdown, limit)
    assert all(0 < len(chunk) <= limit for chunk in chunks)
    assert letters("".join(chunks)) == letters(markdown)
    for part in parts:
        assert len(part) > limit or part[0] not in "`|" or any(part in chunk for chunk in chunks)


def test_pieces_of_code_have_their_fences_and_of_a_table_its_header():
    rows = [f"row {n}" for n in range(40)]
    code = texts("## Use\n\n````sh\n" + "\n".join(rows) + "\n````\n", 100)
    assert code[0].startswith("## Use\n\n````sh\nrow 0")
    assert all(re.fullmatch(r"````sh\n(row \d+\n)+````", piece) for piece in code[1:]) and code[2]
    table = texts("| a |\n| - |\n" + "".join(f"| {row} |\n" for row in rows), 100)
    assert (
        all(re.fullmatch(r"\| a \|\n\| - \|(\n\| row \d+ \|)+", piece) for piece in table)
        and table[2]
    )


def test_chunks_follow_headings_and_not_comments_in_code():
    markdown = "Lead\n\n# A\n\n## [B](u) `b`\n\n```\n# no\n```\n\n### C\n\nc\n\nD\n-\n\nd\n"
    assert [(chunk.headings, chunk.text[-4:]) for chunk in chunks_of(markdown, 500)] == [
        ((), "Lead"),
        (("A", "B b"), "\n```"),
        (("A", "B b", "C"), "C\n\nc"),
        (("A", "D"), "-\n\nd"),
    ]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ('See [a `[0]`](http://h/x_(y) "t") and ![b](<u v>).', "See a `[0]` and b."),
        ("[![logo](i.png)](http://h/)\n", "logo\n"),
        (
            "`f[0](x)` \\[a\\](b)\n\n```\ng[1](y)\n```\n[c](d)",
            "`f[0](x)` \\[a\\](b)\n\n```\ng[1](y)\n```\nc",
        ),
    ],
)
def test_links_go_and_code_stays(markdown, expected):
    assert without_links(markdown) == expected


def test_a_long_table_is_chunked_in_memory_that_is_in_proportion_to_it():
    table = (
        "| a | b | c | d |\n| --- | --- | --- | --- |\n" + "| 12 | rope | 3.50 | yes |\n" * 20_000
    )
    tracemalloc.start()
    count = sum(chunk.text.startswith("| a |") for chunk in chunks_of(without_links(table), 2000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count > 250 and peak < 20 * len(table)


@pytest.mark.parametrize(
    "sentence", ["नाव सुबह बंदरगाह से निकलती है।", "کشتی صبح بندرگاہ سے نکلتی ہے۔"]
)
def test_a_chunk_ends_with_a_sentence_in_any_script(sentence):
    chunks = list(chunks_of(" ".join([sentence] * 20), 100))
    assert {chunk.text[-1] for chunk in chunks} == {sentence[-1]}


def test_no_link_is_cut():
    link = "[St. Mary. The old quay](http://a.test/old.quay)"
    chunks = [chunk.text for chunk in chunks_of(f"See {link} and{link}," * 30, 90)]
    assert sum(chunk.count(link) for chunk in chunks) == 60
