"""From the bytes of a picture file to upright RGB pixels, as a model and a person both see them."""

from __future__ import annotations

import io

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from askless import limits
from askless.tables.pictures.picture import UnusablePicture

_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF")  # Pillow knows more, some of which run another program.
_SENSOR_BITS = (8, 10, 12, 14, 16)  # Cameras and scanners store any of these in a 16-bit file.
_TOO_LARGE = f"has more than the limit of {limits.PICTURE_PIXELS:,} pixels"
_JPEG_QUALITY = 92  # A loss is hard to see at this quality, even when zoomed in. Chosen by eye.


def decode(data: bytes, least_side: int | None) -> Image.Image:
    """The first frame. A JPEG is decoded at a fraction of its size, which is faster, if that keeps `least_side`."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > limits.PICTURE_PIXELS:
                raise Image.DecompressionBombError
            if least_side:
                image.draft(None, (least_side, least_side))
            return _as_rgb(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise UnusablePicture(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise UnusablePicture("is not a JPEG, PNG, WebP, TIFF, BMP or GIF picture") from None
    except Exception as error:  # Each decoder has errors of its own.
        raise UnusablePicture(f"is damaged ({error})") from None


def encode_jpeg(image: Image.Image) -> bytes:
    """The pixels alone, without the place and the time that a camera records."""
    file = io.BytesIO()
    image.save(file, "JPEG", quality=_JPEG_QUALITY, subsampling=0, comment=b"")
    return file.getvalue()


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = _as_8_bits(np.asarray(image))
    if not image.has_transparency_data:
        return image.convert("RGB")
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


def _as_8_bits(levels: np.ndarray) -> Image.Image:
    """Grey levels, scaled by the range that they seem to use. Pillow's own conversion turns all above 255 white."""
    ranges = [2**bits - 1 for bits in _SENSOR_BITS]
    if levels.dtype.kind == "f":
        ranges.insert(0, 1)
    levels = np.nan_to_num(levels.astype(np.float32), posinf=0, neginf=0)
    brightest = levels.max()
    black = min(levels.min(), 0)
    white = next((top for top in ranges if brightest <= top), brightest)
    return Image.fromarray(np.rint((levels - black) * (255 / (white - black))).astype(np.uint8))
