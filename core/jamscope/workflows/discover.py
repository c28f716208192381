"""The unknown examples of any number of recordings, in groups."""

import itertools
import logging
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import attrs

from jamscope.contracts.data import Example
from jamscope.engine.recognizer import Recognizer
from jamscope.engine.scan import Scan
from jamscope.io.files import is_stream
from jamscope.io.spool import Spool
from jamscope.io.text import counted
from jamscope.io.writing import check_writable, staging
from jamscope.model.model import Model
from jamscope.model.whitening import directions, fit_directions
from jamscope.parallel.workers import Workers
from jamscope.types.activations import Activations
from jamscope.types.errors import JamscopeError
from jamscope.types.labels import UNKNOWN
from jamscope.types.read_options import ReadOptions
from jamscope.types.verdict import Verdict
from jamscope.workflows.clustering import STRAY, assign, cluster
from jamscope.workflows.simulate import by_file

log = logging.getLogger(__name__)
T = TypeVar("T")
MOST_CLUSTERED = 2000  # examples, since clustering compares all pairs; the rest join their nearest
# Of so many unknown examples in a row, all may be clustered, and after that ever fewer. So a steady
# jammer drowns no other.
LONG_RUN = 200
MOST_KEPT = 300  # examples of a group, which is ample to enroll
FILES_NAMED = 2  # in a group's row


@attrs.define
class Reservoir(Generic[T]):
    """A random sample of up to `size`, in which each item so far is as likely to be."""

    size: int
    rng: random.Random
    items: list[T] = attrs.field(factory=list)
    seen: int = 0

    def offer(self, item: T) -> None:
        self.seen += 1
        if len(self.items) < self.size:
            self.items.append(item)
            return
        index = self.rng.randrange(self.seen)
        if index < self.size:
            self.items[index] = item


@attrs.define(eq=False)
class Group:
    """Examples that look alike to one `model`."""

    model: Model
    _kept: Reservoir[tuple[Scan, Verdict]]
    number: int = 0
    files: Counter[str] = attrs.field(factory=Counter)
    nearest: Counter[str] = attrs.field(factory=Counter)
    parts: Counter[str] = attrs.field(factory=Counter)

    @property
    def name(self) -> str:
        return f"group_{self.number}"

    @property
    def size(self) -> int:
        return self._kept.seen

    def add(self, scan: Scan, verdict: Verdict) -> None:
        self.files[str(verdict.file)] += 1
        self.nearest[str(verdict.nearest)] += 1
        self.parts[" + ".join(verdict.parts or ())] += 1
        self._kept.offer((scan, verdict))

    def cells(self) -> list[str]:
        """Its row, under `Discovery.headings`."""
        [(nearest, votes)] = self.nearest.most_common(1)
        [(parts, _)] = self.parts.most_common(1)
        files = ", ".join(name for name, _ in self.files.most_common(FILES_NAMED))
        if len(self.files) > FILES_NAMED:
            files += f" and {len(self.files) - FILES_NAMED} more"
        nearest += f" ({votes / self.size:.0%})"
        return [str(self.number), f"{self.size:,}", nearest, parts, files]

    def examples(self, most: int = MOST_KEPT) -> Iterator[tuple[Verdict, Example]]:
        """Spread over the group, and read again from their files."""
        kept = self._kept.items
        for scan, verdict in kept[:: math.ceil(len(kept) / most)]:
            example = self.model.pipeline.segmenter.example_at(scan.recording, verdict.place)
            yield verdict, example.standalone(verdict.signals[0])


class ClusterKey(NamedTuple):
    model: str
    number: int


