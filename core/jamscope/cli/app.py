"""The `jamscope` command."""

import io
import logging
import signal
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from jamscope.cli import bench, catalogue, learning, monitoring, novelty, recognition
from jamscope.cli.messages import print_error, show_notes
from jamscope.types.blame import blame
from jamscope.types.errors import Failure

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
    monitoring.monitor,
    monitoring.report,
    monitoring.normal,
    novelty.discover,
    novelty.enroll,
    learning.simulate,
    learning.train,
    learning.evaluate,
    learning.export,
    bench.bench,
    catalogue.init,
):
    app.command()(command)
app.add_typer(catalogue.plugins, name="plugins")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"jamscope {version('jamscope')}")
        raise typer.Exit


Version = Annotated[
    bool,
    typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version."),
]


@app.callback()
def _global_options(_: Version = False) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    show_notes(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a script that the terminal lacks
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as a service is stopped
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)  # as a terminal is closed
    # Typer itself ends quietly on Ctrl-C and on a closed pipe, after each command's clean-up.
    try:
        app(arguments, prog_name="jamscope")
    except Exception as error:
        if not (isinstance(error, Failure) or blame(error)):
            raise
        print_error(error)
        sys.exit(2)
