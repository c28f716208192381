"""What the other variables say about an array of samples, going by their names."""

import re
from collections.abc import Iterable, Iterator, Mapping

import attrs

from jamscope.plugin import JamscopeError, suggest
from jamscope_plugins.readers.arrays.variables import Variable

# All names are in lower case. Those of a meaning have no separators, and the likeliest comes first.
SAMPLE_NAMES = ("x", "iq", "data", "signals", "samples", "inputs")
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


def short_name(name: str, samples: str) -> str | None:
    """What is left of a name that goes with that of the `samples`, or else None.

    It is y for y beside X, for y_train beside X_train, and for set_y beside set.
    """
    own, other = samples.lower(), name.lower()
    affixes = [(own + separator, "") for separator in SEPARATORS]
    affixes += [("", own.removeprefix(word)) for word in SAMPLE_NAMES if own.startswith(word)]
    affixes += [(own.removesuffix(word), "") for word in SAMPLE_NAMES if own.endswith(word)]
    for prefix, suffix in affixes:
        if other.startswith(prefix) and other.endswith(suffix):
            return name[len(prefix) : len(name) - len(suffix)].strip(SEPARATORS)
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
        names: Iterable[str] = self._named(MEANINGS[meaning])
        if meaning in self.given:
            names = [self.given[meaning]]
        return ((name, self.variables[name]) for name in names if name in self.variables)

    def short(self, name: str) -> str:
        return short_name(name, self.samples) or name

    def _named(self, usual: tuple[str, ...]) -> list[str]:
        def rank(name: str) -> tuple[bool, int]:
            return short_name(name, self.samples) is None, usual.index(plain(self.short(name)))

        return sorted(
            (name for name in self.variables if plain(self.short(name)) in usual), key=rank
        )
