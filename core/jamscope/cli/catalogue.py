"""`plugins` and `init`."""

import itertools
import logging
import shutil
import textwrap
from json import dumps
from pathlib import Path
from typing import Annotated

import typer

import jamscope
from jamscope.cli.options import ConfigFile, Force, Json, Plugins
from jamscope.cli.terminal import print_json
from jamscope.data.writing import plain

log = logging.getLogger(__name__)
plugins = typer.Typer(rich_markup_mode=None)


@plugins.callback(invoke_without_command=True)
def listing(context: typer.Context, json: Json = False, config: ConfigFile = None, plugin: Plugins = None) -> None:
    """List every component with its settings; or start, preview or check one."""
    if context.invoked_subcommand:
        if json or config or plugin:
            raise jamscope.JamscopeError(f"options go after `plugins {context.invoked_subcommand}`")
        return
    components = [each.describe() for each in jamscope.Config(config, plugin or ()).registry.all()]
    for each in components:
        if json:
            print_json(each)
            continue
        print(plain(f"{each['kind']} {each['name']} (from {each['source']}): {each['help']}"))
        if settings := ", ".join(f"{key}={_shown(value)}" for key, value in each["settings"].items()):
            print(
                textwrap.fill(
                    plain(settings), shutil.get_terminal_size().columns, initial_indent="    ", subsequent_indent="    "
                )
            )


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}={_shown(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_shown, value))}]"
    return f"{value:g}" if isinstance(value, float) else "none" if value is None else dumps(value, default=str)


@plugins.command()
def new(
    name: Annotated[str, typer.Argument(help="The component's name, and the new folder's.")],
    kind: Annotated[str, typer.Option(help="generator or decider.")] = "generator",
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Write an installable package with a working component and a test."""
    folder = jamscope.new_plugin(name, kind, config=jamscope.Config(config, plugin or ()))
    log.info("wrote %s: install it with pip install --editable ./%s", folder, folder)


@plugins.command()
def preview(
    name: Annotated[str, typer.Argument(help="A generator, or a sum such as rgpo+noise_fm.")],
    out: Annotated[Path | None, typer.Option(metavar="X.png", help="Default: NAME.png.")] = None,
    pipeline: Annotated[str | None, typer.Option(help="Whose scenario to use. Default: the first that suits.")] = None,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Draw six examples of a generator."""
    jamscope.preview(
        name, out := out or Path(f"{Path(name).name}.png"), pipeline, jamscope.Config(config, plugin or ())
    )
    log.info("the picture is %s", out)


@plugins.command()
def check(
    names: Annotated[list[str] | None, typer.Argument(help="Components. Default: all.")] = None,
    json: Json = False,
    config: ConfigFile = None,
    plugin: Plugins = None,
) -> None:
    """Run the conformance checks. The exit status is 1 if any fails."""
    settings = jamscope.Config(config, plugin or ())
    for package in ("jamscope", "jamscope_plugins"):  # the trials' progress is of no interest
        logging.getLogger(package).setLevel(logging.WARNING)
    failed = bool(settings.registry.failures)
    for (kind, name), own in itertools.groupby(
        jamscope.check(names or (), settings), lambda each: (each.kind, each.name)
    ):
        findings = list(own)
        failures = [each for each in findings if each.problem]
        failed |= bool(failures)
        if json:
            passed = [each.check for each in findings if not each.problem]
            print_json(
                {"kind": kind, "name": name, "passed": passed, "failed": {each.check: str(each) for each in failures}}
            )
            continue
        for line in [f"FAIL {each}" for each in failures] or [
            f"ok   {kind} {name}: {', '.join(each.check for each in findings)}"
        ]:
            print(plain(line), flush=True)
    raise typer.Exit(int(failed))


def init(force: Force = False, config: ConfigFile = None, plugin: Plugins = None) -> None:
    """Write the shipped engine.toml here, to edit."""
    log.info("wrote %s", jamscope.init(force=force))
