"""Sending a table as a file."""

from io import BytesIO

from flask import Response

from app.web.common.rendering import send_download
from app.workflow.lists.exports import FORMATS


def send_table(written: bytes, name: str, file_format: str) -> Response:
    return send_download(BytesIO(written), f"{name}.{file_format}", FORMATS[file_format])
