"""The checks that every component must pass, ours as much as anyone's."""

import json
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import attrs
import cloudpickle
import numpy as np

from jamscope.config.config import Config
from jamscope.config.settings import Problems, structure
from jamscope.contracts.kinds import KINDS
from jamscope.contracts.registry import is_component
from jamscope.contracts.settings import settings_of
from jamscope.testing.materials import Materials, arrays_in
from jamscope.testing.subjects import SUBJECTS
from jamscope.testing.subjects.subject import Check, Outputs, Subject, Variant, first_fault
from jamscope.types.errors import JamscopeError, describe, suggest

FIXES = {
    "form": "make it an @attrs.frozen class with a docstring, its kind's methods, and settings "
    "that TOML can hold",
    "shapes": "return what its protocol in jamscope/contracts describes",
    "seed": "take all chance from the rng that it is given or from a seed setting, and keep no "
    "state between calls",
    "inputs": "work on a copy, and leave what it is given as it was",
    "batch": "use only an example's own values, never a mean or a maximum over the batch",
    "storage": "return all that it learns from fitting, and keep nothing anywhere else; but for a "
    "decider, that is a flat dictionary of numeric NumPy arrays",
    "direction": "make the score higher for the more unknown, and flag the high scores: negate it",
    "memory": "forget each event once it is returned, and keep sums or a bounded history in place "
    "of all verdicts",
    "backends": "use only backend.xp and the backend's operations, or name those that it supports "
    "in `backends`",
}
# Results may differ by this share: when the same sums are done again; in another order, with
# float16 features between them; and by another library.
SAME_RUN, OTHER_BATCH, OTHER_BACKEND = 1e-6, 5e-3, 1e-2
OTHER_BATCHES = np.s_[:1, -1:, 1::2]
LEAST_SCALE = 1e-3  # of an array, by which the values near zero in it are judged


@attrs.frozen
class Finding:
    """One check of one component. It passed if there is no `problem`."""

    kind: str
    name: str
    check: str
    problem: str | None = None

    def __str__(self) -> str:
        outcome = f"{self.problem}. Fix: {FIXES[self.check]}" if self.problem else "passes"
        return f"{self.kind} {self.name}, {self.check}: {outcome}"


def check(names: Sequence[str] = (), config: Config | None = None) -> Iterator[Finding]:
    """Runs the conformance checks on the components with these names, or else on all."""
    materials = Materials(config or Config())
    components = materials.config.registry.all()
    known_names = {component.name for component in components}
    for name in names:
        if name not in known_names:
            raise JamscopeError(
                f"no component is called {name}: install your plugin, or load it with "
                f"--plugin FILE; {suggest(name, known_names)}"
            )
    for component in components:
        if names:
            is_wanted = component.name in names
        elif component.kind == "backend":  # it may be an extra that is not installed
            is_wanted = bool(materials.backends_for([component.name]))
        else:
            is_wanted = True
        if is_wanted:
            yield from _findings(component.cls, component.kind, materials)


def assert_conforms(cls: type, kind: str, config: Config | None = None) -> None:
    """Fails a pytest test unless the plugin's class passes the conformance checks.

    `kind` is such as "generator" or "tracker". The class need not be installed.
    """
    if kind not in KINDS:
        raise JamscopeError(f"{kind} is no kind of component; {suggest(kind, KINDS)}")
    KINDS[kind].add_defaults(cls)
    findings = _findings(cls, kind, Materials(config or Config()))
    if failures := [str(finding) for finding in findings if finding.problem]:
        raise AssertionError("\n".join(failures))


