"""A new plugin package, with a component that works and a test that passes."""

import importlib.util
import keyword
import re
from importlib.resources import files
from pathlib import Path
from string import Template

from jamscope.config.config import Config
from jamscope.config.pipeline import CLEAR, UNKNOWN
from jamscope.errors import JamscopeError, suggest

KINDS = ("generator", "decider")


def new_plugin(name: str, kind: str = "generator", parent: str | Path = ".", config: Config | None = None) -> Path:
    """Writes the package in the new folder `parent`/`name`, and returns that."""
    folder, word = Path(parent, name), name.replace("-", "_").lower()
    if kind not in KINDS:
        raise JamscopeError(f"--kind cannot be {kind}; {suggest(kind, KINDS)}")
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", word):
        raise JamscopeError(f"{name!r} cannot name a plugin: use letters, digits and _, such as my_jammer")
    title, module = word.title().replace("_", ""), f"jamscope_{word}"
    reserved = word in (CLEAR, UNKNOWN) or keyword.iskeyword(title) or importlib.util.find_spec(module)
    if reserved or (config or Config()).registry.has(kind, word):
        raise JamscopeError(f"the name {word} is taken: choose another")
    if folder.exists():
        raise JamscopeError(f"{folder} exists already: choose another name, or remove it")
    (folder / "tests").mkdir(parents=True)
    wanted = {
        "pyproject": "pyproject.toml",
        "readme": "README.md",
        kind: f"{module}.py",
        "test": f"tests/test_{word}.py",
    }
    for template, path in wanted.items():
        text = Template((files("jamscope.kit") / "templates" / f"{template}.txt").read_text("utf-8"))
        (folder / path).write_text(text.substitute(name=word, title=title, module=module, kind=kind), "utf-8")
    return folder
