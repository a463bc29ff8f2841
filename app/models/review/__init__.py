"""The tables of merit review and of the panel."""
