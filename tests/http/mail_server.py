"""usage: mail_server.py none|starttls|tls CERTIFICATE

Prints its port, then each login and each decoded mail as a line of JSON. It knows no user "nobody", and takes any
password but "wrong-password", which it quotes in its refusal. It never answers a mail from "unanswered". It takes one
mail on each connection from "once", and none from "busy".
"""
import asyncio
import email
import email.policy
import json
import ssl
import sys
from email.message import EmailMessage
from typing import Any

from aiosmtpd.smtp import SMTP, AuthResult


class Handler:
    def __init__(self) -> None:
        self.mails = 0

    async def handle_MAIL(self, server: Any, session: Any, envelope: Any, address: str, options: Any) -> str:
        self.mails += 1
        if address.startswith("busy@") or (address.startswith("once@") and self.mails > 1):
            return "421 closing the connection"
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server: Any, session: Any, envelope: Any, address: str, options: Any) -> str:
        if address.startswith("nobody@"):
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        if envelope.mail_from.startswith("unanswered@"):
            print("unanswered mail", flush=True)
            await asyncio.Event().wait()
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        assert isinstance(message, EmailMessage)
        print(json.dumps({
            "sender": envelope.mail_from,
            "recipients": envelope.rcpt_tos,
            "headers": {name.lower(): str(value) for name, value in message.items()},
            "parts": {part.get_content_type(): part.get_content() for part in message.walk()
                      if not part.is_multipart()},
            "ascii": envelope.content.isascii(),
            "encrypted": server.transport.get_extra_info("ssl_object") is not None,
            "port": session.peer[1],
        }), flush=True)
        return "250 OK"


def log_in(server: Any, session: Any, envelope: Any, mechanism: str, login: Any) -> AuthResult:
    password = login.password.decode()
    print(json.dumps({"user": login.login.decode(), "password": password}), flush=True)
    if password == "wrong-password":
        return AuthResult(success=False, handled=False, message=f"535 {password} is not it")
    return AuthResult(success=True)


async def serve(security: str, certificate: str) -> None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.removesuffix(".crt") + ".key")
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(Handler(), hostname="localhost", authenticator=log_in, auth_require_tls=False,
                     tls_context=context if security == "starttls" else None),
        "127.0.0.1", 0, ssl=context if security == "tls" else None)
    print("port", server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(serve(sys.argv[1], sys.argv[2]))
