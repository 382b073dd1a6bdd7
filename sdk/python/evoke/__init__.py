"""Write Evoke annotators in Python: subclass Annotator, and pass the class to serve."""

from evoke.components import Annotator, Sentence
from evoke.process import serve

__all__ = ["Annotator", "Sentence", "serve"]
