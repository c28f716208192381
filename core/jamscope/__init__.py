"""jamscope tells what is jamming a receiver, and says "unknown" when it has not seen the like."""

from jamscope.config.config import Config, init
from jamscope.config.pipeline import CLEAR, UNKNOWN, Pipeline, SignalType
from jamscope.config.settings import Range, setting
from jamscope.data.batch import Batch, piece_size
from jamscope.data.files import ReadOptions
from jamscope.data.remarks import Remark, Remarks
from jamscope.data.simulation import draw, simulate
from jamscope.errors import ConfigError, JamscopeError, Unfit, suggest
from jamscope.evaluation.bench import Bench
from jamscope.evaluation.evaluate import evaluate, evaluate_on
from jamscope.evaluation.metrics import Evaluation, Proportion
from jamscope.evaluation.standing import Standing, write_scores
from jamscope.hookspecs import hookimpl
from jamscope.iq.annotations import GENERATOR, Annotator
from jamscope.iq.event_table import EventTable
from jamscope.iq.events import Event, Events
from jamscope.iq.recording import IQRecording
from jamscope.iq.scene import Radar, Scene, phasor
from jamscope.iq.stored import SigMFSource
from jamscope.iq.stream import IQStream, Pipe
from jamscope.iq.window import Window, to_float32, write_sigmf
from jamscope.kit.conformance import Finding, assert_conforms, check
from jamscope.kit.preview import preview
from jamscope.kit.scaffold import new_plugin
from jamscope.learning.activations import Activations, Decision
from jamscope.learning.calibration import Calibrated, require_examples
from jamscope.learning.dataset import Dataset
from jamscope.learning.descent import Descent
from jamscope.learning.head import fit_head
from jamscope.learning.training import train
from jamscope.model.model import Model
from jamscope.model.recognizer import Recognizer
from jamscope.model.scan import Scan
from jamscope.model.store import load, save
from jamscope.model.verdict import Verdict
from jamscope.novelty.discovery import Discovery, discover
from jamscope.novelty.enrolment import Enrolment, enroll
from jamscope.progress import track
from jamscope.protocols import (
    Array,
    Arrays,
    Backend,
    Example,
    Generator,
    Method,
    Modulation,
    Piece,
    Recording,
    Split,
    Weights,
)
from jamscope.pulses.pulse_list import COLUMNS, PulseList
from jamscope.pulses.table import PulseTable
from jamscope.report import write_report
from jamscope.work.workers import Workers

__all__ = [
    "CLEAR",
    "COLUMNS",
    "GENERATOR",
    "UNKNOWN",
    "Activations",
    "Annotator",
    "Array",
    "Arrays",
    "Backend",
    "Batch",
    "Bench",
    "Calibrated",
    "Config",
    "ConfigError",
    "Dataset",
    "Decision",
    "Descent",
    "Discovery",
    "Enrolment",
    "Evaluation",
    "Event",
    "EventTable",
    "Events",
    "Example",
    "Finding",
    "Generator",
    "IQRecording",
    "IQStream",
    "JamscopeError",
    "Method",
    "Model",
    "Modulation",
    "Piece",
    "Pipe",
    "Pipeline",
    "PulseList",
    "PulseTable",
    "Radar",
    "Range",
    "ReadOptions",
    "Recognizer",
    "Recording",
    "Remark",
    "Remarks",
    "Scan",
    "Scene",
    "Proportion",
    "SignalType",
    "Split",
    "Standing",
    "SigMFSource",
    "Unfit",
    "Verdict",
    "Weights",
    "Window",
    "Workers",
    "assert_conforms",
    "check",
    "discover",
    "draw",
    "enroll",
    "evaluate",
    "evaluate_on",
    "fit_head",
    "to_float32",
    "hookimpl",
    "init",
    "load",
    "new_plugin",
    "phasor",
    "piece_size",
    "preview",
    "require_examples",
    "save",
    "setting",
    "simulate",
    "suggest",
    "track",
    "train",
    "write_report",
    "write_scores",
    "write_sigmf",
]
