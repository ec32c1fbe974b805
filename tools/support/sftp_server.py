"""usage: sftp_server.py FOLDER

Runs OpenSSH's server on loopback, and prints its port. Its one user is "ada", whose home is FOLDER/home and whose files
are the present user's. It writes its configuration to FOLDER, with `known_hosts`, the host key's `fingerprint`, and her
`password` and `key` (whose passphrase is "s3cret word"). It ends with its parent, and its connections end with it.
"""
import os
import secrets
import signal
import socket
import subprocess
import sys
from pathlib import Path


def make_key(path: Path, passphrase: str) -> str:
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


def make_accounts(folder: Path) -> dict[str, str]:
    """Returns the environment in which the server sees these accounts in place of the machine's."""
    password = secrets.token_urlsafe()
    (folder / "password").write_text(password)
    hashed = subprocess.check_output(["openssl", "passwd", "-6", "-stdin"], input=password, text=True).strip()
    (folder / "passwd").write_text(f"ada:{hashed}:{os.geteuid()}:{os.getegid()}::{folder}/home:/bin/sh\n"
                                   "sshd:*:65534:65534::/run/sshd:/bin/false\n")
    (folder / "group").write_text(f"ada:x:{os.getegid()}:\n")
    return {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_PASSWD": str(folder / "passwd"),
            "NSS_WRAPPER_GROUP": str(folder / "group")}


def configure(folder: Path, port: int) -> Path:
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {make_key(folder / 'host', '')}")
    make_key(folder / "key", "s3cret word")
    shown = subprocess.check_output(["ssh-keygen", "-l", "-f", folder / "host.pub"], text=True)
    (folder / "fingerprint").write_text(shown.split()[1])
    (folder / "sshd_config").write_text(f"""
HostKey {folder}/host
AuthorizedKeysFile {folder}/key.pub
StrictModes no
UsePAM no
PermitRootLogin yes
AllowUsers ada
KbdInteractiveAuthentication no
Subsystem sftp internal-sftp
ForceCommand internal-sftp
DisableForwarding yes
""")
    return folder / "sshd_config"


def main(folder: Path) -> None:
    parent = os.getppid()
    if os.geteuid() == 0:
        # Run by root, the server needs this empty folder, which only its system service makes.
        os.makedirs("/run/sshd", mode=0o755, exist_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    environment = make_accounts(folder)
    children: list[subprocess.Popen[bytes]] = []
    # With the socket held here, no other program can take the port before the server has it.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = ["/usr/sbin/sshd", "-i", "-e", "-f", str(configure(folder, listener.getsockname()[1]))]
        listener.settimeout(1)
        print("port", listener.getsockname()[1], flush=True)
        try:
            while os.getppid() == parent:
                try:
                    connection = listener.accept()[0]
                except TimeoutError:
                    continue
                with connection:
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    number = connection.fileno()
                    children.append(subprocess.Popen(command, stdin=number, stdout=number, env=environment))
        finally:
            for child in children:
                child.terminate()
                child.wait()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
