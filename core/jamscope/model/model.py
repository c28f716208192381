"""A trained model: examples in, verdicts out."""

import logging
import threading
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.config.config import Config
from jamscope.contracts.backend import Backend
from jamscope.contracts.batch import Batch
from jamscope.contracts.data import Example, Piece, Recording
from jamscope.contracts.pipeline import Inspector, Pipeline
from jamscope.contracts.settings import settings_of
from jamscope.contracts.stages import DeciderState, Network
from jamscope.io.baseline import QuietWindows, check_fit, open_baseline, sample_type_of
from jamscope.io.files import open_recording
from jamscope.io.notices import Notices
from jamscope.model import stages
from jamscope.model.adapter import with_adapter
from jamscope.model.gates import apply_gates
from jamscope.model.naming import Naming, name_rows, unlabelled_rows, with_naming
from jamscope.model.pieces import PieceResult, verdicts_in
from jamscope.model.site_signals import bin_width, joined
from jamscope.model.steady import Sparing, name_few
from jamscope.parallel.workers import Workers
from jamscope.types.activations import Activations, Decision
from jamscope.types.arrays import Arrays
from jamscope.types.baseline import Baseline
from jamscope.types.dataset import Vocabulary
from jamscope.types.errors import JamscopeError
from jamscope.types.iq_recording import IQRecording
from jamscope.types.labels import UNKNOWN
from jamscope.types.notice import Notice
from jamscope.types.read_options import ReadOptions
from jamscope.types.signal import Signal
from jamscope.types.verdict import Verdict

log = logging.getLogger(__name__)
# A decider is tried on about so many known examples. It gets a warning if it rejects this share of
# them, and twice what it was asked to: its verdicts would then be of little use.
TRIAL_EXAMPLES, MOST_REJECTED = 200, 0.2
# Once glibc has freed a block this large, it keeps smaller ones for reuse instead of asking the
# system for new pages each time. Its limit for that is 32 MB.
LARGE_BLOCK_BYTES = 31 << 20


class _ThreadState(threading.local):
    is_ready = False


_thread = _ThreadState()
_preparing = threading.Lock()


