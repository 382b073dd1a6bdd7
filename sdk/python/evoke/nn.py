"""PyTorch modules as plugins, which train together with the rest of a pipeline.

The SDK supplies the backward pass, AdamW, checkpoints and saving.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

import torch

from evoke.components import Component, Setting
from evoke.sentences import Sentence, Span


@dataclass
class Rows:
    """An extractor's features, with the sentences one after another and no padding."""

    values: torch.Tensor  # [rows, width]
    pieces: list[int] | None = None  # how many rows each word has, if not one
    known: list[bool] | None = None  # for a statistical extractor: whether it has evidence on each word
    loss: torch.Tensor | None = None  # added to the loss in training
    prior: bool = False  # a row is a score for each label, which the built-in heads add to their own in tagging


class Module(Component, torch.nn.Module):
    # Where the module is, once it has been built. Make new tensors there.
    device = torch.device("cpu")
    # The learning rate that suits the weights, for a pipeline that sets none.
    # With None they get the rate at which a pretrained encoder is fine-tuned.
    own_rate: float | None = 1e-3

    def build(self, setting: Setting) -> None:
        """Makes any layers that depend on the setting or on self.state.

        It runs before training, and again before a model's weights are loaded.
        """

    def save(self, folder: Path) -> None:
        """Writes any files that build needs beyond self.state and the weights. They come back in setting.folder."""


class Extractor(Module):
    kind: ClassVar[Literal["semantic", "statistical"]] = "semantic"
    # Its rows are a prior. They are then computed only in tagging, so it learns by study and not by gradient.
    gives_prior: ClassVar[bool] = False
    own_rate: float | None = None  # it may hold a pretrained encoder

    def forward(self, sentences: list[Sentence]) -> torch.Tensor | Rows:
        """Returns [words, width] for the words of the sentences in order. There is at least one sentence."""
        raise NotImplementedError


class Stage(Module):
    """An extractor that reads the features of those that its key `input` names, and passes gradients back."""

    kind: ClassVar[Literal["semantic", "statistical"]] = "semantic"
    gives_prior: ClassVar[bool] = False

    def forward(self, sentences: list[Sentence], features: torch.Tensor) -> torch.Tensor | Rows:
        """Turns [words, setting.width], as a discriminator gets them, into [words, width]."""
        raise NotImplementedError


class Discriminator(Module):
    # Priors are added to its scores in tagging. Otherwise they are features like any.
    adds_priors: ClassVar[bool] = False

    def forward(self, sentences: list[Sentence], features: torch.Tensor) -> torch.Tensor:
        """Turns [words, setting.width] into scores [words, setting.labels].

        A word's features are those of all extractors side by side, each the mean over the word's pieces.
        """
        raise NotImplementedError

    def loss(self, scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        """Returns the loss per word. An ignored word comes as a certain O, so that it adds nothing."""
        return torch.nn.functional.cross_entropy(scores, labels)

    def soft_loss(self, scores: torch.Tensor, probabilities: torch.Tensor) -> torch.Tensor:
        """Is like loss, for soft labels [words, labels]. If you override only loss, it gets the hard labels."""
        return torch.nn.functional.cross_entropy(scores, probabilities)

    def explain(self, features: torch.Tensor, label: int, rival: int) -> tuple[torch.Tensor, float]:
        """Optional: splits the margin of a word's label over its rival.

        It returns a part for each of the word's features [width], and the rest.
        """
        raise NotImplementedError


class SpanFinder(Module):
    """A discriminator that gives triggers as spans. They may overlap, and several may share a span."""

    def forward(self, sentences: list[Sentence], features: torch.Tensor) -> torch.Tensor:
        """Turns [words, setting.width] into scores of any shape, for loss and find."""
        raise NotImplementedError

    def loss(self, sentences: list[Sentence], scores: torch.Tensor) -> torch.Tensor:
        """Returns the loss per word, against the sentences' targets. Leave out the words that they ignore."""
        raise NotImplementedError

    def find(self, sentences: list[Sentence], scores: torch.Tensor) -> list[list[Span]]:
        """Returns the triggers of each sentence."""
        raise NotImplementedError


class ArgumentFinder(Module):
    """Gives triggers their arguments and attributes. It gets only batches that have at least one event."""

    def forward(self, sentences: list[Sentence], features: torch.Tensor) -> torch.Tensor:
        """Turns [words, setting.width] into scores of any shape for the sentences' events, for loss and find."""
        raise NotImplementedError

    def loss(self, sentences: list[Sentence], scores: torch.Tensor) -> torch.Tensor:
        """Returns the loss per word, against the sentences' events."""
        raise NotImplementedError

    def find(self, sentences: list[Sentence], scores: torch.Tensor) -> None:
        """Fills in the arguments and attributes of the sentences' events."""
        raise NotImplementedError
