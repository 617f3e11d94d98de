"""Count people in images, videos and live cameras, or export a model for that."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

if not __package__:
    import _checkout  # noqa: F401

from gapcount.misc.arguments import Parser, with_files
from gapcount.misc.collector import collector_paused
from gapcount.misc.errors import refusals_exit


def positive(text: str) -> float:
    if not 0 < (value := float(text)) < float("inf"):
        raise ValueError
    return value


def build_parser() -> Parser:
    parser = Parser(
        description=__doc__,
        epilog="Give --model and --zones once, or once for each source in the sources' order. "
        "@FILE reads arguments from a file, one on each line, which keeps passwords out of `ps`.",
    )
    add = parser.add_argument
    add("sources", nargs="*", metavar="SOURCE", help="image, folder, video, webcam number or URL")
    add("--model", type=Path, action="append", required=True, metavar="FILE", help=".pth or .onnx")
    add("--zones", type=Path, action="append", metavar="FILE", help="default: the model's own")
    add("--name", action="append", help="what to call each source")
    add("--fps", type=positive, metavar="N", help="default: all of a file's frames; live, 1")
    add("--stretch", action="store_true", help="frames are the zones' view, squeezed")
    add("--timeout", type=positive, default=5, metavar="S", help="until a silent camera is lost")
    add("--capacity", action="append", default=[], metavar="[ZONE=]N", help="alert above N people")
    add("--out", type=Path, metavar="FILE", help="rows are appended; default: standard output")
    add("--format", choices=["csv", "jsonl"], help="default: by the suffix of --out, else csv")
    add("--plot", type=Path, metavar="FILE.png", help="occupancy over time")
    add("--video", type=Path, metavar="FILE.mp4", help="the counted frames, annotated")
    add("--mqtt", metavar="URL", help="mqtt[s]://[USER:PASSWORD@]HOST[:PORT][/PREFIX]")
    add("--metrics", metavar="[HOST:]PORT", help="serve Prometheus metrics; default host: loopback")
    add("--export", type=Path, metavar="FILE.onnx", help="write the model, with its zones")
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    parser = build_parser()
    with refusals_exit():
        words = list(with_files(sys.argv[1:] if arguments is None else arguments))
    options = parser.parse_intermixed_args(words)
    for key, value in vars(options).items():  # else a later message would repeat it
        if key not in ("sources", "mqtt") and re.search(r"\w\w:/", str(value)):
            parser.error(f"--{key} was given a URL; is its own value missing?")
    if bool(options.sources) == bool(options.export):
        parser.error("give either sources to count, or --export")
    with refusals_exit():
        if options.export:
            with collector_paused():
                from gapcount.counting.export import export

            export(options.model[-1], options.zones and options.zones[-1], options.export)
            print(f"Wrote {options.export}")
            return

        from gapcount.counting.job import open_cameras, open_outputs
        from gapcount.counting.pipeline import count_all

        cameras = open_cameras(options)
        with open_outputs(options, cameras) as outputs:
            count_all(cameras, outputs)
        if any(camera.failed for camera in cameras):
            sys.exit(1)


if __name__ == "__main__":
    main()
