"""Where the `jamscope` command starts."""

import atexit
import gc
import sys
import threading

from jamscope.io.relay import relay_input_early

# Python looks for cycles after each 700 new objects, and once more at its exit. Most objects here
# come from imports and stay, so that would be a quarter of a short command's time.
OBJECTS_BETWEEN_COLLECTIONS = 50_000
# After so long it looks as often as usual, or cycles with large arrays, such as figures, pile up.
START_UP_S = 1.5
INTERRUPTED = 130  # a shell's exit status for Ctrl-C


def main() -> None:
    _collect_seldom_at_first()
    atexit.register(gc.freeze)
    if sys.argv[1:2] == ["monitor"] and "-" in sys.argv:
        relay_input_early()  # the imports take a second, for which a radio cannot wait
    try:
        from jamscope.cli import app

        app.main()
    except KeyboardInterrupt:  # during the imports; after them, Typer does the same
        sys.exit(INTERRUPTED)


def _collect_seldom_at_first() -> None:
    timer = threading.Timer(START_UP_S, _collect_as_usual, gc.get_threshold())
    timer.daemon = True
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    timer.start()


def _collect_as_usual(*thresholds: int) -> None:
    gc.freeze()  # a full search waits until the objects have grown by a quarter, without these
    gc.set_threshold(*thresholds)


if __name__ == "__main__":
    main()
