"""The paper's tables and figures, and our own comparisons, each as a section of Markdown."""

from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import attrs
import numpy as np
import scipy.stats
from sklearn.metrics import roc_auc_score

import jamscope
from benchmarks.markdown import percent, spread, table
from benchmarks.open_set import held_out, peers
from benchmarks.open_set.networks import JNRS_DB, KNOWN, PENALTY, PER_JNR, SUMS, table_2, transfer
from benchmarks.shared import CONFIG, spread_over
from jamscope import pictures
from jamscope.report.evaluation import draw_confusion
from jamscope_plugins.deciders import Closed, Confidence, OpenMax

OURS = attrs.evolve(CONFIG.pipeline("radar").decider, false_reject=0.01)
METHODS = {"confidence": Confidence(search="genetic"), "openmax": OpenMax(), f"{OURS.name} (ours)": OURS}
# Accuracy, mean precision, mean recall and mean F, from the paper's Tables 3 and 4.
PUBLISHED = {
    ("confidence", "none"): (88.65, 87.36, 89.71, 88.43),
    ("confidence", "l1"): (89.72, 89.32, 89.77, 89.68),
    ("confidence", "l2"): (90.46, 90.22, 90.41, 90.33),
    ("openmax", "none"): (88.36, 87.53, 89.91, 88.92),
    ("openmax", "l1"): (90.33, 89.34, 90.48, 90.12),
    ("openmax", "l2"): (91.10, 93.35, 91.10, 91.38),
}
FIGURES = ("accuracy", "precision", "recall", "f_score")


def figures(runs, decider, keys, **which):
    results = [run.evaluate(decider, **which).as_dict() for run in runs]
    return [percent([each[key] for each in results]) for key in keys]


