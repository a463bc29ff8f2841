"""Artifacts and audits: what each kind is, and how it is read or computed."""
