"""Write Evoke plugins in Python: subclass Annotator or Extractor, or a PyTorch module of evoke.nn, and pass the class to serve."""

from evoke.components import Annotator, Component, Extractor, Sentence, Setting
from evoke.notices import say
from evoke.options import option
from evoke.process import serve

__all__ = ["Annotator", "Component", "Extractor", "Sentence", "Setting", "option", "say", "serve"]
