"""Home, and the list of notices."""
