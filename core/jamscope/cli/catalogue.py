"""`plugins` and `init`."""

import logging

import jamscope
from jamscope.cli.options import ConfigFile, Force, Json, Plugins
from jamscope.cli.terminal import print_json, print_table

log = logging.getLogger(__name__)


def plugins(json: Json = False, config: ConfigFile = None, plugin: Plugins = None) -> None:
    """List every component. --json adds its settings, with their defaults."""
    components = [each.describe() for each in jamscope.Config(config, plugin or ()).registry.all()]
    if json:
        for each in components:
            print_json(each)
    else:
        headings = ["kind", "name", "source", "help"]
        print_table(headings, ([each[key] for key in headings] for each in components))


def init(force: Force = False, config: ConfigFile = None, plugin: Plugins = None) -> None:
    """Write the shipped engine.toml here, to edit."""
    log.info("wrote %s", jamscope.init(force=force))
