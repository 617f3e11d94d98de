import itertools
import json
import signal
import sys
import threading
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import cv2
import pytest
import servers
from prometheus_client.parser import text_string_to_metric_families
from servers import HOST, Process, free_port, wait_for
from support import LEFT_HALF, count_rows, write_zones

from gapcount.counting.live import LiveSource
from gapcount.counting.sources import open_source
from gapcount.misc.settings import ROOT

PASSWORD = "s3cret@#!"


@pytest.fixture
def stack():
    with ExitStack() as cleanup:
        yield cleanup


def counting(stack, model, *arguments):
    options = "--model", model, "--out", "rows.jsonl", "--fps", 5, "--timeout", 1.5
    return Process(stack, sys.executable, ROOT / "count.py", *arguments, *options)


def rows(source=""):
    lines = Path("rows.jsonl").read_text().split("\n")[:-1] if Path("rows.jsonl").exists() else []
    return [row for row in map(json.loads, lines) if row["source"].startswith(source)]


def next_row(source, status):
    seen = len(rows(source))
    return wait_for(lambda: [row for row in rows(source)[seen:] if row["status"] == status])[0]


def metrics(port):
    with build_opener(ProxyHandler({})).open(f"http://{HOST}:{port}/metrics") as page:
        families = text_string_to_metric_families(page.read().decode())
    return {
        (s.name, s.labels["source"][:4]): s.value for family in families for s in family.samples
    }


def test_cameras_stall_die_and_return_each_by_itself(stack, demo, exported):
    server, http_port, metrics_port = servers.rtsp_server(stack, PASSWORD), free_port(), free_port()
    feeder = servers.rtsp_feed(stack, demo, server)
    servers.http_feed(stack, demo, http_port)
    urls = (
        f"rtsp://me:{PASSWORD}@{HOST}:{server.port}/cam",
        f"http://{HOST}:{http_port}/cam?pwd=s3cret",
    )
    counter = counting(stack, exported("gap"), *urls, "--metrics", metrics_port, "--plot", "a.png")
    row = next_row("rtsp", "ok")
    assert abs((datetime.now(UTC) - datetime.fromisoformat(row["time"])).total_seconds()) < 30

    server.process.send_signal(signal.SIGSTOP)  # the connection stays open, and says nothing
    assert next_row("rtsp", "lost")["count"] is None
    next_row("http", "ok")
    gauges = metrics(metrics_port)
    assert (gauges["gapcount_up", "rtsp"], gauges["gapcount_up", "http"]) == (0, 1)
    assert ("gapcount_people", "rtsp") not in gauges and gauges["gapcount_people", "http"] > 0

    for process in server, feeder:
        process.kill()
        process.start()
    assert next_row("rtsp", "ok")["count"] > 0

    counter.process.terminate()
    assert counter.process.wait(20) == 0
    text = Path("rows.jsonl").read_text() + counter.log.read_text()
    assert "peak" in text and "s3cret" not in text and "Traceback" not in text
    assert Path("a.png").is_file()


def test_the_broker_dies_and_returns(stack, demo, exported):
    broker, port = servers.broker(stack, PASSWORD), free_port()
    camera = servers.http_feed(stack, demo, port)
    options = ["--zones", write_zones("z.json", **{"a/#": LEFT_HALF}), "--capacity", 0]
    options += ["--mqtt", f"mqtt://me:{PASSWORD}@{HOST}:{broker.port}", "--name", "door"]
    counter = counting(stack, exported("zone"), f"http://{HOST}:{port}/cam", *options)
    next_row("door", "ok")
    broker.kill()
    for _ in range(3):
        next_row("door", "ok")
    broker.start()  # with none of its retained messages

    last = servers.subscriber(stack, broker.port, PASSWORD)
    [topic] = wait_for(lambda: [t for t in list(last) if t.startswith("homeassistant/sensor/")])
    sensor = json.loads(last[topic])
    process, zone = (entry["topic"] for entry in sensor["availability"])
    assert sensor["name"] == "a/#" and sensor["state_topic"].count("/") == 3
    state = json.loads(wait_for(lambda: last.get(sensor["state_topic"])))
    assert (state["zone"], state["status"]) == ("a/#", "ok")
    wait_for(lambda: last.get(process) == last.get(zone) == "online")

    camera.kill()
    wait_for(lambda: last[zone] == "offline")
    assert json.loads(last[sensor["state_topic"]])["steady"] is None
    counter.kill()
    wait_for(lambda: last[process] == "offline")
    assert "s3cret" not in f"{last}{counter.log.read_text()}"


def test_a_short_file_reaches_the_broker(stack, demo, exported):
    broker = servers.broker(stack, PASSWORD)
    last = servers.subscriber(stack, broker.port, PASSWORD)
    url = f"mqtt://me:{PASSWORD}@{HOST}:{broker.port}/site"
    count_rows(demo, "--mqtt", url, "--name", "door", "--capacity", 0, model=exported("gap"))
    wait_for(lambda: last.get("site/door/availability") == "offline")
    assert json.loads(last["site/door/plaza/state"])["frame"] == 20
    assert last["site/door/plaza/alert"] == "over"


def test_counting_goes_on_with_no_broker(demo, exported, capsys):
    url = f"mqtt://me:{PASSWORD}@{HOST}:{free_port()}"
    assert len(count_rows(demo, "--mqtt", url, model=exported("gap"))) == 20
    said = capsys.readouterr().err
    assert "no connection" in said and "s3cret" not in said


def test_a_slow_counter_gets_a_webcams_newest_frame(monkeypatch, scene):
    taken = []

    class Webcam:
        def __init__(self, index):
            assert index == 3

        def read(self):
            time.sleep(0.005)
            taken.append(time.time())
            return True, scene[0][..., ::-1]

        def release(self):
            pass

    monkeypatch.setattr(cv2, "VideoCapture", Webcam)
    stop, asked = threading.Event(), 0
    for shot in itertools.islice(open_source("3", fps=1000).shots(stop), 4):
        assert shot.time >= asked and (shot.pixels() == scene[0]).all()
        enough = len(taken) + 10
        wait_for(lambda: len(taken) > enough)  # noqa: B023
        asked = taken[-2]
    stop.set()


def test_a_dead_camera_is_tried_for_ever_at_growing_intervals(monkeypatch):
    source, stop, waits = LiveSource("cam", 0, fps=1, timeout=5), threading.Event(), []
    monkeypatch.setattr(source, "_frames", lambda: 1 / 0)
    monkeypatch.setattr(stop, "wait", waits.append)
    monkeypatch.setattr(stop, "is_set", lambda: len(waits) == 1000)
    source._receive(stop)
    assert waits == [0.25, 0.5, 1, 2, 4] + [8] * 995
