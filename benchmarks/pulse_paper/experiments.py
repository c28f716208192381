"""The paper's tables, each as a section of Markdown."""

from functools import partial

import attrs
import scipy.stats

from benchmarks.markdown import percent, table
from benchmarks.pulse_paper import runs
from benchmarks.shared import CONFIG, spread_over
from jamscope import Workers
from jamscope_plugins.transforms import ACF, MFCC, Sequence, Statistics

# Our Table 1, in the paper's order. The first value of each is where the search starts.
SEARCH = {
    "optimiser": ["adam", "sgd", "rmsprop", "adagrad"],
    "batch": [200, 100, 400],
    "dropout": [0.0, 0.2, 0.5],
    "widths": [(200,), (200, 200), (200, 200, 200)],
    "dense": [(), (400,), (400, 400)],
    "decay": [1.0, 0.9, 0.7],
    "inputs": [5, 3],
}
CHOSEN_BY_THE_PAPER = {"optimiser": "adam", "batch": 200, "widths": (200, 200), "dense": (400,), "inputs": 3}
FEATURES = {
    "F1": (Statistics(),),
    "F2": (Statistics(), ACF()),
    "F3": (Statistics(), MFCC()),
    "F4": (Statistics(), ACF(), MFCC()),
}
# Our Table 3.
STRUCTURES = [("tanh", 2), ("relu", 2), ("tanh", 4), ("relu", 4)]
PUBLISHED = {"`paper_lstm`": "99.36 / 93.53", "`paper_mlp`": "98.46 / 92.45"}
KEYS = ("seen_types_accuracy", "unseen_types_accuracy")


