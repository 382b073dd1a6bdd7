"""The baselines' layers in PyTorch, written plainly, a candidate or a pair of words at a time.

It reads the weights that a plugin saved before and after one step of gradient descent at a rate of 1.
It answers with its own output, loss and input gradient, and with how far the plugin's step is from its own.

Usage: python bench/layers.py < JOBS, where each job is as in plugins/peers_test.go.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional


@dataclass
class Sentence:
    words: list[str]
    heads: list[int]
    relations: list[int]  # numbered from 1
    entities: list[str]
    labels: list[int]
    targets: list[list[int]]  # start, end and type


@dataclass
class Layer:
    weights: dict[str, Tensor]
    options: dict[str, Any]

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def last_state(self, name: str, x: Tensor) -> Tensor:
        state = torch.zeros(1, self.options["hidden"])
        weights = [self.weights[f"{name}.{part}_l0"] for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")]
        for row in x:
            state = torch.gru_cell(row[None], state, *weights)
        return state[0]


def neighbours(s: Sentence, i: int) -> list[tuple[int, str]]:
    above = [(s.heads[i], "along")] if s.heads[i] != i else []
    return [(i, "loop"), *above, *[(j, "against") for j, head in enumerate(s.heads) if head == i != j]]


def graph(layer: Layer, s: Sentence, h: Tensor) -> Tensor:
    n = len(s.words)
    if "project.weight" in layer.weights:
        h = layer.linear("project", h)
    states = [h]
    edges = torch.zeros(n, n, layer.options["edge_width"])
    if layer.options["kind"] == "edges":
        for i, head in enumerate(s.heads):
            edges[i, head] = edges[head, i] = layer.weights["relations"][s.relations[i]]

    def gated(name: str, x: Tensor) -> Tensor:
        return layer.linear(name, x) * layer.linear(f"{name}_gate", x).sigmoid()

    for name in (f"layer{k}" for k in range(layer.options["layers"])):
        if layer.options["kind"] == "gated":
            messages = [[gated(f"{name}.{kind}", h[j]) for j, kind in neighbours(s, i)] for i in range(n)]
            h = torch.stack([torch.stack(own).sum(0) for own in messages]).relu()
        elif layer.options["kind"] == "mean":
            h = layer.linear(name, torch.stack([h[[j for j, _ in neighbours(s, i)]].mean(0) for i in range(n)]))
        else:
            h = layer.linear(name, edges.mean(2) @ h).relu()
        if f"{name}.edges.weight" in layer.weights:
            pairs = [edges, h[:, None].expand(n, n, -1), h[None].expand(n, n, -1)]
            edges = layer.linear(f"{name}.edges", torch.cat(pairs, 2))
        states.append(h)
    return torch.cat(states, 1) if layer.options["all_layers"] else h


def entity_pooling(_: Layer, s: Sentence, h: Tensor) -> Tensor:
    mentions = [i for i, tag in enumerate(s.entities) if tag != "O"]
    return torch.stack([torch.cat([h[t], h[[t, *mentions]].amax(0)]) for t in range(len(h))])


def contexts(layer: Layer, x: Tensor) -> Tensor:
    masks = layer.options["masks"]
    copies = x.chunk(masks + 1, 1)[1:]
    rows = []
    for t in range(len(x)):
        m = copies[t % masks]
        shown = m[[i for i in range(len(x)) if i % masks != t % masks] or [t]]
        scores = shown @ layer.linear("query", m[t]) / m.shape[1] ** 0.5
        best, chosen = scores.topk(min(layer.options["words"], len(shown)))
        rows.append(best.softmax(0) @ shown[chosen])
    return torch.stack(rows)


def selection(layer: Layer, sentences: list[Sentence], inputs: list[Tensor]) -> tuple[Tensor, Tensor]:
    by_sentence = [contexts(layer, x) for x in inputs]
    c = torch.cat(by_sentence)
    h = torch.cat(inputs)[:, : c.shape[1]]
    gate = layer.linear("gate", torch.cat([h, c], 1)).sigmoid()
    labels = torch.tensor([label for s in sentences for label in s.labels])
    triggers = [
        (own[start], kind) for s, own in zip(sentences, by_sentence, strict=True) for start, _, kind in s.targets
    ]
    pairs = []
    for (a, kind_a), (b, kind_b) in combinations(triggers, 2):
        distance = torch.dist(functional.normalize(a, dim=0), functional.normalize(b, dim=0))
        pairs.append(distance**2 if kind_a == kind_b else (1 - distance).relu() ** 2)
    loss = functional.cross_entropy(layer.linear("from_context", c), labels)
    return gate * h + (1 - gate) * c, loss + layer.options["pair_weight"] * torch.stack(pairs).mean()


def path_lengths(s: Sentence, t: int) -> Tensor:
    def up(i: int) -> set[int]:
        return {i} if s.heads[i] == i else {i} | up(s.heads[i])

    return torch.tensor([float(len(up(t) ^ up(i))) for i in range(len(s.words))])


def gates(layer: Layer, s: Sentence, x: Tensor) -> Tensor:
    h0, h1, h2 = x.chunk(3, 1)
    loss = torch.zeros(())
    for t, label in enumerate(s.labels):
        g1, g2 = (
            layer.linear(f"{g}.1", layer.linear(f"{g}.0", h0[t]).sigmoid()).sigmoid() for g in ("first", "second")
        )
        m = g2 * h2
        z = layer.linear("classify", torch.cat([h0[t], m.amax(0)]))
        diversity = (g1 * h1).amax(0) @ (g2 * h1).amax(0)
        importance = (m @ layer.weights["relevance"].T @ z).softmax(0) @ path_lengths(s, t).softmax(0)
        penalties = layer.options["diversity"] * diversity + layer.options["importance"] * importance
        loss = loss - z.log_softmax(0)[label] + penalties
    return loss


def branches(layer: Layer, s: Sentence, x: Tensor) -> Tensor:
    """The only phrases in the job's sentences that are candidates are their own triggers."""
    types = {(i, i + 1): 0 for i in range(len(x))} | {(start, end): kind for start, end, kind in s.targets}
    loss = torch.zeros(())
    for (start, end), kind in types.items():
        parts = {"before": x[:start], "within": x[start:end], "after": x[end:].flip(0)}
        states = torch.cat([layer.last_state(name, part) for name, part in parts.items()])
        loss = loss - layer.linear("classify", layer.linear("mix", states).relu()).log_softmax(0)[kind]
    return loss


