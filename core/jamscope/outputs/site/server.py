"""The page's process. It prints its port, or why it has none, and ends when its input does."""

import logging
import os
import pickle
import socket
import sys
import threading

import waitress.server

from jamscope.outputs.site.app import create_app
from jamscope.outputs.site.live import Live

NICENESS = 5  # so that the monitor goes first, where they share a core
THREADS = 4
LARGEST_REQUEST_BYTES = 1 << 16  # the page takes no uploads


def main() -> None:
    messages = sys.stdin.buffer  # only the monitor writes to it
    folder, address = pickle.load(messages)
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        print((error.strerror or str(error)).partition(" (while")[0], flush=True)
        return
    print(listener.getsockname()[1], flush=True)
    if sys.platform != "win32":
        os.nice(NICENESS)
    logging.getLogger("waitress").setLevel(logging.ERROR)  # and not that requests are queued
    live = Live()
    server = waitress.server.create_server(
        create_app(folder, address, live),
        sockets=[listener],
        threads=THREADS,
        max_request_body_size=LARGEST_REQUEST_BYTES,
        max_request_header_size=LARGEST_REQUEST_BYTES,
    )
    threading.Thread(target=server.run, daemon=True).start()
    while True:
        try:
            live.take(pickle.load(messages))
        except (EOFError, pickle.UnpicklingError):
            os._exit(0)


if __name__ == "__main__":
    main()
