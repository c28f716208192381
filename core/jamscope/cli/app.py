"""The `jamscope` command."""

import io
import logging
import signal
import sys

import typer

from jamscope.cli import bench, catalogue, learning, novelty, recognition
from jamscope.cli.terminal import Notes, print_error
from jamscope.errors import JamscopeError

app = typer.Typer(
    help='Tells what is jamming a receiver, and says "unknown" when it has not seen the like.',
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    recognition.demo,
    recognition.recognize,
    novelty.discover,
    novelty.enroll,
    learning.simulate,
    learning.train,
    learning.evaluate,
    bench.bench,
    catalogue.init,
):
    app.command()(command)
app.add_typer(catalogue.plugins, name="plugins")


def main(arguments: list[str] | None = None) -> None:
    for package in ("jamscope", "jamscope_plugins"):
        logging.getLogger(package).handlers = [Notes()]
        logging.getLogger(package).setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label in any script must not stop a terminal that lacks it
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as a service is stopped
    # Typer's own handling of Ctrl-C and of a closed pipe is quiet, and comes after each command's clean-up.
    try:
        app(arguments, prog_name="jamscope")
    except (JamscopeError, OSError) as error:
        print_error(error)
        sys.exit(2)
