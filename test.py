"""Score checkpoints on their test frames. Given several, compare each with the first."""

import argparse
from collections.abc import Sequence
from pathlib import Path

if not __package__:
    import _checkout  # noqa: F401

from gapcount.misc.collector import collector_paused
from gapcount.misc.configuration import ASSIGNMENT, load_settings, parse_assignments
from gapcount.misc.errors import refusals_exit
from gapcount.misc.runs import BEST, file_in, find_run_file


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "items",
        nargs="*",
        metavar="CHECKPOINT | KEY=VALUE",
        help="checkpoints or run folders (default: the newest run), and settings",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: beside the checkpoint")
    parser.add_argument(
        "--frames",
        choices=["test", "val", "train", "all"],
        default="test",
        help="which frames to score (default: test); choose between models on val",
    )
    parser.add_argument("--pictures", type=int, default=8, metavar="N", help="default: 8")
    options = parser.parse_intermixed_args(arguments)
    with refusals_exit():
        assigned = [i for i in options.items if ASSIGNMENT.fullmatch(i) and not Path(i).exists()]
        overrides = parse_assignments(assigned)
        settings = load_settings(overrides=overrides)
        paths = [file_in(Path(item), BEST) for item in options.items if item not in assigned]
        if not paths:
            paths = [find_run_file(settings, BEST)]
            print(f"No checkpoint named: taking {paths[0]}")

        # PyTorch takes seconds to import: only now that the settings are known to be good.
        with collector_paused():
            from gapcount.evaluation.report import report
            from gapcount.evaluation.subject import open_subject
            from gapcount.misc.device import tune_cpu

        tune_cpu()
        subjects = [open_subject(path, settings, overrides, options.frames) for path in paths]
        report(subjects, options.out, options.pictures)


if __name__ == "__main__":
    main()
