"""Where the `jamscope` command starts."""

import sys

from jamscope.io.relay import relay_input_early


def main() -> None:
    if sys.argv[1:2] == ["monitor"] and "-" in sys.argv:
        relay_input_early()  # the imports take a second, for which a radio cannot wait
    from jamscope.cli import app

    app.main()


if __name__ == "__main__":
    main()
