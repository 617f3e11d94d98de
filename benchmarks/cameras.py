"""How many live cameras one count.py holds at a count a second, fed over HTTP on loopback."""

import argparse
import contextlib
import os
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av
import pandas as pd
from common import command, peak_mb, print_table

SETTLING, MEASURED = 8, 12  # seconds


def serve(video: Path) -> ThreadingHTTPServer:
    """Every request gets the video's own packets, at its own rate."""

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            with (
                contextlib.suppress(OSError, av.FFmpegError),
                av.open(str(video)) as source,
                av.open(self.wfile, "w", "mpegts", {"flush_packets": "1"}) as stream,
            ):
                copy, began = stream.add_stream_from_template(source.streams.video[0]), time.time()
                for packet in source.demux(video=0):
                    if packet.dts is not None:
                        time.sleep(
                            max(began + float(packet.dts * packet.time_base) - time.time(), 0)
                        )
                        packet.stream = copy
                        stream.mux(packet)

        def log_message(self, *_: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 512
    server = ThreadingHTTPServer(("127.0.0.1", 0), Camera)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def hold(cameras: int, model: Path, port: int) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder:
        urls = [f"http://127.0.0.1:{port}/{number}" for number in range(cameras)]
        counting = command(
            "count.py", *urls, "--model", model, "--out", out := Path(folder, "a.csv")
        )
        process = subprocess.Popen(counting, stderr=subprocess.DEVNULL)
        time.sleep(SETTLING)
        before = len(pd.read_csv(out))
        time.sleep(MEASURED)
        rows, peak = pd.read_csv(out)[before:], peak_mb(process.pid)
        process.terminate()
        used = os.wait4(process.pid, 0)[2]
    return {
        "Cameras": cameras,
        "Counts a second, each": f"{(rows.status == 'ok').sum() / cameras / MEASURED:.2f}",
        "Cores in use": f"{(used.ru_utime + used.ru_stime) / (SETTLING + MEASURED):.2f}",
        "Peak memory": f"{peak:.0f} MB",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("video", type=Path)
    parser.add_argument("cameras", type=int, nargs="+")
    options = parser.parse_args()
    port = serve(options.video).server_port
    print_table([hold(cameras, options.model, port) for cameras in options.cameras])


if __name__ == "__main__":
    main()
