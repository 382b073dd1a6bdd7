"""BERT into a BiLSTM into a CRF, as one PyTorch model: the reference for a chain of plugins.

It loads the model that Evoke saved in BEFORE, takes a step of plain gradient descent on each batch,
and compares its weights with those in AFTER.

Usage: python bench/chain.py BEFORE AFTER < {"rate": RATE, "batches": [[SENTENCE, ...], ...]}
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoTokenizer, BertModel


class Chain(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(folder / "dmbert")
        self.dmbert = BertModel.from_pretrained(folder / "dmbert", add_pooling_layer=False).eval()
        self.middle = None
        if (folder / "middle").exists():
            self.middle = nn.ParameterDict(load_file(folder / "middle/weights.safetensors"))
        recurrent = load_file(folder / "rnn/weights.safetensors")
        self.rnn = nn.LSTM(recurrent["weight_ih_l0"].shape[1], recurrent["weight_hh_l0"].shape[1], bidirectional=True)
        self.rnn.load_state_dict(recurrent)
        self.crf = nn.ParameterDict(load_file(folder / "crf/weights.safetensors"))

    def scores(self, words: list[str]) -> Tensor:
        encoded = self.tokenizer(words, is_split_into_words=True, return_tensors="pt")
        pieces = self.dmbert(**encoded).last_hidden_state[0]
        features = torch.stack([pieces[slice(*encoded.word_to_tokens(i))].mean(0) for i in range(len(words))])
        if self.middle is not None:
            features = torch.tanh(features @ self.middle["matrix"])
        states, _ = self.rnn(features)
        scores: Tensor = functional.layer_norm(states, states.shape[1:]) @ self.crf["U"].T
        return scores

    def loss(self, words: list[str], labels: list[int]) -> Tensor:
        """Returns minus the log-probability of the labels, among all sequences that B-I-O allows."""
        scores = self.scores(words)
        label = torch.arange(scores.shape[1])
        inside = (label > 0) & (label % 2 == 0)
        same_type = (label[:, None] + 1) // 2 == (label[None, :] + 1) // 2
        transitions = self.crf["transitions"].masked_fill(inside & ~same_type, -1e4)
        forward = scores[0].masked_fill(inside, -1e4)
        gold = scores[0, labels[0]]
        for i in range(1, len(words)):
            forward = (forward[:, None] + transitions).logsumexp(0) + scores[i]
            gold = gold + transitions[labels[i - 1], labels[i]] + scores[i, labels[i]]
        return forward.logsumexp(0) - gold


def main(before: Path, after: Path, job: dict[str, Any]) -> dict[str, Any]:
    model = Chain(before)
    first = {name: weight.detach().clone() for name, weight in model.named_parameters()}
    optimizer = torch.optim.SGD(model.parameters(), lr=job["rate"])
    losses = []
    for batch in job["batches"]:
        optimizer.zero_grad()
        total = torch.stack([model.loss(s["words"], s["labels"]) for s in batch]).sum()
        loss = total / sum(len(s["words"]) for s in batch)
        torch.autograd.backward(loss)
        optimizer.step()
        losses.append(loss.item())
    theirs = dict(Chain(after).named_parameters())
    weights = {
        name: {"moved": (w - first[name]).abs().max().item(), "differs": (w - theirs[name]).abs().max().item()}
        for name, w in model.named_parameters()
    }
    return {"losses": losses, "weights": weights}


if __name__ == "__main__":
    json.dump(main(Path(sys.argv[1]), Path(sys.argv[2]), json.load(sys.stdin)), sys.stdout)
