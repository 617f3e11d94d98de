"""JSON files, checked against the shape that they should have."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from gapcount.misc.errors import Refusal
from gapcount.misc.limits import LABEL_FILE_BYTES, check_file
from gapcount.misc.text import parse_json

Document = TypeVar("Document", bound=BaseModel)


def read_json(path: Path, shape: type[Document], name: str) -> Document:
    check_file(path, LABEL_FILE_BYTES)
    try:
        return shape.model_validate(parse_json(path.read_bytes(), path, "Correct it."))
    except ValidationError as error:
        raise Refusal(f"{path} is not valid {name}: {first_fault(error)}. Correct it.") from error


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
