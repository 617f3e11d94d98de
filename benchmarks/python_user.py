"""A user's own loop around `Counter`: python_user.py MODEL FOLDER_OR_VIDEO."""

import sys
from pathlib import Path

import common  # noqa: F401
import cv2

from gapcount.counting.counter import Counter


def main() -> None:
    counter, source = Counter(sys.argv[1]), Path(sys.argv[2])
    if source.is_dir():
        for path in sorted(source.iterdir()):
            print(counter.count(path))
        return
    capture = cv2.VideoCapture(str(source))
    while (frame := capture.read()[1]) is not None:
        print(counter.count(frame[..., ::-1]))


if __name__ == "__main__":
    main()
