"""An authenticator's secret and its codes (RFC 6238: six digits, SHA-1, steps of 30 seconds).

Secrets are encrypted and laid out as passlib's `TOTP.to_json` does it, which is how release 0.1.0
stored them.
"""

import hmac
import json
import re
import secrets
import time
from base64 import b32decode, b32encode
from dataclasses import dataclass
from hashlib import pbkdf2_hmac
from textwrap import wrap
from urllib.parse import quote

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.hotp import HOTP

from app.services.application import current_settings
from app.services.keys import read_key

_STEP_SECONDS = 30
# Two steps either way for a clock that is a minute off, and one more behind for typing.
_STEPS_BEHIND, _STEPS_AHEAD = 3, 2
# PBKDF2 runs for two to the power of this many rounds.
_COST = 14


@dataclass(frozen=True)
class Enrolment:
    """A secret in the two forms that authenticator apps take."""

    uri: str
    key: str


def new_secret() -> str:
    """Encrypted, as it is wherever it is kept."""
    salt = secrets.token_bytes(12)
    encrypted = _cipher(salt, _COST).encryptor().update(secrets.token_bytes(20))
    fields = {"v": 1, "t": "1", "c": _COST, "s": _to_base32(salt), "k": _to_base32(encrypted)}
    return json.dumps({"v": 1, "type": "totp", "enckey": fields})


def decrypt(secret: str) -> bytes:
    fields = json.loads(secret)["enckey"]
    cipher = _cipher(_from_base32(fields["s"]), fields["c"])
    return cipher.decryptor().update(_from_base32(fields["k"]))


def enrolment_of(email: str, secret: str) -> Enrolment:
    key, issuer = _to_base32(decrypt(secret)), quote("ESR Desk")
    uri = f"otpauth://totp/{issuer}:{quote(email, '@')}?secret={key}&issuer={issuer}"
    return Enrolment(uri, " ".join(wrap(key, 4)))


def step_of(key: bytes, code: str, *, after: int | None) -> int | None:
    """The time step that gave the code, if it is near now and later than `after`."""
    typed, codes = re.sub(r"[\s-]", "", code).encode(), HOTP(key, 6, SHA1())
    current = int(time.time()) // _STEP_SECONDS
    unused = range(max(current - _STEPS_BEHIND, (after or 0) + 1), current + _STEPS_AHEAD + 1)
    return next((step for step in unused if hmac.compare_digest(codes.generate(step), typed)), None)


def _cipher(salt: bytes, cost: int) -> Cipher[modes.CTR]:
    key = read_key(current_settings(), "authenticator").encode()
    derived = pbkdf2_hmac("sha256", key, salt, 2**cost, dklen=48)
    return Cipher(algorithms.AES(derived[:32]), modes.CTR(derived[32:]))


def _to_base32(data: bytes) -> str:
    return b32encode(data).decode().rstrip("=")


def _from_base32(text: str) -> bytes:
    return b32decode(text + "=" * (-len(text) % 8))
