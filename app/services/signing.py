"""Signing a PDF with the institution's certificate."""

from datetime import UTC, datetime
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

from pydantic import SecretStr
lazy from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
lazy from pyhanko.sign import fields, signers
lazy from pyhanko.sign.signers import SimpleSigner

_FIELD = "Institution"


class UnusableSigningCertificate(Exception):
    """Its name is what the officer is shown beside the letter that failed."""


def sign_pdf(pdf: bytes, certificate: Path, passphrase: SecretStr | None) -> bytes:
    signer = load_signer(certificate, passphrase)
    details = signers.PdfSignatureMetadata(_FIELD, subfilter=fields.SigSeedSubFilter.PADES)
    field = fields.SigFieldSpec(_FIELD, readable_field_name="The institution's digital signature")
    writer = IncrementalPdfFileWriter(BytesIO(pdf))
    signed = signers.PdfSigner(details, signer, new_field_spec=field).sign_pdf(writer)
    return bytes(signed.getvalue())


def load_signer(certificate: Path, passphrase: SecretStr | None) -> Any:
    signer = _open(certificate.read_bytes(), passphrase)
    validity = signer.signing_cert
    if not validity.not_valid_before <= datetime.now(UTC) <= validity.not_valid_after:
        raise UnusableSigningCertificate(f"{certificate} has expired, or is not valid yet.")
    return signer


# Unlocking a key is slow by design. A renewed file has other bytes, and is opened afresh.
@lru_cache(maxsize=1)
def _open(pkcs12: bytes, passphrase: SecretStr | None) -> Any:
    secret = passphrase.get_secret_value().encode() if passphrase else None
    try:
        return SimpleSigner.load_pkcs12_data(pkcs12, other_certs=[], passphrase=secret)
    except ValueError as error:
        message = "The signing certificate is not a PKCS#12 file, or its passphrase is wrong."
        raise UnusableSigningCertificate(message) from error
