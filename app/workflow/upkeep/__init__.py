"""Looking after an installation: its health, backups, purges and stored files."""
