"""The errors that users can cause. Each message gives the cause and the fix."""

import difflib
from collections.abc import Iterable


class JamscopeError(Exception):
    """Bad input of any kind: the command line prints it and exits with status 2."""


class Unfit(JamscopeError):
    """A component was given input that it is not made for, such as pulses for a spectrogram."""


class ConfigError(JamscopeError):
    """Everything that is wrong with a configuration, a line each."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


Failure = JamscopeError | OSError  # what one file among many can fail with, while the rest go on


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about a mistyped name: the nearest valid one, or else all of them."""
    names = sorted(choices)
    if nearest := difflib.get_close_matches(word.lower(), names, n=1):
        return f"did you mean {nearest[0]}?"
    return f"choose from {', '.join(names)}" if names else "there are none"


def describe(error: Exception) -> str:
    """The error as one line for people."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, Failure):
        return str(error)
    return f"{type(error).__name__}: {error}"
