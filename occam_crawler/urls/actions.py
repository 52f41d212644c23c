"""URLs and labels of links that change something, which a signed-in crawl must not follow.

A verb alone is no proof, since manuals and articles are named after verbs too. So a segment is a
command only if all its words are a verb and the things that sites act on (`delete-account`, but
not `cancel-culture`), and the more ordinary the verb, the more it needs an id beside it.
"""

import re
from collections.abc import Container, Sequence
from enum import IntEnum
from functools import lru_cache
from urllib.parse import parse_qsl, unquote

from occam_crawler.urls.parsing import host_of, path_of, query_of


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
        "favourite save checkin rate done resolve ship make set void grant "
        "assign claim",
        _Verb.ORDINARY: "add accept activate ban buy clear close confirm dismiss empty enable "
        "enroll enrol follow join kick kill leave like dislike mark move mute promote demote "
        "publish reopen reorder reset restart restore retry revert rollback rotate regenerate "
        "send subscribe toggle undo update upgrade downgrade vote withdraw del rm",
        _Verb.SURE: "delete remove destroy erase purge wipe trash discard unsubscribe unsub optout "
        "cancel approve unapprove disapprove reject decline deny revoke deactivate disable "
        "suspend terminate disconnect unlink unfollow unfriend unlike unwatch unstar unpin "
        "unblock unban unlock unpublish unarchive undelete unenroll uninstall upvote downvote "
        "unregister deregister resend reboot shutdown impersonate "
        "addtocart add2cart addtobasket addtowishlist "
        "markpatrolled markread markallread markasread addtobag removefrombag "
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
    "favorite favourite bookmark cache history password read unread 2fa mfa trial forum "
    "konto compte cuenta conta"
)
_FILLERS = _words_of(
    "my me this all to from as do now ajax api admin bulk selected permanently forever and by id "
    "default primary owner moderator public private mon mi mein"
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
_WRITINGS = _words_of(
    "ticket issue bug question topic thread discussion post article story case faq t q"
)
_CARTS = _words_of("cart basket bag warenkorb panier")

SEARCH_PARAMETERS = _words_of("q query s search keyword keywords term tag word")
COMMAND_PARAMETERS = _words_of("action act do op cmd command task method _method func fuseaction")
_ROUTE_PARAMETERS = _words_of("route r mode page a")
_NONCE_PARAMETER = re.compile(
    r"nonce$|[cx]srf|^(_token|authenticity_token|atl_token|sesskey|sectok|form_?(key|hash|token))$"
    r"|requestverificationtoken",
    re.IGNORECASE,
)
_SHORTEST_NONCE = 6
_SIGNED_SWITCHES = _words_of("watch bookmark favorite favourite subscribe follow like mark")
"""With a `hash` beside it, as in phpBB's `?bookmark=1&hash=...`, such a parameter acts."""
_ID_PARAMETER = re.compile(
    r"(^|[_-])(ids?|sku|item|product|user|email|token)$|^[a-z]id$|[a-z]I[dD]$"
)
_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{8,}|[A-Z]+-?\d+")
_YEAR = re.compile(r"(19|20)\d\d")
_DATED = re.compile(r"/(19|20)\d\d/\d\d(/\d\d)?/[^/]+/?$")
SCRIPT = re.compile(r"\.(php\d?|aspx?|ashx|jspa?|do|action|cgi|pl|cfm|json)$", re.IGNORECASE)
_STATIC_PAGE = re.compile(r"\.[sx]?html?$", re.IGNORECASE)
_FILE = re.compile(r"\.[a-z][a-z0-9]{1,4}$", re.IGNORECASE)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_LONGEST_COMMAND = 5
"""In words, as in mark-all-notifications-as-read. Anything longer is a title."""
_LONGEST_WORD = 16
_SHORT_VERBS = ("del", "add", "clear", "empty")
_OF_ANYTHING = re.compile(r"(delete|remove)((?!d(items|posts|files|users))[a-z]{3,})")


def acts(url: str) -> bool:
    """Say whether a URL names a command, or carries the nonce that only a command needs."""
    if names_a_command(url):
        return True
    given = dict(parse_qsl(query_of(url)))
    if "hash" in given and not _SIGNED_SWITCHES.isdisjoint(given):
        return True
    return any(
        _NONCE_PARAMETER.search(name) and len(value) >= _SHORTEST_NONCE
        for name, value in given.items()
    )


def names_a_command(url: str) -> bool:
    """Say whether a URL's path, its app route or a parameter tells the site to change something."""
    route, _, route_query = url.partition("#")[2].lstrip("!").partition("?")
    pairs = parse_qsl(f"{query_of(url)}&{route_query}", keep_blank_values=True)
    has_id = any(_ID_PARAMETER.search(name) for name, _ in pairs)
    if any(_is_command_parameter(name, value, has_id=has_id) for name, value in pairs):
        return True
    has_quantity = any(name.lower() in ("quantity", "qty") for name, _ in pairs)
    if has_quantity and not _CARTS.isdisjoint(words_in(path_of(url))):
        return True
    is_manual = is_in_manual(url)
    return any(
        _is_command_path(path, has_id=has_id, is_manual=is_manual) for path in (path_of(url), route)
    )


def is_command_label(label: str, url: str) -> bool:
    """Say whether a link's label is only a command, unlike "DELETE" in a manual's contents."""
    words = words_in(label)
    verb = _verb_in(words)
    if verb < _Verb.ORDINARY or (verb is _Verb.ORDINARY and len(words) == 1 and "?" not in url):
        return False
    return not (is_for_reading(url) or _is_a_filters_value(words, url))


def is_command_on_an_item(label: str, url: str, other_labels: Container[str]) -> bool:
    """Say whether a link is such as "Remove Blue Shirt", unlike the title "Remove old logo".

    It needs a query, and one more sign: it is among the user's own things, or what follows the verb
    is the label of another link.
    """
    verb, _, item = label.partition(" ")
    if _VERBS.get(verb.lower()) is not _Verb.SURE or not query_of(url):
        return False
    return is_in_own_area(segments_of(path_of(url))) or item.strip("\"'“”") in other_labels


def _is_a_filters_value(label: Sequence[str], url: str) -> bool:
    """Say whether a label only repeats a value that selects, as "Clear" does in `?colour=clear`."""
    pairs = parse_qsl(query_of(url))
    names = [name for name, value in pairs if words_in(value) == label]
    if not names or is_in_own_area(segments_of(path_of(url))):
        return False
    if not SEARCH_PARAMETERS.isdisjoint(names):
        return True
    has_id = any(_ID_PARAMETER.search(name) for name, _ in pairs)
    return _verb_in(label) is _Verb.ORDINARY and not has_id


def is_for_reading(url: str) -> bool:
    """Say whether a URL is a file's, an article's or a manual's, whatever its link is called."""
    path = path_of(url)
    segments = segments_of(path)
    if query_of(url) or is_in_own_area(segments):
        return False
    is_file = _FILE.search(path) and not SCRIPT.search(path)
    is_title = not _NAMED_BY_TITLE.isdisjoint(segments[-2:-1])
    return bool(is_file or is_title or _is_numbered_writing(segments) or is_in_manual(url))


def _is_numbered_writing(segments: Sequence[str]) -> bool:
    """Say whether a path is such as /tickets/9, /issues/14-delete-account or /t/delete-user/13."""
    if len(segments) < 2:
        return False
    if is_id(segments[-1]):
        return _is_writing(segments[-2]) or _is_slug_at(segments, len(segments) - 2)
    return _is_slug_at(segments, len(segments) - 1)


def is_titled(url: str) -> bool:
    """Say whether a path's last segment is where a title goes: in a manual, a blog or a forum."""
    segments = segments_of(path_of(url))
    if is_in_own_area(segments) or len(segments) < 2:
        return False
    is_slug = len(segments) > 2 and _is_writing(segments[-3]) and is_id(segments[-2])
    return is_slug or segments[-2] in _NAMED_BY_TITLE or is_in_manual(url)


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def _is_writing(segment: str) -> bool:
    return segment.lower().removesuffix("s") in _WRITINGS


def is_in_manual(url: str) -> bool:
    segments = segments_of(path_of(url).lower())
    if is_in_own_area(segments):
        return False
    folders = (*segments[:-1], *segments_of(url.partition("#")[2])[:-1])
    return host_of(url).startswith("docs.") or not _MANUALS.isdisjoint(folders)


def is_in_own_area(segments: Sequence[str]) -> bool:
    """Say whether a path is among the user's own things, where /admin/docs is no manual."""
    return bool(segments) and segments[0].lower() in _OWN_AREAS


def _is_command_parameter(name: str, value: str, *, has_id: bool) -> bool:
    """Say whether a parameter is such as `action=delete`, `route=cart/add` or `remove=7`."""
    if name.lower() in COMMAND_PARAMETERS:
        words = words_in(value)
        enough = _Verb.ALSO_A_NOUN if has_id else _Verb.ORDINARY
        return _has_sure_verb(words) or _verb_in(words) >= enough
    if name.lower() == "mode" and _VERBS.get(value.partition("_")[0]) is _Verb.SURE:
        return True
    if name.lower() in _ROUTE_PARAMETERS:
        return _is_command_path(value, has_id=has_id, is_manual=False)
    verb = _verb_in(words_in(name))
    if verb is _Verb.ORDINARY:
        return _ID.fullmatch(value) is not None and not re.fullmatch(
            rf"[01]|{_YEAR.pattern}", value
        )
    return verb is _Verb.SURE and value.lower() not in ("0", "false", "no")


def _is_command_path(path: str, *, has_id: bool, is_manual: bool) -> bool:
    """Say whether a path has a command in it, as /cart/add and /delete.php?id=7 do.

    `has_id` says that the URL's query names something to act on.
    """
    segments = segments_of(path)
    if not segments or (_is_dated_post(path) and not has_id):
        return False
    name = SCRIPT.sub("", segments[-1])
    is_script = name != segments[-1]
    if _STATIC_PAGE.search(name) and (has_id or is_in_own_area(segments)):
        name = _STATIC_PAGE.sub("", name)
    elif _FILE.search(name) and "@" not in name:
        return not is_manual and _acts_on_file(segments[:-1], name)
    if is_script and has_id and _has_sure_verb(words_in(name)):
        return True
    segments[-1] = name
    return any(
        _is_command_at(segments, index, has_id=has_id, is_manual=is_manual)
        for index in range(len(segments))
    )


def _acts_on_file(folders: Sequence[str], name: str) -> bool:
    """Say whether a file is what a command acts on, as in /files/delete/report.pdf."""
    if not folders or _STATIC_PAGE.search(name):
        return False
    return _has_sure_verb([folders[-1].lower()])


def _has_sure_verb(words: Sequence[str]) -> bool:
    return any(_VERBS.get(word) is _Verb.SURE for word in words)


def _is_dated_post(path: str) -> bool:
    """Say whether a path ends in a title after a date, unlike /calendar/2027/05/12/delete."""
    return bool(_DATED.search(path)) and _VERBS.get(segments_of(path)[-1]) is not _Verb.SURE


def _is_command_at(segments: Sequence[str], index: int, *, has_id: bool, is_manual: bool) -> bool:
    """Say whether one segment of a path is a command, going by the segments on either side."""
    verb = _verb_in(words_in(segments[index]))
    if verb is _Verb.NONE or _is_slug_at(segments, index):
        return False
    before, after = _two_before(segments, index), segments[index + 1 :]
    follows_id = not after and _ends_in_id(before, may_be_year=verb is _Verb.SURE)
    if verb is _Verb.ALSO_A_NOUN:
        return follows_id and index > 1 and not is_manual
    if follows_id or has_id or (after and _ID.fullmatch(after[0])):
        return True
    return not is_manual and _is_command_without_id(verb, segments, index)


def _is_command_without_id(verb: _Verb, segments: Sequence[str], index: int) -> bool:
    """Say whether a verb acts even so, as in /unsubscribe and /cart/clear but not /blog/delete."""
    before = _two_before(segments, index)
    if before[-1].lower() in _NAMED_BY_TITLE and not is_in_own_area(segments):
        return False
    is_last = index == len(segments) - 1
    return verb is _Verb.SURE or (is_last and any(map(_is_thing, before)))


def _two_before(segments: Sequence[str], index: int) -> list[str]:
    """Return the two segments before one, with "" for each that the path does not have."""
    return ["", "", *segments][index : index + 2]


def _ends_in_id(segments: Sequence[str], *, may_be_year: bool) -> bool:
    """Say whether the last segment is an id. A year is one after a thing, as in /orders/2024."""
    if _YEAR.fullmatch(segments[-1]):
        return may_be_year or _is_thing(segments[-2])
    return is_id(segments[-1])


def _is_slug_at(segments: Sequence[str], index: int) -> bool:
    """Say whether a segment is the title in /issues/14-delete-account or /t/delete-user/13."""
    words = words_in(segments[index])
    if index == 0 or len(words) < 2 or not _is_writing(segments[index - 1]):
        return False
    return words[0].isdigit() or segments[index - 1] == "t"


def _verb_in(words: Sequence[str]) -> _Verb:
    """Return how surely some words are a command. With a thing to act on, a verb is surer."""
    if len(words) > _LONGEST_COMMAND:
        return _Verb.NONE
    if "".join(words) in _VERBS:
        return _VERBS["".join(words)]
    if len(words) == 1 and words[0].startswith("un") and words[0][2:] in _VERBS:
        return _Verb.ORDINARY
    verb = max((_VERBS.get(word, _Verb.NONE) for word in words), default=_Verb.NONE)
    others = [w for w in words if not (w in _VERBS or w in _FILLERS or w.isdigit())]
    if not all(map(_is_thing, others)):
        return _Verb.NONE
    # `close-account` is a command, and `account-update` may be news.
    return _Verb.SURE if verb is _Verb.ORDINARY and others and words[0] in _VERBS else verb


def _is_thing(word: str) -> bool:
    return word.lower() in _THINGS or word.lower().removesuffix("s") in _THINGS


def segments_of(path: str) -> list[str]:
    return [each.partition(";")[0] for each in unquote(path).split("/") if each]


def words_in(text: str) -> list[str]:
    return [
        part for word in _WORD_BREAK.split(text) if word for part in _split_command(word.lower())
    ]


@lru_cache(maxsize=4096)
def _split_command(word: str) -> tuple[str, ...]:
    """Split a command whose words run together, such as `removefromcart` or `userdelete`."""
    if word in _VERBS:
        return (word,)
    for cut in range(3, min(len(word), _LONGEST_WORD)):
        head, tail = word[:cut], word[cut:]
        thing = re.sub(r"^(from|to|my|all)(?=.)", "", tail)
        if _is_joinable(head) and (_is_thing(tail) or _is_thing(thing) or tail == "all"):
            return (head, tail if _is_thing(tail) else thing)
        if _is_thing(head) and _VERBS.get(tail) is _Verb.SURE:
            return (head, tail)
    found = _OF_ANYTHING.fullmatch(word)
    return (found[1], found[2]) if found else (word,)


def _is_joinable(word: str) -> bool:
    return _VERBS.get(word) is _Verb.SURE or word in _SHORT_VERBS
