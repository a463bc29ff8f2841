"""Many proposals at once: lists, search, exports, insights and the auditor's record."""
