"""Keeps the shipment process busy over REST, so that the console has something to show, and something to repair."""

import base64
import itertools
import json
import random
import time
import urllib.request
from typing import Any

FIRST_BURST = 30
PAUSE_SECONDS = 2.0
# A parcel is delivered, and its customs task is done, this many starts after its own.
TRANSIT_STARTS = 20


class Traffic:
    def __init__(self, url: str, password: str) -> None:
        self.url = url
        self.login = "Basic " + base64.b64encode(f"admin:{password}".encode()).decode()
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.first = 1000

    def call(self, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": self.login, "Content-Type": "application/json"}
        with self.opener.open(urllib.request.Request(self.url + path, data, headers), timeout=30) as reply:
            return json.loads(reply.read() or "null")

    def start(self, count: int) -> None:
        """The faults are those that outside_systems.py acts on. Lasting ones come only in the first burst."""
        is_early = count < FIRST_BURST
        variables = {
            "postcode": "" if is_early and count % 8 == 1 else str(random.randrange(1000, 9999)),
            "carrier": "closed" if is_early and count % 14 == 2 else "busy" if count % 4 == 0 else "standard",
            "mislaid": count in (3, 11),
            "abroad": count % 7 == 5,
            "kilograms": round(random.uniform(0.2, 30), 1),
        }
        key = f"S-{self.first + count}"
        self.call("runtime/process-instances",
                  {"processDefinitionKey": "shipment", "businessKey": key, "variables": variables})

    def finish(self, count: int) -> None:
        key = f"S-{self.first + count}"
        for task in self.call(f"runtime/tasks?processDefinitionKey=shipment&businessKey={key}")["data"]:
            self.call(f"runtime/tasks/{task['id']}", {"action": "complete"})
        self.call("runtime/messages", {"messageName": "delivered", "businessKey": key, "timeToLive": "P1D"})

    def run(self) -> None:
        self.first += self.call("history/historic-process-instances?processDefinitionKey=shipment&size=1")["total"]
        for count in itertools.count():
            try:
                self.start(count)
                if count >= TRANSIT_STARTS:
                    self.finish(count - TRANSIT_STARTS)
            except OSError as error:
                # Someone may have suspended the process in the console.
                print(f"traffic: {error}", flush=True)
            time.sleep(0 if count < FIRST_BURST else random.uniform(0.25, 1.75) * PAUSE_SECONDS)
