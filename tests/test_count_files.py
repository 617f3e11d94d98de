import json
import shutil
import threading
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from support import LEFT_HALF, count_rows, refusal, write_video, write_zones

from gapcount import Counter, count
from gapcount.counting.camera import Camera, Look
from gapcount.counting.sources import open_source
from gapcount.counting.view import View, spectrum, thumbnail


@pytest.fixture
def model(exported):
    return exported("gap")


def test_times_are_presentation_times(scene, model):
    times = [0, 0.1, 0.2, 1.5, 1.6, 4]
    write_video("a.mkv", scene[:6], [time + 7 for time in times])
    rows = count_rows("a.mkv", model=model)
    assert (rows.frame.tolist(), rows.time.tolist()) == ([1, 2, 3, 4, 5, 6], times)
    assert count_rows("a.mkv", "--fps", 1, model=model).frame.tolist() == [1, 4, 6]


def test_a_stream_with_no_timestamps(scene, model):
    rows = count_rows(write_video("a.h264", scene), model=model)
    assert len(rows) == 20 and (rows.time.diff()[1:] > 0).all()


def test_a_rotation_tag_and_a_substream(scene, model):
    plain = count_rows(write_video("a.mp4", scene), model=model)["count"]
    turned = write_video("b.mp4", [np.rot90(frame) for frame in scene], rotation=-90)
    assert count_rows(turned, model=model)["count"].tolist() == plain.tolist()
    small = write_video(
        "c.mp4", [cv2.resize(frame, (160, 120), interpolation=cv2.INTER_AREA) for frame in scene]
    )
    np.testing.assert_allclose(count_rows(small, model=model)["count"], plain, rtol=0.1)


@pytest.mark.parametrize(
    ("name", "options"), [("a.mkv", {}), ("a.avi", {}), ("a.mp4", {"movflags": "faststart"})]
)
def test_a_truncated_file_keeps_its_rows_and_fails(scene, model, capsys, name, options):
    video = write_video(name, scene, **options)
    assert len(count_rows(video, model=model)) == 20
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    with refusal("1"):
        count_rows(video, model=model)
    assert 7 <= len(pd.read_csv("rows.csv")) <= 11
    assert "ends early" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["a.mp4", "a.txt", "missing", "."])
def test_what_is_not_footage(model, name):
    for file in "a.mp4", "a.txt":
        Path(file).write_text("hello " * 999)
    with refusal("not a video|no video|no file|no images"):
        count_rows(name, model=model)


def test_a_bad_image_has_a_row_with_no_count(demo, model):
    shutil.copytree(demo / "img1", "frames")
    Path("frames/000002.jpg").write_text("hello")
    with refusal("1"):
        count_rows("frames", model=model)
    rows = pd.read_csv("rows.csv")
    assert rows[rows["count"].isna()][["file", "status"]].values.tolist() == [
        ["000002.jpg", "unreadable"]
    ]
    assert len(rows) == 20


