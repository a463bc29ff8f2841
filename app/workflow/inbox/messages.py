"""The text of a mail."""

from typing import NamedTuple


class Message(NamedTuple):
    # A header, and so only ever the app's own words.
    subject: str
    paragraphs: list[str]

    def body(self, institution: str) -> str:
        signature = filter(None, ("-- ", "ESR Desk", institution))
        return "\n\n".join([*self.paragraphs, "\n".join(signature)])


def paragraph(*lines: str) -> str:
    """Each stays one line, whatever a title or a name holds."""
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())
