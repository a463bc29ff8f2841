"""A proposal's own pages."""