def test_dark_blank_and_moved_pictures_have_no_count(scene, model):
    night = np.random.default_rng(0).integers(0, 12, scene[0].shape, np.uint8)
    cv2.putText(night, "2027-01-01 03:00", (5, 15), 0, 0.5, (255, 255, 255))
    no_video = cv2.putText(night * 0, "NO VIDEO", (40, 130), 0, 1.6, (255, 255, 255), 4)
    unlit = scene[0].copy()
    unlit[116:236, 20:310] = 0
    cases = [
        (no_video, "dark"),
        *[(scene[0], "ok")] * 6,  # a still room
        (night, "dark"),
        (np.full_like(night, (0, 0, 200)), "dark"),
        (scene[1] // 6, "dark"),
        (unlit, "dark"),
        (scene[1] // 2, "ok"),
        (np.roll(scene[2], 1, axis=1), "ok"),
        (np.roll(scene[3], (6, 14), axis=(0, 1)), "view_changed"),
        (scene[4][::-1], "view_changed"),
        (scene[5], "ok"),
    ]
    rows = count_rows(write_video("a.mkv", [frame for frame, _ in cases]), model=model)
    assert rows.status.tolist() == [status for _, status in cases]
    assert (rows["count"].isna() == (rows.status != "ok")).all()
    assert (rows.steady.isna() == (rows.status != "ok")).all()


def test_each_source_has_its_own_zones(demo, exported):
    first, second = (
        write_zones("1.json", a=LEFT_HALF, b=LEFT_HALF),
        write_zones("2.json", c=LEFT_HALF),
    )
    Path("cameras.txt").write_text(
        f"\ufeff# two\r\n{demo}\r\n--zones {first}\r\n--name front door\r\n\r\n"
        f"{demo}\r\n--zones {second}\r\n--name yard\r\n"
    )
    rows = count_rows("@cameras.txt", model=exported("zone"))
    sizes = rows.groupby(["source", "zone"]).size().to_dict()
    assert sizes == {("front door", "a"): 20, ("front door", "b"): 20, ("yard", "c"): 20}


def test_a_restart_appends_and_never_spoils_another_file(demo, model):
    arguments = [str(demo), "--model", str(model), "--out", "a.csv"]
    count.main(arguments)
    with Path("a.csv").open("a") as file:
        file.write("torn,1")
    count.main(arguments)
    assert pd.read_csv("a.csv").frame.tolist() == [*range(1, 21), 1, *range(1, 21)]
    Path("a.csv").write_text("mine\n")
    with refusal("something other"):
        count.main(arguments)
    assert Path("a.csv").read_text() == "mine\n"


def test_names_stay_text(demo, exported, capsys):
    zones = write_zones("z.json", **{"=SUM(A1),$\\b$": LEFT_HALF})
    rows = count_rows(demo, "--zones", zones, "--plot", "a.png", model=exported("zone"))
    assert set(rows.zone) == {"'=SUM(A1),$\\b$"}
    capsys.readouterr()
    count.main(
        [str(demo), "--model", str(exported("zone")), "--zones", "z.json", "--format", "jsonl"]
    )
    assert {json.loads(line)["zone"] for line in capsys.readouterr().out.splitlines()} == {
        "=SUM(A1),$\\b$"
    }


def test_summary_alert_plot_and_video(scene, model, capsys):
    outputs = "--plot", "a.png", "--video", "b.mp4", "--capacity", "plaza=0"
    rows = count_rows(write_video("a.mp4", scene), *outputs, model=model)
    assert rows.alert.dropna().tolist() == ["over"]
    assert (
        f"mean {rows['count'].mean():.2f}, peak {rows.steady.max()} at" in capsys.readouterr().err
    )
    assert cv2.imread("a.png").std() > 0
    with av.open("b.mp4") as video:
        assert [frame.time for frame in video.decode(video=0)] == pytest.approx(rows.time.tolist())
    with refusal("would be overwritten"):
        count_rows("a.mp4", "--video", "a.mp4", model=model)
    count_rows("a.mp4", "--video", "b.mp4", model=model)
    assert Path("b-2.mp4").is_file()


def test_a_camera_that_creeps_is_noticed(scene):
    view, grey = View(), thumbnail(scene[0])
    creeping = (
        cv2.warpAffine(
            grey,
            np.array([[1, 0, n / 100], [0, 1, 0]]),
            grey.shape[::-1],
            borderMode=cv2.BORDER_REFLECT,
        )
        for n in range(400)
    )
    changed = [view.has_changed(spectrum(frame)) for frame in creeping]
    assert not any(changed[:100]) and all(changed[300:])


def test_frames_after_damage_have_no_count(scene, model):
    with av.open(write_video("whole.mkv", scene)) as source, av.open("a.mkv", "w") as damaged:
        stream = damaged.add_stream_from_template(source.streams.video[0])
        for place, whole in enumerate(list(source.demux())[:-1]):
            half = bytes(whole)[4 : whole.size // 2]  # of its one NAL unit, after that one's length
            packet = av.Packet(len(half).to_bytes(4) + half) if place == 10 else whole
            packet.pts, packet.dts, packet.time_base = whole.pts, whole.pts, whole.time_base
            packet.stream = stream
            damaged.mux(packet)
    with refusal("1"):
        count_rows("a.mkv", model=model)
    status = pd.read_csv("rows.csv").status.tolist()
    assert set(status[:7]) == {"ok"} and set(status[12:]) == {"unreadable"}


def test_a_squeezed_substream(scene, model):
    plain = count_rows(write_video("a.mkv", scene[:3]), model=model)["count"]
    for size, options in ((704, 576), []), ((640, 360), ["--stretch"]):
        squeezed = write_video("b.mkv", [cv2.resize(frame, size) for frame in scene[:3]])
        np.testing.assert_allclose(
            count_rows(squeezed, *options, model=model)["count"], plain, rtol=0.1
        )
    with refusal("1"):
        count_rows(squeezed, model=model)


def test_a_result_keeps_the_alert_of_its_own_frame(scene, model):
    source = open_source(str(write_video("a.mkv", scene[:3], times=[0, 9, 18])))
    camera = Camera(source, Counter(model), {"plaza": 3})
    looks = [
        Look(shot, "ok", counts={"plaza": (people, people)})
        for shot, people in zip(source.shots(threading.Event()), [0, 9, 0], strict=True)
    ]
    results = list(map(camera.follow, looks))
    assert [result.over["plaza"] for result in results] == [False, True, False]


def test_a_zone_heads_zones_shrink_with_a_substream(scene, exported):
    counter = Counter(exported("zone"), write_zones("z.json", left=LEFT_HALF))
    small = [cv2.resize(image, (128, 96), interpolation=cv2.INTER_AREA) for image in scene]
    counts = list(map(counter.count, small))
    assert counts == list(map(counter.count, scene)) and max(c["left"] for c in counts) > 0
