"""What the readers of labelling tools' files share: from shapes in images to frames."""

import collections
import difflib
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gapcount.datasets.formats.finder import Finder, folded, part_of
from gapcount.datasets.formats.report import left_out
from gapcount.datasets.images import Size, check_shape, image_size
from gapcount.datasets.people import Frame, People, Person
from gapcount.misc.errors import Refusal
from gapcount.misc.limits import check_people
from gapcount.misc.settings import Settings

MARKS = {
    **dict.fromkeys(["1", "true", "yes", "y", "in", "inside"], True),
    **dict.fromkeys(["0", "false", "no", "n", "out", "outside"], False),
}
MISSPELT = 0.85  # how like a person's class a name must be to be taken for a slip
HEAD_CLASSES = {"head", "face"}  # their boxes are around a head, not a body


class Note(NamedTuple):
    """What a file says of a shape, beside its points."""

    image: Path
    where: str  # the file and the place in it, for messages
    kind: str = ""
    mark: str | None = None
    group: object = None  # outlines of one group are pieces of one person


def _check_finite(note: Note, total: float) -> None:
    if not math.isfinite(total):
        raise Refusal(f"{note.where}: a coordinate is not a number. Correct it.")


class Sheet:
    """The people in each image below a folder, as a reader comes across them."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root, self.finder = root, Finder(root)
        self._wanted = set(map(folded, settings.PERSON_CLASSES))
        self._people: dict[Path, list[Person]] = {}
        self._pieces: dict[object, tuple[Note, list[Sequence[float]]]] = {}
        self._drawn: dict[Path, tuple[Size, str]] = {}
        self._dropped: collections.Counter[str] = collections.Counter()

    def labelled(self, image: Path, drawn: Size | None, where: str) -> None:
        """Note that `image` has been labelled, at the size `drawn` if that is stated."""
        self._people.setdefault(image, [])
        if drawn and (min(drawn) < 1 or self._drawn.setdefault(image, (drawn, where))[0] != drawn):
            raise Refusal(f"{where}: give each image one size, above 0.")

    def wants(self, kind: str) -> bool:
        """Whether a shape of this class is a person. If not, it is tallied as dropped."""
        self._dropped[kind] += not (wanted := folded(kind) in self._wanted)
        return wanted

    def add(self, note: Note, person: Person) -> None:
        _check_finite(note, sum(person.head) + sum(person.feet or ()))
        if note.mark is not None:
            if (inside := MARKS.get(re.sub(r"[.,]0+$", "", folded(note.mark)))) is None:
                raise Refusal(f"{note.where}: inside is {note.mark!r}. Write 1 or 0.")
            person = person._replace(inside=inside)
        (people := self._people[note.image]).append(person)
        check_people(len(people), note.image)

    def add_box(self, note: Note, box: Sequence[float]) -> None:
        left, top, width, height = box
        if width < 0 or height < 0:
            raise Refusal(f"{note.where}: the box has a negative size. Correct it.")
        if folded(note.kind) in HEAD_CLASSES:
            self.add(note, Person((left + width / 2, top + height / 2)))
        else:
            self.add(note, Person.from_box(left, top, width, height))

    def add_outline(self, note: Note, points: Sequence[Sequence[float]]) -> None:
        """A box's corners, or a polygon."""
        if note.group is not None:
            key = note.image, note.kind, note.group
            return self._pieces.setdefault(key, (note, []))[1].extend(points)
        x, y = zip(*points, strict=True)
        _check_finite(note, sum(x) + sum(y))  # min and max may pass over a NaN
        self.add_box(note, (left := min(x), top := min(y), max(x) - left, max(y) - top))

    def frames(self) -> list[Frame]:
        for note, points in self._pieces.values():
            self.add_outline(note._replace(group=None), points)
        self._check_classes()
        images = self.finder.images
        left_out([path.name for path in images if path not in self._people], "with no labels")
        left_out(list(self.finder.missing), "with no image")
        frames = []
        for path in filter(self._people.__contains__, images):
            size = image_size(path)
            drawn, where = self._drawn.get(path, (size, ""))
            check_shape(f"{where}, for {path.name},", drawn, size)
            people = People.of(self._people[path]).resized(drawn, size)
            frames.append(Frame(path, size, people, part=part_of(path.relative_to(self.root))))
        return frames

    def _check_classes(self) -> None:
        """Report what was kept and dropped, and refuse what would make the counts wrong."""
        root, people = self.root, [one for found in self._people.values() for one in found]
        dropped = ", ".join(f"{n:,} {kind!r}" for kind, n in (+self._dropped).most_common(8))
        if dropped and not people:
            raise Refusal(f"{root} has no people, only {dropped}. Set PERSON_CLASSES to theirs.")
        print(f"{root}: kept {len(people):,} people, dropped {dropped or 0} (PERSON_CLASSES).")
        for kind in +self._dropped:
            if near := difflib.get_close_matches(folded(kind), self._wanted, 1, MISSPELT):
                raise Refusal(
                    f"{root} has the class {kind!r}. If that means {near[0]!r}, add it to "
                    "PERSON_CLASSES or correct it; if not, rename it."
                )
        if people and all(max(one.head) <= 1 for one in people):
            raise Refusal(f"{root}: every label is in the first pixel. Give pixels, not shares.")
        for path, found in self._people.items():
            if len({one.feet is None for one in found}) > 1:
                raise Refusal(
                    f"{path} has both heads and bodies labelled, which may count a person twice. "
                    "Set PERSON_CLASSES to one of their classes."
                )
