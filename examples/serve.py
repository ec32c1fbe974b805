#!/usr/bin/env python3
"""Serves the examples: runs `sluice serve` beside the stand-in for the outside systems, until it is interrupted."""

import argparse
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from urllib.parse import urljoin

from outside_systems import OutsideSystems
from traffic import Traffic

EXAMPLES = Path(__file__).resolve().parent
BUILD = EXAMPLES.parent / "build"
OUTSIDE_PORT = 8081
# How the two lines begin that the server prints once it answers requests.
LISTENING = "Sluice is listening on "
LOG_IN = "Log in as "

WELCOME = """\
The outside systems are listening on {outside}

Start an order:

  curl -u "admin:{password}" {url}runtime/process-instances \\
    --json '{{"processDefinitionKey": "order", "businessKey": "A-17", "variables": {{"amount": 250}}}}'

Then see what it did:

  {sluice} instance show --db {db} A-17

Or open the console at {console} and log in as admin with the password {shown}

examples/README.md goes on from here. Ctrl-C stops everything.
"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--sluice", default=BUILD / "sluice", help="the program")
    parser.add_argument("--db", default=BUILD / "examples.db", help="the database")
    parser.add_argument("--port", type=int, default=8080, help="of the server; 0 picks a free one")
    parser.add_argument("--outside-port", type=int, default=OUTSIDE_PORT, help="of the stand-in; 0 picks a free one")
    parser.add_argument("--demo", action="store_true", help="keep starting shipments, of which some go wrong")
    return parser.parse_args()


def connect(outside: OutsideSystems, url: str, arguments: argparse.Namespace) -> None:
    """Starts the stand-in and the demo's traffic, and tells the user what to try."""
    password_file = Path(f"{arguments.db}-password")
    if password := os.environ.get("SLUICE_ADMIN_PASSWORD"):
        in_shell, shown = "$SLUICE_ADMIN_PASSWORD", "in SLUICE_ADMIN_PASSWORD"
    else:
        password = password_file.read_text().strip()
        in_shell = f"$(cat {shlex.quote(str(password_file))})"
        # A person may see it, but not a log.
        shown = password if sys.stdout.isatty() else f"in {password_file}"
    threading.Thread(target=outside.serve_forever, daemon=True).start()
    if arguments.demo:
        threading.Thread(target=Traffic(url, password).run, daemon=True).start()
    sluice, db = shlex.quote(str(arguments.sluice)), shlex.quote(str(arguments.db))
    print(WELCOME.format(outside=outside.url, password=in_shell, url=url, sluice=sluice, db=db,
                         console=urljoin(url, "/"), shown=shown), flush=True)


def serve(arguments: argparse.Namespace) -> int:
    with OutsideSystems(arguments.outside_port) as outside, tempfile.NamedTemporaryFile("w", suffix=".toml") as config:
        config.write((EXAMPLES / "sluice.toml").read_text().replace(f"http://127.0.0.1:{OUTSIDE_PORT}", outside.url))
        command = [arguments.sluice, "serve", "--db", arguments.db, "--port", str(arguments.port),
                   "--config", config.name]
        for model in sorted(EXAMPLES.glob("*.bpmn")):
            command += ["--deploy", model]
        if arguments.demo:
            command += ["--deploy", EXAMPLES / "demo/shipment.bpmn", "--triggers", EXAMPLES / "demo/triggers"]
            # A warning for each attempt that the demo makes fail would push the welcome off the screen.
            config.write('\n[log]\nlevel = "error"\n')
        config.flush()
        # In a session of its own, the server gets Ctrl-C once, from here, and not from the terminal as well.
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True)
        for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
            signal.signal(each, lambda *_: server.terminate())
        try:
            url = ""
            for line in server.stdout or ():
                print(line, end="", flush=True)
                if line.startswith(LISTENING):
                    url = line.removeprefix(LISTENING).strip()
                elif line.startswith(LOG_IN):
                    connect(outside, url, arguments)
        except BaseException:
            server.terminate()
            raise
        return server.wait()


def main() -> int:
    try:
        status = serve(parse_arguments())
    except OSError as error:
        print(f"Cannot serve the examples: {error}", file=sys.stderr)
        status = 1
    if status != 0:
        print(f"If a port is in use, choose others: {EXAMPLES}/serve.py --port N --outside-port N", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
