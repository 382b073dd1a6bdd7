"""Plugins that use each optional part of the contract. The first argument names the one to serve."""

import sys

import torch
from torch.nn import functional

import evoke
import evoke.nn


class Middle(evoke.nn.Stage):
    """A layer between two extractors."""

    name = "middle"

    def build(self, setting: evoke.Setting) -> None:
        self.matrix = torch.nn.Parameter(0.4 * torch.randn(setting.width, 6))

    def forward(self, sentences: list[evoke.Sentence], features: torch.Tensor) -> torch.Tensor:
        return torch.tanh(features @ self.matrix)


class Neighbours(evoke.Extractor):
    """Each word with the first word of the sentence before."""

    name = "neighbours"
    reads_context = True

    def extract(self, sentence: evoke.Sentence) -> list[dict[str, float]]:
        return [{f"{word} after {sentence.before[:1]}": 1.0} for word in sentence.words]


class RunLength(evoke.nn.Extractor):
    """A vector for the length of a word's run."""

    name = "run-length"
    reads_context = True

    def build(self, setting: evoke.Setting) -> None:
        self.table = torch.nn.Embedding(100, 4)

    def forward(self, sentences: list[evoke.Sentence]) -> torch.Tensor:
        return self.table(torch.tensor([len(run) for run in evoke.runs(sentences) for s in run for _ in s.words]))


class Endings(evoke.nn.Extractor):
    """A prior that takes every word that ends in "ed" for the first type."""

    name = "endings"
    gives_prior = True

    def build(self, setting: evoke.Setting) -> None:
        self.labels = setting.labels

    def forward(self, sentences: list[evoke.Sentence]) -> torch.Tensor:
        favoured = torch.tensor([int(word.endswith("ed")) for s in sentences for word in s.words])
        return 20.0 * functional.one_hot(favoured, self.labels)


class Linear(evoke.nn.Discriminator):
    """A linear classifier that adds priors."""

    name = "linear"
    adds_priors = True

    def build(self, setting: evoke.Setting) -> None:
        self.linear = torch.nn.Linear(setting.width, setting.labels)

    def forward(self, sentences: list[evoke.Sentence], features: torch.Tensor) -> torch.Tensor:
        return self.linear(features)

    def explain(self, features: torch.Tensor, label: int, rival: int) -> tuple[torch.Tensor, float]:
        weight, bias = self.linear.weight, self.linear.bias
        return features * (weight[label] - weight[rival]), float(bias[label] - bias[rival])


class Words(evoke.nn.SpanFinder):
    """Scores each word for each type on its own."""

    name = "words"

    def build(self, setting: evoke.Setting) -> None:
        self.linear = torch.nn.Linear(setting.width, len(setting.types))

    def forward(self, sentences: list[evoke.Sentence], features: torch.Tensor) -> torch.Tensor:
        return self.linear(features)

    def loss(self, sentences: list[evoke.Sentence], scores: torch.Tensor) -> torch.Tensor:
        gold = torch.zeros_like(scores)
        for sentence, own in zip(sentences, gold.split([len(s.words) for s in sentences]), strict=True):
            for target in sentence.targets:
                own[target.start, target.type - 1] = target.score
        known = torch.tensor([[float(not s.ignores(i))] for s in sentences for i in range(len(s.words))])
        return functional.binary_cross_entropy_with_logits(scores, gold, known, reduction="sum") / len(scores)

    def find(self, sentences: list[evoke.Sentence], scores: torch.Tensor) -> list[list[evoke.Span]]:
        return [
            [evoke.Span(i, i + 1, k + 1, float(own[i, k])) for i, k in (own > 0.5).nonzero().tolist()]
            for own in scores.sigmoid().split([len(s.words) for s in sentences])
        ]


evoke.serve({p.name: p for p in (Middle, Neighbours, RunLength, Endings, Linear, Words)}[sys.argv[1]])
