"""Files as people, spreadsheets and Windows write them: the clean result, or the cause."""

import os
from pathlib import Path

import numpy as np
import pytest
from label_files import mot, yolo
from support import LEFT_HALF, counts, footage, write_images, write_prepared, write_zones

from gapcount.misc.arguments import with_files
from gapcount.misc.configuration import load_settings
from gapcount.misc.errors import Refusal


def data_set(files, encoding="utf-8"):
    write_images(Path("set/images"), [f"frame_{n:06d}.jpg" for n in range(3)])
    for name, text in files.items():
        Path("set", name).parent.mkdir(exist_ok=True)
        Path("set", name).write_bytes(text.replace("IMG", "frame_000000.jpg").encode(encoding))
    return "set"


@pytest.mark.parametrize(
    ("text", "heads"),
    [
        ('image,x,y,note\nIMG,10,12,"tall,\nand thin" \n"IMG" ,20,12\n', [[10, 12], [20, 12]]),
        ("image,x (px),y (px),Width (px),Height (px)\nIMG,10,12,8,32\n", [[14, 14]]),
        ("image,x,y\nIMG,10,12\nimage,y,x\nIMG,12,20\n", [[10, 12], [20, 12]]),
        ("image;x;y;inside\nIMG;1,125;12,5;1,0\n", [[1.125, 12.5]]),
        ("image,x,y\nIMG,1.125,12\n", [[1.125, 12]]),
    ],
)
def test_a_table(text, heads):
    [frame] = footage(data_set({"heads.csv": text})).frames.values()
    assert frame.people.heads.tolist() == heads


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('image,x,y,note\nIMG,10,12,"tall\nIMG,20,12,\n', "line 2: .*Check its quotes"),
        ('image,x,y\nIMG,"1,234",12\n', "line 2: is 1,234 over a thousand"),
        ("image;x;y\nIMG;1.234;12,5\n", "line 2: is 1.234 over a thousand"),
        ("image,x,y,width,height\nIMG,,,8,30\n", "line 2: '' is not a number"),
        ("filename,width,height,x,y\nIMG,64,48,10,12\n", "image_width and image_height"),
    ],
)
def test_a_table_that_is_in_doubt(text, message):
    with pytest.raises(Refusal, match=message):
        footage(data_set({"heads.csv": text}))


@pytest.mark.parametrize(
    "files",
    [
        yolo() | {"data.yaml": "", "classes.txt": "car\r\r\nperson\r\r\nbike\r\r\n"},
        mot() | {"gt/labels.txt": "\nperson\n\nbike\n\ncar\n"},
        mot() | {"seqinfo.ini": '[Sequence]\nimDir=".\\images\\"\n'},
        mot() | {"gt/gt.txt": mot()["gt/gt.txt"].replace("\n", ",0\n")},
    ],
    ids=["YOLO's classes", "MOT's classes", "imDir", "an added column"],
)
def test_the_files_beside_the_labels(files):
    assert counts(data_set(files)) == [2, 0, 1]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("others", "name", "text"),
    [
        ({}, "heads.csv", "image,x,y,Größe\nIMG,10,12,\n"),
        (mot(), "gt/labels.txt", "person\nFußgänger\n"),
        (mot(), "seqinfo.ini", "[Sequence]\nname=Tür\n"),
        (yolo() | {"data.yaml": ""}, "classes.txt", "Tür\nperson\n"),
    ],
)
def test_another_encoding_is_named(others, name, text, encoding):
    data_set(others)
    with pytest.raises(Refusal, match=f"{name} is not UTF-8"):
        footage(data_set({name: text}, encoding))


@pytest.mark.parametrize("name", ["Zone.JSON", "zones.json.txt"])
def test_a_zones_file_as_windows_names_it(name):
    write_zones(Path(data_set(mot()), name), left=LEFT_HALF)
    assert counts("set") == [1, 0, 1]


def test_prepared_parts_under_other_names():
    root = write_prepared(Path("set"))
    (root / "test").rename(root / "Valid")
    assert list(footage(root).parts.values()) == ["train"] * 6 + ["val"] * 2


def test_namesakes_in_many_folders_keep_their_own_labels():
    for clip in range(4):
        write_images(Path(f"set/images/clip{clip}"), ["1.jpg"])
        Path(f"set/labels/clip{clip}").mkdir(parents=True)
        Path(f"set/labels/clip{clip}/1.txt").write_text("0 0.5 0.5 0.1 0.5\n" * clip)
    np.testing.assert_array_equal(counts("set"), range(4))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"LR = 0.1\nMAX_EPOCH: 20\n", "line 2, sets nothing. It is Python"),
        (b'{"MAX_EPOCH": 20}', "line 1, sets nothing"),
        (b"\nDATASET = Custom\n", "line 2: name 'Custom' is not defined. It is Python"),
        (b"STD_SIZE = 360x640\n", r"line 1.*\(360, 640\)"),
        (b'DATA_PATH = "data\\train"\n', "has a backslash"),
        ("LR = 0.1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_settings_file_that_is_not_what_was_meant(text, message):
    Path("mine.py").write_bytes(text)
    with pytest.raises(Refusal, match=message):
        load_settings("mine.py")


def test_a_set_in_a_settings_file():
    Path("mine.py").write_text('MOT_CLASSES = {7}\nPERSON_CLASSES = {"walker"}\n')
    settings = load_settings("mine.py")
    assert (settings.MOT_CLASSES, settings.PERSON_CLASSES) == ([7], ["walker"])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("\ufeff--out c.csv  # rows\r\n\r\n# --fps 2", ["--out", "c.csv"]),
        ("--out = ~/c.csv", ["--out", str(Path.home() / "c.csv")]),
        ('--model="C:\\My Models\\m.onnx"', ["--model", "C:\\My Models\\m.onnx"]),
        ("--name=front door #2", ["--name", "front door #2"]),
        ("--name 'a # b'  # c", ["--name", "a # b"]),
        ("--stretch # why", ["--stretch"]),
        ("rtsp://me:a#b@cam/live?x=1", ["rtsp://me:a#b@cam/live?x=1"]),
    ],
)
def test_a_file_of_arguments(line, words):
    Path("a.txt").write_bytes(line.encode())
    assert list(with_files(["x", "@a.txt"])) == ["x", *words]


def test_arguments_through_a_pipe():
    reading, writing = os.pipe()
    with open(writing, "w") as pipe:
        pipe.write("--fps 2\n")
    with open(reading):
        assert list(with_files([f"@/dev/fd/{reading}"])) == ["--fps", "2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [(b"--name door --out d.csv", "put --out on a line"), ("a.mp4".encode("utf-16"), "not UTF-8")],
)
def test_a_file_of_arguments_that_is_in_doubt(text, message):
    Path("a.txt").write_bytes(text)
    with pytest.raises(Refusal, match=message):
        list(with_files(["@a.txt"]))
