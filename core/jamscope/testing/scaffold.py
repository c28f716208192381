"""A new plugin package, with a component that works and a test that passes."""

import importlib.util
import keyword
import os
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from jamscope.config.config import Config
from jamscope.contracts.kinds import KINDS
from jamscope.io.writing import creating, staging
from jamscope.types.errors import JamscopeError, suggest
from jamscope.types.labels import CLEAR, UNKNOWN

NAME_PATTERN = r"[a-z][a-z0-9]*(_[a-z0-9]+)*"


def new_plugin(
    name: str, kind: str = "generator", parent: str | Path = ".", config: Config | None = None
) -> Path:
    """Starts a plugin's package in the new folder `parent`/`name`, and returns that."""
    component = name.replace("-", "_").lower()
    if kind not in KINDS:
        raise JamscopeError(f"--kind cannot be {kind}; {suggest(kind, KINDS)}")
    if not re.fullmatch(NAME_PATTERN, component):
        raise JamscopeError(
            f"{name!r} cannot name a plugin: use letters, digits and _, such as my_jammer"
        )
    title = component.title().replace("_", "")
    module = f"jamscope_{component}"
    is_taken = (
        component in (CLEAR, UNKNOWN)
        or keyword.iskeyword(title)
        or importlib.util.find_spec(module)
        or (config or Config()).registry.has(kind, component)
    )
    if is_taken:
        raise JamscopeError(f"the name {component} is taken: choose another")
    folder = Path(parent, name)
    if os.path.lexists(folder):
        raise JamscopeError(f"{folder} exists already: choose another name, or remove it")
    paths = {
        "pyproject": "pyproject.toml",
        "readme": "README.md",
        kind: f"{module}.py",
        "test": f"tests/test_{component}.py",
    }
    templates = files("jamscope.testing") / "templates"
    with staging(folder) as draft:
        for template_name, path in paths.items():
            template = Template((templates / f"{template_name}.txt").read_text("utf-8"))
            text = template.substitute(name=component, title=title, module=module, kind=kind)
            with creating(draft / path) as file:
                file.write(text.encode())
    return folder
