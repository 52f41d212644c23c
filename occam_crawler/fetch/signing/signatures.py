"""Web Bot Auth: HTTP message signatures (RFC 9421) on requests, and on the key directory."""

import secrets
import time
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from occam_crawler.fetch.signing.keys import directory_of, public_jwk
from occam_crawler.urls.parsing import resolve, server_of

DIRECTORY_PATH = "/.well-known/http-message-signatures-directory"
DIRECTORY_TYPE = "application/http-message-signatures-directory+json"

_LABEL = "sig1"
_REQUEST_SECONDS = 60
_CLOCK_SLACK = 5
"""Verifiers refuse a signature that seems to come from the future."""
_NONCE_BYTES = 64


class Signer:
    def __init__(self, key: Ed25519PrivateKey, agent: str, *, as_dictionary: bool = False) -> None:
        """Sign with a key whose directory is published at the origin of `agent`."""
        self._key = key
        self._key_id = public_jwk(key)["kid"]
        self._agent = agent
        self._as_dictionary = as_dictionary

    def request_headers(self, url: str) -> dict[str, str]:
        """Return the headers for one request. They are good for its host alone, and briefly."""
        header = agent = f'"{self._agent}"'
        component = '"signature-agent"'
        if self._as_dictionary:
            header, component = f"{_LABEL}={agent}", f'{component};key="{_LABEL}"'
        covered = {'"@authority"': _authority(url), component: agent}
        return {"Signature-Agent": header, **self._sign(covered, "web-bot-auth", _REQUEST_SECONDS)}

    def directory_headers(self, seconds: int) -> dict[str, str]:
        """Return the directory's response headers, which bind its bytes to the agent's host."""
        digest = f"sha-256=:{b64encode(sha256(directory_of(self._key)).digest()).decode()}:"
        covered = {'"@authority";req': _authority(self._agent), '"content-digest"': digest}
        signature = self._sign(covered, "http-message-signatures-directory", seconds)
        return {"Content-Type": DIRECTORY_TYPE, "Content-Digest": digest, **signature}

    def _sign(self, covered: Mapping[str, str], tag: str, seconds: int) -> dict[str, str]:
        now, nonce = int(time.time()), b64encode(secrets.token_bytes(_NONCE_BYTES)).decode()
        parameters = (
            f'({" ".join(covered)});created={now - _CLOCK_SLACK};keyid="{self._key_id}"'
            f';alg="ed25519";expires={now + seconds};nonce="{nonce}";tag="{tag}"'
        )
        lines = {**covered, '"@signature-params"': parameters}
        base = "\n".join(f"{name}: {value}" for name, value in lines.items())
        signature = b64encode(self._key.sign(base.encode())).decode()
        return {"Signature-Input": f"{_LABEL}={parameters}", "Signature": f"{_LABEL}=:{signature}:"}


def _authority(url: str) -> str:
    """Return a URL's authority in lower case and punycode, with no default port."""
    return server_of(resolve(url) or url)
