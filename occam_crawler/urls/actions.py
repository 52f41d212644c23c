"""URLs and labels of links that change something, which a signed-in crawl must not follow.

A verb alone is no proof, since manuals and articles are named after verbs too. So a segment is a
command only if all its words are a verb and the things that sites act on (`delete-account`, but
not `cancel-culture`), and the more ordinary the verb, the more it needs an id beside it.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from urllib.parse import parse_qsl, unquote

from occam_crawler.urls.login import looks_like_sign_out
from occam_crawler.urls.parsing import host_of, origin_of, path_of, query_of


class _Verb(IntEnum):
    """How surely a word is a command."""

    NONE = 0
    ALSO_A_NOUN = 1
    """Only after an id: /messages/7/archive, but not /archive/7."""
    ORDINARY = 2
    """Only with something to act on: /cart/add and /like/7, but not /add."""
    SURE = 3


def _words_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


_VERBS = {
    word: verb
    for verb, words in {
        _Verb.ALSO_A_NOUN: "archive block watch star pin lock flag report complete finish copy "
        "duplicate clone merge pay refund start stop run sync spam hide bookmark favorite "
        "favourite save checkin rate done resolve ship",
        _Verb.ORDINARY: "add accept activate ban buy clear close confirm dismiss empty enable "
        "enroll enrol follow join kick kill leave like dislike mark move mute promote demote "
        "publish reopen reorder reset restart restore retry revert rollback rotate regenerate "
        "send subscribe toggle undo update upgrade downgrade vote withdraw del rm",
        _Verb.SURE: "delete remove destroy erase purge wipe trash discard unsubscribe unsub optout "
        "cancel approve unapprove disapprove reject decline deny revoke deactivate disable "
        "suspend terminate disconnect unlink unfollow unfriend unlike unwatch unstar unpin "
        "unblock unban unlock unpublish unarchive undelete unenroll uninstall upvote downvote "
        "resend reboot shutdown impersonate addtocart add2cart addtobasket addtowishlist "
        "markread markallread markasread addtobag removefrombag "
        "löschen loeschen loschen entfernen kündigen kuendigen stornieren abbestellen austragen "
        "supprimer annuler désabonner desabonner désinscrire desinscrire désinscription "
        "desinscription désabonnement desabonnement résilier resilier eliminar borrar cancelar "
        "anular desuscribir excluir apagar remover deletar descadastrar elimina eliminare "
        "cancella rimuovi annulla disiscriviti verwijder verwijderen annuleren opzeggen "
        "uitschrijven afmelden usuń usun anuluj wypisz radera удалить отменить отписаться "
        "削除 退会 解約 删除 刪除 取消 退订 삭제 탈퇴",
    }.items()
    for word in words.split()
}
_THINGS = _words_of(
    "account profile user member membership subscription newsletter email mail list plan order "
    "booking reservation appointment item product cart basket wishlist post comment reply "
    "topic thread message notification alert file photo image attachment document page record "
    "entry row data address card payment invoice key token session device friend group team "
    "project task job issue ticket request invite invitation review note event ad listing "
    "favorite favourite bookmark cache history password read unread 2fa mfa trial "
    "konto compte cuenta conta"
)
_FILLERS = _words_of(
    "my me this all to from as do now ajax api admin bulk selected permanently forever and by id "
    "mon mi mein"
)
_MANUALS = _words_of(
    "doc docs documentation manual manuals man reference ref api-reference api-docs apidocs guide "
    "guides handbook help faq kb learn tutorial tutorials howto how-to commands "
    "dictionary glossary"
)
_NAMED_BY_TITLE = _words_of(
    "blog blogs news article articles story stories wiki tag tags tagged category categories "
    "search word words define support"
)
_OWN_AREAS = _words_of("account my admin settings profile user cart basket newsletter dashboard")

_COMMAND_PARAMETERS = _words_of("action act do op cmd command task method _method func fuseaction")
_ROUTE_PARAMETERS = _words_of("route r mode page a")
_NONCE_PARAMETER = re.compile(
    r"nonce$|[cx]srf|^(_token|authenticity_token|atl_token|sesskey|sectok|form_?(key|hash|token))$"
    r"|requestverificationtoken",
    re.IGNORECASE,
)
_SHORTEST_NONCE = 6
_ID_PARAMETER = re.compile(
    r"(^|[_-])(ids?|sku|item|product|user|email|token)$|^[a-z]id$|[a-z]I[dD]$"
)
_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{8,}|[A-Z]+-?\d+")
_YEAR = re.compile(r"(19|20)\d\d")
_DATED = re.compile(r"/(19|20)\d\d/\d\d(/\d\d)?/[^/]+/?$")
_SCRIPT = re.compile(r"\.(php\d?|aspx?|ashx|jspa?|do|action|cgi|pl|cfm|json)$", re.IGNORECASE)
_STATIC_PAGE = re.compile(r"\.[sx]?html?$", re.IGNORECASE)
_FILE = re.compile(r"\.[a-z][a-z0-9]{1,4}$", re.IGNORECASE)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_LONGEST_COMMAND = 5
"""In words, as in mark-all-notifications-as-read. Anything longer is a title."""


def signs_out(url: str) -> bool:
    """Say whether a URL would end a session, unlike a page that explains how to."""
    if not looks_like_sign_out(url.removeprefix(origin_of(url))):
        return False
    segments = _segments(path_of(url))
    is_title = bool(segments) and len(_words(segments[-1])) >= _LONGEST_COMMAND
    # A manual's own sign-out is at its top, as in /docs/logout.
    is_chapter = len(segments) > 2 and _is_in_manual(url)
    return bool(query_of(url)) or not (is_title or is_chapter)


def acts(url: str) -> bool:
    """Say whether a URL names a command, or carries the nonce that only a command needs."""
    return names_a_command(url) or any(
        _NONCE_PARAMETER.search(name) and len(value) >= _SHORTEST_NONCE
        for name, value in parse_qsl(query_of(url))
    )


def names_a_command(url: str) -> bool:
    """Say whether a URL's path, its app route or a parameter tells the site to change something."""
    route, _, route_query = url.partition("#")[2].lstrip("!").partition("?")
    pairs = parse_qsl(f"{query_of(url)}&{route_query}", keep_blank_values=True)
    has_id = any(_ID_PARAMETER.search(name) for name, _ in pairs)
    if any(_is_command_parameter(name, value, has_id=has_id) for name, value in pairs):
        return True
    is_manual = _is_in_manual(url)
    return any(
        _is_command_path(path, has_id=has_id, is_manual=is_manual) for path in (path_of(url), route)
    )


