"""Find events in text with Evoke, and write plugins for it.

To use models, start with load, train, evaluate and compare. To write a plugin, subclass
Annotator or Extractor, or a PyTorch module of evoke.nn, and pass the class to serve.
"""

from evoke.binary import EvokeError
from evoke.commands import compare, evaluate, read, train
from evoke.components import Annotator, Component, Extractor, Setting
from evoke.documents import Document, Documents, Participant, Trigger
from evoke.model import Model, load
from evoke.notices import say
from evoke.options import option
from evoke.process import serve
from evoke.progress import Progress
from evoke.sentences import Argument, Event, Sentence, Span, runs

__all__ = [
    "Annotator",
    "Argument",
    "Component",
    "Document",
    "Documents",
    "Event",
    "EvokeError",
    "Extractor",
    "Model",
    "Participant",
    "Progress",
    "Sentence",
    "Setting",
    "Span",
    "Trigger",
    "compare",
    "evaluate",
    "load",
    "option",
    "read",
    "runs",
    "say",
    "serve",
    "train",
]
