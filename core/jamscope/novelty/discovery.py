"""The unknown examples of any number of recordings, in groups."""

import logging
import pickle
import random
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, TypeVar

import attrs

from jamscope.config.pipeline import UNKNOWN
from jamscope.data.files import ReadOptions
from jamscope.errors import JamscopeError
from jamscope.learning.activations import Activations
from jamscope.learning.directions import directions, fit_directions
from jamscope.model.recognizer import Recognizer
from jamscope.model.scan import Scan
from jamscope.model.verdict import Verdict
from jamscope.novelty.grouping import assign, group
from jamscope.protocols import Example
from jamscope.work.workers import Workers

log = logging.getLogger(__name__)
T = TypeVar("T")
SAMPLE = 2000  # examples that are grouped; any others join the nearest of them
RUN = 200  # of so many unknown examples in a row, all may be in the sample, and then ever fewer
KEPT, SHOWN = 300, 8  # of a group: to write, and in its gallery


@attrs.define
class Group:
    number: int = 0
    size: int = 0
    files: Counter[str] = attrs.field(factory=Counter)
    nearest: Counter[str] = attrs.field(factory=Counter)
    parts: Counter[str] = attrs.field(factory=Counter)
    _kept: list[tuple[Scan, Verdict]] = attrs.field(factory=list)

    @property
    def name(self) -> str:
        return f"group_{self.number}"

    def add(self, scan: Scan, verdict: Verdict, chance: random.Random) -> None:
        self.size += 1
        self.files[str(verdict.file)] += 1
        self.nearest[str(verdict.nearest)] += 1
        self.parts[" + ".join(verdict.parts or ())] += 1
        _sample(self._kept, (scan, attrs.evolve(verdict, activations=None)), self.size, KEPT, chance)

    def cells(self) -> list[str]:
        (nearest, votes), parts = self.nearest.most_common(1)[0], self.parts.most_common(1)[0][0]
        files = ", ".join(name for name, _ in self.files.most_common(2)) + f" and {len(self.files) - 2} more" * (
            len(self.files) > 2
        )
        return [str(self.number), f"{self.size:,}", f"{nearest} ({votes / self.size:.0%})", parts, files]

    def examples(self, most: int = KEPT) -> Iterator[tuple[Verdict, Example]]:
        """Spread over the group, and read again from their files."""
        for scan, verdict in self._kept[:: -(-len(self._kept) // most)]:
            start = verdict.start or 0
            span = range(start, start + (verdict.count or 0)) if verdict.list is None else None
            cut = scan.model.pipeline.scenario.cut(scan.recording, span)
            yield verdict, next(each for each in cut if each.locate().items() <= verdict.as_dict().items())

    def gallery(self) -> list[tuple[Verdict, str]]:
        return [(verdict, example.draw()) for verdict, example in self.examples(SHOWN)]


@attrs.define(eq=False)
class Discovery:
    """`groups` are numbered from 1, the largest first. The verdicts wait in a temporary file, so memory stays flat."""

    headings = ("group", "examples", "nearest", "parts", "from")
    groups: list[Group] = attrs.field(factory=list)
    examples: int = 0
    unknown: int = 0
    _numbers: dict[object, int] = attrs.field(factory=dict)
    _spool: IO[bytes] = attrs.field(factory=tempfile.TemporaryFile)

    def headline(self) -> str:
        count, strays = len(self.groups), self.unknown - sum(each.size for each in self.groups)
        return (
            f"{self.unknown:,} of {self.examples:,} examples are unknown: "
            f"{count or 'no'} group{'s' * (count != 1)}, and {strays:,} left out as strays"
        )

    def verdicts(self) -> Iterator[Verdict]:
        """Of all examples, in order, each with its `group`'s number or None."""
        for verdict, key in _replay(self._spool):
            yield verdict.adding({"group": self._numbers.get(key)})

    def write(self, out: str | Path) -> None:
        """Each group's examples, labelled with its name, as `enroll` and `--data` read them."""
        check_unused(out)
        Path(out).mkdir(parents=True, exist_ok=True)
        for each in self.groups:
            for index, (verdict, example) in enumerate(each.examples()):
                # A window makes its label's folder itself, and a pulse list joins the table in the one given.
                (folder := Path(out, "" if verdict.list is None else each.name)).mkdir(exist_ok=True)
                example.labelled(each.name).write(folder, index)
        if any(each.size > KEPT for each in self.groups):
            log.info("of a large group, %d examples are written, which is ample to enroll", KEPT)


def check_unused(out: str | Path) -> None:
    if Path(out).is_file() or any(Path(out).glob("group_*")):
        raise JamscopeError(f"{out} is a file or holds groups already: choose another --out")


def discover(
    recognizer: Recognizer,
    files: Iterable[str | Path],
    options: ReadOptions = ReadOptions(),
    workers: Workers = Workers(),
) -> Discovery:
    """Examples that different models judged are never in one group."""
    chance, scans, found = random.Random(recognizer.config.engine.seed), list[Scan](), Discovery()
    samples, offered = {each.name: list[Activations]() for each in recognizer.models}, Counter[str]()
    with tempfile.TemporaryFile() as first:
        for scan, verdict, run in _runs(recognizer, files, options, workers):
            if not scans or scans[-1] is not scan:
                scans.append(scan)
            pickle.dump((verdict if run else attrs.evolve(verdict, activations=None), len(scans) - 1), first)
            if run and verdict.activations and chance.random() < RUN / run:  # so that a steady jammer drowns no other
                offered[scan.model.name] += 1
                _sample(samples[scan.model.name], verdict.activations, offered[scan.model.name], SAMPLE, chance)
        grouped = {}
        for model in (each for each in recognizer.models if samples[each.name]):
            metric = fit_directions(model.fitting)
            z = directions(metric, Activations.join(samples[model.name]).embedding)
            grouped[model.name] = metric, z, group(z)
        groups: dict[tuple[str, int], Group] = {}
        for verdict, at in _replay(first):
            key = None
            if verdict.activations:
                metric, z, numbers = grouped[verdict.model]
                if (number := assign(directions(metric, verdict.activations.embedding)[0], z, numbers)) >= 0:
                    groups.setdefault(key := (verdict.model, number), Group()).add(scans[at], verdict, chance)
            found.examples += 1
            found.unknown += verdict.label == UNKNOWN
            pickle.dump((attrs.evolve(verdict, activations=None), key), found._spool)
    for number, (key, each) in enumerate(sorted(groups.items(), key=lambda each: -each[1].size), 1):
        each.number = found._numbers[key] = number
        found.groups.append(each)
    return found


def _runs(
    recognizer: Recognizer, files: Iterable[str | Path], options: ReadOptions, workers: Workers
) -> Iterator[tuple[Scan, Verdict, int]]:
    """Each verdict, with how many unknown ones in a row it ends."""
    for scan in recognizer.scans(files, options, workers):
        try:
            if not isinstance(scan, Scan):
                raise scan
            run = 0
            for verdict in scan:
                yield scan, verdict, (run := (run + 1) * (verdict.label == UNKNOWN))
        except (JamscopeError, OSError) as error:
            if not options.on_failure:
                raise
            options.on_failure(error)


def _sample(kept: list[T], item: T, seen: int, most: int, chance: random.Random) -> None:
    """Reservoir sampling: each of the `seen` so far is as likely to be kept."""
    if len(kept) < most:
        kept.append(item)
    elif (at := chance.randrange(seen)) < most:
        kept[at] = item


def _replay(spool: IO[bytes]) -> Iterator[tuple[Any, Any]]:
    """What this process has itself pickled, in a file that has no name."""
    end, _ = spool.seek(0, 2), spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)
