"""`occam identity`: manage the key for signed requests."""

import argparse
import sys
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from occam_crawler.cli.base import OccamCommand
from occam_crawler.config.files import local_path
from occam_crawler.config.identity import key_path
from occam_crawler.errors import BadInput
from occam_crawler.fetch.signing.keys import create_key, directory_of, load_key, public_jwk
from occam_crawler.fetch.signing.signatures import DIRECTORY_PATH, Signer

_NAME = "signing-key.pem"
_DAY = 86_400


class Command(OccamCommand):
    """Make the key that signs requests by Web Bot Auth, and the directory to publish.

    FILE is OCCAM_SIGNING_KEY unless given, or else signing-key.pem in the state folder.

    Examples:
      occam identity create crawler.pem
      occam identity directory crawler.pem > http-message-signatures-directory
      occam identity directory crawler.pem --headers -s OCCAM_SIGNATURE_AGENT=https://example.org
    """

    usage = "create [FILE] | directory [FILE] [--headers [--days N]]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--headers", action="store_true", help="print the headers to serve the directory with")
        add(
            "--days", type=int, default=30, metavar="N", help="days until those headers expire (30)"
        )

    def execute(self, args: list[str]) -> None:
        self.dispatch(args, {"create [FILE]": self._create, "directory [FILE]": self._directory})

    def _create(self, file: str | None = None) -> None:
        if not file and self.options.signing_key and not self._path(None).suffix:
            raise BadInput("OCCAM_SIGNING_KEY is not a file name such as key.pem; give FILE")
        path = self._path(file).absolute()
        key_id = public_jwk(create_key(path))["kid"]
        self.tell(
            {"path": str(path), "keyid": key_id},
            f"Wrote the key {key_id} to {path}\n"
            f"Publish what `occam identity directory` prints at https://HOST{DIRECTORY_PATH}\n"
            "Then set OCCAM_SIGNING_KEY to the file, and OCCAM_SIGNATURE_AGENT to https://HOST",
        )

    def _directory(self, file: str | None = None) -> None:
        is_set = not file and self.options.signing_key
        path = self._path(file)
        key = load_key(path, "OCCAM_SIGNING_KEY" if is_set else str(path))
        if self.opts.headers:
            self._headers(key)
        else:
            sys.stdout.buffer.write(directory_of(key))

    def _headers(self, key: Ed25519PrivateKey) -> None:
        agent, days = self.options.signature_agent, self.opts.days
        if not agent or days < 1:
            raise BadInput("--headers needs OCCAM_SIGNATURE_AGENT, and --days of at least 1")
        headers = Signer(key, agent).directory_headers(days * _DAY)
        self.tell(headers, "\n".join(f"{name}: {value}" for name, value in headers.items()))

    def _path(self, file: str | None) -> Path:
        options = self.options
        if file:
            return local_path(file)
        return key_path(options.signing_key) if options.signing_key else options.state_dir / _NAME
