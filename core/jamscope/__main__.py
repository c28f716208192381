"""Where the `jamscope` command starts."""

import atexit
import gc
import sys

from jamscope.io.relay import relay_input_early

# Python looks for cycles after each 700 new objects, and once more at its exit. Most objects here
# come from imports and stay, so that would be a quarter of a short command's time.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if sys.argv[1:2] == ["monitor"] and "-" in sys.argv:
        relay_input_early()  # the imports take a second, for which a radio cannot wait
    from jamscope.cli import app

    app.main()


if __name__ == "__main__":
    main()
