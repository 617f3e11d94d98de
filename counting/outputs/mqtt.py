"""Rows to an MQTT broker, with availability and Home Assistant's discovery."""

import hashlib
import json
import re
import threading
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from gapcount.counting.camera import OK, Camera, Result
from gapcount.misc.addresses import escaped, without_secrets
from gapcount.misc.errors import Refusal, say

PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE_SECONDS = 15
GREETING_SECONDS = 1  # that counting waits for the broker at the start


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def level(name: str) -> str:
    """A name as one level of a topic. Two names never share a level."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_")[:60]
    return name if plain == name and name else f"{plain}_{_hash(name)}"


class Mqtt:
    def __init__(self, url: str, cameras: Sequence[Camera]) -> None:
        self.name = without_secrets(url)
        try:
            parts = urlsplit(escaped(url if "://" in url else f"mqtt://{url}"))
            host, port = parts.hostname, parts.port or PORTS[parts.scheme]
        except (ValueError, KeyError):
            host = None
        if not host or parts.scheme not in PORTS or re.search(r"[+#@=]", parts.path):
            raise Refusal(f"--mqtt {self.name}: write mqtt://[USER:PASSWORD@]HOST[:PORT][/PREFIX].")
        self.prefix = parts.path.strip("/") or "gapcount"
        # The broker sets this to offline if the process dies. It is the first source's name, so
        # that processes with different cameras do not speak for each other.
        self.process = f"{self.prefix}/{level(cameras[0].source.name)}/availability"
        self.retained = {self.process: "online"}  # all is sent again on each connection
        self.lock, self.greeted, self.fault = threading.Lock(), threading.Event(), ""
        for camera in cameras:
            for zone in camera.counter.zones:
                self._announce(camera, zone)

        # The same on every connection, so that the broker ends a stale one, and its will, first.
        identity = f"gapcount{_hash(repr(list(self.retained)))}"
        self.client = client = Client(CallbackAPIVersion.VERSION2, identity)
        if parts.username:
            client.username_pw_set(unquote(parts.username), unquote(parts.password or "") or None)
        if parts.scheme == "mqtts":
            client.tls_set()
        client.will_set(self.process, "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, 8)
        client.on_connect = self._on_connect
        client.on_connect_fail = lambda *_: self._on_fault("no connection")
        client.connect_async(host, port, KEEPALIVE_SECONDS)
        client.loop_start()
        self.greeted.wait(GREETING_SECONDS)

    def _topic(self, source: str, zone: str) -> str:
        return f"{self.prefix}/{level(source)}/{level(zone)}"

    def _announce(self, camera: Camera, zone: str) -> None:
        source = camera.source.name
        topic = self._topic(source, zone)
        self.retained[f"{topic}/availability"] = "offline"
        people = {"value_template": "{{ value_json.steady }}", "unit_of_measurement": "people"}
        people |= {"state_topic": f"{topic}/state", "state_class": "measurement", "name": zone}
        entities = {"sensor": people}
        if zone in camera.capacities:
            alert = {"state_topic": f"{topic}/alert", "payload_on": "over", "payload_off": "clear"}
            entities["binary_sensor"] = alert | {"name": f"{zone} over capacity"}
        common = {
            "unique_id": level(topic),
            "availability": [{"topic": self.process}, {"topic": f"{topic}/availability"}],
            "availability_mode": "all",
            "device": {"identifiers": [level(f"{self.prefix}/{source}")], "name": source},
        }
        for kind, own in entities.items():
            self.retained[f"homeassistant/{kind}/{level(topic)}/config"] = json.dumps(common | own)

    def _on_connect(self, client: Client, _: Any, __: Any, reason: Any, ___: Any) -> None:
        if reason.is_failure:
            return self._on_fault(str(reason))
        with self.lock:
            for topic, payload in self.retained.items():
                client.publish(topic, payload, retain=True)
        self.fault = ""
        self.greeted.set()

    def _on_fault(self, fault: str) -> None:
        if fault != self.fault:
            say(f"{self.name}: {fault}. Counting goes on, and the broker is tried again.")
        self.fault = fault
        self.greeted.set()

    def _retain(self, topic: str, payload: str) -> None:
        with self.lock:
            if self.retained.get(topic) != payload:
                self.retained[topic] = payload
                self.client.publish(topic, payload, retain=True)

    def write(self, result: Result) -> None:
        """At QoS 0, so nothing piles up while the broker is down."""
        for row in result.rows:
            topic = self._topic(row.source, row.zone)
            self.client.publish(f"{topic}/state", json.dumps(vars(row)))
            self._retain(f"{topic}/availability", "online" if row.status == OK else "offline")
            if row.status == OK and row.zone in result.over:
                self._retain(f"{topic}/alert", "over" if result.over[row.zone] else "clear")

    def close(self) -> None:
        for topic in [topic for topic in self.retained if topic.endswith("/availability")]:
            self._retain(topic, "offline")
        if self.client.is_connected():
            self.client.disconnect()
        self.client.loop_stop()
