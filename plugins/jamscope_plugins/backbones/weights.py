"""The flat dictionary in which a backbone stores its arrays, and how two networks share one."""

from typing import NamedTuple

from jamscope.plugin import Arrays

LOGITS = "logits."  # a target's output layer is named by this and then the target

ClassCounts = dict[str, int]  # the number of classes of each target


class SplitWeights(NamedTuple):
    """The arrays whose names had a prefix, now without it, and all the others."""

    prefixed: Arrays
    others: Arrays


def add_prefix(prefix: str, weights: Arrays) -> Arrays:
    return {prefix + name: array for name, array in weights.items()}


def split_by_prefix(prefix: str, weights: Arrays) -> SplitWeights:
    prefixed = {}
    others = {}
    for name, array in weights.items():
        if name.startswith(prefix):
            prefixed[name.removeprefix(prefix)] = array
        else:
            others[name] = array
    return SplitWeights(prefixed, others)


def count_classes(weights: Arrays) -> ClassCounts:
    """How many logits each target has, which is the number of rows in its output kernel."""
    class_counts = {}
    for name, array in weights.items():
        if name.startswith(LOGITS) and name.endswith(".kernel"):
            target = name.removeprefix(LOGITS).removesuffix(".kernel")
            class_counts[target] = len(array)
    return class_counts
