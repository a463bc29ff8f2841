"""Whose address is enough to get an account without an invitation."""

from app.services.application import current_settings


def is_at_allowed_domain(email: str) -> bool:
    """The domain must be listed itself: a subdomain may belong to students or alumni."""
    allowed = {domain.lower().removeprefix("@") for domain in current_settings().allowed_domains}
    return email.rpartition("@")[2].lower() in allowed
