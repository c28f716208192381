"""How each kind of component is run for the checks: a function for each kind, by its name."""

import contextlib
import copy
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import safetensors.numpy

from jamscope.config.pipeline import UNKNOWN, Pipeline
from jamscope.data.batch import Batch
from jamscope.data.files import ReadOptions
from jamscope.errors import JamscopeError
from jamscope.iq.scene import Radar, Scene
from jamscope.kit.materials import LABELS, Materials, activations, arrays_in
from jamscope.learning.activations import Activations, Decision
from jamscope.learning.dataset import Dataset, vocabulary_of
from jamscope.model.stages import transform as features_of
from jamscope.model.store import load, shipped_models
from jamscope.model.verdict import Verdict
from jamscope.protocols import Arrays, Backend, Learner, Student

WORDS = {"c": "complex numbers", "f": "floats", "b": "booleans", "u": "integers"}
Outputs = Sequence[Any]  # arrays, each with a row for each example


@attrs.frozen
class Way:
    """A way of running that should change nothing: on some of the `rows`, on another backend, or from disk."""

    rows: Any = attrs.field(factory=lambda: slice(None))
    backend: Backend | None = None
    stored: bool = False

    def fitted(self, instance: Any, arrays: Arrays) -> tuple[Any, Arrays]:
        if not self.stored:
            return instance, arrays
        blob = safetensors.numpy.save({key: np.asarray(value, order="C") for key, value in arrays.items()})
        return attrs.evolve(instance), safetensors.numpy.load(blob)


@attrs.frozen
class Subject:
    """`inputs()` gives fresh ones to `run`, and `fault` says what is wrong with the outputs' shapes and types."""

    inputs: Callable[[], Any]
    run: Callable[[Any, Way], Outputs]
    fault: Callable[[Outputs], str | None]
    batched: bool = False
    learns: bool = False
    direction: Callable[[], str | None] | None = None
    backends: Sequence[str] | None = None  # those that it names, if it runs on one; empty for all


def generator(instance: Any, materials: Materials) -> Subject:
    if not hasattr(instance, "generate"):
        return Subject(
            lambda: np.tile(np.arange(128), (3, 1)),
            lambda pulse, _: [instance.pattern(pulse, *np.random.default_rng(0).spawn(2))],
            lambda out: _array(out[0], (3, 128), "iuf") or ("its values pass ±1" if np.abs(out[0]).max() > 1 else None),
        )
    sizes = [240_000, 60_000] * 4

    def scenes() -> list[Scene]:
        starts = np.arange(20e-6, 600e-6, 100e-6)
        return [Scene(n / 600e-6, np.arange(n) * 600e-6 / n, 20e6, Radar(30e-6, 15e6, starts)) for n in sizes]

    def fault(out: Outputs) -> str | None:
        found = (_array(each, (size,), "c") for each, size in zip(out, sizes, strict=True))
        return next(filter(None, found), None) or (None if all(map(np.any, out)) else "its waveform is all zeros")

    def run(given: list[Scene], _: Way) -> Outputs:
        return [instance.generate(scene, np.random.default_rng(seed)) for seed, scene in enumerate(given)]

    return Subject(scenes, run, fault)


def decider(instance: Any, materials: Materials) -> Subject:
    def inputs() -> list[Activations]:
        tested = Activations.join([activations(2)[:100], activations(3, strange=True)[:100]])
        return [activations(0), activations(1), attrs.evolve(tested, labels=np.full(200, -1))]

    def run(given: list[Activations], way: Way) -> Outputs:
        fresh, state = way.fitted(instance, instance.fit(*given[:2]))
        if way.stored:  # which overwrites whatever it keeps anywhere else
            instance.fit(activations(4, strange=True), activations(5, strange=True))
        decision = fresh.apply(state, given[2][way.rows])
        return decision.score, decision.unknown, decision.nearest

    def fault(out: Outputs) -> str | None:
        found = (
            _array(each, (200,), kinds, name)
            for each, kinds, name in zip(out, ("f", "b", "iu"), attrs.fields_dict(Decision), strict=True)
        )
        return next(
            filter(None, found), None if np.isin(out[2], range(LABELS)).all() else "nearest is no label's number"
        )

    def direction() -> str | None:
        score, unknown, _ = run(inputs(), Way())
        if np.mean(score[100:, None] > score[:100]) <= 0.5:
            return "plainly unknown examples score no higher than known ones"
        wrong = unknown[:100].any() and unknown[:100].sum() >= unknown[100:].sum()
        return "it flags known examples as often as unknown ones" if wrong else None

    return Subject(inputs, run, fault, batched=True, learns=True, direction=direction)


