"""S²-JDN in PyTorch, written from the equations of Li et al. (2021).

It is the reference for Evoke's losses and gradients, and its peer in speed. It shares no code
with Evoke: it pads its batches, and takes BERT and the tokenizer from transformers.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoTokenizer, BertModel


@dataclass
class Sentence:
    words: list[str]
    document: int = 0
    labels: list[int] = field(default_factory=list)  # 0 is O; type t has 2t-1 and 2t


@dataclass
class Options:
    """The options of Evoke's three plugins, with the same names and defaults."""

    pooling: str = "dynamic"
    own_vector: bool = True
    separator: bool = True
    segment: bool = True
    layer: int = 0
    features: str = "fused"  # or "" for no statistics
    training_counts: str = "other_documents"
    rescale: bool = True
    trusted_count: float = 4
    beta: float = 1
    width: int = 300
    dropout: float = 0.5
    tune_vectors: bool = False
    layer_norm: bool = True
    zero_unknown: bool = True
    pieces: str = "probabilities"


class Statistics(nn.Module):
    def __init__(self, train: list[Sentence], types: int, vectors: dict[str, Tensor], options: Options) -> None:
        super().__init__()
        self.options, self.K = options, types + 1
        self.counts: dict[tuple[str, int | None], Counter[int]] = defaultdict(Counter)  # None: all documents
        for sentence in train:
            for word, label in zip(sentence.words, sentence.labels, strict=True):
                self.counts[word, None][(label + 1) // 2] += 1
                self.counts[word, sentence.document][(label + 1) // 2] += 1
        self.ids = {word: i for i, word in enumerate(dict.fromkeys(w for s in train for w in s.words))}
        zero = torch.zeros_like(next(iter(vectors.values())))
        table = torch.stack([vectors.get(word, zero) for word in self.ids] + [zero])
        self.vectors = nn.Parameter(table, requires_grad=options.tune_vectors)
        K, D, E = self.K, len(zero), options.width
        self.M1, self.M2 = nn.Parameter(torch.eye(E, D)), nn.Parameter(torch.eye(K + E))
        self.U = nn.Parameter(0.02 * torch.randn(K, E))
        self.width = {"fused": K + E, "direct": K, "indirect": E, "vector": D}[options.features]

    def times(self, keys: list[tuple[str, int | None]]) -> Tensor:
        rows = [[0] * self.K for _ in keys]
        for row, key in zip(rows, keys, strict=True):
            for k, n in self.counts.get(key, Counter()).items():
                row[k] = n
        return torch.tensor(rows, dtype=self.M1.dtype, device=self.M1.device)

    def forward(self, batch: list[Sentence]) -> tuple[Tensor, Tensor, Tensor]:
        """Returns v' and whether n > 0 for each word, and the sum of the words' FSMLC losses."""
        o, words = self.options, [w for s in batch for w in s.words]
        everywhere = times = self.times([(w, None) for w in words])
        if self.training and o.training_counts == "other_documents":
            times = everywhere - self.times([(w, s.document) for s in batch for w in s.words])
        n, loss = times.sum(1, keepdim=True), times.new_zeros(())
        e = self.vectors[[self.ids.get(w, -1) for w in words]]
        if o.features == "vector":
            return e, torch.ones_like(n), loss
        v = times / n.clamp(min=1)
        if o.features != "direct":
            projected = functional.dropout(e @ self.M1.T, o.dropout, self.training)  # (4)
            if self.training:  # (2), (3), (5)
                loss = -(
                    everywhere / everywhere.sum(1, keepdim=True) ** 2 * (projected @ self.U.T).log_softmax(1)
                ).sum()
            both = torch.cat([v, projected], 1)
            v = both @ self.M2.T + both if o.features == "fused" else projected  # (6)
        if o.rescale:
            v = v * (n / o.trusted_count).clamp(max=1)  # (7)
        return v, n > 0, loss


class S2JDN(nn.Module):
    def __init__(
        self,
        encoder: str,
        train: list[Sentence],
        types: int,
        options: Options,
        vectors: dict[str, Tensor] | None = None,
    ) -> None:
        super().__init__()
        self.options = options
        self.tokenizer = AutoTokenizer.from_pretrained(encoder)
        self.bert = BertModel.from_pretrained(encoder, add_pooling_layer=False)
        if not options.segment:
            self.bert.embeddings.token_type_embeddings.requires_grad_(False).weight.zero_()
        width = self.bert.config.hidden_size * (2 if options.own_vector and options.pooling != "none" else 1)
        if options.features:
            self.statistics = Statistics(train, types, vectors or self.input_embeddings(train), options)
            width += self.statistics.width
        self.U = nn.Parameter(0.02 * torch.randn(2 * types + 1, width))

    def input_embeddings(self, train: list[Sentence]) -> dict[str, Tensor]:
        words, table = list({w for s in train for w in s.words}), self.bert.embeddings.word_embeddings.weight.detach()
        pieces = self.tokenizer(words, add_special_tokens=False)["input_ids"]
        return {word: table[ids].mean(0) for word, ids in zip(words, pieces, strict=True)}

    def encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        if self.options.layer:
            hidden: Tensor = self.bert(ids, mask, output_hidden_states=True).hidden_states[self.options.layer]
        else:
            hidden = self.bert(ids, mask).last_hidden_state
        return hidden

    def semantic(self, batch: list[Sentence]) -> tuple[Tensor, Tensor]:
        """Returns c for each piece, and the number of its word in the batch."""
        o, device = self.options, self.U.device
        encoded = self.tokenizer([s.words for s in batch], is_split_into_words=True, padding=True)
        ids, mask = (
            torch.tensor(encoded["input_ids"], device=device),
            torch.tensor(encoded["attention_mask"], device=device),
        )
        numbers, before = [], 0
        for i, sentence in enumerate(batch):
            numbers.append([-1 if w is None else before + w for w in encoded.word_ids(i)])
            before += len(sentence.words)
        word = torch.tensor(numbers, device=device)
        if not o.separator:
            mask = mask * (ids != self.tokenizer.sep_token_id)
        h, real = self.encode(ids, mask), word >= 0
        if o.pooling == "none":
            return h[real], word[real]
        masked = (
            h.masked_fill(~real[..., None], -torch.inf).transpose(1, 2).contiguous()
        )  # cummax is fastest on the last axis
        left, right = masked.cummax(2).values, masked.flip(2).cummax(2).values.flip(2)
        if o.pooling == "dynamic":
            right = right.roll(-1, 2)
        c = left.transpose(1, 2)[real] + right.transpose(1, 2)[real].nan_to_num(neginf=0)  # (1)
        return torch.cat([h[real], c], 1) if o.own_vector else c, word[real]

    def forward(self, batch: list[Sentence]) -> tuple[Tensor, Tensor]:
        """Returns log p for each word, and the FSMLC loss."""
        o = self.options
        r, word = self.semantic(batch)
        keep, fsmlc = torch.ones_like(r), r.new_zeros(())
        if o.features:
            v, known, fsmlc = self.statistics(batch)
            r, keep = torch.cat([r, v[word]], 1), torch.cat([keep, known.expand_as(v)[word]], 1)
        if o.layer_norm:
            r = functional.layer_norm(r, r.shape[1:])  # (8) to (10)
        logits = (r * keep if o.zero_unknown else r) @ self.U.T
        pieces = torch.bincount(word)
        if o.pieces == "first":
            return logits[pieces.cumsum(0) - pieces].log_softmax(1), fsmlc
        each = logits.softmax(1) if o.pieces == "probabilities" else logits.log_softmax(1)
        mean = each.new_zeros(len(pieces), each.shape[1]).index_add(0, word, each) / pieces[:, None]  # (11)
        return mean.log() if o.pieces == "probabilities" else mean, fsmlc

    def loss(self, batch: list[Sentence]) -> Tensor:
        """Eq. (12), divided by the number of words."""
        log_p, fsmlc = self.forward(batch)
        gold = torch.tensor([label for s in batch for label in s.labels], device=log_p.device)
        return functional.nll_loss(log_p, gold) + self.options.beta * fsmlc / len(gold)
