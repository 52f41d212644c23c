"""The Ed25519 key: its file, and its public half as a JSON Web Key."""

import json
import os
from base64 import urlsafe_b64decode, urlsafe_b64encode
from hashlib import sha256
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from occam_crawler.errors import BadInput

_MAX_BYTES = 2**16


def create_key(path: Path) -> Ed25519PrivateKey:
    """Write a new key that only its owner can read. Raise BadInput, and never replace a file."""
    key = Ed25519PrivateKey.generate()
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(pem)
    except FileExistsError:
        raise BadInput(f"{path} exists already, and is left as it is; name another file") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    return key


def load_key(path: Path, source: str) -> Ed25519PrivateKey:
    """Read PEM, or a JSON Web Key. No message has the path, which may be a key given by mistake."""
    try:
        with path.open("rb") as file:
            text = file.read(_MAX_BYTES).decode("utf-8-sig").strip()
        if text.startswith("{"):
            jwk = json.loads(text)
            secret = urlsafe_b64decode(jwk["d"] + "==") if jwk["crv"] == "Ed25519" else b""
            return Ed25519PrivateKey.from_private_bytes(secret)
        key = serialization.load_pem_private_key(text.encode(), None)
        if isinstance(key, Ed25519PrivateKey):
            return key
    except OSError as error:
        raise BadInput(f"{source} must name the key's file ({error.strerror})") from None
    except (ValueError, TypeError, KeyError, UnsupportedAlgorithm):
        pass
    raise BadInput(
        f"{source} is no Ed25519 private key in UTF-8 PEM or JWK, with no password; "
        "`occam identity create` makes one"
    )


def public_jwk(key: Ed25519PrivateKey) -> dict[str, str]:
    """Return the public JSON Web Key. Its `kid` is the thumbprint of RFC 7638."""
    jwk = {"crv": "Ed25519", "kty": "OKP", "x": _base64url(key.public_key().public_bytes_raw())}
    thumbprint = sha256(json.dumps(jwk, separators=(",", ":")).encode()).digest()
    return {**jwk, "kid": _base64url(thumbprint)}


def directory_of(key: Ed25519PrivateKey) -> bytes:
    """Return the file to publish. It has one spelling, since its digest is signed."""
    return f"{json.dumps({'keys': [public_jwk(key)]})}\n".encode()


def _base64url(data: bytes) -> str:
    return urlsafe_b64encode(data).rstrip(b"=").decode()
