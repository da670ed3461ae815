import io
import os

import numpy as np
import pytest
from PIL import Image

from askless import limits
from askless.tables.pictures.decode import decode
from askless.tables.pictures.picture import Picture, UnusablePicture, stamp_of

RAMP = np.tile(np.arange(0, 256, 4, dtype=np.uint8), (32, 1))
GREY = Image.fromarray(RAMP)


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def pixels(data):
    image = decode(data, None)
    assert image.mode == "RGB"
    return np.asarray(image).astype(int)


@pytest.mark.parametrize(
    ("image", "format"),
    [
        *((GREY.convert("RGB"), format) for format in ("JPEG", "PNG", "WEBP", "TIFF", "BMP")),
        (GREY, "JPEG"),
        (GREY, "GIF"),
        (GREY.convert("LA"), "PNG"),
        (GREY.convert("P"), "PNG"),
        (GREY.convert("CMYK"), "JPEG"),
        (GREY.convert("CMYK"), "TIFF"),
        (GREY.convert("RGB").convert("LAB"), "TIFF"),
        (Image.fromarray(RAMP.astype(np.uint16) * 257), "PNG"),
        (Image.fromarray(RAMP.astype(np.uint16) * 257), "TIFF"),
        (Image.fromarray((RAMP.astype(np.uint16) * 257).astype(">u2")), "TIFF"),
        (Image.fromarray(RAMP.astype(np.uint16) * 16), "TIFF"),
        (Image.fromarray(RAMP.astype(np.float32) / 255), "TIFF"),
    ],
    ids=lambda value: getattr(value, "mode", value),
)
def test_every_way_of_saving_gives_the_same_pixels(image, format):
    assert np.abs(pixels(saved(image, format)) - RAMP[..., None]).max() <= 4


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_picture_is_turned_as_its_exif_says(format):
    exif = Image.Exif()
    exif[274] = 6  # The camera was held on its side.
    lying = GREY.convert("RGB").rotate(90, expand=True)
    assert np.abs(pixels(saved(lying, format, exif=exif)) - RAMP[..., None]).max() <= 4


@pytest.mark.parametrize(
    ("image", "options"), [(Image.new("RGBA", (4, 4), (9, 0, 0, 0)), {}), (Image.new("P", (4, 4)), {"transparency": 0})]
)
def test_what_is_transparent_is_white(image, options):
    assert (pixels(saved(image, "PNG", **options)) == 255).all()


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"", "is not a JPEG"),
        (b"name,password\n", "is not a JPEG"),
        (saved(GREY, "EPS"), "is not a JPEG"),
        (saved(Image.effect_noise((200, 200), 50), "JPEG")[:3000], "is damaged"),
        (saved(Image.new("1", (11_000, 11_000)), "PNG"), "more than the limit"),
        (saved(Image.new("1", (14_000, 14_000)), "PNG"), "more than the limit"),
    ],
    ids=["empty", "text", "postscript", "cut short", "huge", "huger"],
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_file_that_gives_no_picture_says_why(tmp_path, data, fault):
    (tmp_path / "a.jpg").write_bytes(data)
    picture = Picture.at(tmp_path / "a.jpg", None)
    assert picture.fingerprint is None
    with pytest.raises(UnusablePicture, match=fault):
        picture.open()


def test_a_folder_and_a_file_past_the_limit_are_not_read(tmp_path):
    with (tmp_path / "a.jpg").open("wb") as file:
        file.truncate(limits.PICTURE_BYTES + 1)
    assert "larger than the limit" in Picture.at(tmp_path / "a.jpg", None).fault
    assert Picture.at(tmp_path, None).fault == "is not an ordinary file"


def test_a_change_that_keeps_the_size_and_the_time_is_noticed_on_opening(tmp_path):
    path = tmp_path / "a.bmp"
    GREY.save(path)
    stamp = stamp_of(path)
    GREY.rotate(180).save(path)
    os.utime(path, ns=(0, stamp.changed_at))
    with pytest.raises(UnusablePicture, match="has changed"):
        Picture.at(path, stamp).open()


def test_a_picture_for_showing_has_nothing_that_the_camera_recorded(tmp_path):
    exif = Image.Exif()
    exif[315] = "secret"
    GREY.save(tmp_path / "a.jpg", exif=exif, comment="secret")
    jpeg = Picture.at(tmp_path / "a.jpg", None).as_jpeg(16)
    assert jpeg.size == (16, 8)
    assert b"secret" not in jpeg.data
