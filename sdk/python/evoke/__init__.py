"""Write Evoke plugins in Python.

Subclass Annotator or Extractor, or a PyTorch module of evoke.nn, and pass the class to serve.
"""

from evoke.components import Annotator, Component, Extractor, Setting
from evoke.notices import say
from evoke.options import option
from evoke.process import serve
from evoke.sentences import Argument, Event, Sentence, Span, runs

__all__ = [
    "Annotator",
    "Argument",
    "Component",
    "Event",
    "Extractor",
    "Sentence",
    "Setting",
    "Span",
    "option",
    "runs",
    "say",
    "serve",
]
