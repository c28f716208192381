"""What the other variables say about an array of samples, going by their names."""

import re
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

import attrs

from jamscope.plugin import JamscopeError, suggest
from jamscope_plugins.readers.arrays.rows import Rows
from jamscope_plugins.readers.arrays.variables import Numbers, Variable

# All names are in lower case. Those of a meaning have no separators, and the likeliest comes first.
SAMPLE_NAMES = ("x", "iq", "data", "signals", "signal", "samples", "inputs")
MEANINGS = {
    "label": ("y", "labels", "label", "targets", "target", "classlabels", "class", "classes"),
    "classes": ("classes", "classnames", "labelnames", "names", "categories", "labels"),
    "rate": ("fs", "samplerate", "samplingrate", "samprate", "rate", "rates"),
    "centre": ("fc", "centerfrequency", "centrefrequency", "centerfreq"),
    "jnr_db": ("jnrdb", "jnr", "jnrs", "inrdb", "inr"),
    "length": ("length", "lengths"),
}
SEPARATORS = "_-./ "


def plain(name: str) -> str:
    return re.sub(f"[{re.escape(SEPARATORS)}]", "", name.lower())


def is_named_as_samples(name: str) -> bool:
    return name.lower().startswith(SAMPLE_NAMES) or name.lower().endswith(SAMPLE_NAMES)


class Kinship(NamedTuple):
    """A variable's `short` name beside the samples, and how far from theirs its own is."""

    distance: int
    short: str


def kinship(name: str, samples: str) -> Kinship | None:
    """None, unless the name goes with that of the `samples`.

    The short name is y for y beside X, y_train beside X_train, and set_y beside set. An HDF5
    variable's own attributes are nearest to it, and then each group that it lies in.
    """
    own, other = samples.lower(), name.lower()
    affixes = [(own + separator, "") for separator in SEPARATORS]
    tags = [own.removeprefix(word) for word in SAMPLE_NAMES if own.startswith(word)]
    tags += [own.removesuffix(word) for word in SAMPLE_NAMES if own.endswith(word)]
    for tag in (tag.strip(SEPARATORS) for tag in tags):
        affixes += [(tag, ""), ("", tag)]
    affixes += [(f"{group}/", "") for group in PurePosixPath(own).parents[:-1]]
    for distance, (prefix, suffix) in enumerate(affixes):
        if other.startswith(prefix) and other.endswith(suffix):
            return Kinship(distance, name[len(prefix) : len(name) - len(suffix)].strip(SEPARATORS))
    return None


@attrs.frozen
class Companions:
    """The `variables` beside the one called `samples`. `given` has the user's, by their meaning."""

    samples: str
    variables: Mapping[str, Variable]
    given: Mapping[str, str]

    @classmethod
    def of(
        cls,
        file: object,
        samples: str,
        variables: Mapping[str, Variable],
        columns: Mapping[str, str],
    ) -> "Companions":
        given = {}
        for heading, meaning in columns.items():
            name, meaning = heading.strip().removesuffix(".npy"), meaning.strip().lower()
            if meaning not in MEANINGS:
                hint = suggest(meaning, MEANINGS)
                raise JamscopeError(f"--columns {heading}={meaning} means nothing here; {hint}")
            if name not in variables:
                raise JamscopeError(f"{file} has no variable {name}; {suggest(name, variables)}")
            given[meaning] = name
        others = {name: variable for name, variable in variables.items() if name != samples}
        return cls(samples, others, given)

    def meaning(self, meaning: str) -> Iterator[tuple[str, Variable]]:
        """Those that may have it, with their names, the likeliest first."""
        if meaning in self.given:
            names = [self.given[meaning]]
        else:
            names = self._named(MEANINGS[meaning])
            names = [name for name in names if self.owns(name) or self._is_shared(name, meaning)]
        return ((name, self.variables[name]) for name in names if name in self.variables)

    def short(self, name: str) -> str:
        return self._kinship(name).short

    def owns(self, name: str) -> bool:
        """A bare y is not that of X_test, if there is an X too."""
        return kinship(name, self.samples) is not None or not self._has_rival

    @cached_property
    def _has_rival(self) -> bool:
        return any(
            name != self.samples and is_named_as_samples(name) and Rows.readings(array)
            for name, array in self.variables.items()
            if isinstance(array, Numbers)
        )

    def _is_shared(self, name: str, meaning: str) -> bool:
        """One rate, or one list of classes, serves every set in a file."""
        return meaning == "classes" or (meaning != "label" and self.variables[name].size == 1)

    def _kinship(self, name: str) -> Kinship:
        return kinship(name, self.samples) or Kinship(sys.maxsize, name)

    def _named(self, usual: tuple[str, ...]) -> list[str]:
        def rank(name: str) -> tuple[int, int]:
            return self._kinship(name).distance, usual.index(plain(self.short(name)))

        named = [name for name in self.variables if plain(self.short(name)) in usual]
        return sorted(named, key=rank)
