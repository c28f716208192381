"""The flat dictionary in which a backbone stores its arrays."""

from jamscope.plugin import Arrays

LOGITS = "logits."  # a target's output layer is named by this and then the target

ClassCounts = dict[str, int]  # the number of classes of each target


def count_classes(weights: Arrays) -> ClassCounts:
    """How many logits each target has, which is the number of rows in its output kernel."""
    class_counts = {}
    for name, array in weights.items():
        if name.startswith(LOGITS) and name.endswith(".kernel"):
            target = name.removeprefix(LOGITS).removesuffix(".kernel")
            class_counts[target] = len(array)
    return class_counts
