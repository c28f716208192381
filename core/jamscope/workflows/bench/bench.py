"""From what the user asks for to the terms, the runs and the candidates of a bench."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from jamscope.config.config import Config
from jamscope.contracts.pipeline import Pipeline
from jamscope.io.files import note_unread
from jamscope.io.labelled import LabelledSpan, find_labelled
from jamscope.io.writing import check_writable
from jamscope.model.model import Model
from jamscope.model.store import load, shipped_models
from jamscope.parallel.workers import Workers
from jamscope.types.errors import JamscopeError, suggest
from jamscope.types.labels import CLEAR, UNKNOWN
from jamscope.types.read_options import ReadOptions
from jamscope.workflows.bench import candidates
from jamscope.workflows.bench.candidates import BENCHES, PIPELINE, Candidate
from jamscope.workflows.bench.journal import Journal, data_key
from jamscope.workflows.bench.row import BenchRow
from jamscope.workflows.bench.runner import measure_rows
from jamscope.workflows.bench.runs import FEWEST_KNOWN, Run, plan_runs
from jamscope.workflows.bench.terms import Recipe, Terms
from jamscope.workflows.provenance import Provenance, command_line, settings_in, versions
from jamscope.workflows.users_simulation import with_users_simulation

log = logging.getLogger(__name__)
JOURNAL_FOLDER = "runs"
COUNT = 50  # of each type: a share of all known examples is then good to a few points


@attrs.frozen(eq=False)
class Bench:
    """Compares plugins, each in its place in the `model`'s pipeline, or whole pipelines.

    A plugin has its default settings, unless it is there already. The examples are the recordings
    at `data`, or `count` of each type, simulated from `seed`. Every decider that has a
    `false_reject` gets this one, by default that of the model's decider.

    There is a run for each of `seeds` seeds and each of `folds` folds of the known labels. With
    folds, or with `train` examples of each type, each run trains the model afresh. What is finished
    is kept under the folder `out`, and is not done again. Without a model, `config` applies.
    """

    model: Model | None = None
    data: str | Path | None = None
    options: ReadOptions = ReadOptions()
    count: int = COUNT
    seed: int | None = None
    false_reject: float | None = None
    seeds: int = attrs.field(default=1, kw_only=True)
    folds: int = attrs.field(default=1, kw_only=True)
    train: int | None = attrs.field(default=None, kw_only=True)
    by: Sequence[str] = attrs.field(default=(), kw_only=True)
    out: str | Path | None = attrs.field(default=None, kw_only=True)
    config: Config | None = attrs.field(default=None, kw_only=True)

    def run(
        self, kinds: str, workers: Workers = Workers(), *, names: Sequence[str] = ()
    ) -> Iterator[BenchRow]:
        """A row for each of the `names`, or of all `kinds`, which is such as "deciders"."""
        if kinds not in BENCHES:
            raise JamscopeError(f"there is no bench for {kinds}; {suggest(kinds, BENCHES)}")
        kind = kinds.removesuffix("s")
        self._check(kind)
        config = self.model.config if self.model else self.config or Config()
        if kind == PIPELINE:
            model, chosen = None, self._pipelines(names, config)
            pipeline, compared = chosen[0], candidates.pipelines(chosen, config)
        else:
            model = self._model(config)
            pipeline = model.pipeline
            compared = candidates.plugins(kind, names, pipeline, config)
        terms = self._terms(kind, pipeline, model, config)
        if self.data and self.seeds > 1 and not terms.trains:
            raise JamscopeError(
                "--seeds would test one model on the same recordings again: "
                "add --train N or --folds N, so that each seed trains its own"
            )
        seed = config.engine.seed if self.seed is None else self.seed
        runs = plan_runs(seed, self.seeds, self.folds, terms.labels)
        if model:
            log.info("model %s", model.name)
        if self.out is None and (terms.model is None or self.seeds > 1):
            log.info("with --out DIR, a bench that is stopped goes on from where it was")
        provenance = self._provenance(names, model, terms, runs, compared)
        for row in measure_rows(compared, terms, runs, workers):
            yield attrs.evolve(row, provenance=provenance)

    def _check(self, kind: str) -> None:
        if self.false_reject is not None and not 0 < self.false_reject < 1:
            raise JamscopeError(
                f"--false-reject must be between 0 and 1, not {self.false_reject:g}"
            )
        counts = {"count": self.count, "seeds": self.seeds, "folds": self.folds}
        for flag, count in (counts | {"train": self.train}).items():
            if count is not None and count < 1:
                raise JamscopeError(f"--{flag} must be 1 or more, not {count}")
        if kind == PIPELINE and self.model:
            raise JamscopeError("each pipeline is trained for its row, so leave out --model")
        if self.data and self.count != COUNT and kind != "generator":
            log.warning("--count is for simulation, and is not used with --data")
        if self.false_reject is not None and kind not in ("decider", PIPELINE):
            log.warning("--false-reject is for deciders and pipelines, and is not used here")
        if self.by and kind == "tracker":
            log.warning("--by is for examples, and trackers are scored on events: it is not used")
        if self.out is not None:
            check_writable(Path(self.out, JOURNAL_FOLDER))

    def _model(self, config: Config) -> Model:
        model = self.model or load(next(iter(shipped_models())), config)
        return model if self.data else with_users_simulation(model)

    def _pipelines(self, names: Sequence[str], config: Config) -> list[Pipeline]:
        if not names:
            raise JamscopeError(f"name the pipelines to compare: {', '.join(config.pipelines)}")
        chosen = [config.pipeline(name, simulated=not self.data) for name in dict.fromkeys(names)]
        first, *others = chosen
        for other in others:
            if other.segmenter.takes is not first.segmenter.takes:
                raise JamscopeError(
                    f"{first.name} and {other.name} take different kinds of example"
                )
            is_alike = (other.scenario, other.known) == (first.scenario, first.known)
            if not (self.data or is_alike):
                message = "%s learns from its own simulation, and is tested on that of %s"
                log.warning(message, other.name, first.name)
        return chosen

    def _terms(self, kind: str, pipeline: Pipeline, model: Model | None, config: Config) -> Terms:
        spans = None
        if self.data:
            spans = find_labelled(self.data, pipeline.segmenter, self.options, config.registry)
            labels = _recorded_labels(spans, model, config.held_out(pipeline.name))
        else:
            note_unread(self.options)
            labels = [signal.name for signal in pipeline.taught]
            if self.folds > 1 and pipeline.taught != pipeline.known:
                raise JamscopeError(
                    f"{pipeline.name}'s labels are not generators that a fold can leave out: "
                    "`jamscope simulate` writes examples, which --folds can take as --data"
                )
        retrains = self.folds > 1 or self.train is not None
        return Terms(
            kind=kind,
            config=config,
            recipe=Recipe.of(pipeline, config),
            model=None if retrains else model,
            labels=labels,
            spans=spans,
            data_key=data_key(spans, self.options) if spans else None,
            count=self.count,
            training_count=self.train,
            false_reject=self.false_reject,
            by=list(self.by),
            journal=Journal(None if self.out is None else Path(self.out, JOURNAL_FOLDER)),
        )

    def _provenance(
        self,
        names: Sequence[str],
        model: Model | None,
        terms: Terms,
        runs: Sequence[Run],
        compared: Sequence[Candidate],
    ) -> Provenance:
        flags = {
            "model": model and model.name,
            "data": self.data,
            "count": None if self.data and self.count == COUNT else self.count,
            "seed": runs[0].seed,
            "seeds": self.seeds if self.seeds > 1 else None,
            "folds": self.folds if self.folds > 1 else None,
            "train": self.train,
            "false-reject": self.false_reject,
            "by": list(self.by),
        }
        kinds = f"{terms.kind}s"
        settings = settings_in(terms.config, terms.recipe.pipeline)
        settings[kinds] = {candidate.name: candidate.settings for candidate in compared}
        return Provenance(
            command=command_line(["bench", kinds, *names], flags, self.options, terms.config),
            seeds=list(dict.fromkeys(run.seed for run in runs)),
            versions=versions(terms.config, terms.model),
            settings=settings,
        )


def _recorded_labels(
    spans: Sequence[LabelledSpan], model: Model | None, held_out: set[str]
) -> list[str]:
    """Those to train on: the model's, or the user's own if the model has too few of them."""
    own = sorted({span.label for span in spans} - {CLEAR, UNKNOWN, *held_out})
    shared = [label for label in (model.labels if model else ()) if label in own]
    return shared if len(shared) >= FEWEST_KNOWN else own
