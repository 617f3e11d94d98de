"""kill -9 at random moments loses nothing that was saved."""

import contextlib
import http.client
import itertools
import json
import os
import re
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from support import QUICK, assignments, write_video
from victims import finish, kill, log, start

from gapcount.datasets.formats.own import Folder
from gapcount.misc.checkpoint import read_checkpoint
from gapcount.misc.files import write_json
from gapcount.misc.settings import ROOT

KILLS = 20


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT / "tests"), str(ROOT)]))


def moments(longest):
    return np.random.default_rng(0).uniform(0, longest, KILLS)


def files(root):
    return {p.relative_to(root): p.read_bytes() for p in Path(root).rglob("[!.]*") if p.is_file()}


def test_training(demo):
    values = QUICK | {"DATASET": "Custom", "DATA_PATH": demo, "EPOCH_STEPS": 1, "SETTLE": 0}
    finish("train", *assignments(values), "EXP_NAME=killed")
    resume, run, saved = ["RESUME=True", "EXP_NAME=killed"], Path("exp/killed"), 1
    for moment in moments(0.5):
        kill(start("train", *resume, "MAX_EPOCH=1000", until="Training MobileNetV3"), moment)
        reported = map(int, re.findall(r"epoch (\d+)  train_loss", log()))
        before, saved = max([saved, *reported]), read_checkpoint(run / "latest_state.pth").epoch
        assert saved >= before and read_checkpoint(run / "best.pth").epoch <= saved + 1
        assert len(pd.read_csv(run / "history.csv")) >= saved

    finish("train", *resume, f"MAX_EPOCH={saved + 1}")
    finish("train", *assignments(values), "EXP_NAME=whole", f"MAX_EPOCH={saved + 1}")
    for name in "best.pth", "latest_state.pth":
        ours, whole = (read_checkpoint(Path("exp", n, name)).weights for n in ("killed", "whole"))
        torch.testing.assert_close(ours, whole, rtol=0, atol=0)
    assert pd.read_csv(run / "history.csv").epoch.tolist() == list(range(1, saved + 2))
    assert not list(run.glob(".*.partial"))


def test_sampling_and_detecting(scene):
    command = [write_video("a.mkv", scene * 8), "--frames", 80, "--auto", "--no-browser", "--out"]
    finish("label", *command, "whole")
    folder, mine, saved = Folder(Path("killed")), {"people": [{"head": [1, 2]}]}, {}
    for moment in sorted(moments(0.6)):
        kill(start("label", *command, "killed"), moment)
        if (folder.root / "dataset.json").exists():
            write_json(folder.checked(f"{len(saved):06d}"), mine)
            before, saved = saved, files(folder.root)
            assert before.items() <= saved.items()
    finish("label", *command, "killed")
    assert saved.items() <= files("killed").items()
    assert files("whole") == {p: v for p, v in files("killed").items() if p.parts[0] != "labels"}
    assert not list(folder.root.glob(".sampling*"))


def test_the_labelling_page(folder):
    name, confirmed = folder.index().frames[0].name, [0]

    def edit(port):
        """Saves one more person each time, as the page would."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as page:

            def ask(method, body=None):
                page.request(
                    method, f"/api/documents/{name}", body, {"Content-Type": "application/json"}
                )
                return json.load(page.getresponse())

            with contextlib.suppress(OSError, http.client.HTTPException):
                answer = ask("GET")
                for people in itertools.count(len(answer["items"]) + 1):
                    items = [{"head": [n, 1]} for n in range(people)]
                    answer = ask(
                        "PUT", json.dumps({"items": items, "revision": answer["revision"]})
                    )
                    confirmed.append(people if "revision" in answer else None)

    for moment in moments(0.2):
        server = start("label", folder.root, "--no-browser", until="Press Ctrl-C")
        editor = threading.Thread(target=edit, args=[int(re.search(r":(\d+)/", log())[1])])
        editor.start()
        kill(server, moment)
        editor.join()
        labels = folder.labels(name)[0]
        heads = [one.head[0] for one in labels.people] if labels else []
        assert heads == list(range(len(heads))) and len(heads) >= max(confirmed)
    assert max(confirmed) > 0


def test_counting(scene, exported):
    command = [write_video("a.mkv", scene * 20), "--model", exported("gap"), "--out"]
    finish("count", *command, "whole.csv")
    header, *rows = Path("whole.csv").read_text().splitlines()
    (out := Path("killed.csv")).touch()
    for moment in moments(0.4):
        before = out.read_text()
        kill(start("count", *command, out), moment)
        assert out.read_text().startswith(before)
        added = out.read_text()[len(before) :].splitlines()
        assert added == ([header] * (not before) + rows)[: len(added)]
    finish("count", *command, out)
    lines = out.read_text().splitlines()
    assert lines[-len(rows) :] == rows and lines.count(header) == 1 and len(lines) > len(rows) + 1
