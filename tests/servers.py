"""Real servers on loopback, which tests can kill and start again."""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

HOST = "127.0.0.1"


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    return found or pytest.skip(f"{name} is not installed")


def chromium(playwright):
    """A browser that asks nothing of any host but the page's."""
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    return playwright.chromium.launch(executable_path=program("chromium"), args=quiet)


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Process:
    def __init__(self, stack, *command, port=None):
        self.command, self.port, self.process = list(map(str, command)), port, None
        self.log = Path(f"{Path(self.command[0]).name}-{id(self)}.log")
        stack.callback(self.kill)
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        if self.port:
            wait_for(lambda: is_open(self.port))

    def kill(self):
        self.process.kill()
        self.process.wait()


def broker(stack, password):
    port = free_port()
    subprocess.run(
        [program("mosquitto_passwd"), "-b", "-c", "passwords", "me", password], check=True
    )
    user = "user root\n" if os.geteuid() == 0 else ""
    Path("mosquitto.conf").write_text(f"{user}listener {port} {HOST}\npassword_file passwords\n")
    return Process(stack, program("mosquitto"), "-c", "mosquitto.conf", port=port)


def subscriber(stack, port, password):
    """The last message of each topic."""
    client, last = Client(CallbackAPIVersion.VERSION2), {}
    client.username_pw_set("me", password)
    client.on_connect = lambda *_: client.subscribe("#")
    client.on_message = lambda *call: last.update({call[2].topic: call[2].payload.decode()})
    client.connect(HOST, port)
    client.loop_start()
    stack.callback(client.loop_stop)
    stack.callback(client.disconnect)
    return last


def rtsp_server(stack, password):
    port = free_port()
    users = [
        {"user": "any", "permissions": [{"action": "publish"}]},
        {"user": "me", "pass": password, "permissions": [{"action": "read"}]},
    ]
    settings = {"rtspAddress": f"{HOST}:{port}", "rtspTransports": ["tcp"], "paths": {"cam": {}}}
    settings |= dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False) | {
        "authInternalUsers": users
    }
    Path("mediamtx.yml").write_text(json.dumps(settings))
    return Process(stack, program("mediamtx"), "mediamtx.yml", port=port)


def feed(stack, demo, *output):
    frames = ["-re", "-stream_loop", -1, "-framerate", 10, "-i", demo / "img1" / "%06d.jpg"]
    return Process(stack, program("ffmpeg"), "-v", "error", *frames, *output)


def rtsp_feed(stack, demo, server):
    h264 = ["-c:v", "libx264", "-preset", "ultrafast", "-g", 5, "-pix_fmt", "yuv420p"]
    address = f"rtsp://{HOST}:{server.port}/cam"
    return feed(stack, demo, *h264, "-f", "rtsp", "-rtsp_transport", "tcp", address)


def http_feed(stack, demo, port):
    return feed(stack, demo, "-f", "mpjpeg", "-listen", 1, f"http://{HOST}:{port}/cam")
