"""Runs the modules of evoke.nn, step for step as the Go package sdk/learn does."""

import json
import os
from pathlib import Path
from typing import Any, TypeVar

import numpy
import torch
from safetensors.torch import load_model, save_model

from evoke import nn
from evoke.components import Sentence, Setting
from evoke.service import Message, Reply, Service, sentences_of

M = TypeVar("M", bound=nn.Module)

WEIGHTS_FILE, OPTIMIZER_FILE = "weights.safetensors", "optimizer.pt"


def to_bytes(tensor: torch.Tensor) -> Reply:
    return {"values": tensor.detach().to("cpu", torch.float32).numpy().tobytes()}


class ModuleService(Service[M]):
    def Configure(self, request: Message) -> Reply:
        self.options = request  # the module is made once the seed is known, since its __init__ may draw weights
        if threads := os.environ.get("GOMAXPROCS", "").strip():
            torch.set_num_threads(int(threads))
        return {}

    def Fit(self, request: Message) -> None:
        self.seed(request.setting.seed)
        super().Configure(self.options)
        super().Fit(request)

    def Load(self, request: Message) -> None:
        super().Configure(self.options)
        super().Load(request)
        load_model(self.component, Path(request.path, WEIGHTS_FILE))

    def seed(self, seed: int) -> None:
        super().seed(seed)
        numpy.random.seed((seed ^ seed >> 32) & 0xFFFFFFFF)
        torch.manual_seed(seed ^ seed >> 32)  # the CPU's generator uses only the lower half

    def begin(self, setting: Setting, training: list[Sentence]) -> None:
        if setting.device in ("", "auto"):
            setting.device = "cuda" if torch.cuda.is_available() else "cpu"
        module, self.first_seed = self.component, setting.seed
        module.device = torch.device(setting.device)
        module.build(setting)
        module.to(module.device)
        self.weights = [w for w in module.parameters() if w.requires_grad]
        self.optimizer: torch.optim.AdamW | None = None

    def adam(self) -> torch.optim.AdamW:
        """The first group is the matrices, which alone decay."""
        if self.optimizer is None:
            tables = {id(m.weight) for m in self.component.modules() if isinstance(m, torch.nn.Embedding | torch.nn.EmbeddingBag)}
            groups = [{"params": [w for w in self.weights if (w.dim() > 1 and id(w) not in tables) == decays]} for decays in (True, False)]
            self.optimizer = torch.optim.AdamW(groups, weight_decay=0)
        return self.optimizer

    def run(self, batch: Message, *inputs: torch.Tensor) -> Any:  # noqa: ANN401  # what the module returns
        self.component.train(batch.training)
        if batch.training:
            self.seed(self.first_seed ^ batch.seed)
            self.share = batch.share or 1.0
        with torch.set_grad_enabled(batch.training):
            return self.component(sentences_of(batch.sentences), *inputs)

    def squared_norm(self) -> float:
        return sum(float(w.grad.float().square().sum()) for w in self.weights if w.grad is not None)

    def Step(self, step: Message) -> Reply:
        with torch.no_grad():
            for w in self.weights:
                if w.grad is not None and step.plain:
                    w.sub_(w.grad * step.rate)
                elif w.grad is not None:
                    w.grad.mul_(step.scale)
        if not step.plain:
            for group, decay in zip(self.adam().param_groups, (step.weight_decay, 0), strict=True):
                group.update(lr=step.rate, weight_decay=decay)
            self.adam().step()
        self.component.zero_grad()
        return {}

    def Save(self, request: Message) -> Reply:
        self.component.save(Path(request.path))
        path = Path(request.path, WEIGHTS_FILE)
        save_model(self.component, str(path))
        super().Save(request)
        path.chmod(Path(request.path).stat().st_mode & 0o666)  # safetensors lets only the owner read
        return {}

    def Checkpoint(self, request: Message) -> Reply:
        save_model(self.component, str(Path(request.path, WEIGHTS_FILE)))
        torch.save(self.adam().state_dict(), Path(request.path, OPTIMIZER_FILE))
        return {}

    def Restore(self, request: Message) -> Reply:
        load_model(self.component, Path(request.path, WEIGHTS_FILE))
        self.adam().load_state_dict(torch.load(Path(request.path, OPTIMIZER_FILE), weights_only=True))
        return {}

    def tensor(self, message: Message) -> torch.Tensor:
        return torch.from_numpy(numpy.frombuffer(message.values, numpy.float32).copy()).to(self.component.device)