def transform(instance: Any, materials: Materials) -> Subject:
    def run(examples: list[Any], way: Way) -> Outputs:
        on = way.backend or materials.backends[0]
        return [on.numpy(instance.apply(Batch(examples[way.rows], on)))]

    def trial(pipeline: Pipeline) -> Subject:
        run((inputs := lambda: copy.deepcopy(materials.examples(pipeline)))(), Way())
        count = len(materials.examples(pipeline))
        return Subject(
            inputs,
            run,
            lambda out: _array(out[0], (count, -1, *out[0].shape[2:]), "f"),
            True,
            backends=getattr(instance, "backends", ()),
        )

    return materials.in_a_pipeline(instance.name, trial)


def backbone(instance: Any, materials: Materials) -> Subject:
    brief = attrs.evolve(
        instance, **{key: 1 for key in attrs.fields_dict(type(instance)) if key.endswith(("epochs", "steps"))}
    )
    home = next(each for each in materials.backends if each.name in (instance.backends or [each.name]))

    def run(data: Dataset, way: Way) -> Outputs:
        fresh, weights = way.fitted(brief, brief.fit(data, None, home, np.random.default_rng(0)))
        found = fresh.bind(weights, on := way.backend or home)(on.asarray(data.features[way.rows]))
        return [found.embedding, *(found.heads[name] for name in data.targets)]

    def trial(pipeline: Pipeline) -> Subject:
        examples = materials.examples(pipeline)
        targets, features = (
            [each.targets for each in examples],
            home.numpy(features_of(pipeline, Batch(examples, home))),
        )
        data = Dataset.encode(
            features, targets, {"label": [each.name for each in pipeline.taught]} | vocabulary_of(targets)
        )
        run(copy.deepcopy(data), Way())
        shapes = {"the embedding": (len(data), -1)} | {
            f"the head {name}": each.shape for name, each in data.targets.items()
        }

        def fault(out: Outputs) -> str | None:
            return next(
                filter(None, (_array(each, shapes[name], "f", name) for each, name in zip(out, shapes, strict=True))),
                None,
            )

        return Subject(lambda: copy.deepcopy(data), run, fault, True, True, backends=instance.backends)

    return materials.in_a_pipeline(instance.name, trial)


def inspector(instance: Any, materials: Materials) -> Subject:
    def trial(pipeline: Pipeline) -> Subject:
        examples, memory = materials.examples(pipeline), {}
        verdicts = [Verdict(**each.locate()) for each in examples]
        if pipeline.name in shipped_models():
            model = load(pipeline.name, materials.config)
            verdicts = [attrs.evolve(each, label=UNKNOWN) for each in model.judge(examples)]
            memory = instance.study(model, 2) if isinstance(instance, Student) else {}
        if isinstance(instance, Learner):
            memory = instance.fit([Batch(copy.deepcopy(examples), materials.backends[0])])

        def run(given: list[Any], way: Way) -> Outputs:
            fresh, arrays = way.fitted(instance, memory)
            bound = fresh.bind(arrays) if learns else fresh
            found = bound.inspect(Batch(given[way.rows], way.backend or materials.backends[0]), verdicts[way.rows])
            words = [str({key: value for key, value in each.items() if not isinstance(value, float)}) for each in found]
            return words, [
                sum(np.arcsinh(value) for value in each.values() if isinstance(value, float)) + 0.0 for each in found
            ]

        run(copy.deepcopy(examples), Way())
        fault = f"it gave no dictionary for some of {len(examples)} examples"
        return Subject(
            lambda: copy.deepcopy(examples),
            run,
            lambda out: None if len(out[0]) == len(examples) else fault,
            True,
            learns,
            backends=getattr(instance, "backends", ()),
        )

    learns = isinstance(instance, Learner | Student)
    return materials.in_a_pipeline(instance.name, trial)


