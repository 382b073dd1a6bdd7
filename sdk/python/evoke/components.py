"""What a plugin's author sees. The names mean what they do in the Go package core."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar


@dataclass
class Sentence:
    words: list[str]
    offsets: list[tuple[int, int]]  # code points of the document; the end is excluded
    layers: dict[str, list[str]]  # from the annotators before this one


class Annotator(ABC):
    """Adds layers to sentences. The first line of a subclass's docstring describes the plugin."""

    name: ClassVar[str]
    version: ClassVar[str] = ""
    layers: ClassVar[list[str]]

    @abstractmethod
    def annotate(self, sentences: list[Sentence]) -> dict[str, list[str]]:
        """Returns each layer, with a value for every word of the sentences in order."""
