"""Answers the tests tagged "peers" with what Hugging Face's libraries make of their input.

Usage: python bench/encoder.py pieces|states|answers MODEL... < JSON > JSON
The output is a list with an item for each model.
  pieces: a list of words in, the ids of each one's pieces out
  states: a list of sentences, each a list of words, in; their hidden states out, flat
  answers: the words of a question and of a sentence in; the sentence's hidden states out, flat
"""

import json
import sys
from collections.abc import Callable
from typing import Any

import torch
from tokenizers import Tokenizer, pre_tokenizers
from transformers import AutoModel


def tokenizer_of(model: str) -> Tokenizer:
    tokenizer = Tokenizer.from_pretrained(model)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
        tokenizer.pre_tokenizer.add_prefix_space = True
    return tokenizer


def pieces(model: str, words: list[str]) -> list[list[int]]:
    return [e.ids for e in tokenizer_of(model).encode_batch_fast(words, add_special_tokens=False)]


def states(model: str, sentences: list[list[str]]) -> list[float]:
    encoder = AutoModel.from_pretrained(model).eval()
    encoded = tokenizer_of(model).encode_batch(sentences, is_pretokenized=True)
    with torch.inference_mode():
        rows = [encoder(torch.tensor([e.ids])).last_hidden_state[0, 1:-1] for e in encoded]
    return torch.cat(rows).flatten().tolist()


def answers(model: str, pair: list[list[str]]) -> list[float]:
    encoded = tokenizer_of(model).encode(pair[0], pair[1], is_pretokenized=True)
    encoder = AutoModel.from_pretrained(model).eval()
    with torch.inference_mode():
        rows = encoder(torch.tensor([encoded.ids]), token_type_ids=torch.tensor([encoded.type_ids])).last_hidden_state
    return [float(value) for value in rows[0, encoded.type_ids.index(1) : -1].flatten()]


if __name__ == "__main__":
    given = json.load(sys.stdin)
    tasks: dict[str, Callable[[str, Any], object]] = {"pieces": pieces, "states": states, "answers": answers}
    task = tasks[sys.argv[1]]
    json.dump([task(model, given) for model in sys.argv[2:]], sys.stdout)
