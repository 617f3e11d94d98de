"""Train a counter with the settings in config.py."""

import argparse
from collections.abc import Sequence
from pathlib import Path

if not __package__:
    import _checkout  # noqa: F401

from gapcount.misc.collector import collector_paused
from gapcount.misc.configuration import load_settings, parse_assignments
from gapcount.misc.errors import refusals_exit


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", metavar="FILE_OR_PRESET", help="laid over config.py")
    parser.add_argument("--check", action="store_true", help="only draw the data, in check.png")
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="laid over both")
    options = parser.parse_intermixed_args(arguments)
    with refusals_exit():
        overrides = parse_assignments(options.settings)
        settings = load_settings(options.config, overrides)

        if options.check:
            from gapcount.training.check import check_data

            return check_data(settings, Path("check.png"))

        # PyTorch takes seconds to import: only now that the settings are known to be good.
        with collector_paused():
            from gapcount.misc.device import pick_device, tune_cpu
            from gapcount.misc.team import joined
            from gapcount.trainer import train
            from gapcount.training.run import resume_run, start_run

        tune_cpu()
        with joined(pick_device(settings)):
            train(resume_run(settings, overrides) if settings.RESUME else start_run(settings))


if __name__ == "__main__":
    main()
