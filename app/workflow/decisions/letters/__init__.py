"""Decision letters: writing them, replacing a wrong one, and checking a copy."""

from app.workflow.decisions.letters.reading import letter_failure, letter_for
from app.workflow.decisions.letters.writing import retry_letter, supersede_letter, write_letter

__all__ = ["letter_failure", "letter_for", "retry_letter", "supersede_letter", "write_letter"]
