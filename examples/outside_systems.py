"""A stand-in for the examples' outside systems, on loopback.

POST /identity, /esb and /bank accept a request from Sluice, and answer it a moment later at its callback URL.
POST /down makes them reply 503 until POST /up.
POST /warehouse and /carrier do the same for the demo, quietly, and go wrong as its variables ask.
"""

import json
import threading
import urllib.request
import uuid
from collections import Counter
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Variables = dict[str, Any]

ANSWER_DELAY_SECONDS = 1.0
CREDIT_LIMIT = 10_000


def check_identity(variables: Variables) -> Variables:
    return {"identity": "verified" if variables.get("passport") else "doubtful"}


def book_order(variables: Variables) -> Variables:
    return {"status": "ok" if float(variables.get("amount", 0)) <= CREDIT_LIMIT else "over the credit limit"}


def pay(_: Variables) -> Variables:
    return {"receipt": str(uuid.uuid4())}


class Refused(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def book_carrier(variables: Variables, earlier_calls: int) -> Variables:
    if not variables.get("postcode"):
        raise Refused(HTTPStatus.UNPROCESSABLE_ENTITY, "the address has no postcode")
    if variables.get("carrier") == "closed" and earlier_calls < 3:
        raise Refused(HTTPStatus.BAD_GATEWAY, "the depot does not answer")
    if variables.get("carrier") == "busy" and earlier_calls < 2:
        raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, "too many bookings")
    return {"trackingNumber": uuid.uuid4().int >> 65}


def pick(variables: Variables, earlier_calls: int) -> Variables | None:
    """None for a request that is accepted and never answered."""
    return None if variables.get("mislaid") and earlier_calls == 0 else {"shelf": "B7"}


SERVICES: dict[str, Callable[[Variables], Variables]] = {"/identity": check_identity, "/esb": book_order, "/bank": pay}
DEMO_SERVICES: dict[str, Callable[[Variables, int], Variables | None]] = {"/warehouse": pick, "/carrier": book_carrier}


class OutsideSystems(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), Request)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.up = True
        # By path and instance.
        self.calls: Counter[tuple[str, str]] = Counter()


def call_back(url: str, variables: Variables, is_quiet: bool) -> None:
    request = urllib.request.Request(url, json.dumps(variables).encode(), {"Content-Type": "application/json"})
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with without_proxy.open(request, timeout=30):
            if not is_quiet:
                print(f"outside: called back with {variables}", flush=True)
    except OSError as error:
        print(f"outside: could not call back with {variables}: {error}", flush=True)


class Request(BaseHTTPRequestHandler):
    server: OutsideSystems

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path in ("/up", "/down"):
            self.server.up = self.path == "/up"
            self.reply(HTTPStatus.OK, f"the outside systems are {self.path[1:]}")
        elif self.path in DEMO_SERVICES:
            self.accept(body)
        elif self.path not in SERVICES:
            self.reply(HTTPStatus.NOT_FOUND, "there are /identity, /esb, /bank, /warehouse, /carrier, /down and /up")
        elif not self.server.up:
            self.reply(HTTPStatus.SERVICE_UNAVAILABLE, "down for maintenance")
        else:
            self.accept(body)

    def answer_to(self, call: dict[str, Any]) -> Variables | None:
        if self.path in SERVICES:
            return SERVICES[self.path](call["variables"])
        caller = (self.path, call["processInstanceId"])
        self.server.calls[caller] += 1
        return DEMO_SERVICES[self.path](call["variables"], self.server.calls[caller] - 1)

    def accept(self, body: bytes) -> None:
        try:
            call = json.loads(body)
            url, answer = call["callbackUrl"], self.answer_to(call)
        except (ValueError, KeyError, TypeError) as error:
            self.reply(HTTPStatus.BAD_REQUEST, f"cannot read the request: {error}")
            return
        except Refused as refusal:
            self.reply(refusal.status, str(refusal))
            return
        if answer is not None:
            timer = threading.Timer(ANSWER_DELAY_SECONDS, call_back, (url, answer, self.path in DEMO_SERVICES))
            timer.daemon = True
            timer.start()
        self.reply(HTTPStatus.ACCEPTED, "the answer will follow")

    def reply(self, status: HTTPStatus, message: str) -> None:
        body = json.dumps({"message": message}).encode() + b"\n"
        if self.path not in DEMO_SERVICES:
            print(f"outside: {self.path!r} {status.value} {message}", flush=True)
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
