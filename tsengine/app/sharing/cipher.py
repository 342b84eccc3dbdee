"""Encryption of bytes as URL-safe text.

AES-SIV (RFC 5297) needs no nonce, so equal inputs give equal text, and an address is stable.
"""

import base64
import hashlib
import zlib
from collections.abc import Iterable
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV


def seal(content: bytes, secret: str) -> str:
    sealed = _cipher(secret).encrypt(zlib.compress(content, 1), None)
    return base64.urlsafe_b64encode(sealed).decode().rstrip("=")


def unseal(text: str, secrets: Iterable[str], most_bytes: int) -> tuple[str, bytes] | None:
    """Decrypt with the first secret that fits, and return it with up to `most_bytes` bytes.

    Returns None if no secret fits or the text is damaged.
    """
    with suppress(ValueError, zlib.error):
        sealed = base64.urlsafe_b64decode(text + "==")
        for secret in secrets:
            with suppress(InvalidTag):
                packed = _cipher(secret).decrypt(sealed, None)
                return secret, zlib.decompressobj().decompress(packed, most_bytes)
    return None


def _cipher(secret: str) -> AESSIV:
    return AESSIV(hashlib.sha256(secret.encode()).digest())
