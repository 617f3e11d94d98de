"""Command lines that may hold passwords."""

import argparse
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from gapcount.misc.addresses import without_secrets
from gapcount.misc.errors import Refusal
from gapcount.misc.text import read_lines

LINE = re.compile(
    r"""(?:(?P<option>--[\w-]+)\s*=?\s*)?(?:(["'])(?P<quoted>.*?)\2|(?P<bare>.*?))(?:\s+\#\s.*)?"""
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # As a whole first, for a password with a space in it; then each address that is left.
        super().error(" ".join(map(without_secrets, without_secrets(message).split(" "))))


def with_files(arguments: Sequence[str]) -> Iterator[str]:
    """The arguments, with those in FILE in place of each @FILE."""
    for argument in arguments:
        if argument.startswith("@"):
            yield from _read(Path(argument[1:]).expanduser())
        else:
            yield argument


def _read(path: Path) -> Iterator[str]:
    """A line is a source, an option with its value, or a comment."""
    for line in read_lines(path):
        if line.startswith("#") or not (match := LINE.fullmatch(line)):
            continue
        bare = match["bare"] or ""
        if second := re.search(r"(?:^|\s)(--[a-z]+)(?:[\s=]|$)", bare):
            raise Refusal(f"{path}: put {second[1]} on a line of its own.")
        value = "" if re.match(r"#\s", bare) else match["quoted"] or bare
        yield from filter(None, [match["option"], os.path.expanduser(value)])