def _findings(cls: Any, kind: str, materials: Materials) -> Iterator[Finding]:
    name = cls.name if is_component(cls) else cls.__name__
    # Nothing else can be checked of what cannot be built, or cannot be run.
    problem = _outcome(lambda: _form_fault(cls, kind))
    yield Finding(kind, name, "form", problem)
    if problem:
        return
    try:
        subject = SUBJECTS[kind](cls(), materials)
        outputs = subject.run(subject.inputs(), Variant())
        problem = subject.fault(outputs)
    except Exception as error:  # a plugin can fail in any way
        problem = _raised(error)
    yield Finding(kind, name, "shapes", problem)
    if problem:
        return
    for check_name, further in _Comparisons(subject, outputs, materials).checks().items():
        yield Finding(kind, name, check_name, _outcome(further))


def _outcome(check: Check) -> str | None:
    try:
        return check()
    except Exception as error:  # a plugin can fail in any way
        return _raised(error)


def _raised(error: Exception) -> str:
    return describe(error) if isinstance(error, JamscopeError) else f"it raised {describe(error)}"


def _form_fault(cls: Any, kind: str) -> str | None:
    if not (is_component(cls) and cls.__doc__):
        return "it lacks attrs, a name or a docstring"
    if lacking := KINDS[kind].lacking(cls):
        return f"it has no method {lacking[0]}"
    instance = cls()
    if cls.__setattr__ is object.__setattr__ or not isinstance(instance, Hashable):
        return "it is not frozen"
    saved = json.dumps(settings_of(instance))
    problems = Problems()
    if structure(cls, json.loads(saved), "the setting", problems) != instance:
        return problems[0] if problems else "its settings change when they are saved and read"
    cloudpickle.dumps(instance)  # as it is sent to workers
    return None


@attrs.frozen
class _Comparisons:
    """Checks that run the subject in another way, and compare with its `plain` outputs."""

    subject: Subject
    plain: Outputs
    materials: Materials

    def checks(self) -> dict[str, Check]:
        checks: dict[str, Check] = {"seed": self._seed, "inputs": self._inputs}
        if self.subject.batched:
            checks["batch"] = self._batch
        if self.subject.learns:
            checks["storage"] = self._storage
        checks |= self.subject.own_checks
        if self.subject.backends is not None:
            checks["backends"] = self._backends
        return checks

    def _seed(self) -> str | None:
        return self._compare(Variant(), SAME_RUN, "two runs on the same input and seed differ")

    def _inputs(self) -> str | None:
        used = self.subject.inputs()
        self.subject.run(used, Variant())
        for after, before in zip(arrays_in(used), arrays_in(self.subject.inputs()), strict=True):
            if not np.array_equal(after, before, equal_nan=True):
                return "it changed its input"
        return None

    def _batch(self) -> str | None:
        problem = "an example's result depends on the others"
        variants = (Variant(rows=rows) for rows in OTHER_BATCHES)
        return first_fault(self._compare(variant, OTHER_BATCH, problem) for variant in variants)

    def _storage(self) -> str | None:
        problem = "its result changes once it is saved and loaded"
        return self._compare(Variant(stored=True), SAME_RUN, problem)

    def _backends(self) -> str | None:
        for backend in self.materials.backends_for(self.subject.backends or ()):
            problem = f"its result is another on {backend.name}"
            if self._compare(Variant(backend=backend), OTHER_BACKEND, problem):
                return problem
        return None

    def _compare(self, variant: Variant, tolerance: float, problem: str) -> str | None:
        outputs = self.subject.run(self.subject.inputs(), variant)
        for plain, other in zip(self.plain, outputs, strict=True):
            if not _are_close(np.asarray(plain)[variant.rows], np.asarray(other), tolerance):
                return problem
        return None


def _are_close(one: np.ndarray, other: np.ndarray, tolerance: float) -> bool:
    if one.shape != other.shape or one.dtype.kind not in "fc" or not one.size:
        return np.array_equal(one, other)
    magnitudes = np.nan_to_num(np.abs(one)).astype(float)
    scale = max(float(magnitudes.std()), LEAST_SCALE)
    return np.allclose(one, other, rtol=tolerance, atol=tolerance * scale, equal_nan=True)
