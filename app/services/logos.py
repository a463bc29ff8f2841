"""Turning an uploaded picture into a logo that is safe and quick to print."""

from io import BytesIO
from typing import IO

lazy from PIL import Image, ImageOps

from app.errors import InputError

MAX_LOGO_BYTES = 5_000_000
_MAX_PIXELS = 25_000_000
# About 300 dots an inch at the size that a letter prints it.
_PRINTED_SIZE = (660, 220)


def printable_logo(upload: IO[bytes]) -> bytes:
    """Redraw it on white as a JPEG, which a PDF embeds as it is. Only the pixels are kept."""
    content = upload.read(MAX_LOGO_BYTES + 1)
    if len(content) > MAX_LOGO_BYTES:
        raise InputError(f"The logo is over the limit of {MAX_LOGO_BYTES // 10**6} MB.")
    too_large = InputError(f"The logo is over the limit of {_MAX_PIXELS // 10**6} megapixels.")
    try:
        with Image.open(BytesIO(content), formats=["PNG", "JPEG", "WEBP", "GIF"]) as picture:
            if picture.width * picture.height > _MAX_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError("The logo must be a whole PNG, JPEG, WebP or GIF picture.") from error
    upright.thumbnail(_PRINTED_SIZE, Image.Resampling.LANCZOS)
    paper, printable = Image.new("RGB", upright.size, "white"), BytesIO()
    paper.paste(upright, mask=upright)
    paper.save(printable, "JPEG", quality=95, subsampling=0)
    return printable.getvalue()
