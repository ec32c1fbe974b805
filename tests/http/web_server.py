"""usage: web_server.py ADDRESS REPLIES [CERTIFICATE]

Prints its port, then each request as a line of JSON. REPLIES is a JSON file, read for each request, with the reply
for each path. Two members end a connection with a status, or with none for 0: "reused" at its second request, and
"idle" between requests, once that member has left the file.
"""
import gzip
import json
import ssl
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    requests = 0

    def answer(self) -> None:
        request = json.dumps({
            "method": self.command,
            "target": self.path,
            "headers": {name.lower(): value for name, value in self.headers.items()},
            "body": self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="backslashreplace"),
            "port": self.client_address[1],
        })
        print(request, flush=True)
        reply = json.loads(Path(sys.argv[2]).read_text()).get(self.path.partition("?")[0], {})
        if reply.get("hang"):
            threading.Event().wait()
        self.requests += 1
        if self.requests > 1 and "reused" in reply:
            return self.hang_up(reply["reused"])
        body = reply.get("body", "").replace("ECHO", request).encode(reply.get("charset", "utf-8"))
        self.send_response_only(reply.get("status", 200))
        for name, value in reply.get("headers", {}).items():
            self.send_header(name, value.replace("ECHO", request))
        if reply.get("gzip"):
            body = gzip.compress(body)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)
        if "idle" in reply:
            replies = Path(sys.argv[2])
            while '"idle"' in replies.read_text():
                time.sleep(0.01)
            self.hang_up(reply["idle"])
            print("hung up", flush=True)

    def hang_up(self, status: int) -> None:
        if status:
            self.wfile.write(b"HTTP/1.1 %d Bye\r\nConnection: close\r\nContent-Length: 0\r\n\r\n" % status)
        self.close_connection = True

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer


server = ThreadingHTTPServer((sys.argv[1], 0), Handler)
if len(sys.argv) > 3:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[3], sys.argv[3].removesuffix(".crt") + ".key")
    server.socket = context.wrap_socket(server.socket, server_side=True)
print("port", server.server_port, flush=True)
server.serve_forever()
