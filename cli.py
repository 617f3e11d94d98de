"""The `gapcount` command: each subcommand is one of the scripts."""

import importlib
import sys

from gapcount.misc.arguments import Parser

SCRIPTS = {
    "train": "gapcount.gap_trainer",
    "test": "gapcount.test",
    "count": "gapcount.count",
    "label": "gapcount.label",
    "reproduce": "gapcount.reproduce",
}


def main() -> None:
    parser = Parser(
        prog="gapcount",
        description="Count the people inside a zone of a fixed camera's view.",
        epilog="`gapcount COMMAND --help` describes a command.",
    )
    parser.add_argument("command", choices=SCRIPTS)
    command = parser.parse_args(sys.argv[1:2]).command
    sys.argv[:2] = [f"gapcount {command}"]
    importlib.import_module(SCRIPTS[command]).main(sys.argv[1:])
