import io
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, PngImagePlugin
from support import write_images

from gapcount.datasets.images import fitted, image_size, list_files, read_image
from gapcount.misc.errors import Refusal

GREY = np.repeat(np.arange(0, 240, 10, dtype=np.uint8)[None], 16, axis=0)
RGB = np.dstack([GREY, GREY // 2, 255 - GREY])


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (GREY, np.dstack([GREY] * 3)),
        (GREY.astype(np.uint16) * 257, np.dstack([GREY] * 3)),
        (RGB[..., ::-1].astype(np.uint16) * 257, RGB),
        (np.dstack([RGB[..., ::-1], np.full_like(GREY, 255)]), RGB),
    ],
    ids=["grey", "16-bit grey", "16-bit colour", "alpha"],
)
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_every_kind_of_image_becomes_rgb(stored, expected, suffix):
    cv2.imwrite(f"a.{suffix}", stored)
    np.testing.assert_array_equal(read_image(Path(f"a.{suffix}")), expected)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_exif_rotation(suffix):
    exif, path = Image.Exif(), Path(f"été 街.{suffix}")
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(RGB)).save(path, exif=exif)
    assert image_size(path) == GREY.shape
    assert np.abs(read_image(path).astype(int) - RGB).mean() < 5


def test_natural_order_without_junk(tmp_path):
    write_images(tmp_path, ["10.jpg", "2.JPG", "a.b.jpg", "._2.jpg"])
    for junk in ".DS_Store", "Thumbs.db":
        Path(junk).touch()
    assert [path.stem for path in list_files(tmp_path)] == ["2", "10", "a.b"]


def test_a_truncated_image_is_named(tmp_path):
    write_images(tmp_path, ["a.jpg"])
    Path("a.jpg").write_bytes(Path("a.jpg").read_bytes()[:900])
    with pytest.raises(Refusal, match=r"a\.jpg"):
        read_image(Path("a.jpg"))


def test_an_image_over_the_limit_is_refused():
    Image.new("1", (9000, 8000)).save("huge.png")
    with pytest.raises(Refusal, match="64 megapixels"):
        read_image(Path("huge.png"))


@pytest.mark.parametrize(
    ("size", "expected"),
    [((1080, 1920), (360, 640)), ((576, 768), (360, 480)), ((9, 16), (360, 640))],
)
def test_fitting_keeps_the_shape(size, expected):
    assert fitted(size, (360, 640)) == expected


def test_a_png_is_decoded_for_its_size_only_if_exif_follows_its_pixels(monkeypatch):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(RGB).save("plain.png")
    plain, chunk = Path("plain.png").read_bytes(), io.BytesIO()
    PngImagePlugin.putchunk(chunk, b"eXIf", exif.tobytes()[6:])
    (late := Path("late.png")).write_bytes(plain[:-12] + chunk.getvalue() + plain[-12:])
    assert image_size(late) == read_image(late).shape[:2] == GREY.shape[::-1]
    monkeypatch.setattr(PngImagePlugin.PngImageFile, "load", None)
    assert image_size(Path("plain.png")) == GREY.shape
