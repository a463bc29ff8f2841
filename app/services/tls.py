"""Whose certificates are trusted when ESR Desk calls another server."""

import ssl

from config import Settings


def client_context(settings: Settings) -> ssl.SSLContext:
    """The system's authorities, and the private one if there is one."""
    context = ssl.create_default_context()
    if settings.ca_file:
        context.load_verify_locations(settings.ca_file)
    return context
