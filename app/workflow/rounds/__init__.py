"""A round's settings, members and deadlines."""
