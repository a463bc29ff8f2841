"""What the provider says of someone, in its ID token and at UserInfo, and what is believed."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from app.errors import Forbidden
from app.models.content import MAX_LINE_LENGTH
from app.services.application import current_settings
from app.text import clean_line
from app.workflow.accounts.domains import is_at_trusted_domain
from app.workflow.accounts.people import normal_email

ASK_THE_OFFICE = "Ask the office that runs the review."
# The second is Microsoft Entra ID's, which sends it as true or as "1".
_FLAGS = ("email_verified", "xms_edov")

Source = Mapping[str, Any]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Claims:
    issuer: str
    subject: str
    # The provider has vouched for it.
    email: str
    name: str


def settles_address(id_token: Source) -> bool:
    """Okta's does not: it keeps `email_verified` for UserInfo."""
    return bool(_email_in(id_token) and _flags_in(id_token))


def name_in(source: Source) -> str:
    parts = f"{_text_in(source, 'given_name')} {_text_in(source, 'family_name')}"
    return (_text_in(source, "name") or parts.strip())[:MAX_LINE_LENGTH]


def read_claims(id_token: Source, userinfo: Source) -> Claims:
    """Both must be of one subject, which Authlib checks. The ID token's word comes first."""
    email = _email_in(id_token) or _email_in(userinfo)
    if doubt := _doubt_about(email, id_token, userinfo):
        log.warning("Single sign-on was refused: %s", doubt)
        raise Forbidden(f"Your institution did not confirm your email address. {ASK_THE_OFFICE}")
    name = name_in(id_token) or name_in(userinfo)
    return Claims(id_token["iss"], str(id_token["sub"]), normal_email(email), name)


def _doubt_about(email: str, id_token: Source, userinfo: Source) -> str | None:
    """In words for the log, which name a claim and never give its value."""
    if not email:
        return "the claim `email` is missing."
    if idps := current_settings().oidc_trusted_idps:
        if not (idp := id_token.get("idp") or userinfo.get("idp")):
            return "the claim `idp` is missing."
        if idp not in idps:
            return "the claim `idp` is not one of ESR_OIDC_TRUSTED_IDPS."
    # A yes counts only for the address that it came with. A no counts unless it came with another.
    is_confirmed = False
    for source in (id_token, userinfo):
        for flag, is_true in _flags_in(source).items():
            if not is_true and _email_in(source) in (email, ""):
                return f"the claim `{flag}` does not confirm the address."
            is_confirmed |= is_true and _email_in(source) == email
    if is_confirmed or is_at_trusted_domain(email):
        return None
    return (
        "the claim `email_verified` (or `xms_edov`) is missing for the address, "
        "and its domain is not in ESR_OIDC_TRUSTED_DOMAINS."
    )


def _email_in(source: Source) -> str:
    return _text_in(source, "email").lower()


def _flags_in(source: Source) -> dict[str, bool]:
    sent = (flag for flag in _FLAGS if source.get(flag) is not None)
    return {flag: str(source[flag]).lower() in ("true", "1") for flag in sent}


def _text_in(source: Source, claim: str) -> str:
    value = source.get(claim)
    return clean_line(value) if isinstance(value, str) else ""
