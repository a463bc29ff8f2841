"""Imports and batches, and looking after an installation: backups, purges and health."""
