"""PyTorch modules as plugins, which train together with the rest of a pipeline. The SDK supplies the backward pass, AdamW, checkpoints and saving."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

import torch

from evoke.components import Component, Sentence, Setting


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

    def build(self, setting: Setting) -> None:
        """Makes any layers that depend on the setting or on self.state. It runs before training, and again before a model's weights are loaded."""

    def save(self, folder: Path) -> None:
        """Writes any files that build will need, beyond self.state and the weights. They come back in setting.folder."""


class Extractor(Module):
    kind: ClassVar[Literal["semantic", "statistical"]] = "semantic"

    def forward(self, sentences: list[Sentence]) -> torch.Tensor | Rows:
        """Returns [words, width] for the words of the sentences in order. There is at least one sentence."""
        raise NotImplementedError


class Discriminator(Module):
    def forward(self, sentences: list[Sentence], features: torch.Tensor) -> torch.Tensor:
        """Turns [words, setting.width] into scores [words, setting.labels].

        A word's features are those of all extractors side by side, each the mean over the word's pieces.
        """
        raise NotImplementedError

    def loss(self, scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        """Returns the loss per word."""
        return torch.nn.functional.cross_entropy(scores, labels)

    def explain(self, features: torch.Tensor, label: int, rival: int) -> tuple[torch.Tensor, float]:
        """Optional: splits the score of a word's label, less its rival's, into a part for each of its features [width], and the rest."""
        raise NotImplementedError