@attrs.frozen(eq=False, repr=False)
class Model:
    """A trained pipeline, which turns examples into verdicts. `load` and `train` give one.

    The decider is fitted from `fitting` and `calibration` when it is first needed. Its state is
    never stored, so any other decider can take its place.
    """

    name: str
    pipeline: Pipeline
    vocabulary: Vocabulary
    weights: Arrays
    fitting: Activations
    calibration: Activations
    config: Config
    inspector_states: dict[str, Arrays] = attrs.field(factory=dict)  # by the inspector's name
    caveat: str | None = None  # to be shown with its labels
    adapter: Arrays = attrs.field(factory=dict, kw_only=True)  # if the backbone is another model's
    gates: Arrays = attrs.field(factory=dict, kw_only=True)  # of the enrolled classes
    baseline: Baseline | None = attrs.field(default=None, kw_only=True)  # it is never stored
    _backend: Backend | None = None  # instead of the config's

    def __repr__(self) -> str:
        return f"<Model {self.name}: {', '.join(self.labels)}>"

    @property
    def labels(self) -> list[str]:
        """The names that it can give, besides `clear` and `unknown`."""
        return list(dict.fromkeys(self.classes))

    @property
    def classes(self) -> list[str]:
        """The label of each logit. Enrolling can give one label a second class."""
        return self.vocabulary["label"]

    @property
    def seed(self) -> int:
        return self.config.engine.seed

    @cached_property
    def backend(self) -> Backend:
        return self._backend or self.config.backend(self.pipeline, training=False)

    @cached_property
    def network(self) -> Network:
        return self.network_on(self.backend)

    def network_on(self, backend: Backend) -> Network:
        return with_adapter(self.pipeline.backbone.bind(self.weights, backend), self.adapter)

    @cached_property
    def decider_state(self) -> DeciderState:
        decider = self.pipeline.decider
        state = decider.fit(self.fitting, self.calibration)
        trial = self.calibration[:: len(self.calibration) // TRIAL_EXAMPLES + 1]
        rejected = np.mean(decider.apply(state, trial).unknown)
        asked = settings_of(decider).get("false_reject", 0)
        if rejected > max(MOST_REJECTED, 2 * asked):
            message = "%s calls %.0f%% of %s's own examples unknown: try another"
            log.warning(message, decider.name, 100 * rejected, self.name)
        return state

    def using(self, **components: Any) -> "Model":
        """The same model, with these components in its pipeline, as in `using(decider=...)`."""
        return attrs.evolve(self, pipeline=attrs.evolve(self.pipeline, **components))

    def with_baseline(
        self, quiet: np.ndarray | str | Path | Recording, options: ReadOptions = ReadOptions()
    ) -> "Model":
        """The same model, to which the spectrum and the signals of a `quiet` recording are normal.

        Samples need the options' rate. A file takes those of the `options` that it needs.
        """
        if isinstance(quiet, np.ndarray):
            quiet = IQRecording.of(quiet, options.rate)
        elif isinstance(quiet, str | Path):
            quiet = open_baseline(quiet, options, self.config.registry)
        windows = QuietWindows.of(quiet, self.pipeline.segmenter)
        baseline = Baseline(
            name=quiet.name,
            spectrum=windows.spectrum(),
            timeline=quiet.timeline,
            sample_type=sample_type_of(quiet),
        )
        # A detector that knows the site's spectrum and signals sees more, such as weaker spurs.
        signals: list[Signal] = []
        for knows_site in (False, True):
            model = attrs.evolve(self, baseline=baseline if knows_site else None)
            signals += [signal for verdict in model.judge(windows) for signal in verdict.signals]
            baseline = attrs.evolve(baseline, signals=joined(signals, bin_width(baseline)))
        return attrs.evolve(self, baseline=baseline)

    def check(self, recording: Recording) -> None:
        """Raises unless it can judge the recording: Unfit, if that is of another kind."""
        if self.baseline:
            check_fit(self.baseline, recording)
        self.pipeline.segmenter.check(recording)

    def recognize(
        self,
        source: np.ndarray | str | Path,
        rate: float | None = None,
        *,
        format: str | None = None,
        channel: int | None = None,
        columns: Mapping[str, str] | None = None,
        variable: str | None = None,
        examples: str | None = None,
    ) -> Iterator[Verdict]:
        """A verdict for each example in a file, or in an array of samples at `rate` Hz."""
        if not isinstance(source, str | Path):
            return self.judge_recording(IQRecording.of(source, rate))
        options = ReadOptions(rate, format, channel, columns or {}, variable, examples=examples)
        recording = open_recording(source, options, self.config.registry)
        return self.judge_recording(recording, str(source))

    def judge_recording(self, recording: Recording, file: str | None = None) -> Iterator[Verdict]:
        """A verdict for each example of an opened recording, under the name `file`."""
        self.check(recording)
        results = self.judge_pieces(recording, file)
        return verdicts_in(results, recording, Notices(recording.name, recording.live))

    def judge_pieces(self, recording: Recording, file: str | None) -> Iterator[PieceResult]:
        """In order, on a thread for each core. `check` must have passed the recording."""
        pieces = self.pipeline.segmenter.pieces(recording)
        return Workers().map(partial(self.judge_piece, file=file), pieces)

    def judge_piece(
        self, piece: Piece, file: str | None = None, *, sparing: Sparing = Sparing.NONE
    ) -> PieceResult:
        """One worker's task."""
        result = PieceResult(piece.size)

        def examples() -> Iterator[Example]:
            for item in piece.read():
                if isinstance(item, Notice):
                    result.notices.append(item)
                else:
                    yield item

        try:
            self._prepare_thread()
            result.verdicts.extend(self.judge(examples(), file, sparing=sparing))
        except (JamscopeError, OSError) as error:
            result.failure = error
        return result

    def judge(
        self,
        examples: Iterable[Example],
        file: str | None = None,
        *,
        sparing: Sparing = Sparing.NONE,
    ) -> Iterator[Verdict]:
        """A verdict for each example, in order.

        `sparing` is for windows that follow each other: the network sees few of a steady signal's.
        """
        origin = {"file": file, "model": self.name, "decider": self.pipeline.decider.name}
        for batch in stages.padded_batches(examples, self.backend, self.baseline):
            verdicts = stages.run_detector(self.pipeline.detector, batch, **origin)
            verdicts = stages.run_inspectors(self._before, batch, verdicts)
            name = partial(name_rows, self._name, batch, verdicts)
            namings = {} if sparing is Sparing.NONE else name_few(name, verdicts, sparing)
            namings |= name(row for row in unlabelled_rows(verdicts) if row not in namings)
            for row, naming in namings.items():
                verdicts[row] = with_naming(verdicts[row], naming, self.vocabulary, self.baseline)
            yield from stages.run_inspectors(self._after, batch, verdicts)

    def features(self, examples: Iterable[Example]) -> np.ndarray:
        """float32 (N, ...): what the network sees of each one's strongest signal, if it has any."""
        parts = [
            stages.features_of(self.pipeline.transforms, batch)
            for batch in self._strongest_signals(examples)
        ]
        return np.concatenate(parts, dtype=np.float32)

    def activations(self, examples: Iterable[Example]) -> Activations:
        """The embedding and the logits for those features, as the decider gets them."""
        return Activations.join(list(map(self._activate, self._strongest_signals(examples))))

    def decide(self, activations: Activations) -> Decision:
        """The decider's answer for activations such as `activations` gives."""
        decider = self.pipeline.decider
        decision = decider.apply(self.decider_state, activations)
        decision.check(decider.name, activations)
        return decision

    def labels_of(self, decision: Decision) -> np.ndarray:
        """(N,): the decision's labels as text, with `unknown` for those that it rejects."""
        return np.where(decision.unknown, UNKNOWN, np.array(self.classes)[decision.nearest])

    def prepare(self) -> None:
        """Does now what would otherwise delay the first verdict."""
        _ = self.network, self.decider_state, self._before, self._after

    @cached_property
    def _before(self) -> list[Inspector]:
        return bind_inspectors(self.pipeline.before, self.inspector_states)

    @cached_property
    def _after(self) -> list[Inspector]:
        return bind_inspectors(self.pipeline.after, self.inspector_states)

    def _prepare_thread(self) -> None:
        with _preparing:
            self.prepare()
            _keep_freed_memory()
            if not _thread.is_ready:
                _thread.is_ready = True
                self.backend.init_thread()

    def _strongest_signals(self, examples: Iterable[Example]) -> Iterator[Batch]:
        for batch in stages.padded_batches(examples, self.backend, self.baseline):
            verdicts = stages.run_detector(self.pipeline.detector, batch)
            signals = [verdict.signals[0] if verdict.signals else Signal() for verdict in verdicts]
            yield batch.select(range(batch.size), signals)

    def _activate(self, batch: Batch) -> Activations:
        features = stages.run_transforms(self.pipeline.transforms, batch)
        return apply_gates(self.gates, stages.run_network(self.network, features, batch))

    def _name(self, batch: Batch) -> Naming:
        """Of the batch's signals."""
        activations = self._activate(batch)
        decision = self.decide(activations)
        labels = self.labels_of(decision).tolist()
        names = zip(labels, decision.nearest, decision.score, strict=True)
        named = [
            attrs.evolve(signal, label=label, nearest=self.classes[nearest], score=float(score))
            for signal, (label, nearest, score) in zip(batch.signals, names, strict=False)
        ]
        return Naming(named, activations)


@cache
def _keep_freed_memory() -> None:
    """Frees one large block. Once is enough, since all threads share glibc's threshold."""
    np.empty(LARGE_BLOCK_BYTES, np.uint8)


def bind_inspectors(inspectors: Iterable[Inspector], states: dict[str, Arrays]) -> list[Inspector]:
    return [inspector.bind(states.get(inspector.name, {})) for inspector in inspectors]
