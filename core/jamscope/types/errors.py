"""The errors that users can cause. Each message gives the cause and the fix."""

import difflib
from collections.abc import Iterable

from jamscope.types.blame import blame


class JamscopeError(Exception):
    """Bad input of any kind: the command line prints it and exits with status 2."""


class Unfit(JamscopeError):
    """A component was given input that it is not made for, such as pulses for a spectrogram."""


class NotARecording(JamscopeError):
    """A file holds something else, such as a log. In a folder it is left out, with a note."""


class ConfigError(JamscopeError):
    """Everything that is wrong with a configuration, a line each."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class MissingPlugin(ConfigError):
    """The only thing wrong with a pipeline is that it names components that are not loaded."""


Failure = JamscopeError | OSError  # what one file among many can fail with, while the rest go on


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about a mistyped name: the nearest valid one, or else all of them."""
    names = sorted(choices)
    if nearest := difflib.get_close_matches(word.lower(), names, n=1):
        return f"did you mean {nearest[0]}?"
    return f"choose from {', '.join(names)}" if names else "there are none"


def describe(error: Exception) -> str:
    """The error as one line for people."""
    if isinstance(error, JamscopeError):
        return str(error)
    if not isinstance(error, OSError):
        text = f"{type(error).__name__}: {error}"
    elif error.strerror and error.filename:
        text = f"{error.filename}: {error.strerror}"
    else:
        text = error.strerror or str(error)
    culprit = blame(error)
    return f"{text}, {culprit}" if culprit else text
