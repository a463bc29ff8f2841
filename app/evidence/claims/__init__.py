"""The claim check: plain rules that set what a team says beside what its evidence shows."""