@attrs.frozen
class Experiments:
    seeds: list
    slow: list
    out: Path
    workers: jamscope.Workers
    _made: dict = attrs.field(factory=dict)

    def page(self):
        sections = [
            self.tables_3_and_4,
            self.confusion,
            self.more_unknown_types,
            self.jnr,
            self.thresholds,
            self.false_rejects,
            self.against_peers,
            self.choice_of_default,
        ]
        opening = (
            "# The open-set paper: results\n\n"
            "`python -m benchmarks.open_set` writes this page; [the method](README.md) explains it. "
            f"Figures are percentages: the mean of {len(self.seeds)} seeds ± the half-width of its 95% t interval. "
            "Unless a section says otherwise, a seed has 100 test examples of each of 11 types, the network is the "
            f"transferred one with L2, and `{OURS.name}` has `false_reject` 1%."
        )
        return "\n\n".join([opening, *(part for section in sections for part in section())]) + "\n"

    def runs(self, regularisation="l2"):
        return list(self.seeded(regularisation).values())

    def seeded(self, regularisation="l2", withheld=0, sweep=False):
        """One for each seed, without so many of the known types."""
        if (key := (regularisation, withheld, sweep)) not in self._made:
            runs = [partial(transfer, s, regularisation, _withheld(s)[:withheld], sweep=sweep) for s in self.seeds]
            self._made[key] = dict(zip(self.seeds, spread_over(self.workers, runs), strict=True))
        return self._made[key]

    def slow_runs(self):
        if "slow" not in self._made:
            runs = [partial(table_2, self.seeds[0], each) for each in self.slow]
            self._made["slow"] = dict(zip(self.slow, spread_over(self.workers, runs), strict=True))
        return self._made["slow"]

    def tables_3_and_4(self):
        def rows(runs_for, regularisations):
            for name, decider in METHODS.items():
                for each in regularisations:
                    theirs = " / ".join(f"{value:.2f}" for value in PUBLISHED.get((name, each), ()))
                    yield [name, each, *figures(runs_for(each), decider, FIGURES), theirs]

        headings = ["decider", "regularisation", "accuracy", "precision", "recall", "F", "the paper's four"]
        yield "## Tables 3 and 4: regularisation\n\nTransfer from ImageNet:"
        yield table(headings, list(rows(self.runs, PENALTY)))
        if self.slow:
            yield "The network of Table 2, from scratch. One seed, so an accuracy of 90 is good to ±1.8:"
            yield table(headings, list(rows(lambda each: [self.slow_runs()[each]], self.slow)))

    def confusion(self):
        methods = {"closed": Closed(), **METHODS}
        theirs = {"closed": "89.63 / 0", "confidence": "88.5 / 80.33", "openmax": "92.13 / 89.67"}
        totals, rows = {}, []
        for name, decider in methods.items():
            total = totals[name] = defaultdict(Counter)
            for run in self.runs():
                for truth, row in run.evaluate(decider).confusion().items():
                    total[truth].update({label: count for label, count in row.items() if label != jamscope.CLEAR})
            shares = figures(self.runs(), decider, ("known_accuracy", "unknown_rejected"))
            rows.append([name, *shares, theirs.get(name, "")])
        yield "## Figures 15 to 17: confusion"
        yield table(["decider", "known types right", "sums called unknown", "the paper's two"], rows)
        with pictures.figure(12, 9.5) as figure:
            for axes, (name, total) in zip(figure.subplots(2, 2).flat, totals.items(), strict=True):
                draw_confusion(axes, total)
                axes.set_title(name)
            yield self._save(figure, "confusion", "Confusion matrices, summed over the seeds")

    def more_unknown_types(self):
        withheld = {seed: _withheld(seed) for seed in self.seeds}

        def accuracy(decider, seed, count):
            run = self.seeded(withheld=max(count - 3, 0))[seed]
            return run.evaluate(decider, types=KNOWN + SUMS[:count]).shares()["accuracy"].value

        yield "## Figure 18: one to five unknown types"
        yield (
            "The first three are the sums. The fourth and fifth are withheld from training, at random for each seed: "
            f"{'; '.join(' and '.join(f'`{name}`' for name in pair) for pair in withheld.values())}."
        )
        yield from self._curves("unknown-types", "unknown types", range(1, 6), accuracy, {5: 85})

    def jnr(self):
        def accuracy(decider, seed, jnr):
            return self.seeded(sweep=True)[seed].evaluate(decider, jnr).shares()["accuracy"].value

        yield f"## Figure 19: JNR\n\nTrained at −5 to 10 dB; {PER_JNR} examples of each type for each JNR and seed."
        yield from self._curves("jnr", "JNR (dB)", JNRS_DB, accuracy, {0: 60, 8: 90, 10: 90, 12: 90, 14: 90})

    def thresholds(self):
        """Is a gap to the paper the threshold's fault, or the score's?"""
        methods = {
            **METHODS,
            'confidence, `carry = "value"`': Confidence(carry="value"),
            'openmax, `revise = "all"`': OpenMax(revise="all"),
        }
        networks = {"transfer": self.runs()}
        if "l2" in self.slow:
            networks["Table 2"] = [self.slow_runs()["l2"]]
        rows = []
        for network, runs in networks.items():
            for name, decider in methods.items():
                best = percent([_best_accuracy(run, decider) for run in runs])
                rows.append([network, name, *figures(runs, decider, ("accuracy", "auroc")), best])
        yield "## The threshold or the score?"
        yield "The last column cheats: it is the accuracy at the best threshold for the test examples themselves."
        yield table(["network", "decider", "accuracy", "AUROC", "no threshold does better than"], rows)

    def false_rejects(self):
        rows = []
        for rate in (0.01, 0.05, 0.1):
            decider, held = attrs.evolve(OURS, false_reject=rate), len(self.runs()[0].calibration)
            shares = [run.evaluate(decider).shares()["known_rejected"] for run in self.runs()]
            rank = int(rate * (held + 1))
            low, high = scipy.stats.betabinom(shares[0].count, rank, held + 1 - rank).interval(0.95)
            rows.append([f"{rate:.0%}", ", ".join(str(each.hits) for each in shares), f"{low:.0f} to {high:.0f}"])
        yield f"## Does `false_reject` hold?\n\nOf {shares[0].count} known examples, with {held} to calibrate on."
        yield table(["`false_reject`", "rejected, by seed", "95% beta-binomial interval"], rows)

    def against_peers(self):
        found = defaultdict(lambda: defaultdict(list))
        for seed in self.seeds:
            for column, run in (("sums", self.seeded()[seed]), ("five", self.seeded(withheld=2)[seed])):
                tested, truth = run.tests["test"]
                scores = {f"pytorch-ood {name}": each for name, each in peers.scores(run.fitting, tested).items()}
                for name, each in {f"{OURS.name} (ours)": run.evaluate(OURS).scores, **scores}.items():
                    found[name][column].append(roc_auc_score(~np.isin(truth, run.labels), each))
        rows = [[name, *(f"{100 * np.mean(each):.2f}" for each in row.values())] for name, row in found.items()]
        yield "## AUROC beside pytorch-ood\n\nThe same embeddings and logits; its detectors keep their defaults."
        yield "Its plain Mahalanobis has no shrinkage, and fails with fewer examples than the embedding has values."
        yield table(["detector", "three sums", "five unknown types"], rows)
        if len(rows) == 1:
            yield "pytorch-ood is not installed: `pip install --no-deps pytorch-ood` adds its rows."

    def choice_of_default(self):
        radar = jamscope.load("radar", CONFIG)
        columns = [held_out.in_turn(self.runs()), held_out.in_turn([radar])]
        rows = [[name, *(f"{100 * value:.1f}" for each in columns for value in each[name])] for name in columns[0]]
        yield "## Choosing the default: each known type held out in turn"
        yield (
            "No test example and no sum is used. A shallow head is fitted again without the type, on the stored "
            "activations; the type's examples should then be rejected, at `false_reject` 2% where there is one. "
            "`radar`'s network did learn the type, which flatters every decider alike."
        )
        yield table(["decider", "`paper`: AUROC", "rejected", "`radar`: AUROC", "rejected"], rows)

    def _curves(self, name, title, steps, accuracy, theirs):
        curves = {
            label: [[accuracy(decider, seed, step) for seed in self.seeds] for step in steps]
            for label, decider in METHODS.items()
        }
        rows = [[label, *map(percent, values)] for label, values in curves.items()]
        rows.append(["the paper", *(f"about {theirs[step]}" if step in theirs else "" for step in steps)])
        yield table([title, *steps], rows)
        with pictures.figure(7, 3.4) as figure:
            axes = figure.subplots()
            for label, values in curves.items():
                axes.errorbar(steps, *(100 * np.array([spread(each) for each in values]).T), capsize=3, label=label)
            axes.plot(list(theirs), list(theirs.values()), "k*", markersize=9, label="the paper, as its text gives it")
            axes.set(xlabel=title, ylabel="accuracy (%)", xticks=steps, ylim=(40, 102))
            axes.legend(frameon=False, loc="lower right", ncols=2)
            yield self._save(figure, name, f"Accuracy against {title}")

    def _save(self, figure, name, caption):
        figure.savefig(self.out / f"{name}.png", dpi=100)
        return f"![{caption}]({name}.png)"


def _withheld(seed):
    return np.random.default_rng(seed).permutation(KNOWN)[:2].tolist()


def _best_accuracy(run, decider):
    result, closed = run.evaluate(decider), run.evaluate(Closed())
    rejected = result.scores >= np.append(result.scores, np.inf)[:, None]
    return np.where(rejected, ~result.known, closed.given == closed.truth).mean(axis=1).max()
