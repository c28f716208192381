"""The monitor's end of its page. That is served by another process, which can slow only itself."""

import importlib.util
import logging
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from jamscope.outputs.site.address import Address
from jamscope.outputs.site.outbox import Outbox
from jamscope.site.records import Run, Spectrum, Status
from jamscope.types.errors import JamscopeError
from jamscope.workflows.monitor.listener import MonitorListener

log = logging.getLogger(__name__)
PACKAGES = ("flask", "waitress", "prometheus_client")
SERVER = "jamscope.outputs.site.server"
MOST_WAITING = 100  # messages, which is ten seconds


class MonitorPage(MonitorListener):
    """Serves the store in `folder` at its `url`, for the length of a `with` block.

    The `address` is a port, or HOST:PORT. Browsers may also call the host by these `names`.
    """

    def __init__(self, folder: str | Path, address: int | str, names: Sequence[str] = ()) -> None:
        if not all(map(importlib.util.find_spec, PACKAGES)):
            raise JamscopeError(
                'the page needs an extra: run pip install ".[serve]" in jamscope\'s folder'
            )
        wanted = Address.parse(str(address), names)
        self._server = subprocess.Popen(
            [sys.executable, "-P", "-m", SERVER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the monitor to handle
        )
        assert self._server.stdout
        self._has_stopped = False
        self._send((Path(folder).absolute(), wanted))
        answer = self._server.stdout.readline().decode().strip()
        if not answer.isdecimal():
            self._stop()
            raise JamscopeError(
                f"the page cannot be served at {wanted.url} ({answer}): choose another --serve"
            )
        self.url = wanted._replace(port=int(answer)).url
        self._outbox = Outbox(self._send, MOST_WAITING)
        log.info("the page is %s", self.url)
        if not wanted.is_loopback:
            log.warning("the page has no password: whoever reaches this port sees all of the store")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def on_run(self, run: Run) -> None:
        self._outbox.put(run)

    def on_status(self, status: Status) -> None:
        self._outbox.put(status)

    def on_spectrum(self, spectrum: Spectrum) -> None:
        self._outbox.put(spectrum)

    def _send(self, message: object) -> None:
        assert self._server.stdin
        try:
            pickle.dump(message, self._server.stdin)
            self._server.stdin.flush()
        except (OSError, ValueError):
            if not self._has_stopped:
                log.warning("the page's server has stopped; the monitor goes on without it")
            self._has_stopped = True

    def _stop(self) -> None:
        self._has_stopped = True
        self._server.kill()  # it only reads
        with suppress(OSError):
            self._server.__exit__(None, None, None)
