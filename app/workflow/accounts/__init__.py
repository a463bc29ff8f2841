"""People and their offices, and who may come in: passwords, sessions and tokens."""
