"""Who reviews what: assignments, conflicts, stand-ins and the automatic matcher."""
