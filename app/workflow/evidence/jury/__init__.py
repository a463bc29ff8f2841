"""A jury composition: how a team writes one, and how anyone who reads it can try another."""