def scenario(instance: Any, materials: Materials) -> Subject:
    def trial(pipeline: Pipeline) -> Subject:
        def run(*_: object) -> Outputs:
            examples = [each for make in instance.plan("export", types, 0, 1) for each in make()]
            return [each.targets.get("label") for each in examples], *arrays_in(examples)

        types = instance.taught(pipeline.known)[:2]
        run()
        names = [each.name for each in types]
        return Subject(
            tuple, run, lambda out: None if set(out[0]) == set(names) else f"its examples' labels are not {names}"
        )

    return materials.in_a_pipeline(instance.name, trial)


def reader(instance: Any, materials: Materials) -> Subject:
    """No file of its format is at hand, so it gets one that is not: that may be refused, but only with a message."""

    def run(junk: np.ndarray, _: Way) -> Outputs:
        lengths = []
        with tempfile.TemporaryDirectory() as folder:
            junk.tofile(path := Path(folder, "junk.of-no-format"))
            for name in instance.formats:
                with contextlib.suppress(JamscopeError):
                    lengths.append(len(instance.open(path, ReadOptions(1e6, name))))
            junk[:] = np.resize(np.fromfile(path, np.uint8), len(junk))
            return [instance.accepts(path, ReadOptions())], lengths

    return Subject(
        lambda: np.random.default_rng(0).integers(256, size=1 << 14, dtype=np.uint8),
        run,
        lambda out: None if out[0][0] is False else "accepts() must be False for a file that is none of its own",
    )


def backend(instance: Any, materials: Materials) -> Subject:
    def run(given: list[np.ndarray], way: Way) -> Outputs:
        on = way.backend or instance.on(materials.config.engine.device)
        x, kernel, rows = map(on.asarray, given)
        ones = on.asarray(np.ones(3, np.float32))
        results = [
            on.jit(lambda x: on.max_pool(on.relu(on.conv(x, kernel, ones, 2))))(x),
            *on.batch_norm(x, ones, ones, 1e-5),
            on.power(on.xp.fft.fft(on.frames(on.complex(x[..., :2] * 1), 4, 2))),
            on.log_softmax(on.lstm(x[:, 0, :, :3], rows, rows, rows[:, 0])),
        ]
        return [on.numpy(each) for each in results]

    def inputs() -> list[np.ndarray]:
        return [
            np.random.default_rng(0).standard_normal(each, np.float32) for each in ((2, 3, 8, 8), (3, 3, 3, 3), (12, 3))
        ]

    return Subject(inputs, run, lambda out: _array(out[0], (2, 3, 2, 2), "f"), backends=())


def _array(value: Any, shape: tuple[int, ...], kinds: str, name: str = "its result") -> str | None:
    """−1 is any size."""
    wanted = f"a finite NumPy array of {WORDS[kinds[-1]]} with the shape {str(shape).replace('-1', 'any')}"
    if not isinstance(value, np.ndarray):
        return f"{name} is a {type(value).__name__}, and must be {wanted}"
    fits = value.ndim == len(shape) and all(size in (-1, own) for size, own in zip(shape, value.shape, strict=True))
    if not (fits and value.dtype.kind in kinds):
        return f"{name} is {value.dtype} {value.shape}, and must be {wanted}"
    return None if np.isfinite(value).all() else f"{name} holds NaN or infinite values"
