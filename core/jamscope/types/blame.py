"""Which plugin an unexpected error came from."""

import inspect
import re
import sys
import traceback
from functools import cache
from importlib.metadata import entry_points
from typing import NamedTuple

FILE_MODULE_PREFIX = "jamscope_plugin_"  # of the module that a --plugin file becomes
NOTE_PREFIX = "in the plugin "
WRONG_CALL = re.compile(r"(?P<class>\w+)\.(?P<method>\w+)\(\) ")


class Culprit(NamedTuple):
    name: str
    file: str | None
    line: int


def blame(error: BaseException) -> str | None:
    """Such as "in the plugin beat (beat.py, line 12)", or None if none of the user's was running.

    The error keeps this as a note, which unlike a traceback survives the way back from a worker.
    """
    for note in vars(error).get("__notes__", ()):
        if note.startswith(NOTE_PREFIX):
            return str(note)
    culprit = _running(error) or _wrongly_defined(error)
    if culprit is None:
        return None
    note = f"{NOTE_PREFIX}{culprit.name} ({culprit.file}, line {culprit.line})"
    error.add_note(note)
    return note


def _running(error: BaseException) -> Culprit | None:
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _is_users_plugin(frame.f_globals.get("__name__", ""))
    ]
    if not frames:
        return None
    innermost, line = frames[-1]
    name = innermost.f_globals["__name__"].removeprefix(FILE_MODULE_PREFIX)
    for frame, _ in frames:
        name = vars(type(frame.f_locals.get("self"))).get("name", name)  # that of a component
    return Culprit(name, innermost.f_globals.get("__file__"), line)  # a worker's code has no file


def _wrongly_defined(error: BaseException) -> Culprit | None:
    """A method that takes the wrong arguments never runs, so only the message names it."""
    match = WRONG_CALL.match(str(error)) if isinstance(error, TypeError) else None
    modules = [module for name, module in list(sys.modules.items()) if _is_users_plugin(name)]
    for module in modules:
        if match and isinstance(cls := vars(module).get(match["class"]), type):
            method = vars(cls).get(match["method"])
            if inspect.isfunction(method):
                name = vars(cls).get("name", cls.__name__)
                return Culprit(name, module.__file__, method.__code__.co_firstlineno)
    return None


def _is_users_plugin(module: str) -> bool:
    return module.startswith(FILE_MODULE_PREFIX) or module.partition(".")[0] in _other_packages()


@cache
def _other_packages() -> set[str]:
    """The installed packages of plugins, but for jamscope's own."""
    points = entry_points(group="jamscope")
    others = [point for point in points if point.dist is None or point.dist.name != "jamscope"]
    return {point.module.partition(".")[0] for point in others}
