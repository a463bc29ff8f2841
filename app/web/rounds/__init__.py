"""A round's pages: its settings, its people and its deadlines."""
