"""The labelling page in Chromium, served by label.py itself."""

import json
import re
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import Process, chromium, wait_for
from support import counts, footage

from gapcount.misc.files import write_json
from gapcount.misc.settings import ROOT


class Page:
    """The browser's page, worked in the frame's own pixels."""

    def __init__(self, page, server):
        self.page, self.server, self.key = page, server, page.keyboard.press

    def point(self, x, y):
        box = self.page.locator("canvas").bounding_box()
        scale = 0.94 * min(box["width"] / 320, box["height"] / 240)
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        return middle[0] + (x - 160) * scale, middle[1] + (y - 120) * scale

    def click(self, *points, **options):
        for point in points:
            self.page.mouse.click(*self.point(*point), **options)

    def drag(self, start, end):
        self.page.mouse.move(*self.point(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(*end), steps=3)
        self.page.mouse.up()

    def shows(self, text):
        expect(self.page.locator("#counts")).to_have_text(text)
        expect(self.page.locator("#status")).to_have_text("Saved")

    def is_on(self, name):
        expect(self.page.locator("canvas")).to_have_attribute("data-frame", name)


@pytest.fixture
def open_page():
    faults = []
    with ExitStack() as stack:
        playwright = stack.enter_context(sync_playwright())
        browser = stack.enter_context(chromium(playwright))

        def opened():
            server = Process(stack, sys.executable, ROOT / "label.py", "set", "--no-browser")
            [url] = wait_for(lambda: re.findall(r"http://127.0.0.1:\d+/", server.log.read_text()))
            page = browser.new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
            page.goto(url)
            expect(page.locator("canvas")).to_have_attribute("data-frame", re.compile(r"\d"))
            return Page(page, server)

        yield opened
    assert faults == []


def test_zones_and_people_are_drawn_edited_and_saved(folder, open_page):
    page = open_page()
    page.click((20, 120), (160, 120), (160, 230), (20, 230), (20, 120))
    page.page.get_by_label("Zone name").fill("<b>hall</b>")
    page.key("Enter")
    page.key("1")
    page.drag((60, 90), (60, 150))
    page.key("2")
    page.drag((190, 100), (210, 170))
    page.shows("1 inside, 1 outside")
    assert counts("set") == [1]
    [frame] = footage("set").frames.values()
    assert frame.people.feet.round().tolist() == [[60, 150], [200, 170]]

    page.key("z")
    page.drag((160, 170), (260, 170))  # a new corner on an edge, which takes in the second person
    page.shows("2 inside, 0 outside")
    assert counts("set") == [2]
    page.key("Control+z")
    page.shows("1 inside, 1 outside")
    page.key("1")
    page.drag((200, 130), (100, 130))
    page.shows("2 inside, 0 outside")
    page.click((60, 90))
    page.key("Delete")
    page.shows("1 inside, 0 outside")

    page.page.reload()
    expect(page.page.get_by_label("Zone name")).to_have_value("<b>hall</b>")
    assert page.page.locator("b").count() == 0 and list(footage("set").zones) == ["<b>hall</b>"]
    page.server.process.terminate()
    assert page.server.process.wait(20) == 0
    assert "gap_trainer.py --config fast" in page.server.log.read_text().splitlines()[-1]


def test_marks_perspective_and_zoom(folder, open_page):
    page = open_page()
    page.click((20, 120), (300, 120), (300, 230), (20, 230))
    page.key("Enter")
    for tool, point in ("3", (30, 30)), ("4", (50, 200)), ("1", (160, 100)):
        page.key(tool)
        page.click(point)
    page.shows("1 inside, 1 outside, 1 with no feet")
    page.key("p")
    page.drag((250, 50), (250, 80))
    page.drag((280, 150), (280, 220))
    page.shows("2 inside, 1 outside")
    [frame] = footage("set").frames.values()
    assert counts("set") == [2] and frame.people.feet[2].round().tolist() == [160, 150]

    page.key("3")
    page.key("+")
    page.click((160 + 1.3 * 40, 120))
    page.shows("3 inside, 1 outside")
    assert next(iter(footage("set").frames.values())).people.heads[3].round().tolist() == [200, 120]


def test_the_least_certain_of_thousands_of_frames_come_first(folder, open_page):
    index = json.loads(Path("set/dataset.json").read_text())
    names = [entry["name"] for entry in index["frames"]]
    index["frames"] += [{"name": f"x{n}", "number": 100 + n, "time": None} for n in range(5000)]
    write_json(Path("set/dataset.json"), index)
    crowd = {"people": [{"box": [n, 50, 9, 30]} for n in range(300)]}
    for name in (entry["name"] for entry in index["frames"]):
        folder.automatic(name).parent.mkdir(exist_ok=True)
        folder.automatic(name).write_text(json.dumps(crowd if name in names else {"people": []}))
    write_json(folder.doubts, {names[3]: 2.0, names[1]: 1.0})
    page = open_page()
    page.is_on(names[3])
    page.key("Enter")
    page.is_on(names[1])
    page.shows("300 inside, 0 outside")
    assert [path.stem for path in Path("set/labels").iterdir()] == [names[3]]
    page.key("u")  # it is the model's again
    page.is_on(names[3])
    wait_for(lambda: not list(Path("set/labels").iterdir()))