def is_command_label(label: str, url: str) -> bool:
    """Say whether a link's label is only a command, unlike "DELETE" in a manual's contents."""
    words = _words(label)
    verb = _verb_in(words)
    if verb < _Verb.ORDINARY or (verb is _Verb.ORDINARY and len(words) == 1 and "?" not in url):
        return False
    return not is_for_reading(url)


def is_for_reading(url: str) -> bool:
    """Say whether a URL is a file's, an article's or a manual's, whatever its link is called."""
    path = path_of(url)
    segments = _segments(path)
    if query_of(url) or _is_in_own_area(segments):
        return False
    is_file = _FILE.search(path) and not _SCRIPT.search(path)
    is_title = not _NAMED_BY_TITLE.isdisjoint(segments[-2:-1])
    return bool(is_file or is_title or _is_in_manual(url))


def _is_in_manual(url: str) -> bool:
    segments = _segments(path_of(url).lower())
    if _is_in_own_area(segments):
        return False
    folders = (*segments[:-1], *_segments(url.partition("#")[2])[:-1])
    return host_of(url).startswith("docs.") or not _MANUALS.isdisjoint(folders)


def _is_in_own_area(segments: Sequence[str]) -> bool:
    """Say whether a path is among the user's own things, where /admin/docs is no manual."""
    return bool(segments) and segments[0].lower() in _OWN_AREAS


