"""Sending a table as a file."""

from io import BytesIO

from flask import Response

from app.web.core.rendering import send_download
from app.workflow.reporting.exports import FORMATS


def send_table(written: bytes, name: str, file_format: str) -> Response:
    return send_download(BytesIO(written), f"{name}.{file_format}", FORMATS[file_format])
