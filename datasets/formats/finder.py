"""Finding a data set's files, and the image that a label means."""

import functools
import os
import re
import unicodedata
from pathlib import Path, PurePath, PureWindowsPath

from gapcount.datasets.images import SUFFIXES, natural_order
from gapcount.misc.errors import Refusal
from gapcount.misc.settings import Settings

PARTS = {"train": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}


@functools.lru_cache(maxsize=4096)
def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def find_files(root: Path, suffixes: set[str]) -> list[Path]:
    """Files at any depth, in natural order and without hidden ones."""
    files = []
    for folder, folders, names in os.walk(root, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        paths = (Path(folder, name) for name in names if name[0] != ".")
        files += [path for path in paths if path.suffix.lower() in suffixes]
    return sorted(files, key=lambda path: (natural_order(str(path.with_suffix(""))), path.name))


def beginning(path: Path) -> bytes:
    """Of a file, in lower case. Its ASCII letters read the same in whatever encoding."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(1 << 16).replace(b"\0", b"").lower()


def starts_with(path: Path, *words: bytes) -> bool:
    """Whether one of `words` is near the start of a file."""
    return any(map(beginning(path).__contains__, words))


def last_number(path: Path) -> int | None:
    """In a file's name: its frame's."""
    digits = re.findall(r"[0-9]+", path.stem)
    return int(digits[-1]) if digits else None


def homes(root: Path, settings: Settings) -> list[Path]:
    """Where its own files may be: its root and, if DATA_PATH is all its own, up to that."""
    top = Path(settings.DATA_PATH or root) if settings.FOLDER == "*" else root
    return [folder for folder in (root, *root.parents) if folder.is_relative_to(top)]


def _folders(path: PurePath) -> set[str]:
    return set(map(folded, path.parts[:-1]))


def part_of(path: PurePath) -> str | None:
    """By a folder such as `val`, `train2017` or `obj_test_data`."""
    names = (re.sub(r"^obj_|_data$|\d+$", "", name) for name in sorted(_folders(path)))
    return next((PARTS[name] for name in names if name in PARTS), None)


class Finder:
    """The images below a folder, by the names that label files give them."""

    def __init__(self, root: Path) -> None:
        self.root, self.images = root, find_files(root, SUFFIXES)
        self.missing: dict[str, None] = {}
        self._claims: dict[Path, tuple[Path, PurePath]] = {}
        self._named: dict[str, list[Path]] = {}
        self._within: dict[tuple[str, str], set[Path]] = {}  # by name and folder
        for path in self.images:  # a name may lack its suffix or, after a spreadsheet, its zeros
            bare = str(int(path.stem)) if path.stem.isdecimal() else path.stem
            for name in {folded(name) for name in (path.name, path.stem, bare)}:
                self._named.setdefault(name, []).append(path)
        for name, paths in self._named.items():
            for path in paths if len(paths) > 1 else []:
                for folder in _folders(path.relative_to(root)):
                    self._within.setdefault((name, folder), set()).add(path)

    def find(self, name: str, labels: Path, where: str) -> Path | None:
        """The image that the file `labels` calls `name`. Folders tell namesakes apart."""
        given = PureWindowsPath(name)  # which takes either kind of slash
        paths = self._named.get(folded(given.name), [])
        if len(paths) > 1:
            hints = _folders(given) | _folders(labels.relative_to(self.root))
            hints.add(folded(labels.stem.rpartition("_")[2]))  # as in instances_train.json
            groups = filter(None, (self._within.get((folded(given.name), h)) for h in hints))
            if by_size := sorted(groups, key=len):  # those with every hint that any has fit best
                paths = list(set.intersection(*by_size)) or paths

            def fit(path: Path) -> tuple[int, bool]:
                shared = hints & _folders(path.relative_to(self.root))
                return len(shared), given.name in (path.name, path.stem)

            best = max(map(fit, paths))
            paths = [path for path in paths if fit(path) == best]
        if not given.name or len(paths) > 1:
            raise Refusal(f"{where}: {name!r} does not name one image. Give its path and suffix.")
        if not paths:
            self.missing[name] = None
            return None
        first, folder = self._claims.setdefault(paths[0], (labels, given.parent))
        if first != labels or (folder != given.parent and folder.name and given.parent.name):
            other = first if first != labels else folder / given.name
            raise Refusal(f"{where} and {other} both label {paths[0]}. Keep one of them.")
        return paths[0]
