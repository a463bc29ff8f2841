"""The ways a request can fail that are the user's to mend. Each message is shown as written."""


class Refusal(Exception):
    """The request cannot be carried out. `field` names the input to mend, where there is one."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class InputError(Refusal):
    """A file or a value cannot be used as it is."""


class NotFound(Exception):
    """The thing does not exist, or the user may not know that it does."""


class Forbidden(Exception):
    """The user may see the thing, but may not do this to it."""
