from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapcount import cli, count
from gapcount.counting.outputs.mqtt import level
from gapcount.misc.addresses import escaped, without_secrets
from gapcount.misc.errors import Refusal


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://admin:secret@cam:554/live", "rtsp://cam:554/live"),
        ("http://cam/video?user=a@b.example&pwd=secret", "http://cam/video"),
        ("http://cam:80/video?pwd=se@cret", "http://..."),
        ("http://admin:pw@cam/cgi?pwd=se@cret", "http://..."),
        ("rtsp://admin:12/secret/x=@cam/live", "rtsp://..."),
        ("rtsp://admin:se@cret#1@cam/live", "rtsp://cam/live"),
        ("rtsp://cam/user=admin&password=secret&channel=1.sdp", "rtsp://cam/"),
        ("admin:secret@cam/live", "cam/live"),
        ("videos/a=1@2.mp4", "videos/a=1@2.mp4"),
    ],
)
def test_what_is_shown_of_an_address(url, shown):
    assert without_secrets(url) == shown


@given(st.text("ab1@:/?#&=;! é", max_size=8))
def test_any_password_is_hidden_and_connects_to_the_named_host_or_to_none(tail):
    url = f"rtsp://admin:x{tail}@cam:554/live"
    if without_secrets(url) == "rtsp://...":
        with pytest.raises(Refusal, match="%40"):
            escaped(url)
        assert "@" in tail
        return
    parts = urlsplit(escaped(url))
    assert (unquote(parts.password), parts.hostname, parts.path) == (f"x{tail}", "cam", "/live")
    assert escaped(escaped(url)) == escaped(url)
    assert without_secrets(url) == "rtsp://cam:554/live"


@pytest.mark.parametrize(
    "arguments",
    [
        ["rtsp:/admin:secret@127.0.0.1/a"],
        ["a.jpg", "--mqt=mqtt://admin:secret@127.0.0.1", "--m=mqtt://admin:secret@127.0.0.1"],
        ["a.jpg", "--mqqt", "me:secret@127.0.0.1", "rtsp://127.0.0.1/a"],
        ["a.jpg", "--zones", "rtsp://admin:secret@127.0.0.1/a"],
        ["a.jpg", "--fps", "rtsp://admin:top secret@127.0.0.1/a"],
        ["a.jpg", "--fps", "rtsp://admin:secret word@127.0.0.1/a"],
    ],
)
def test_a_mistyped_command_does_not_repeat_the_password(arguments, capsys):
    with pytest.raises(SystemExit) as stop:
        count.main([*arguments, "--model", "a.onnx"])
    assert "secret" not in f"{stop.value}{capsys.readouterr()}"


@pytest.mark.parametrize("start", [[], ["label", "a.mp4"]])
def test_the_other_commands_do_not_repeat_it_either(start, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["gapcount", *start, "rtsp://admin:secret@127.0.0.1/a"])
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    assert "secret" not in capsys.readouterr().err


def test_a_name_is_one_level_of_a_topic():
    levels = [level(name) for name in ("a/#", "a/+", "a", "", "街", "$SYS")]
    assert len(set(levels)) == 6 and levels[2] == "a"
    assert not set("".join(levels)) & set("/#+$")
