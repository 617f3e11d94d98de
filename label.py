"""Turn a video or a folder of images into a data set, and label it."""

import shlex
from collections.abc import Sequence
from pathlib import Path

if not __package__:
    import _checkout  # noqa: F401

from gapcount.misc.arguments import Parser
from gapcount.misc.errors import command, refusals_exit


def build_parser() -> Parser:
    parser = Parser(description=__doc__)
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a video, a folder of images, or an earlier --out")
    add("--out", type=Path, metavar="DIR", help="the data set's folder")
    add("--frames", type=int, default=200, metavar="N", help="how many to take (default: 200)")
    add("--zones", type=Path, metavar="FILE", help="LabelMe zones to start with")
    add("--auto", action="store_true", help="have a detector label the frames first")
    add("--detector", default="facebook/detr-resnet-50", metavar="NAME", help="on Hugging Face")
    add("--detector-size", type=int, default=800, metavar="PIXELS", help="frames' longer side")
    add("--no-browser", action="store_true", help="open no browser; with --auto, serve no page")
    add("--port", type=int, default=0, help="of the page, on loopback (default: any free one)")
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    parser = build_parser()
    options = parser.parse_args(arguments)
    if (
        options.frames < 3
        or not 64 <= options.detector_size <= 4096
        or not 0 <= options.port < 65536
    ):
        parser.error("--frames is at least 3, --detector-size 64 to 4096, and --port below 65536")
    with refusals_exit():
        from gapcount.labeling.sampling import open_data_set

        folder = open_data_set(options.source, options.out, options.frames, options.zones)
        if options.auto:
            from gapcount.labeling.automatic import label_automatically

            label_automatically(folder, options.detector, options.detector_size)
        place = shlex.quote(folder.root.as_posix())
        if options.auto and options.no_browser:
            print(f"To draw zones or correct the labels: {command('label')} {place}")
        else:
            from gapcount.labeling.server import serve

            serve(folder, options.port, browser=not options.no_browser)
        data = f"DATASET=Custom DATA_PATH={place} VAL_SHARE=0.1 TEST_SHARE=0.1"
        preset = "" if folder.has_only_marks() else " --config fast"
        print(f"Next:\n{command('train')}{preset} {data}")


if __name__ == "__main__":
    main()
