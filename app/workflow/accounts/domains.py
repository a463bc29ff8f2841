"""The domains that the settings name. Each must be listed itself: a subdomain may be alumni's."""

from app.services.application import current_settings


def is_at_allowed_domain(email: str) -> bool:
    """Whether the address is enough to get an account without an invitation."""
    return _is_at(email, current_settings().allowed_domains)


def is_at_trusted_domain(email: str) -> bool:
    """Whether the provider is believed about the address without saying that it has verified it."""
    return _is_at(email, current_settings().oidc_trusted_domains)


def _is_at(email: str, domains: tuple[str, ...]) -> bool:
    return email.rpartition("@")[2].lower() in {each.lower().removeprefix("@") for each in domains}
