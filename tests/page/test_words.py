"""What a word is, and which spellings of it a search finds."""

import unicodedata

import pytest

from occam_crawler.corpus.passages import matching_passages
from occam_crawler.page.link_scores import url_score
from occam_crawler.page.queries import stems_of
from occam_crawler.page.words import count_words, letter_runs_and_numbers, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The os.path_name, 2nd", "the os path name 2nd"),
        ("Cafe\u0301 ❤\ufe0f Straße", "cafe\u0301 straße"),
        ("हिन्दी की किताब।", "हिन्दी की किताब"),
        ("كِتَابٌ جَدِيد", "كِتَابٌ جَدِيد"),
        ("iPhone手机、カメラ", "iphone 手 机 カ メ ラ"),
        ("กินข้าว", "กิ น ข้ า ว"),
        ("བོད་སྐད།", "བོ ད སྐ ད"),
    ],
)
def test_a_word_keeps_its_marks_and_an_unspaced_script_is_cut_by_letter(text, words):
    assert split_words(text) == words.split()


def test_numbers_stay_whole_and_vowel_signs_tell_words_apart():
    assert letter_runs_and_numbers("v2.50 दिन दान") == ["v", "2.50", "दिन", "दान"]


@pytest.mark.parametrize(
    "text", ["渡轮每天早上六点从港口出发", "សាឡាងចេញពីកំពង់ផែរាល់ព្រឹក", "ꦲꦤꦕꦫꦏꦢꦠꦱꦮꦭꦥꦝꦗꦪꦚꦩꦒꦧꦛꦔ"]
)
def test_a_sentence_without_spaces_counts_as_several_words(text):
    assert 4 <= count_words(text) <= 8


# A query, a text that has its word, and a text in the same script that does not.
SPELLINGS = [
    ("كِتَاب", "هذا كتاب جديد", "هذا قلم جديد"),
    ("كتاب", "هَذَا كِتَابٌ جَدِيدٌ", "هَذَا كَاتِبٌ"),
    ("كِتَابٌ", "هَذَا كِتَابٌ جَدِيدٌ", "هَذَا كَاتِبٌ"),
    ("كتاب", "قرأت الكتـــاب", "قرأت الدرس"),
    ("المدرسة", "هذه مدرسه", "هذه المدينة"),
    ("احمد", "جاء أَحْمَد", "جاء محمد"),
    ("كتاب", "ﻛﺘﺎﺏ", "قلم"),
    ("שָׁלוֹם", "שלום עולם", "בוקר טוב"),
    ("בראשית", "בְּרֵאשִׁ֖ית בָּרָ֣א", "בָּרָ֣א אֱלֹהִ֑ים"),
    ("הארץ", "אֶת־הָאָרֶץ", "אֶת־הַשָּׁמַיִם"),
    ("میخواهم", "من می\u200cخواهم", "من می\u200cروم"),
    ("می\u200cخواهم", "من میخواهم", "من میروم"),
    ("كتاب", "این کتاب\u200cها", "این قلم\u200cها"),
    ("2024", "سال ۲۰۲۴", "سال ۲۰۲۳"),
    ("ကျောင်း", "ကျွန်တော်ကျောင်းသွားမယ်", "ကျွန်တော်ထမင်းစားမယ်"),
    ("កំពង់ផែ", "សាឡាងចេញពីកំពង់ផែរាល់ព្រឹក", "ខ្ញុំចូលចិត្តអានសៀវភៅ"),
    ("កំពង់ផែ", "ចេញ\u200bពី\u200bកំពង់\u200bផែ", "ខ្ញុំ\u200bអាន\u200bសៀវភៅ"),
    ("སློབ་གྲྭ", "ང་སློབ་གྲྭར་འགྲོ།", "ང་ཁ་ལག་ཟ།"),
    ("ໂຮງຮຽນ", "ຂ້ອຍໄປໂຮງຮຽນ", "ຂ້ອຍກິນເຂົ້າ"),
    ("น้ำ", "ฉันดื่มน้ำเย็น", "ฉันกินข้าว"),
    ("दिन", "आज का दिन", "आज का दान"),
    ("जरूर", "ज़रूर आना", "कल आना"),
    ("புத்தகம்", "இது புத்தகம்", "இது பேனா"),
    ("ශ්රී", "ශ්\u200dරී ලංකා", "ලංකා"),
    ("Việt", unicodedata.normalize("NFD", "Tiếng Việt"), "Tiếng Anh"),
    (unicodedata.normalize("NFD", "항구"), "항구에서 출발", "공항에서 출발"),
    ("ガイド", "ｶﾞｲﾄﾞを読む", "カメラを買う"),
    ("οδος", "Η ΟΔΌΣ", "Η ΠΌΛΗ"),
    ("елка", "Наша ёлка", "Наша сосна"),
    ("мой", "мой дом", "мои дома"),
    ("strasse", "Die Stra\xadße", "Die Gasse"),
    ("istanbul", "İSTANBUL", "İZMİR"),
    ("acme", "Acme™ anvils", "Other™ anvils"),
]


@pytest.mark.parametrize(("query", "having", "lacking"), SPELLINGS)
def test_a_word_is_found_however_it_is_spelt(query, having, lacking):
    for asked in (query, f'"{query}"'):
        assert having in matching_passages(having, None, asked, 1000)
        assert matching_passages(lacking, None, asked, 1000) == ""
    url, wanted = "https://example.com/1", stems_of(query)
    assert url_score(url, wanted, having) > url_score(url, wanted, lacking)


@pytest.mark.parametrize(
    ("query", "having", "lacking"),
    [
        ("đường", "Giá đường", "Hải Dương"),
        ("Dương", "Hải Dương", "Giá đường"),
        ("duong", "Giá đường", "Giá muối"),
        ('"da nang"', "Đà Nẵng", "Hà Nội"),
        ("ألوان", "هذه هي الألوان", "وأن الصادرات زادت"),
        ("أَلْوَان", "ألوان الزيت", "وأن الصادرات زادت"),
        ("ألمانيا", "في ألمانيا", "مانيا"),
        ("مانيا", "مانيا", "في ألمانيا وبألمانيا"),
        ("إلهام", "الإلهام", "خبر هام"),
    ],
)
def test_distinct_words_are_kept_apart(query, having, lacking):
    assert having in matching_passages(having, None, query, 1000)
    assert matching_passages(lacking, None, query, 1000) == ""


@pytest.mark.parametrize(
    ("exact", "other"),
    [("bán", "bạn"), ("ban", "bán"), ("łaska", "laska"), ("año", "ano"), ("إمام", "أمام")],
)
def test_the_exact_spelling_ranks_first(exact, other):
    text = f"# {other}\n\n{other} {other}\n\n# Notes\n\nA longer passage that has {exact} once.\n"
    found = matching_passages(text, None, exact, 1000)
    assert found.startswith("# Notes") and f"# {other}" in found


def test_all_the_words_with_other_marks_rank_above_one_exact_word():
    text = "# A\n\nla la\n\n# B\n\nTiếng Việt là gì\n\n# C\n\nmột\n\n# E\n\nhai\n\n# F\n\nba\n"
    assert matching_passages(text, None, "tieng viet la gi", 1000).startswith("# B")
