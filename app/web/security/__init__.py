"""Signing in and out: passwords, authenticators and single sign-on."""

from app.web.security import authenticators, passwords, single_sign_on
from app.web.security.routes import blueprint

__all__ = ["authenticators", "blueprint", "passwords", "single_sign_on"]
