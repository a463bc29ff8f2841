"""The pages of a proposal's evidence."""
