"""A proposal's evidence: supplying it, computing it, and checking its claims."""
