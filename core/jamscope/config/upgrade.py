"""Pipelines as earlier releases wrote them, in engine.toml or in a model, read in today's terms."""

from typing import Any

import attrs

DEFAULT_TRACKERS = ["runs", "noise_floor"]  # for a pipeline that names none
FORMER_INSPECTOR = "presence"  # it is a detector now
RENAMED_SETTINGS = {"doubt": "label_noise"}


def move_detector(table: dict[str, Any]) -> dict[str, Any]:
    """A table with no `detector` may name `presence` among its inspectors instead.

    If it sets `before` without it, the pipeline has no detector.
    """
    if "detector" in table:
        return table
    upgraded = dict(table)
    if "before" in table:
        upgraded["detector"] = False
    for stage in ("before", "after"):
        entries = table.get(stage)
        if not isinstance(entries, list):
            continue
        upgraded[stage] = []
        for entry in entries:
            name = entry.get("use") if isinstance(entry, dict) else entry
            if name == FORMER_INSPECTOR:
                upgraded["detector"] = entry
            else:
                upgraded[stage].append(entry)
    return upgraded


def rename_settings(cls: type, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings, under the names that the component's class has for them."""
    fields = attrs.fields_dict(cls)
    renamed = dict(settings)
    for old, new in RENAMED_SETTINGS.items():
        if old in settings and old not in fields and new in fields and new not in settings:
            renamed[new] = renamed.pop(old)
    return renamed
