"""A stand-in for the examples' identity service, ESB and bank, on loopback.

POST /identity, /esb and /bank accept a request from Sluice, and answer it a moment later at its callback URL.
POST /down makes them reply 503 until POST /up.
"""

import json
import threading
import urllib.request
import uuid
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


SERVICES: dict[str, Callable[[Variables], Variables]] = {"/identity": check_identity, "/esb": book_order, "/bank": pay}


class OutsideSystems(ThreadingHTTPServer):
    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), Request)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.up = True


def call_back(url: str, variables: Variables) -> None:
    request = urllib.request.Request(url, json.dumps(variables).encode(), {"Content-Type": "application/json"})
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with without_proxy.open(request, timeout=30):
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
        elif self.path not in SERVICES:
            self.reply(HTTPStatus.NOT_FOUND, "there are /identity, /esb, /bank, /down and /up")
        elif not self.server.up:
            self.reply(HTTPStatus.SERVICE_UNAVAILABLE, "down for maintenance")
        else:
            self.accept(body)

    def accept(self, body: bytes) -> None:
        try:
            call = json.loads(body)
            answer = (call["callbackUrl"], SERVICES[self.path](call["variables"]))
        except (ValueError, KeyError, TypeError) as error:
            self.reply(HTTPStatus.BAD_REQUEST, f"cannot read the request: {error}")
            return
        timer = threading.Timer(ANSWER_DELAY_SECONDS, call_back, answer)
        timer.daemon = True
        timer.start()
        self.reply(HTTPStatus.ACCEPTED, "the answer will follow")

    def reply(self, status: HTTPStatus, message: str) -> None:
        body = json.dumps({"message": message}).encode() + b"\n"
        print(f"outside: {self.path!r} {status.value} {message}", flush=True)
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
