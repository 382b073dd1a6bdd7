"""Runs the modules of evoke.nn, step for step as the Go package sdk/learn does."""

import os
from pathlib import Path
from typing import Any, TypeVar

import numpy
import torch
from safetensors.torch import load_model, save_model

from evoke import nn
from evoke.components import Setting
from evoke.notices import say
from evoke.sentences import Sentence
from evoke.service import Message, Reply, Service, sentences_of

M = TypeVar("M", bound=nn.Module)

WEIGHTS_FILE = "weights.safetensors"
OPTIMIZER_FILE = "optimizer.pt"

# The host averages each word's pieces.
TAKES_FEATURES: Reply = {"takes": ["dense"], "pooled": True}


def to_bytes(tensor: torch.Tensor) -> Reply:
    return {"values": tensor.detach().to("cpu", torch.float32).numpy().tobytes()}


def gradients_of(blocks: list[torch.Tensor]) -> list[Reply]:
    return [to_bytes(torch.zeros_like(rows) if rows.grad is None else rows.grad) for rows in blocks]


def usable_device() -> str:
    """Takes the GPU only if a kernel runs on it."""
    if not torch.cuda.is_available():
        return "cpu"
    try:
        torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        say(f"using the CPU, since PyTorch cannot run on the GPU: {str(error).splitlines()[0]}")
        return "cpu"
    return "cuda"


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
            setting.device = usable_device()
        self.first_seed = setting.seed
        module = self.component
        module.device = torch.device(setting.device)
        module.build(setting)
        module.to(module.device)
        self.weights = [w for w in module.parameters() if w.requires_grad]
        self.optimizer: torch.optim.AdamW | None = None

    def adam(self) -> torch.optim.AdamW:
        """The first group is the matrices, which alone decay."""
        if self.optimizer is None:
            modules = self.component.modules()
            tables = {id(m.weight) for m in modules if isinstance(m, torch.nn.Embedding | torch.nn.EmbeddingBag)}
            matrices = {id(w) for w in self.weights if w.dim() > 1} - tables
            groups = [
                {"params": [w for w in self.weights if id(w) in matrices]},
                {"params": [w for w in self.weights if id(w) not in matrices]},
            ]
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
            rate = step.own_rate * (self.component.own_rate or 0) or step.rate
            for group, decay in zip(self.adam().param_groups, (step.weight_decay, 0), strict=True):
                group.update(lr=rate, weight_decay=decay)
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

    def leaves(self, blocks: list[Message], training: bool) -> list[torch.Tensor]:
        """Returns each block's rows, as tensors that get gradients in training."""
        return [self.tensor(b.values).reshape(-1, b.width).requires_grad_(training) for b in blocks]


class ExtractorService(ModuleService[nn.Extractor | nn.Stage]):
    def abilities(self) -> Reply:
        abilities: Reply = {"kind": self.plugin.kind, "gives": "dense", "fits": True, "learns": True}
        if self.plugin.gives_prior:
            abilities.update(gives="prior", learns=False)
        if issubclass(self.plugin, nn.Stage):
            abilities.update(TAKES_FEATURES)
        return abilities

    def Extract(self, batch: Message) -> Reply:
        if not batch.sentences:
            return {"width": 1}
        inputs = self.leaves(batch.inputs, batch.training)
        out = self.run(batch, torch.cat(inputs, 1)) if inputs else self.run(batch)
        rows = out if isinstance(out, nn.Rows) else nn.Rows(out)
        if rows.values.dim() != 2:
            raise ValueError(
                "forward must return [rows, width], with the sentences one after another and no padding, "
                f"not {list(rows.values.shape)}"
            )
        if batch.training:
            self.pending = rows, inputs
        return {
            "width": rows.values.shape[1],
            "values": to_bytes(rows.values),
            "pieces": rows.pieces,
            "known": rows.known,
            "prior": rows.prior or self.plugin.gives_prior,
        }

    def Backward(self, gradient: Message) -> Reply:
        rows, inputs = vars(self).pop("pending")
        total = (rows.values * self.tensor(gradient).reshape(rows.values.shape)).sum()
        if rows.loss is not None:
            total = total + self.share * rows.loss
        if total.requires_grad:
            total.backward()
        loss = 0 if rows.loss is None else rows.loss.item()
        return {"loss": loss, "squared_norm": self.squared_norm(), "gradients": gradients_of(inputs)}
