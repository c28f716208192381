"""`monitor`, `report` and `normal`."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from jamscope.cli import options as opt
from jamscope.config.config import Config
from jamscope.outputs.site.lines import MonitorLines
from jamscope.outputs.site.page import MonitorPage
from jamscope.outputs.site.report import report_site
from jamscope.outputs.site.tables import print_normal
from jamscope.site.normal import forget_baselines, mark_normal
from jamscope.types.errors import JamscopeError
from jamscope.types.read_options import ReadOptions
from jamscope.workflows.monitor.listener import MonitorListener
from jamscope.workflows.monitor.monitor import Monitor

Site = Annotated[Path, typer.Argument(metavar="DIR", help="A monitor's --out.")]
Serve = Annotated[
    str | None,
    typer.Option(
        metavar="[HOST:]PORT", help="Serve a live page and /metrics, on loopback by default."
    ),
]
ServeNames = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Another host name that the page answers to; may repeat."),
]
ClipBudget = Annotated[
    int | None,
    typer.Option(
        parser=opt.byte_count,
        metavar="SIZE",
        help="Disk space for clips, such as 20GB or 0. Default: the store's, at first 1GB.",
    ),
]
StatusSeconds = Annotated[
    float | None,
    typer.Option(
        min=1, metavar="S", help="Seconds between status lines. Default: 600, or 5 as JSON."
    ),
]
From = Annotated[
    datetime | None,
    typer.Option(
        "--from", parser=opt.day_or_time, metavar="TIME", help="Such as 2026-03-01, in UTC."
    ),
]
To = Annotated[
    datetime | None,
    typer.Option(
        "--to", parser=opt.day_or_time, metavar="TIME", help="Up to, not including, this."
    ),
]


def monitor(
    source: Annotated[str, typer.Argument(help="- for standard input, a named pipe, or a file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the store, new or to continue.")],
    model: opt.AnyModel = None,
    rate: opt.Rate = None,
    format: opt.Format = None,
    channel: opt.Channel = None,
    centre: opt.Centre = None,
    start: opt.Start = None,
    baseline: opt.Baseline = None,
    name: Annotated[str | None, typer.Option(help="The site's. Default: the folder's.")] = None,
    clip_budget: ClipBudget = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    status_every: StatusSeconds = None,
    serve: Serve = None,
    serve_name: ServeNames = None,
    jobs: opt.Jobs = 1,
    config: opt.ConfigFile = None,
    plugin: opt.Plugins = None,
) -> None:
    """Watch a receiver for weeks, and keep its events and their evidence."""
    if serve_name and not serve:
        raise JamscopeError("--serve-name is for the page: pass --serve PORT too")
    options = ReadOptions(rate, format, channel, centre=centre, start=start)
    with Monitor(
        source,
        out,
        options,
        model=model,
        baseline=baseline,
        name=name,
        clip_budget=clip_budget,
        jobs=jobs,
        config=Config(config, plugin or ()),
    ) as watch:
        lines = MonitorLines(json, status_every, on_closed=watch.stop)
        run(watch, lines, serve, serve_name or ())


def run(
    watch: Monitor,
    lines: MonitorLines,
    serve: str | None,
    serve_names: Sequence[str] = (),
    show: bool = False,
) -> None:
    """With its lines and its page, until it is stopped."""
    with ExitStack() as stack:
        listeners: list[MonitorListener] = [stack.enter_context(lines)]
        stack.enter_context(_stopping(watch))
        if serve:
            page = stack.enter_context(MonitorPage(watch.folder, serve, serve_names))
            listeners.append(page)
            if show:
                typer.launch(page.url)
        watch.run(listeners)


def report(
    folder: Site,
    start: From = None,
    end: To = None,
    json: opt.Json = False,
    events: opt.Events = None,
    report: opt.Report = None,
) -> None:
    """Show what a monitor has stored, even while it runs."""
    report_site(folder, start, end, json=json, events=events, report=report)


def normal(
    folder: Site,
    ids: Annotated[
        list[int] | None, typer.Argument(help="Events; none lists what is marked.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take their marks away.")] = False,
    forget_baseline: Annotated[
        bool, typer.Option("--forget-baseline", help="Drop the stored one, from the next start.")
    ] = False,
) -> None:
    """Mark the signals of a monitor's events as the site's own, so that they raise no more."""
    if undo and not ids:
        raise JamscopeError("--undo needs the events whose marks to take away")
    if ids:
        mark_normal(folder, ids, is_normal=not undo)
    if forget_baseline:
        forget_baselines(folder)
    print_normal(folder)


@contextmanager
def _stopping(watch: Monitor) -> Iterator[None]:
    """The signals that would interrupt the command stop the monitor in good order."""
    numbers = signal.valid_signals()
    usual = [number for number in numbers if signal.getsignal(number) is signal.default_int_handler]

    def stop(*_: object) -> None:
        watch.stop()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # Ctrl-C again does not wait

    for number in usual:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in usual:
            signal.signal(number, signal.default_int_handler)
