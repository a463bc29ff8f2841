"""Many proposals at once: lists, search, exports and feeds."""
