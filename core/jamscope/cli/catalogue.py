"""`plugins` and `init`."""

import itertools
import logging
import shutil
import textwrap
from json import dumps
from pathlib import Path
from typing import Annotated, Any

import typer

from jamscope.cli import options as opt
from jamscope.cli.messages import show_notes
from jamscope.config.config import Config
from jamscope.contracts.kinds import KINDS
from jamscope.io.text import printable
from jamscope.outputs.terminal import print_json, print_line
from jamscope.testing import conformance
from jamscope.testing.preview import preview as draw_preview
from jamscope.testing.scaffold import new_plugin
from jamscope.types.errors import JamscopeError
from jamscope.workflows.init import init as write_config

log = logging.getLogger(__name__)
plugins = typer.Typer(rich_markup_mode=None)
PreviewPipeline = Annotated[
    str | None, typer.Option(help="Whose scenario to use. Default: the first that suits.")
]


@plugins.callback(invoke_without_command=True)
def listing(
    context: typer.Context,
    json: opt.Json = False,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """List every component with its settings; or start, preview or check one."""
    if context.invoked_subcommand:
        if json or config or plugin:
            raise JamscopeError(f"options go after `plugins {context.invoked_subcommand}`")
        return
    show = print_json if json else _print_description
    for component in Config(config, plugin or ()).registry.all():
        show(component.describe())


@plugins.command()
def new(
    name: Annotated[str, typer.Argument(help="The component's name, and the new folder's.")],
    kind: Annotated[str, typer.Option(help=f"{', '.join(KINDS)}.")] = "generator",
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Write an installable package with a working component and a test."""
    folder = new_plugin(name, kind, config=Config(config, plugin or ()))
    log.info("wrote %s: install it with pip install --editable ./%s", folder, folder)


@plugins.command()
def preview(
    name: Annotated[str, typer.Argument(help="A generator, or a sum such as rgpo+noise_fm.")],
    out: Annotated[Path | None, typer.Option(metavar="X.png", help="Default: NAME.png.")] = None,
    pipeline: PreviewPipeline = None,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Draw six examples of a generator."""
    out = out or Path(f"{Path(name).name}.png")
    draw_preview(name, out, pipeline, Config(config, plugin or ()))
    log.info("the picture is %s", out)


@plugins.command()
def check(
    names: Annotated[list[str] | None, typer.Argument(help="Components. Default: all.")] = None,
    json: opt.Json = False,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Run the conformance checks. The exit status is 1 if any fails."""
    settings = Config(config, plugin or ())
    show_notes(logging.WARNING)  # the trials' progress is of no interest
    has_failed = bool(settings.registry.failures)
    findings = conformance.check(names or (), settings)
    for (kind, name), group in itertools.groupby(findings, lambda found: (found.kind, found.name)):
        own = list(group)
        passed = [finding.check for finding in own if not finding.problem]
        failed = {finding.check: str(finding) for finding in own if finding.problem}
        has_failed |= bool(failed)
        if json:
            print_json({"kind": kind, "name": name, "passed": passed, "failed": failed})
        elif failed:
            for failure in failed.values():
                print_line(f"FAIL {failure}")
        else:
            print_line(f"ok   {kind} {name}: {', '.join(passed)}")
    raise typer.Exit(int(has_failed))


def init(
    force: opt.Force = False, config: opt.ConfigFile = None, plugin: opt.Plugins = None
) -> None:
    """Write the shipped engine.toml here, to edit."""
    log.info("wrote %s", write_config(force=force))


def _print_description(description: dict[str, Any]) -> None:
    print_line("{kind} {name} (from {source}): {help}".format(**description))
    if settings := printable(_settings_text(description["settings"])):
        width = shutil.get_terminal_size().columns
        print(textwrap.fill(settings, width, initial_indent="    ", subsequent_indent="    "))


def _settings_text(settings: dict[str, Any]) -> str:
    return ", ".join(f"{key}={_value_text(value)}" for key, value in settings.items())


def _value_text(value: object) -> str:
    if isinstance(value, dict):
        return f"{{{_settings_text(value)}}}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_value_text, value))}]"
    if isinstance(value, float):
        return f"{value:g}"
    return "none" if value is None else dumps(value, default=str)
