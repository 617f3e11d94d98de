"""Text files that people write."""

import json
from pathlib import Path
from typing import Any

from gapcount.misc.errors import Refusal
from gapcount.misc.limits import LABEL_FILE_BYTES, check_file


def not_utf8(path: Path) -> Refusal:
    return Refusal(f'{path} is not UTF-8 text. Save it as UTF-8; in a spreadsheet, "CSV UTF-8".')


def read_text(path: Path) -> str:
    if not path.is_fifo():  # which is a way to pass passwords
        check_file(path, LABEL_FILE_BYTES)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise not_utf8(path) from error
    if "\0" in text:
        raise not_utf8(path)
    return text


def read_lines(path: Path) -> list[str]:
    """Those that are not blank, without the spaces around them."""
    return list(filter(None, map(str.strip, read_text(path).splitlines())))


def parse_json(content: bytes, path: Path, remedy: str) -> Any:
    try:
        return json.loads(content)
    except UnicodeError as error:
        raise not_utf8(path) from error
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path} is not JSON ({error}). {remedy}") from error
