"""The pages of assignments, conflicts, stand-ins and teams."""
