"""The same people, in every format that labelling tools write."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from label_files import (
    BOXES,
    FORMATS,
    coco,
    csv_sizes,
    cvat_images,
    cvat_video,
    labelme,
    named,
    own,
    yolo,
)
from support import (
    LEFT_HALF,
    SHARED,
    counts,
    footage,
    needs_shared,
    write_images,
    write_mot,
    write_zones,
)

from gapcount.datasets.samples import decode, make_sample
from gapcount.misc.errors import Refusal


def write(files, size=(48, 64), saved=str):
    root = Path("set")
    write_images(root / "images", [f"{named(n)}.jpg" for n in (1, 2, 3, 4)], size)
    write_zones(root / "zone.json", left=LEFT_HALF)
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_bytes(saved(text).encode())
    return root


def targets(root):
    loaded = footage(root)
    samples = (
        make_sample(f, decode(f, (48, 64), 8), loaded.zones["left"]) for f in loaded.frames.values()
    )
    return np.array([[sample.density(8, side) for side in (True, False)] for sample in samples])


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    ("size", "saved"),
    [((48, 64), str), ((96, 128), lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"))],
    ids=["clean", "windows, at another resolution"],
)
def test_the_same_people_give_the_same_targets(kind, size, saved, capsys):
    rows = [f"{n},1,{x + 1},{y + 1},{w},{h},1,1,1\n" for n in BOXES for x, y, w, h in BOXES[n]]
    write_zones(write_mot(Path("mot"), "".join(rows)) / "zone.json", left=LEFT_HALF)
    expected = targets("mot")
    assert expected.sum(axis=(2, 3)).round(4).tolist() == [[1, 1], [0, 0], [1, 0]]
    np.testing.assert_allclose(targets(write(kind(), size, saved)), expected, atol=1e-6)
    assert "1 frame(s) with no labels: frame_000003.jpg" in capsys.readouterr().out


@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind is not yolo])
def test_another_aspect_ratio_is_refused(kind):
    with pytest.raises(Refusal, match="aspect ratio"):
        footage(write(kind(), (36, 64)), ZONES=None)


@pytest.mark.parametrize(
    ("kind", "good", "bad", "message"),
    [
        (cvat_images, 'xbr="16"', 'xbr="2"', "frame_000000.jpg: the box has a negative size"),
        (cvat_images, 'xbr="16"', 'xbr="nan"', "frame_000000.jpg: a coordinate is not a number"),
        (cvat_video, "</annotations>", "", "annotations.xml is not valid XML .*line 1"),
        (coco, "36", "-36", "annotations.0: the box has a negative size"),
        (coco, "36", "NaN", "annotations.0: a coordinate is not a number"),
        (coco, "36", '"tall"', "annotations.0.bbox.3"),
        (labelme, "42", "NaN", "frame_000000.json, shapes.0"),
        (yolo, " 0.75\n", " -0.75\n", "frame_000000.txt, line 1: the box has a negative size"),
        (yolo, " 0.75\n", "\n", "frame_000000.txt, line 1: a row is"),
        (yolo, " 0.75\n", " 36\n", "line 1: YOLO's numbers are shares"),
        (csv_sizes, ",36,", ",-36,", "labels.csv, line 2: the box has a negative size"),
        (own, "36", "NaN", "frame_000000.json .*people.0.box.3"),
    ],
)
def test_a_bad_value_is_refused_with_its_place(kind, good, bad, message):
    with pytest.raises(Refusal, match=message):
        footage(write(kind(), saved=lambda text: text.replace(good, bad)))


def test_a_track_is_interpolated_between_its_keyframes():
    root = write(cvat_video(tracks=[[(0, (0, 0, 8, 16), 0), (2, (20, 10, 8, 16), 0)]]))
    assert [f.people.feet.tolist() for f in footage(root).frames.values()] == [
        [[4, 16]],
        [[14, 21]],
        [[24, 26]],
    ]


def test_a_turned_box_stands_on_its_lowest_point():
    root = write(cvat_images(), saved=lambda text: text.replace("<box ", '<box rotation="90" '))
    people = footage(root).frames["images/frame_000000.jpg"].people
    np.testing.assert_allclose(people.feet, [[12, 28], [48, 32]])


def test_classes_of_other_names():
    root = write(coco(), saved=lambda text: text.replace("Person", "worker"))
    with pytest.raises(Refusal, match=r"3 'worker'.*PERSON_CLASSES"):
        footage(root)
    assert counts(root, PERSON_CLASSES="worker") == [1, 0, 1]


def test_heads_beside_bodies_are_not_counted_twice():
    root = write(coco(), saved=lambda text: text.replace('"car"', '"head"'))
    with pytest.raises(Refusal, match="both heads and bodies"):
        footage(root)
    [head] = (
        footage(root, PERSON_CLASSES="head", ZONES=None)
        .frames["images/frame_000001.jpg"]
        .people.heads
    )
    assert head.tolist() == [16, 6]


def test_a_frame_with_an_uncounted_crowd_is_left_out():
    root = write(coco(), saved=lambda text: text.replace('"bbox"', '"iscrowd": 1, "bbox"', 1))
    assert counts(root) == [0, 1]


def test_parts_with_the_same_file_names_are_kept_apart():
    for part, rows in ("train", 1), ("valid", 2), ("test", 3):
        write_images(Path("set", part, "images"), ["a.b.jpg"])
        Path("set", part, "labels").mkdir()
        Path("set", part, "labels", "a.b.txt").write_text("0 0.1 0.1 0.2 0.1 0.2 0.9\n" * rows)
    found = {
        frame.part: frame.people.feet.round(3).tolist() for frame in footage("set").frames.values()
    }
    assert found == {"train": [[9.6, 43.2]], "val": [[9.6, 43.2]] * 2, "test": [[9.6, 43.2]] * 3}


def test_boxes_marks_and_lone_heads_in_one_frame():
    people = [{"box": BOXES[1][1]}, {"head": [60, 5], "inside": True}, {"head": [10, 10]}]
    root = write(own() | {"labels/frame_000000.json": json.dumps({"people": people})})
    with pytest.raises(Refusal, match="has head dots"):
        footage(root)
    sightings = [{"head": [1, 5], "feet": [1, 15]}, {"head": [1, 15], "feet": [1, 45]}]
    (root / "perspective.json").write_text(json.dumps({"people": sightings}))
    assert counts(root) == [2, 0, 1]
    assert footage(root).frames["images/frame_000000.jpg"].people.feet[2].tolist() == [10, 30]


@needs_shared
def test_real_coco_labels():
    content = json.loads(
        Path(shutil.copy(SHARED / "data/formats/coco/test_coco.json", ".")).read_text()
    )
    for image in content["images"]:
        write_images(Path("images"), [image["file_name"]], (image["height"], image["width"]))
    assert sum(counts(".")) == len(content["annotations"]) > 0


@pytest.mark.parametrize("slip", ["Person.", "peson"])
def test_a_misspelt_class_does_not_lose_its_people(slip):
    with pytest.raises(Refusal, match=f"class '{slip}'. If that means 'person'"):
        footage(write(csv_sizes(), saved=lambda text: text.replace("Person", slip, 1)))


def test_yolo_classes_without_names_are_not_guessed():
    root = write(yolo() | {"data.yaml": ""})
    with pytest.raises(Refusal, match="PERSON_CLASSES=0"):
        footage(root)
    assert counts(root, PERSON_CLASSES=1) == [1, 0, 1]
