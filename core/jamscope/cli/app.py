"""The `jamscope` command."""

import io
import logging
import signal
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from jamscope.cli.messages import print_error, show_notes
from jamscope.types.blame import blame
from jamscope.types.errors import Failure

COMMANDS = {  # and the module of each
    "demo": "demo",
    "recognize": "recognition",
    "monitor": "monitoring",
    "report": "monitoring",
    "normal": "monitoring",
    "discover": "novelty",
    "enroll": "novelty",
    "simulate": "learning",
    "train": "learning",
    "evaluate": "learning",
    "export": "learning",
    "bench": "bench",
    "init": "catalogue",
    "plugins": "catalogue",
}


def app_for(arguments: list[str]) -> typer.Typer:
    """If the arguments name a command, only that is imported."""
    app = typer.Typer(
        help='Tells what is jamming a receiver, and says "unknown" when it has not seen the like.',
        callback=_global_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    named = [word for word in arguments[:1] if word in COMMANDS]
    for name in named or COMMANDS:
        command = getattr(import_module(f"jamscope.cli.{COMMANDS[name]}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"jamscope {version('jamscope')}")
        raise typer.Exit


Version = Annotated[
    bool,
    typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version."),
]


def _global_options(_: Version = False) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    show_notes(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a script that the terminal lacks
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as a service is stopped
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)  # as a terminal is closed
    # Typer itself ends quietly on Ctrl-C and on a closed pipe, after each command's clean-up.
    try:
        app_for(arguments)(arguments, prog_name="jamscope")
    except Exception as error:
        if not (isinstance(error, Failure) or blame(error)):
            raise
        print_error(error)
        sys.exit(2)
