"""Notes and errors, on stderr."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from jamscope.io.text import printable
from jamscope.types.errors import ConfigError, JamscopeError, describe


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a log on a full disk must not stop the work
            print(printable(record.getMessage()), file=sys.stderr)


def show_notes(level: int) -> None:
    for package in ("jamscope", "jamscope_plugins"):
        logger = logging.getLogger(package)
        logger.handlers = [_NoteHandler()]
        logger.setLevel(level)


def print_error(error: Exception) -> None:
    for line in error.problems if isinstance(error, ConfigError) else [describe(error)]:
        print(f"error: {printable(line)}", file=sys.stderr)


class Failures:
    """One bad file among many is reported, the rest are done, and the exit status says so."""

    count = 0

    def report(self, error: Exception) -> None:
        print_error(error)
        self.count += 1

    @contextmanager
    def caught(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except (JamscopeError, OSError) as error:
            self.report(error)

    def exit(self) -> None:
        if self.count:
            sys.exit(2)
