"""An officer's work across a round: imports, deadlines, ranking and releases."""
