"""Finding the dialogs that ask for consent to cookies or tracking, whoever made them."""

import re
from collections.abc import Sequence

from turbohtml import Element

from occam_crawler.page.content import outermost, text_of
from occam_crawler.page.texts import names_of
from occam_crawler.page.words import count_words

FLOATING = "[data-occam-floats]"
"""A browser's snapshot marks the boxes with buttons that stay in place over the page."""

_DIALOG = f"dialog, [role*=dialog], [aria-modal=true], {FLOATING}"
_BUTTONS = "button, [role=button], input:is([type=button], [type=submit]), a[href='#'], a[onclick]"
_PAGE = "main, [role=main], article, input[type=password]"
_NAME = re.compile(r"cookie|consent|gdpr|(?<![a-z])cmp(?![a-z])", re.IGNORECASE)
_SUBJECT = re.compile(
    r"cookie|consent|privac|tracking|personal (data|information)|datenschutz|einwillig|zustimm"
    r"|confidentialité|traceurs|toestemming|samtyk|samtyck|eväste|ciasteczk|prywatno|süti|çerez"
    r"|soukromí|куки|конфиденциальн|クッキー|プライバシー|쿠키|隐私|隱私|คุกกี้|ملفات تعريف|עוגיות",
    re.IGNORECASE,
)
_ANSWER = re.compile(
    r"\b(ok|okay|accep|agree|allow|got it|reject|decline|deny|refus|akzept|zustimm|ablehn"
    r"|einverstanden|acept|rechaz|accett|rifiut|aceit|akkoord|godk|godta|hyväksy|akcept|zgadzam"
    r"|souhlas|přijm|elfogad|kabul|приня|соглас|прийня)|同意|接受|동의|ยอมรับ|قبول|موافق|אישור",
    re.IGNORECASE,
)
_LONGEST_LABEL = 60
# Words.
_A_SENTENCE, _BETWEEN_MENTIONS, _LONGEST = 6, 80, 1000


def consent_dialogs(suspects: Sequence[Element]) -> list[Element]:
    """Return those of some boxes that speak of consent throughout, and have a button to answer.

    Each is a dialog, floats over the page, or is named like a cookie banner.
    """
    return outermost([each for each in suspects if _asks_for_consent(each)])


def _asks_for_consent(box: Element) -> bool:
    is_dialog, is_named = box.matches(_DIALOG), bool(_NAME.search(names_of(box)))
    if not (is_dialog or is_named) or box.matches(_PAGE) or box.select_one(_PAGE):
        return False
    labels = [each.attr("value") or each.text.strip() for each in box.select(_BUTTONS)]
    if not labels:
        return False
    text = text_of(box)
    words = count_words(text)
    if not _A_SENTENCE <= words <= _LONGEST:
        return False
    if is_dialog and is_named and not box.select_one("nav"):
        return True  # In any language.
    can_answer = any(len(label) <= _LONGEST_LABEL and _ANSWER.search(label) for label in labels)
    return can_answer and len(_SUBJECT.findall(text)) * _BETWEEN_MENTIONS >= words