def _is_command_parameter(name: str, value: str, *, has_id: bool) -> bool:
    if name.lower() in _COMMAND_PARAMETERS:
        words = _words(value)
        verbs = [_VERBS.get(word, _Verb.NONE) for word in words]
        return _Verb.SURE in verbs or _verb_in(words) >= (
            _Verb.ALSO_A_NOUN if has_id else _Verb.ORDINARY
        )
    if name.lower() in _ROUTE_PARAMETERS:
        return _is_command_path(value, has_id=has_id, is_manual=False)
    verb = _verb_in(_words(name))
    if verb is _Verb.ORDINARY:
        return _ID.fullmatch(value) is not None and not re.fullmatch(
            rf"[01]|{_YEAR.pattern}", value
        )
    return verb is _Verb.SURE and value.lower() not in ("0", "false", "no")


def _is_command_path(path: str, *, has_id: bool, is_manual: bool) -> bool:
    segments = _segments(path)
    if not segments or (_is_dated_post(path) and not has_id):
        return False
    name = _SCRIPT.sub("", segments[-1])
    is_script = name != segments[-1]
    if _STATIC_PAGE.search(name) and (has_id or _is_in_own_area(segments)):
        name = _STATIC_PAGE.sub("", name)
    elif _FILE.search(name) and "@" not in name:
        # It may be what the command acts on, as in /files/delete/report.pdf.
        is_page = is_manual or _STATIC_PAGE.search(name)
        return not is_page and any(_VERBS.get(x.lower()) is _Verb.SURE for x in segments[-2:-1])
    if is_script and has_id and any(_VERBS.get(word) is _Verb.SURE for word in _words(name)):
        return True
    segments[-1] = name
    return any(
        _is_command_at(segments, index, has_id=has_id, is_manual=is_manual)
        for index in range(len(segments))
    )


def _is_dated_post(path: str) -> bool:
    """Say whether a path ends in a title after a date, unlike /calendar/2027/05/12/delete."""
    return bool(_DATED.search(path)) and _VERBS.get(_segments(path)[-1]) is not _Verb.SURE


def _is_command_at(segments: Sequence[str], index: int, *, has_id: bool, is_manual: bool) -> bool:
    """Say whether one segment of a path is a command, going by the segments on either side."""
    verb = _verb_in(_words(segments[index]))
    if verb is _Verb.NONE:
        return False
    before, after = ["", "", *segments][index : index + 2], segments[index + 1 :]
    follows_id = bool(_ID.fullmatch(before[1])) and not after
    if verb is not _Verb.SURE and _YEAR.fullmatch(before[1]) and not _is_thing(before[0]):
        follows_id = False
    if verb is _Verb.ALSO_A_NOUN:
        return follows_id and index > 1 and not is_manual
    if follows_id or has_id or (after and _ID.fullmatch(after[0])):
        return True
    is_title = before[1].lower() in _NAMED_BY_TITLE and not _is_in_own_area(segments)
    if is_manual or is_title:
        return False
    return verb is _Verb.SURE or (not after and any(map(_is_thing, before)))


def _verb_in(words: Sequence[str]) -> _Verb:
    """Return how surely some words are a command. With a thing to act on, a verb is surer."""
    if len(words) > _LONGEST_COMMAND:
        return _Verb.NONE
    if "".join(words) in _VERBS:
        return _VERBS["".join(words)]
    verb = max((_VERBS.get(word, _Verb.NONE) for word in words), default=_Verb.NONE)
    others = [w for w in words if not (w in _VERBS or w in _FILLERS or w.isdigit())]
    if not all(map(_is_thing, others)):
        return _Verb.NONE
    # `close-account` is a command, and `account-update` may be news.
    return _Verb.SURE if verb is _Verb.ORDINARY and others and words[0] in _VERBS else verb


def _is_thing(word: str) -> bool:
    return word.lower() in _THINGS or word.lower().removesuffix("s") in _THINGS


def _segments(path: str) -> list[str]:
    return [each.partition(";")[0] for each in unquote(path).split("/") if each]


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD_BREAK.split(text) if word]