@attrs.define(eq=False)
class Discovery:
    """The groups among so many `examples`, of which so many are `unknown`."""

    headings = ("group", "examples", "nearest", "parts", "from")
    examples: int = 0
    unknown: int = 0
    _groups: dict[ClusterKey | None, Group] = attrs.field(factory=dict)
    _verdicts: Spool[tuple[Verdict, ClusterKey | None]] = attrs.field(factory=Spool)

    @property
    def groups(self) -> list[Group]:
        """Numbered from 1, the largest first."""
        return sorted(self._groups.values(), key=lambda group: -group.size)

    def headline(self) -> str:
        strays = self.unknown - sum(group.size for group in self.groups)
        return (
            f"{self.unknown:,} of {self.examples:,} examples are unknown: "
            f"{counted(len(self.groups), 'group')}, and {strays:,} left out as strays"
        )

    def verdicts(self) -> Iterator[Verdict]:
        """Of all examples, in order, each with its `group`'s number or None."""
        for verdict, key in self._verdicts:
            yield verdict.adding({"group": self._groups[key].number if key else None})

    def write(self, out: str | Path) -> None:
        """A folder for each group, as `enroll` and `--data` read it: for all groups, or none."""
        check_unused(out)
        with staging(Path(out)) as draft:
            for group in self.groups:
                writer = group.model.pipeline.scenario.writer
                labelled = (example.labelled(group.name) for _, example in group.examples())
                for path, examples in by_file(labelled, writer, itertools.count()):
                    writer.write(examples, draft / group.name / path.name)
        if any(group.size > MOST_KEPT for group in self.groups):
            message = "of a large group, %d examples are written, which is ample to enroll"
            log.info(message, MOST_KEPT)

    def _add(
        self, scan: Scan, verdict: Verdict, key: ClusterKey | None, rng: random.Random
    ) -> None:
        verdict = attrs.evolve(verdict, activations=None)
        self.examples += 1
        self.unknown += verdict.label == UNKNOWN
        self._verdicts.append((verdict, key))
        if key is None:
            return
        if key not in self._groups:
            self._groups[key] = Group(scan.model, Reservoir(MOST_KEPT, rng))
        self._groups[key].add(scan, verdict)


class Clusters:
    """Of a sample of the examples that one model called unknown."""

    def __init__(self, model: Model, sample: list[Activations]) -> None:
        self._model = model.name
        self._metric = fit_directions(model.fitting)
        self._points = directions(self._metric, Activations.join(sample).traits)
        self._numbers = cluster(self._points)

    def key_for(self, one_example: Activations) -> ClusterKey | None:
        [point] = directions(self._metric, one_example.traits)
        number = assign(point, self._points, self._numbers)
        return None if number == STRAY else ClusterKey(self._model, number)


def check_unused(out: str | Path) -> None:
    if Path(out).is_file() or any(Path(out).glob("group_*")):
        raise JamscopeError(f"{out} is a file or holds groups already: choose another --out")
    check_writable(Path(out))


def discover(
    recognizer: Recognizer,
    files: Iterable[str | Path],
    options: ReadOptions = ReadOptions(),
    workers: Workers = Workers(),
) -> Discovery:
    """Sorts the unknown examples of these files into groups that look alike.

    It clusters a sample of them, and then assigns them all.

    Examples that different models judged are never in one group.
    """
    files = list(files)
    if any(map(is_stream, files)):
        raise JamscopeError(
            "discover reads its examples twice, so it cannot take a stream: record it to a file"
        )
    rng = random.Random(recognizer.config.engine.seed)
    scans: list[Scan] = []
    judged = Spool[tuple[int, Verdict]]()  # with the number of the scan
    samples = defaultdict[Model, Reservoir[Activations]](lambda: Reservoir(MOST_CLUSTERED, rng))
    run = 0  # unknown examples in a row
    for scan, verdict in _verdicts(recognizer.scans(files, options, workers), options):
        if not scans or scans[-1] is not scan:
            scans.append(scan)
            run = 0
        run = run + 1 if verdict.label == UNKNOWN else 0
        if not run:
            verdict = attrs.evolve(verdict, activations=None)
        judged.append((len(scans) - 1, verdict))
        if verdict.activations and rng.random() < LONG_RUN / run:
            samples[scan.model].offer(verdict.activations)

    clusters = {model: Clusters(model, sample.items) for model, sample in samples.items()}
    discovery = Discovery()
    for scan_number, verdict in judged:
        scan = scans[scan_number]
        key = clusters[scan.model].key_for(verdict.activations) if verdict.activations else None
        discovery._add(scan, verdict, key, rng)
    for number, group in enumerate(discovery.groups, 1):
        group.number = number
    return discovery


def _verdicts(
    scans: Iterable[Scan | Exception], options: ReadOptions
) -> Iterator[tuple[Scan, Verdict]]:
    for scan in scans:
        try:
            if not isinstance(scan, Scan):
                raise scan
            for verdict in scan:
                yield scan, verdict
        except (JamscopeError, OSError) as error:
            if not options.on_failure:
                raise
            options.on_failure(error)
