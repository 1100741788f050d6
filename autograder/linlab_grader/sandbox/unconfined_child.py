"""A child that is started from nothing, for `--no-sandbox` on macOS and Windows."""

import json
import os
import socket
import sys
import threading
from pathlib import Path

from linlab_grader.limits import Limits
from linlab_grader.sandbox import progress
from linlab_grader.sandbox.inside.server import Server


def _leave_with_the_grader(pipe: int) -> None:
    os.read(pipe, 1)  # returns once the grader's end is closed
    os._exit(1)


def main() -> None:
    setup = json.loads(sys.stdin.readline())
    server = Server(Limits(**setup["limits"]), setup["preload"], setup["attributes"])
    threading.Thread(target=_leave_with_the_grader, args=[os.dup(0)], daemon=True).start()
    with socket.create_connection(("127.0.0.1", setup["port"])) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        connection.sendall(f"{setup['token']} {os.getpid()}\n".encode())
        server.serve(connection, progress.open_for_child(Path.cwd()), readable=None)


if __name__ == "__main__":
    main()
