"""Runs the discriminators and the finders of arguments of evoke.nn."""

import json
from dataclasses import asdict
from typing import TypeVar

import torch

from evoke import nn
from evoke.sentences import Sentence
from evoke.service import Message, Reply, sentences_of
from evoke.training import TAKES_FEATURES, ModuleService, gradients_of

H = TypeVar("H", bound=nn.Module)

# A label with this score, beside one with a score of 0, has a probability that rounds to nothing.
IMPOSSIBLE = -30.0


class HeadService(ModuleService[H]):
    def abilities(self) -> Reply:
        return {"kind": "discriminator", "fits": True, "learns": True, **TAKES_FEATURES}

    def loss(self, sentences: list[Sentence], scores: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    def features(self, request: Message, blocks: list[torch.Tensor]) -> torch.Tensor:
        """Joins the blocks' rows into [words, width]."""
        words = sum(len(s.words) for s in request.batch.sentences)
        nothing = torch.zeros(words, 0, device=self.component.device)
        own = [rows for block, rows in zip(request.blocks, blocks, strict=True) if self.is_features(block)]
        return torch.cat([nothing, *own], 1)

    def Loss(self, request: Message) -> Reply:
        blocks = self.leaves(request.blocks, training=True)
        scores = self.run(request.batch, self.features(request, blocks))
        loss = self.loss(sentences_of(request.batch.sentences), scores)
        (self.share * loss).backward()
        return {"loss": loss.item(), "squared_norm": self.squared_norm(), "gradients": gradients_of(blocks)}


class SpanFinderService(HeadService[nn.SpanFinder]):
    def abilities(self) -> Reply:
        return {**super().abilities(), "spans": True}

    def loss(self, sentences: list[Sentence], scores: torch.Tensor) -> torch.Tensor:
        return self.component.loss(sentences, scores)

    def FindSpans(self, request: Message) -> Reply:
        if not request.batch.sentences:
            return {}
        blocks = self.leaves(request.blocks, training=False)
        scores = self.run(request.batch, self.features(request, blocks))
        found = self.component.find(sentences_of(request.batch.sentences), scores)
        return {"sentences": [{"spans": [asdict(span) for span in spans]} for spans in found]}


class ArgumentService(HeadService[nn.ArgumentFinder]):
    def abilities(self) -> Reply:
        return {**super().abilities(), "kind": "arguments"}

    def loss(self, sentences: list[Sentence], scores: torch.Tensor) -> torch.Tensor:
        return self.component.loss(sentences, scores)

    def Loss(self, request: Message) -> Reply:
        if any(s.events for s in request.batch.sentences):
            return super().Loss(request)
        blocks = self.leaves(request.blocks, training=False)
        return {"squared_norm": self.squared_norm(), "gradients": gradients_of(blocks)}

    def FindArguments(self, request: Message) -> Reply:
        sentences = sentences_of(request.batch.sentences)
        if any(s.events for s in sentences):
            blocks = self.leaves(request.blocks, training=False)
            self.component.find(sentences, self.run(request.batch, self.features(request, blocks)))
        return {"sentences": [{"events": [asdict(event) for event in s.events]} for s in sentences]}


class DiscriminatorService(HeadService[nn.Discriminator]):
    def overrides(self, method: str) -> bool:
        return getattr(self.plugin, method) is not getattr(nn.Discriminator, method)

    def abilities(self) -> Reply:
        takes = ["dense", "prior"] if self.plugin.adds_priors else ["dense"]
        return {**super().abilities(), "takes": takes, "explains": self.overrides("explain")}

    def is_features(self, block: Message) -> bool:
        return not (block.prior and self.plugin.adds_priors)

    def loss(self, sentences: list[Sentence], scores: torch.Tensor) -> torch.Tensor:
        ignored = torch.tensor([s.ignores(i) for s in sentences for i in range(len(s.words))], device=scores.device)
        labels = torch.tensor([label for s in sentences for label in s.labels], device=scores.device)
        labels = labels.masked_fill(ignored, 0)
        certain_outside = scores.new_full(scores.shape[1:], IMPOSSIBLE)
        certain_outside[0] = 0
        scores = torch.where(ignored[:, None], certain_outside, scores)

        takes_soft = self.overrides("soft_loss") or not self.overrides("loss")
        if not takes_soft or not any(s.soft for s in sentences):
            return self.component.loss(scores, labels)
        hard = torch.nn.functional.one_hot(labels, scores.shape[1]).to(scores.dtype)
        parts = hard.split([len(s.words) for s in sentences])
        soft = [hard.new_tensor(s.soft) if s.soft else part for s, part in zip(sentences, parts, strict=True)]
        return self.component.soft_loss(scores, torch.where(ignored[:, None], hard, torch.cat(soft)))

    def tag(self, request: Message) -> tuple[list[torch.Tensor], torch.Tensor, torch.Tensor]:
        """Returns each block's rows, the words' features, and their scores with any priors added."""
        blocks = self.leaves(request.blocks, training=False)
        features = self.features(request, blocks)
        scores = self.run(request.batch, features)
        for block, rows in zip(request.blocks, blocks, strict=True):
            if not self.is_features(block):
                scores = scores + rows
        return blocks, features, scores

    def Label(self, request: Message) -> Reply:
        if not request.batch.sentences:
            return {}
        _, _, scores = self.tag(request)
        best = scores.softmax(1).max(1)
        return {"labels": best.indices.tolist(), "scores": best.values.tolist()}

    def Explain(self, request: Message) -> Reply:
        blocks, features, scores = self.tag(request)
        explanations = []
        for word in request.words:
            ranked = scores[word].softmax(0).sort(descending=True, stable=True)
            labels = ranked.indices.tolist()
            label, rival = labels[:2]
            with torch.no_grad():
                shares, rest = self.component.explain(features[word], label, rival)
            parts = []
            for i, block in enumerate(request.blocks):
                if self.is_features(block):
                    value = shares[: block.width].sum()
                    shares = shares[block.width :]
                else:
                    value = blocks[i][word, label] - blocks[i][word, rival]
                parts.append({"block": i, "column": -1, "value": float(value)})
            bias = {"block": -1, "column": -1, "note": "bias", "value": float(rest)}
            margin = {"value": float(scores[word, label] - scores[word, rival]), "parts": [*parts, bias]}
            leading = [{"label": each, "score": p} for each, p in zip(labels, ranked.values.tolist(), strict=True)]
            explanations.append({"leading": leading, "margins": [margin]})
        return {"data": json.dumps(explanations).encode()}
