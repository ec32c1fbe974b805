"""usage: ftp_server.py FOLDER none|explicit|implicit CERTIFICATE [no-mlsd] [impatient] [slow]

Serves FOLDER on loopback to the user "ada" with the password "s3cret word". Prints its port, then each command that
it gets. CERTIFICATE is the path of the .crt and .key files without their suffix. It ends with its parent.

It refuses to send a file with "forbidden" in its name, and for now one with "busy". One with "growing" gains a byte
each time that it is sent, up to three. It deletes nothing while FOLDER has a file named ".no-delete". While it has one
named ".years", listings show every date with its year.
"""
import importlib
import logging
import os
import re
import sys
import time
from typing import Any, Iterator

# pyftpdlib has no type annotations.
authorizers, filesystems, handlers, servers = (importlib.import_module(f"pyftpdlib.{name}")
                                               for name in ("authorizers", "filesystems", "handlers", "servers"))


def make_handler(folder: str, security: str, certificate: str, quirks: list[str]) -> Any:
    base: Any = handlers.FTPHandler if security == "none" else handlers.TLS_FTPHandler

    def has(name: str) -> bool:
        return os.path.exists(os.path.join(folder, name))

    class Files(filesystems.AbstractedFS):  # type: ignore[misc,name-defined]
        def format_list(self, *arguments: Any) -> Iterator[bytes]:
            for line in super().format_list(*arguments):
                yield re.sub(rb" \d\d:\d\d ", b"  2001 ", line) if has(".years") else line

    class PatientData(base.dtp_handler):  # type: ignore[misc]
        """Begins TLS once the transfer is asked for. pyftpdlib 1.5.7 hangs up on a client that begins sooner."""

        def readable(self) -> bool:
            return bool(self._initialized and super().readable())

    class Handler(base):  # type: ignore[misc]
        abstracted_fs = Files
        dtp_handler = base.dtp_handler if "impatient" in quirks else PatientData
        authorizer = authorizers.DummyAuthorizer()
        auth_failed_timeout = 0
        certfile = certificate + ".crt"
        keyfile = certificate + ".key"
        tls_control_required = tls_data_required = True
        proto_cmds = {name: rule for name, rule in base.proto_cmds.items() if f"no-{name.lower()}" not in quirks}

        def handle(self) -> None:
            if security == "implicit":
                self.secure_connection(self.ssl_context)
            else:
                super().handle()

        def handle_ssl_established(self) -> None:
            if security == "implicit":
                super().handle()

        def on_file_sent(self, path: str) -> None:
            if "growing" in path and os.path.getsize(path) < 3:
                with open(path, "a") as file:
                    file.write("+")

        def pre_process_command(self, line: str, command: str, argument: str) -> None:
            print("got", line, flush=True)
            if "slow" in quirks:
                time.sleep(0.02)
            if (command == "RETR" and "forbidden" in argument) or (command == "DELE" and has(".no-delete")):
                self.respond("550 Permission denied.")
            elif command == "RETR" and "busy" in argument:
                self.respond("450 File busy.")
            else:
                super().pre_process_command(line, command, argument)

    Handler.authorizer.add_user("ada", "s3cret word", folder, "elrd")
    return Handler


def main(folder: str, security: str, certificate: str, *quirks: str) -> None:
    logging.basicConfig(level=logging.ERROR)
    parent = os.getppid()
    server = servers.FTPServer(("127.0.0.1", 0), make_handler(folder, security, certificate, list(quirks)))
    print("port", server.address[1], flush=True)
    server.ioloop.call_every(1, lambda: os.getppid() == parent or sys.exit())
    server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
