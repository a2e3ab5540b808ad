"""Pictures as bytes and as parts of a page."""

from base64 import b64encode
from io import BytesIO

import numpy as np
from PIL import Image


def png_of(pixels: np.ndarray) -> bytes:
    """uint8 grey levels (row, column) or colours (row, column, 3)."""
    buffer = BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def data_url(png: bytes) -> str:
    return f"data:image/png;base64,{b64encode(png).decode()}"
