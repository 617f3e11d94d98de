"""Finding, decoding and scaling images: one path for training and for counting."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from gapcount.misc.errors import Refusal, brief
from gapcount.misc.limits import check_pixels

Size = tuple[int, int]  # height, width
Pixels = NDArray[np.uint8]  # height, width, RGB

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}
ASPECT_TOLERANCE = 0.01
PNG_TRAILER = 1 << 17  # bytes


def natural_order(name: str) -> list[str | int]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def list_files(folder: Path, suffixes: set[str] = SUFFIXES) -> list[Path]:
    """A folder's files of some types, in natural order and without hidden ones."""
    files = (file for file in folder.glob("[!.]*") if file.suffix.lower() in suffixes)
    return sorted(files, key=lambda file: (natural_order(file.stem), file.name))


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as image:
            check_pixels(image.width * image.height, path)
            yield image
    except Image.DecompressionBombError:  # Pillow's own limit, which is higher
        check_pixels(sys.maxsize, path)
    except (OSError, SyntaxError, ValueError) as error:
        raise Refusal(
            f"Cannot read the image {path} ({brief(error)}): replace or remove it."
        ) from error


def image_size(path: Path) -> Size:
    """The upright size, from the file's header."""
    with warnings.catch_warnings(action="ignore"), _opened(path) as image:
        # Pillow reports a TIFF's size already turned.
        sideways = image.format != "TIFF" and (
            _exif(image, path).get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        )
        return (image.width, image.height) if sideways else (image.height, image.width)


def _exif(image: Image.Image, path: Path) -> Image.Exif:
    """Pillow decodes a whole PNG in case there is EXIF after its pixels. Here, only if there is."""
    if image.format == "PNG":
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - PNG_TRAILER, 0))
            if not any(map(file.read().lower().__contains__, [b"exif", b"adobe.xmp"])):
                return Image.Image.getexif(image)
    return image.getexif()


def read_image(path: Path) -> Pixels:
    with _opened(path) as image:
        return to_rgb(image)


def to_rgb(image: Image.Image) -> Pixels:
    """Upright 8-bit RGB. It turns `image` itself."""
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        return array_to_rgb(np.asarray(image, np.uint16))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def array_to_rgb(array: np.ndarray) -> Pixels:
    """From grey, RGB or RGBA, of 8 or 16 bits."""
    layered = array[..., None] if array.ndim == 2 else array
    known = layered.ndim == 3 and layered.shape[2] in (1, 3, 4) and layered.size
    if not known or array.dtype not in (np.uint8, np.uint16):
        raise Refusal(f"An image is uint8 (height, width, RGB), not {array.dtype} {array.shape}.")
    if array.dtype == np.uint16:
        layered = (layered >> 8).astype(np.uint8)
    # NumPy would copy these a byte at a time.
    if layered.shape[2] != 3:
        code = cv2.COLOR_GRAY2RGB if layered.shape[2] == 1 else cv2.COLOR_RGBA2RGB
        return np.asarray(cv2.cvtColor(layered, code))
    if layered.strides[2] < 0:  # an OpenCV frame, as frame[..., ::-1]
        return np.asarray(cv2.cvtColor(layered[..., ::-1], cv2.COLOR_BGR2RGB))
    return np.ascontiguousarray(layered)


def same_shape(first: Size, second: Size) -> bool:
    """Whether two sizes have one aspect ratio, but for rounding to whole pixels."""
    tolerance = max(ASPECT_TOLERANCE, 1 / min(*first, *second))
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) <= tolerance


def check_shape(what: object, drawn: Size, frame: Size) -> None:
    if not same_shape(drawn, frame):
        raise Refusal(
            f"{what} was drawn at {drawn[1]}x{drawn[0]}, and the frames are {frame[1]}x{frame[0]}: "
            "another aspect ratio. Draw it on these frames, or use the frames it was drawn on."
        )


def fitted(size: Size, box: Size | None) -> Size:
    """`size`, scaled to just fit in `box`."""
    if box is None:
        return size
    if same_shape(size, box):
        return box
    scale = min(box[0] / size[0], box[1] / size[1])
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def resize(image: Pixels, size: Size) -> Pixels:
    if image.shape[:2] == size:
        return image
    method = cv2.INTER_AREA if size[0] < image.shape[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, size[::-1], interpolation=method))
