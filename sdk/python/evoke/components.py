"""What a plugin's author sees. The names mean what they do in the Go package core."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar

from evoke.options import declared
from evoke.sentences import Sentence

C = TypeVar("C", bound="Component")


@dataclass
class Setting:
    types: list[str]  # the event types; type t is at t-1
    seed: int = 0
    device: str = "cpu"
    width: int = 0  # for a discriminator or a stage: that of a word's features
    folder: Path | None = None  # when a model is loaded: where its save wrote
    # If the pipeline finds arguments: the roles of each event type, and the values of each attribute.
    roles: dict[str, list[str]] = field(default_factory=dict)
    attributes: dict[str, list[str]] = field(default_factory=dict)

    @property
    def role_names(self) -> list[str]:
        """The roles of all types together, sorted."""
        return sorted({role for roles in self.roles.values() for role in roles})

    @property
    def labels(self) -> int:
        """How many labels a word can have."""
        return 2 * len(self.types) + 1


class Component:
    """The first line of a subclass's docstring describes the plugin. Its options are set before __init__ runs."""

    name: ClassVar[str]
    version: ClassVar[str] = ""
    needs: ClassVar[list[str]] = []  # the layers that it reads
    reads_context: ClassVar[bool] = False  # asks for each sentence's neighbours, and for batches made of runs

    # What study has found. It is saved with the model, so it is made of dicts, lists, strings, numbers, booleans
    # and None. A dict's keys keep their types, and may be tuples too. Other tuples become lists.
    state: Any = None

    @classmethod
    def configured(cls: type[C], **values: bool | float | str) -> C:
        """Makes a component with these options, and the defaults of the others."""
        options = declared(cls)
        if unknown := values.keys() - options.keys():
            raise TypeError(f"{cls.name} has no option {min(unknown)}; it has: {', '.join(options)}")
        component = cls.__new__(cls)
        vars(component).update({name: type(o.default)(values.get(name, o.default)) for name, o in options.items()})
        cls.__init__(component)
        return component

    def study(self, sentences: list[Sentence], setting: Setting) -> None:
        """Draws on the training set, and keeps what it finds in self.state."""


class Annotator(Component, ABC):
    """Adds layers to sentences."""

    layers: ClassVar[list[str]]

    @abstractmethod
    def annotate(self, sentences: list[Sentence]) -> dict[str, list[str]]:
        """Returns each layer, with a value for every word of the sentences in order."""


class Extractor(Component, ABC):
    """Gives words features by name. A name that never occurs in training could have no weight, and is left out."""

    kind: ClassVar[Literal["semantic", "statistical"]] = "semantic"

    @abstractmethod
    def extract(self, sentence: Sentence) -> list[dict[str, float]]:
        """Returns the features of each word."""
