"""From a download's exception to a verdict."""

import re

from scrapy import Request
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    IgnoreRequest,
    ResponseDataLossError,
)
from twisted.internet import error as tcp
from twisted.web.client import RequestTransmissionFailed

from occam_crawler.fetch.internals.http import is_tunnel_error
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.masking import mask
from occam_crawler.page.intermediaries import nearest_proxys_error
from occam_crawler.page.response import RawResponse
from occam_crawler.page.words import printable
from occam_crawler.verdict.outcomes import Reason

_BY_TYPE: tuple[tuple[tuple[type[BaseException], ...], Reason], ...] = (
    ((TimeoutError, DownloadTimeoutError), Reason.DEADLINE),
    ((CannotResolveHostError,), Reason.DNS_FAILURE),
    ((DownloadConnectionRefusedError, ConnectionRefusedError), Reason.CONNECTION_REFUSED),
    ((DownloadCancelledError,), Reason.TOO_LARGE),
    (
        (DownloadFailedError, RequestTransmissionFailed, ResponseDataLossError, ConnectionError),
        Reason.CONNECTION_RESET,
    ),
    ((tcp.ConnectError, OSError), Reason.HOST_UNREACHABLE),
)
# Twisted and Chromium both tell these apart only in their messages. The first match counts.
_BY_TEXT = (
    (
        r"certificate verify failed|VerificationError|CertificateError|ERR_CERT",
        Reason.BAD_CERTIFICATE,
    ),
    (r"SSL routines|ERR_SSL|ERR_BAD_SSL", Reason.TLS_ERROR),
    (r"ERR_TOO_MANY_REDIRECTS", Reason.REDIRECT_LOOP),
    (r"ERR_UNSAFE_REDIRECT|ERR_UNKNOWN_URL_SCHEME", Reason.REDIRECT_OUT_OF_SCOPE),
    (r"ERR_UNSAFE_PORT", Reason.BROWSER_UNAVAILABLE),
    (r"ERR_(CONNECTION_)?TIMED_OUT", Reason.DEADLINE),
    (r"ERR_(PROXY|TUNNEL)", Reason.PROXY_ERROR),
    (r"ERR_INVALID|ERR_CONTENT_DECODING|ERR_RESPONSE_HEADERS|ParseError", Reason.BAD_RESPONSE),
    (r"net::ERR_", Reason.CONNECTION_RESET),
)
# Squid's and RFC 9209's names for a site that has failed the proxy, as it would have failed us.
_PASSED_ON_BY_PROXY = {
    "ERR_ZERO_SIZE_OBJECT": Reason.CONNECTION_RESET,
    "ERR_READ_ERROR": Reason.CONNECTION_RESET,
    "connection_terminated": Reason.CONNECTION_RESET,
    "ERR_READ_TIMEOUT": Reason.DEADLINE,
    "http_response_timeout": Reason.DEADLINE,
}


def is_attempts_error(error: BaseException) -> bool:
    """Say whether an error counts as an attempt. An IgnoreRequest does only if it is a Fault."""
    return isinstance(error, Fault) or not isinstance(error, IgnoreRequest)


def as_fault(error: BaseException) -> Fault:
    if isinstance(error, Fault):
        return error
    message = describe(error)
    reason = next((reason for pattern, reason in _BY_TEXT if re.search(pattern, message)), None)
    if reason is None and is_tunnel_error(error):
        reason = Reason.PROXY_ERROR
    reason = reason or next(
        (reason for types, reason in _BY_TYPE if isinstance(error, types)), Reason.UNEXPECTED_ERROR
    )
    return Fault(reason, message)


def check_proxy(request: Request, raw: RawResponse) -> None:
    """Raise a Fault if a response is an error page of the user's own proxy.

    Over https the proxy only carries bytes, so such a page is then the site's.
    """
    if raw.status < 400 or not request.meta.get("proxy") or not raw.url.startswith("http:"):
        return
    if error := nearest_proxys_error(raw.headers):
        message = f"the proxy answered with status {raw.status} ({printable(error)[:60]})"
        raise Fault(_PASSED_ON_BY_PROXY.get(error, Reason.PROXY_ERROR), message)


def describe(error: BaseException) -> str:
    """Return one line on an error, which for Twisted's wrappers is the error inside."""
    inner = getattr(error.__cause__ or error, "reasons", None)
    if inner:
        error = inner[0].value
    text = mask(printable(str(error).strip().partition("\n")[0]))
    return (text if isinstance(error, Fault) else f"{type(error).__name__}: {text}")[:500]


def budget_exhausted() -> Fault:
    message = "not requested: this part of the site has refused too often"
    return Fault(Reason.SITE_BUDGET_EXHAUSTED, message)


def document_too_large(max_size: int) -> Fault:
    return Fault(Reason.DOCUMENT_TOO_LARGE, f"larger than DOWNLOAD_MAXSIZE ({max_size:,} bytes)")
