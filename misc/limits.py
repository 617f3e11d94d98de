"""Limits on the size of input, set well above real use."""

from pathlib import Path

from gapcount.misc.errors import Refusal

IMAGE_PIXELS = 64_000_000
PEOPLE_IN_FRAME = 50_000
ZONE_POINTS = 10_000
LABEL_FILE_BYTES = 512 * 2**20
ZONE_FILE_BYTES = 64 * 2**20  # LabelMe stores the picture in it
EXPORT_FILE_BYTES = 2048 * 2**20  # ONNX's own


def check_pixels(pixels: int, source: object) -> None:
    if pixels > IMAGE_PIXELS:
        limit = IMAGE_PIXELS // 10**6
        raise Refusal(f"{source} is over the limit of {limit} megapixels: scale it down.")


def check_people(people: int, frame: Path) -> None:
    if people > PEOPLE_IN_FRAME:
        raise Refusal(f"{frame} is over the limit of {PEOPLE_IN_FRAME:,} people.")


def check_file(path: Path, limit: int) -> None:
    if not path.is_file():
        raise Refusal(f"There is no file {path}.")
    if path.stat().st_size > limit:
        raise Refusal(f"{path} is larger than the limit of {limit // 2**20:,} MiB for such a file.")
