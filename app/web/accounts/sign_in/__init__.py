"""Signing in and out: passwords, authenticators and single sign-on."""
