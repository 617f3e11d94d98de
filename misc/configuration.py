"""Gathering settings: setting.py, then config.py, then a preset or file, then the command line."""

import ast
import re
import runpy
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gapcount.misc.errors import Refusal, brief, unknown
from gapcount.misc.settings import ROOT, Settings, check_names, checked
from gapcount.misc.text import read_text

ASSIGNMENT = re.compile(r"(?:cfg\.|cfg_data\.)?(\w+)=(.*)", re.DOTALL)
# Their values stay as typed: EXP_NAME=1e3 is not a number.
TEXT_KEYS = re.compile(r".*_PATH|EXP_NAME|PRE_GCC_MODEL|FOLDER|ZONES?")
PLAIN = str | int | float | tuple | list | Path | None
FORM = 'It is Python, as in DATA_PATH = "C:/door", STD_SIZE = (360, 640), LR = 0.001, AMP = False.'


def parse_assignments(arguments: Sequence[str]) -> dict[str, Any]:
    """The values of KEY=VALUE arguments."""
    values = {}
    for argument in arguments:
        if not (match := ASSIGNMENT.fullmatch(argument)):
            raise Refusal(
                f"Cannot read {argument!r}: write a setting as KEY=VALUE, with no spaces."
            )
        values[match[1]] = _parse_value(match[1], match[2].strip())
    check_names(values)
    return values


def _parse_value(key: str, text: str) -> Any:
    if text.lower() in ("none", ""):
        return None
    if TEXT_KEYS.fullmatch(key):
        return text
    try:
        return ast.literal_eval(re.sub(r"^(\d+)[xX](\d+)$", r"\1,\2", text))
    except (ValueError, SyntaxError):
        return text


def _run(path: Path) -> dict[str, Any]:
    """A Python file's variables."""
    try:
        statements = ast.parse(path.read_bytes(), path).body
        names = runpy.run_path(str(path))
    except Exception as error:  # the user's own code, which may fail in any way
        read_text(path)  # its encoding may be the cause
        steps = traceback.extract_tb(error.__traceback__)
        line = next((f", line {step.lineno}" for step in steps if step.filename == str(path)), "")
        raise Refusal(
            f"Cannot read the settings in {path}{line}: {brief(error)}. {FORM}"
        ) from error
    for statement in statements:
        match statement:
            case ast.AnnAssign(value=None) | ast.Expr(ast.Dict()):  # YAML or JSON, and Python too
                raise Refusal(f"{path}, line {statement.lineno}, sets nothing. {FORM}")
    return names


def _read(path: Path) -> dict[str, Any]:
    """A Python file's settings: those in its `cfg` and `cfg_data`, and its plain variables."""
    names = _run(path)
    tables = [names.pop(name) for name in ("cfg", "cfg_data") if name in names]
    values = {
        name: value
        for name, value in names.items()
        if not name.startswith("_")
        and (name in Settings.model_fields or isinstance(value, PLAIN))
        # Beside a `cfg`, a lower-case variable is a helper; without one it is a misspelt key.
        and (name.isupper() or not tables)
    }
    for table in tables:
        values.update(table)
    for key, value in values.items():
        if isinstance(value, str | Path) and re.search(r"[\x00-\x1f\x7f-\x9f]", str(value)):
            raise Refusal(f"{path}: {key} has a backslash that Python took for a code. Use /.")
    check_names(values, source=f"{path}: ")
    return values


def _preset_or_file(name: str) -> Path:
    presets = {file.stem: file for file in sorted(ROOT.glob("presets/[!_]*.py"))}
    if name in presets:
        return presets[name]
    if Path(name).is_file():
        return Path(name)
    if Path(name).suffix:
        raise Refusal(f"--config {name}: there is no such file.")
    raise unknown("preset", name, presets)


def dataset_values(name: str) -> dict[str, Any]:
    return _read(ROOT / "datasets" / name / "setting.py")


def load_settings(config: str | None = None, overrides: Mapping[str, Any] = {}) -> Settings:
    values = _read(ROOT / "config.py")
    if config:
        values |= _read(_preset_or_file(config))
    values |= overrides
    check_names(values)
    return checked(dataset_values(values.get("DATASET", "Demo")) | values)
