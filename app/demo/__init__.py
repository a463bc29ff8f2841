"""A worked, fictional round, built by calling the real operations."""
