#!/usr/bin/env python3
"""Prints as many different loopback ports as its argument says, none of which is in use."""

import socket
import sys

sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(int(sys.argv[1]))]
print(*(one.getsockname()[1] for one in sockets))