class ExtractorService(ModuleService[nn.Extractor]):
    def abilities(self) -> Reply:
        return {"kind": self.plugin.kind, "gives": "dense", "fits": True, "learns": True}

    def Extract(self, batch: Message) -> Reply:
        if not batch.sentences:
            return {"width": 1}
        out = self.run(batch)
        rows = out if isinstance(out, nn.Rows) else nn.Rows(out)
        if rows.values.dim() != 2:
            raise ValueError(f"forward must return [rows, width], with the sentences one after another and no padding, not {list(rows.values.shape)}")
        if batch.training:
            self.pending = rows
        return {"width": rows.values.shape[1], "values": to_bytes(rows.values), "pieces": rows.pieces, "known": rows.known, "prior": rows.prior}

    def Backward(self, gradient: Message) -> Reply:
        rows = vars(self).pop("pending")
        total = (rows.values * self.tensor(gradient).reshape(rows.values.shape)).sum()
        if rows.loss is not None:
            total = total + self.share * rows.loss
        if total.requires_grad:
            total.backward()
        return {"loss": 0 if rows.loss is None else rows.loss.item(), "squared_norm": self.squared_norm()}


class DiscriminatorService(ModuleService[nn.Discriminator]):
    def abilities(self) -> Reply:
        return {"kind": "discriminator", "takes": ["dense"], "fits": True, "learns": True, "explains": self.plugin.explain is not nn.Discriminator.explain}

    def scores(self, request: Message) -> tuple[list[torch.Tensor], torch.Tensor, torch.Tensor]:
        """Returns each block's rows, the words' features and their scores."""
        blocks = [self.tensor(b.values).reshape(-1, b.width).requires_grad_(request.batch.training) for b in request.blocks]
        words = []
        for message, rows in zip(request.blocks, blocks, strict=True):
            if message.pieces:
                counts = torch.tensor(list(message.pieces), device=rows.device)
                rows = rows.new_zeros(len(counts), message.width).index_add(0, torch.repeat_interleave(counts), rows) / counts[:, None]
            words.append(rows)
        features = torch.cat(words, 1)
        return blocks, features, self.run(request.batch, features)

    def Loss(self, request: Message) -> Reply:
        blocks, features, scores = self.scores(request)
        loss = self.component.loss(scores, torch.tensor([label for s in request.batch.sentences for label in s.labels], device=features.device))
        (self.share * loss).backward()
        gradients = [to_bytes(torch.zeros_like(rows) if rows.grad is None else rows.grad) for rows in blocks]
        return {"loss": loss.item(), "squared_norm": self.squared_norm(), "gradients": gradients}

    def Label(self, request: Message) -> Reply:
        if not request.batch.sentences:
            return {}
        best = self.scores(request)[2].softmax(1).max(1)
        return {"labels": best.indices.tolist(), "scores": best.values.tolist()}

    def Explain(self, request: Message) -> Reply:
        _, features, scores = self.scores(request)
        explanations = []
        for word in request.words:
            ranked = scores[word].softmax(0).sort(descending=True, stable=True)
            label, rival = ranked.indices[:2].tolist()
            with torch.no_grad():
                shares, rest = self.component.explain(features[word], label, rival)
            parts = [{"block": i, "column": -1, "value": float(own.sum())} for i, own in enumerate(shares.split([b.width for b in request.blocks]))]
            margin = {
                "value": float(scores[word, label] - scores[word, rival]),
                "parts": [*parts, {"block": -1, "column": -1, "note": "bias", "value": float(rest)}],
            }
            leading = [{"label": each, "score": p} for each, p in zip(ranked.indices.tolist(), ranked.values.tolist(), strict=True)]
            explanations.append({"leading": leading, "margins": [margin]})
        return {"data": json.dumps(explanations).encode()}
