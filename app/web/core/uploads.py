"""A form's file. It is stored as soon as it arrives, and the form then carries only its name."""

from collections.abc import Callable
from functools import partial
from typing import IO, Any, NamedTuple

from flask import request, url_for
from wtforms import Field, ValidationError
from wtforms.form import BaseForm
from wtforms.widgets import FileInput

from app.errors import Refusal
from app.models.content import FileReference
from app.models.proposals import Purpose
from app.services import files
from app.web.core.guard import actor
from app.web.core.signed import signed, unsigned
from app.workflow.proposals.uploads import SIZE_LIMITS, file_name, upload_file


class Attachment(NamedTuple):
    name: str
    digest: str
    # Only for a file of a proposal.
    upload_id: int = 0

    @classmethod
    def of(cls, reference: FileReference | None) -> Attachment | None:
        return cls(**dict(reference)) if reference else None

    @property
    def reference(self) -> FileReference:
        return FileReference(**self._asdict())

    @property
    def url(self) -> str | None:
        if not self.upload_id:
            return None
        return url_for("proposals.file", number=route_value("number"), upload_id=self.upload_id)


class UploadField(Field):
    """Its data is an `Attachment`, or None. `keep` checks and stores a file, given its name."""

    widget = FileInput()
    data: Any

    def __init__(
        self,
        label: str,
        keep: Callable[[str, IO[bytes]], Attachment],
        limit: int,
        accept: str = "",
        *,
        needed: str = "",
        **kwargs: Any,
    ) -> None:
        # With the limit, the page can refuse a large file before it is sent.
        attributes = {"data-max-bytes": limit, "accept": accept or False}
        super().__init__(label, render_kw=attributes, **kwargs)
        self.keep, self.needed, self.refusal = keep, needed, ""

    def process(self, formdata: Any, *args: Any, **kwargs: Any) -> None:
        super().process(None, *args, **kwargs)
        if formdata and f"{self.name}-kept" in formdata:
            kept = unsigned(formdata[f"{self.name}-kept"])
            is_kept = kept and f"{self.name}-detach" not in formdata
            self.data, self.raw_data = Attachment(*kept) if is_kept else None, [kept]

    def take_in(self) -> None:
        if (file := request.files.get(self.name)) and self.raw_data != [file]:
            try:
                self.data, self.raw_data = self.keep(file_name(file.filename), file.stream), [file]
            except Refusal as error:
                self.refusal = str(error)
                self.errors = [self.refusal]

    def pre_validate(self, form: BaseForm) -> None:
        if message := self.refusal or (self.data is None and self.needed):
            raise ValidationError(message)
        # A file that no row names is swept away after a day.
        if self.data and not files.path_of(self.data.digest).exists():
            raise ValidationError(f"{self.data.name} is no longer here. Choose it again.")

    @property
    def kept(self) -> str:
        """Signed, since otherwise any stored file could be named here and read back."""
        return signed(self.data)

    def outcome(self) -> dict[str, str]:
        return {"kept": self.kept, "refusal": self.refusal}


def proposal_file(label: str, purpose: Purpose, accept: str = "", **kwargs: Any) -> UploadField:
    """A file of the proposal that the page's address names."""

    return UploadField(label, partial(keep_upload, purpose), SIZE_LIMITS[purpose], accept, **kwargs)


def keep_upload(purpose: Purpose, name: str, stream: IO[bytes]) -> Attachment:
    upload = upload_file(actor(), route_value("number"), purpose, name, stream)
    return Attachment(upload.name, upload.digest, upload.id)


def route_value(name: str) -> Any:
    return (request.view_args or {})[name]