@attrs.frozen
class Experiments:
    types: int
    lists: int
    splits: int
    workers: Workers

    def page(self):
        opening = (
            "# The pulse-list paper: results\n\n"
            f"`python -m benchmarks.pulse_paper --types {self.types} --lists {self.lists}` writes this page; "
            f"[the method](README.md) explains it. That is {self.types * self.lists:,} simulated lists of 128 pulses, "
            "where the paper has 6,870,000 of its own. Figures are percentages."
        )
        return "\n\n".join([opening, *self.search(), *self.table_4(), *self.tables_5_and_6()]) + "\n"

    def pipeline(self, name, types=None, **scenario):
        whole, types = CONFIG.pipeline(name), types or self.types
        fit, test = round(0.1 * self.lists), round(0.2 * self.lists)
        size = {"types": types, "unseen": round(types * 223 / 2258), "train": self.lists - fit - test}
        sized = attrs.evolve(whole.scenario, **size, fit=fit, test=test, train_pulses=None, **scenario)
        return attrs.evolve(whole, scenario=sized, backbone=attrs.evolve(whole.backbone, min_steps=0))

    def search(self):
        small = self.pipeline("paper_lstm", types := round(self.types * 640 / 2258), population=1)

        def validated(inputs, **settings):
            changes = {"transforms": (Sequence(inputs),), "backbone": attrs.evolve(small.backbone, **settings)}
            return partial(runs.network, attrs.evolve(small, **changes), 0, tested=False)

        best, rows = {name: values[0] for name, values in SEARCH.items()}, []
        for step, (name, values) in enumerate(SEARCH.items(), 1):
            results = spread_over(self.workers, [validated(**best | {name: value}) for value in values])
            found = {value: each["validation"] for value, each in zip(values, results, strict=True)}
            best[name] = max(found, key=found.get)
            tried = "; ".join(f"{_shown(value)}: {percent([share])}" for value, share in found.items())
            rows.append(
                [step, f"`{name}`", tried, _shown(best[name]), _shown(CHOSEN_BY_THE_PAPER.get(name, "not given"))]
            )
        count = (types - small.scenario.unseen) * small.scenario.fit
        yield "## Section 4.1: one setting at a time"
        yield f"On {types} other types, by accuracy on {count:,} validation lists. A tie keeps the earlier value."
        yield table(["step", "setting", "values and accuracies", "best here", "the paper's"], rows)

    def table_4(self):
        whole, rows = self.pipeline("paper_mlp"), []
        for number, (activation, depth) in enumerate(STRUCTURES, 1):
            backbone = attrs.evolve(whole.backbone, activation=activation, widths=(200,) * depth)
            variants = [attrs.evolve(whole, backbone=backbone, transforms=each) for each in FEATURES.values()]
            found = spread_over(self.workers, [partial(runs.network, each, 0, tested=False) for each in variants])
            cells = [f"{percent([each['training']])} / {percent([each['validation']])}" for each in found]
            rows.append([f"{number}: {depth}×200, {activation}", *cells])
        seen = self.types - whole.scenario.unseen
        yield "## Table 4: features and structures"
        yield (
            f"Accuracy on {seen * whole.scenario.train:,} training / {seen * whole.scenario.fit:,} validation lists, "
            "at the best epoch. The paper chose model 4 on F3."
        )
        yield table(["model", *FEATURES], rows)

    def tables_5_and_6(self):
        splits = spread_over(self.workers, [partial(self._split, division) for division in range(self.splits)])
        methods = {name: [each[name] for each in splits] for name in splits[0]}

        def column(name, key):
            return [each[key] for each in methods[name]]

        rows = [[name, *(percent(column(name, key), 2) for key in KEYS), PUBLISHED.get(name, "")] for name in methods]
        rows.append(["the ceiling", "", percent(column("`pulses`", "unseen_types_ceiling"), 2), ""])
        sized = self.pipeline("paper_mlp").scenario
        yield f"## Table 5: {self.splits} random splits"
        yield (
            "The mean ± the half-width of its 95% t interval. "
            f"A split has {(self.types - sized.unseen) * sized.test:,} "
            f"test lists of known types, and {sized.unseen * sized.test:,} of {sized.unseen} unseen types."
        )
        yield table(["method", "known types", "unseen types", "the paper's two"], rows)

        pairs = [("`paper_lstm`", "`paper_mlp`"), ("`pulses`", "`paper_lstm`"), ("`pulses`", "`paper_mlp`")]
        tests = [
            [
                f"{a} against {b}",
                *(f"{scipy.stats.ttest_rel(column(a, key), column(b, key)).pvalue:.2g}" for key in KEYS),
            ]
            for a, b in pairs
        ]
        yield "The paired t-test's p. For the first row, the paper has 6.12e-05 and 0.215."
        yield table(["pair", "known types", "unseen types"], tests)

        timed = ("`paper_lstm`", "`paper_mlp`", "`pulses`")
        seconds = {name: [min(column(name, key)) for key in ("features_s", "training_s")] for name in timed}
        base = sum(seconds["`paper_mlp`"])
        times = [[name, *(f"{each:.1f}" for each in both), f"{sum(both) / base:.1f}"] for name, both in seconds.items()]
        yield "## Table 6: training time"
        yield "Seconds, in the fastest split. The paper's LSTM, on a GPU, took 1.42 times as long as its MLP."
        yield table(["method", "simulation and features", "training", "both, against `paper_mlp`"], times)

    def _split(self, division):
        def sized(name, **scenario):
            return self.pipeline(name, division=division, **scenario)

        pipelines = {
            "`paper_lstm`": sized("paper_lstm"),
            "`paper_mlp`": sized("paper_mlp"),
            "`pulses`": sized("pulses", copies=2),
            "`pulses`, `support = 0`": sized("pulses", copies=2, support=0),
        }
        found = {name: runs.network(each, division) for name, each in pipelines.items()}
        return found | runs.baselines(attrs.evolve(sized("paper_mlp"), transforms=FEATURES["F4"]), division)


def _shown(value):
    """Layers as their number."""
    return len(value) if isinstance(value, tuple) else value
