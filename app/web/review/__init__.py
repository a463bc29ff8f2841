"""The pages of submission, merit review and the panel."""
