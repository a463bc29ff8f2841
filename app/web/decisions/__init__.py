"""The pages of decisions, lapses and letters."""
