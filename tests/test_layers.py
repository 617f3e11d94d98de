"""Imports point one way."""

import re

from gapcount.misc.settings import ROOT

LAYERS = [
    ["misc"],
    ["datasets"],
    ["models"],
    ["training", "evaluation", "counting"],
    ["trainer", "labeling", "reproduction"],
    ["gap_trainer", "test", "count", "label", "reproduce"],
]


def test_a_part_imports_only_itself_and_lower_layers():
    level = {part: place for place, parts in enumerate(LAYERS) for part in parts}
    imports = {
        (part, other)
        for part in level
        for file in [*ROOT.glob(f"{part}.py"), *ROOT.glob(f"{part}/**/*.py")]
        for other in re.findall(r"(?:from|import) gapcount(?:\.| import )(\w+)", file.read_text())
    }
    assert ("models", "datasets") in imports
    assert [(a, b) for a, b in imports if a != b and level[b] >= level[a]] == []
