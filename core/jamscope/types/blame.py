"""Which plugin an unexpected error came from."""

import traceback
from functools import cache
from importlib.metadata import entry_points

FILE_MODULE_PREFIX = "jamscope_plugin_"  # of the module that a --plugin file becomes
NOTE_PREFIX = "in the plugin "


def blame(error: BaseException) -> str | None:
    """Such as "in the plugin beat (beat.py, line 12)", or None if none of the user's was running.

    The error keeps this as a note, which unlike a traceback survives the way back from a worker.
    """
    for note in vars(error).get("__notes__", ()):
        if note.startswith(NOTE_PREFIX):
            return str(note)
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
    file = innermost.f_globals.get("__file__")  # in a worker, the code itself has none
    note = f"{NOTE_PREFIX}{name} ({file}, line {line})"
    error.add_note(note)
    return note


def _is_users_plugin(module: str) -> bool:
    return module.startswith(FILE_MODULE_PREFIX) or module.partition(".")[0] in _other_packages()


@cache
def _other_packages() -> set[str]:
    """The installed packages of plugins, but for jamscope's own."""
    points = entry_points(group="jamscope")
    others = [point for point in points if point.dist is None or point.dist.name != "jamscope"]
    return {point.module.partition(".")[0] for point in others}
