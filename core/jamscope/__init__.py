"""jamscope tells what is jamming a receiver, and says "unknown" when it has not seen the like.

These are the names that the docs show. `jamscope.plugin` has the rest that a plugin may need.
"""

from jamscope import plugin
from jamscope.config.config import Config
from jamscope.contracts.batch import Batch
from jamscope.contracts.hookspecs import hookimpl
from jamscope.contracts.settings import setting
from jamscope.engine.recognizer import Recognizer
from jamscope.engine.scan import Listener, Scan
from jamscope.model.calibration import Calibrated
from jamscope.model.model import Model
from jamscope.model.store import load, save
from jamscope.outputs.annotations import Annotator
from jamscope.outputs.bench_table import write_scores
from jamscope.outputs.event_table import EventTable
from jamscope.outputs.report import write_report
from jamscope.outputs.scan_outputs import ScanOutputs
from jamscope.outputs.site.lines import MonitorLines
from jamscope.outputs.site.page import MonitorPage
from jamscope.outputs.site.report import report_site
from jamscope.parallel.workers import Workers
from jamscope.site.normal import mark_normal
from jamscope.site.store import Store
from jamscope.testing.conformance import assert_conforms, check
from jamscope.testing.preview import preview
from jamscope.testing.scaffold import new_plugin
from jamscope.types.activations import Activations, Decision
from jamscope.types.arrays import Arrays
from jamscope.types.errors import JamscopeError, Unfit
from jamscope.types.event import Event
from jamscope.types.labels import CLEAR, UNKNOWN
from jamscope.types.read_options import ReadOptions
from jamscope.types.scene import Scene
from jamscope.types.signal import Detection, Signal
from jamscope.types.timeline import Timeline
from jamscope.types.verdict import Verdict
from jamscope.types.window import Window
from jamscope.workflows.bench.bench import Bench
from jamscope.workflows.demo import demo
from jamscope.workflows.discover import discover
from jamscope.workflows.enroll.enroll import enroll
from jamscope.workflows.evaluate import evaluate, evaluate_on
from jamscope.workflows.init import init
from jamscope.workflows.monitor.listener import MonitorListener
from jamscope.workflows.monitor.monitor import Monitor
from jamscope.workflows.simulate import simulate
from jamscope.workflows.training.descent import Descent
from jamscope.workflows.training.train import train

__all__ = [
    "CLEAR",
    "UNKNOWN",
    "Activations",
    "Annotator",
    "Arrays",
    "Batch",
    "Bench",
    "Calibrated",
    "Config",
    "Decision",
    "Descent",
    "Detection",
    "Event",
    "EventTable",
    "JamscopeError",
    "Listener",
    "Model",
    "Monitor",
    "MonitorLines",
    "MonitorListener",
    "MonitorPage",
    "ReadOptions",
    "Recognizer",
    "Scan",
    "ScanOutputs",
    "Scene",
    "Signal",
    "Store",
    "Timeline",
    "Unfit",
    "Verdict",
    "Window",
    "Workers",
    "assert_conforms",
    "check",
    "demo",
    "discover",
    "enroll",
    "evaluate",
    "evaluate_on",
    "hookimpl",
    "init",
    "load",
    "mark_normal",
    "new_plugin",
    "plugin",
    "preview",
    "report_site",
    "save",
    "setting",
    "simulate",
    "train",
    "write_report",
    "write_scores",
]
