"""Our own experiments on the paper's data. Each function gives the paragraphs of one section."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs
import numpy as np
import scipy.stats
from sklearn.metrics import roc_auc_score

import jamscope
from benchmarks.markdown import percent, table
from benchmarks.open_set import held_out, peers
from benchmarks.open_set.networks import Run
from benchmarks.open_set.study import (
    AS_PRINTED,
    CONFIDENCE,
    DECIDERS,
    MOST_WITHHELD,
    OUR_TITLE,
    OURS,
    Study,
    metric_cells,
)
from benchmarks.shared import CONFIG
from jamscope.plugin import Decider
from jamscope_plugins.deciders import Confidence, Mahalanobis, OpenMax

# Other readings of the paper, where it is unclear or our defaults depart from it.
OTHER_READINGS = {
    "confidence, its defaults": Confidence(),
    "confidence, `known_weight = 1`": attrs.evolve(CONFIDENCE, known_weight=1),
    'confidence, `carry = "value"`': attrs.evolve(CONFIDENCE, carry="value"),
    "openmax, its defaults": OpenMax(),
    **AS_PRINTED,
    "mahalanobis, its defaults": Mahalanobis(),
}
FALSE_REJECT_RATES = (0.01, 0.05, 0.1)


def threshold_or_score(study: Study) -> Iterator[str]:
    """Is a gap to the paper the threshold's fault, or the score's?"""
    runs_by_network = {"transfer": study.transferred()}
    if "l2" in study.from_scratch:
        runs_by_network["Table 2"] = [study.from_scratch["l2"]]
    rows = []
    for network, runs in runs_by_network.items():
        for title, decider in (DECIDERS | OTHER_READINGS).items():
            cells = metric_cells(runs, decider, ("accuracy", "auroc"))
            best = percent([_best_accuracy(run, decider) for run in runs])
            rows.append([network, title, *cells, best, _by_seed(runs, decider)])
    yield "## The threshold or the score?"
    yield (
        "The bound cheats: it is the accuracy at the best threshold "
        "for the test examples themselves."
    )
    yield table(["network", "decider", "accuracy", "AUROC", "bound", "accuracy by seed"], rows)


def false_rejects(study: Study) -> Iterator[str]:
    """Counts the known examples that are rejected, beside what chance allows.

    The threshold is the k-th highest of n calibration scores. The share of known examples over it
    is then the k-th lowest of n uniform values, which is Beta(k, n + 1 − k). So the number of
    rejections in a test set is beta-binomial.
    """
    runs = study.transferred()
    calibration_count = len(runs[0].calibration)
    rows = []
    for rate in FALSE_REJECT_RATES:
        decider = attrs.evolve(OURS, false_reject=rate)
        rejected = [run.evaluate(decider).shares()["known_rejected"] for run in runs]
        test_count = rejected[0].count
        rank = int(rate * (calibration_count + 1))
        expected = scipy.stats.betabinom(test_count, rank, calibration_count + 1 - rank)
        low, high = expected.interval(0.95)
        by_seed = ", ".join(str(share.hits) for share in rejected)
        rows.append([f"{rate:.0%}", by_seed, f"{low:.0f} to {high:.0f}"])
    yield "## Does `false_reject` hold?"
    yield f"Of {test_count} known examples, with {calibration_count} to calibrate on."
    yield table(["`false_reject`", "rejected, by seed", "95% beta-binomial interval"], rows)


def against_peers(study: Study) -> Iterator[str]:
    of_sums = _mean_aurocs(study.transferred())
    of_five = _mean_aurocs(study.transferred(withheld=MOST_WITHHELD))
    rows = [[name, f"{100 * of_sums[name]:.2f}", f"{100 * of_five[name]:.2f}"] for name in of_sums]
    yield "## AUROC beside pytorch-ood"
    yield "The same embeddings and logits; its detectors keep their defaults."
    yield (
        "Its plain Mahalanobis has no shrinkage, "
        "and fails with fewer examples than the embedding has values."
    )
    yield table(["detector", "three sums", "five unknown types"], rows)


def choice_of_default(study: Study) -> Iterator[str]:
    on_paper = held_out.in_turn(study.transferred())
    on_radar = held_out.in_turn([jamscope.load("radar", CONFIG)])
    rows = []
    for name in on_paper:
        shares = [*on_paper[name], *on_radar[name]]
        rows.append([name, *(f"{100 * share:.1f}" for share in shares)])
    yield "## Choosing the default: each known type held out in turn"
    yield (
        "No test example and no sum is used. A shallow head is fitted again without the type, "
        "on the stored activations; the type's examples should then be rejected, "
        "at `false_reject` 2% where there is one. "
        "`radar`'s network did learn the type, which flatters every decider alike."
    )
    yield table(["decider", "`paper`: AUROC", "rejected", "`radar`: AUROC", "rejected"], rows)


def _by_seed(runs: Sequence[Run], decider: Decider) -> str:
    accuracies = [run.evaluate(decider).shares()["accuracy"].value for run in runs]
    return ", ".join(percent([accuracy]) for accuracy in accuracies)


def _best_accuracy(run: Run, decider: Decider) -> float:
    """Tries each test example's score as the threshold, and one that rejects nothing."""
    evaluation = run.evaluate(decider)
    thresholds = np.append(evaluation.scores, np.inf)
    is_rejected = evaluation.scores >= thresholds[:, None]  # (thresholds, examples)
    is_right = np.where(is_rejected, ~evaluation.known, evaluation.nearest == evaluation.truth)
    return is_right.mean(axis=1).max()


def _mean_aurocs(runs: Sequence[Run]) -> dict[str, float]:
    """For our decider and each of pytorch-ood's detectors, by title."""
    aurocs = defaultdict(list)
    for run in runs:
        evaluation = run.evaluate(OURS)
        scores_by_title = {OUR_TITLE: evaluation.scores}
        for name, scores in peers.scores(run.fitting, run.tests["test"].activations).items():
            scores_by_title[f"pytorch-ood {name}"] = scores
        for title, scores in scores_by_title.items():
            aurocs[title].append(roc_auc_score(~evaluation.known, scores))
    return {title: np.mean(by_seed) for title, by_seed in aurocs.items()}
