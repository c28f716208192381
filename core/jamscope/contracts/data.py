"""From files to recordings, from recordings to examples, and from examples back to files."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import attrs

from jamscope.types.notice import Notice
from jamscope.types.place import Place
from jamscope.types.read_options import ReadOptions
from jamscope.types.sigmf import SigMFSource
from jamscope.types.signal import Signal
from jamscope.types.timeline import Timeline
from jamscope.types.verdict import Verdict


class Example(Protocol):
    """What gets one verdict: a `Window` of samples, or a `PulseList`."""

    @property
    def targets(self) -> Mapping[str, str]:
        """Its true `label`, and any other named targets; empty where nobody knows them."""

    @property
    def parameters(self) -> Mapping[str, float | str]:
        """The values that are known of it, such as those that a scenario drew for it."""

    @property
    def layout(self) -> Hashable:
        """Examples whose layouts are equal can share a batch."""

    @property
    def origin(self) -> str:
        """Its recording or its emitter. Examples of one origin are too alike to test each other."""

    @property
    def place(self) -> Place:
        """Where it is in its recording."""

    def __len__(self) -> int:
        """How many samples or pulses it holds."""

    def labelled(self, label: str) -> "Example":
        """The same example, with this as its true label."""

    def standalone(self, signal: Signal) -> "Example":
        """The example to save, in which this signal looks the same without what lies around."""

    def outcomes(self, verdict: Verdict) -> Mapping[str, bool]:
        """What `evaluate` counts besides the label, and whether each holds for this verdict."""


class Recording(Protocol):
    """An opened file, such as an `IQRecording`, an `ExampleArray` or a `PulseTable`.

    Spans count samples or pulses.
    """

    @property
    def name(self) -> str: ...

    @property
    def labelled(self) -> Sequence[tuple[range, str]]:
        """The spans to which people gave a label in the file."""

    @property
    def predicted(self) -> Sequence[tuple[range, str]]:
        """The spans to which jamscope gave one."""

    @property
    def live(self) -> bool:
        """Whether it is still arriving, and can be read only once."""

    @property
    def timeline(self) -> Timeline | None:
        """Its clock and tuning. Without them its verdicts cannot be tracked into events."""

    @property
    def sigmf(self) -> SigMFSource | None:
        """The recording as SigMF. Without that it cannot be annotated."""

    def __len__(self) -> int: ...


class Reader(Protocol):
    """Opens the files of some formats."""

    name: str
    formats: tuple[str, ...]  # the values of --format that it understands
    gives: type | None = None  # its class of recording, by which a folder's files are chosen
    ignores: tuple[str, ...] = ()  # the options that mean nothing to it, which get a note

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        """Whether the file is one of its own, by its name or the options' `format`."""

    def open(self, path: Path, options: ReadOptions) -> Recording | list[Recording]:
        """The file's recording, or a list if it holds several."""


@attrs.frozen
class Piece:
    """One task for a worker: `read()` gives a few examples, of `size` samples or pulses."""

    read: Callable[[], Iterable[Example | Notice]]
    size: int


class Segmenter(Protocol):
    """Cuts recordings into examples. The other methods get only recordings that `check` passed."""

    @property
    def takes(self) -> type:
        """The class of the recordings that it can cut."""

    def check(self, recording: Recording) -> None:
        """Raises JamscopeError if it cannot cut the recording; Unfit if that is of another kind."""

    def suits(self, recording: Any) -> bool:
        """Whether its model is one to use on the recording when the user names none."""
        return True

    def cut(self, recording: Any, span: range | None = None) -> Iterator[Example]:
        """The examples in a recording, or in a span of it, in order."""

    def pieces(self, recording: Any) -> Iterable[Piece | None]:
        """The same examples, as tasks. A live recording gives None before it waits for more."""

    def example_at(self, recording: Any, place: Place) -> Example:
        """One of them, read again."""


class Writer(Protocol):
    """Saves examples with their targets, in a form that `--data` reads back."""

    def path_for(self, example: Any, number: int) -> Path:
        """Its file within a data set. Examples in a row may share one."""

    def write(self, examples: Iterable[Any], path: Path) -> None:
        """Makes one new recording of them all."""
