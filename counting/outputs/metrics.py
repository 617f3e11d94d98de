"""Prometheus metrics. A zone with no count has no `gapcount_people` sample at all."""

from collections.abc import Iterator, Sequence

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from gapcount.counting.camera import OK, Camera, Result, Row
from gapcount.misc.errors import Refusal

HELP = {
    "people": "The steady count.",
    "people_raw": "The count in the last frame.",
    "up": "1 if the last frame gave a count, else 0.",
    "over_capacity": "1 from an alert until it clears.",
}


class Metrics(Collector):
    def __init__(self, address: str, cameras: Sequence[Camera]) -> None:
        # Each camera's last rows by zone, and its alerts.
        self.last: dict[Camera, tuple[dict[str, Row], dict[str, bool]]] = {
            camera: ({}, dict.fromkeys(camera.capacities, False)) for camera in cameras
        }
        registry = CollectorRegistry()
        registry.register(self)
        host, _, port = address.rpartition(":")
        try:
            self.server, _ = start_http_server(int(port), host.strip("[]") or "127.0.0.1", registry)
        except (ValueError, OverflowError, OSError) as error:
            raise Refusal(f"--metrics {address}: give a free [HOST:]PORT ({error}).") from error

    def write(self, result: Result) -> None:
        self.last[result.camera] = {row.zone: row for row in result.rows}, result.over

    def collect(self) -> Iterator[GaugeMetricFamily]:
        gauges = {
            name: GaugeMetricFamily(f"gapcount_{name}", text, labels=["source", "zone"])
            for name, text in HELP.items()
        }
        for camera, (rows, over) in self.last.items():
            for zone in camera.counter.zones:
                row = rows.get(zone)
                values = {
                    "people": row.steady if row else None,
                    "people_raw": row.count if row else None,
                    "up": bool(row and row.status == OK),
                    "over_capacity": over.get(zone),
                }
                for name, value in values.items():
                    if value is not None:
                        gauges[name].add_metric([camera.source.name, zone], value)
        yield from gauges.values()

    def close(self) -> None:
        self.server.shutdown()
        self.server.server_close()
