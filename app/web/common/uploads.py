"""Taking in a form's file, so that it need not be uploaded again if the rest is refused."""

from flask_wtf.file import FileField

from app.errors import InputError
from app.models.proposals import Purpose, Upload
from app.web.common.guard import actor
from app.workflow.uploads import SIZE_LIMITS, upload_file


class UploadField(FileField):
    def __init__(self, label: str, purpose: Purpose, accept: str = "", **kwargs: object) -> None:
        # With the limit, the page can refuse a large file before it is sent.
        attributes = {"data-max-bytes": SIZE_LIMITS[purpose], "accept": accept or False}
        super().__init__(label, render_kw=attributes, **kwargs)
        self.purpose = purpose

    def store(self, number: int) -> Upload | None:
        """Call this before `submit`. A refused file becomes this field's error."""
        if not self.data:
            return None
        try:
            return upload_file(actor(), number, self.purpose, self.data.filename, self.data.stream)
        except InputError as error:
            self.errors = [str(error)]
            return None