def joint(layer: Layer, s: Sentence, x: Tensor) -> Tensor:
    logits = x @ layer.weights["U"].T
    weight = torch.full(logits.shape[1:], float(layer.options["event_weight"]))
    weight[0] = 1
    return functional.cross_entropy(logits, torch.tensor(s.labels), weight, reduction="sum")


OfSentence = Callable[[Layer, Sentence, Tensor], Tensor]
STAGES: dict[str, OfSentence] = {"graph": graph, "pooling": entity_pooling}
HEADS: dict[str, OfSentence] = {"gates": gates, "branches": branches, "joint": joint}


def step(job: dict[str, Any]) -> dict[str, Any]:
    before, after = Path(job["before"]), Path(job["after"])
    weights = {name: w.requires_grad_() for name, w in load_file(before / "weights.safetensors").items()}
    layer = Layer(weights, job["options"])
    sentences = [Sentence(**s) for s in job["sentences"]]
    words = sum(len(s.words) for s in sentences)
    features = torch.tensor(job["input"]).reshape(words, -1).requires_grad_()
    inputs = list(torch.split(features, [len(s.words) for s in sentences]))
    rows, loss = torch.zeros(0), torch.zeros(())
    if job["plugin"] in HEADS:
        loss = torch.stack([HEADS[job["plugin"]](layer, *each) for each in zip(sentences, inputs, strict=True)]).sum()
        loss = loss / words
    elif job["plugin"] in STAGES:
        rows = torch.cat([STAGES[job["plugin"]](layer, *each) for each in zip(sentences, inputs, strict=True)])
    else:
        rows, loss = selection(layer, sentences, inputs)
    total = loss + rows.flatten() @ torch.tensor(job["gradient"] or [])
    of_input, *of_weights = torch.autograd.grad(total, [features, *weights.values()])
    stepped = load_file(after / "weights.safetensors")
    return {
        "rows": rows.flatten().tolist(),
        "loss": loss.item(),
        "gradient": of_input.flatten().tolist(),
        "differences": {
            name: ((weights[name] - stepped[name] - g).abs().max() / g.abs().max().clamp(min=0.01)).item()
            for name, g in zip(weights, of_weights, strict=True)
        },
    }


if __name__ == "__main__":
    json.dump([step(job) for job in json.load(sys.stdin)], sys.stdout)
