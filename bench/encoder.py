"""Answers the tests tagged "peers" with what Hugging Face's libraries make of their input.

Usage: python bench/encoder.py pieces|states MODEL < JSON > JSON
  pieces: a list of words in, the ids of each one's pieces out
  states: a list of sentences, each a list of words, in; each one's hidden states out, flat
"""

import json
import sys

import torch
from transformers import AutoModel, AutoTokenizer


def main(task: str, model: str) -> None:
    given = json.load(sys.stdin)
    tokenizer = AutoTokenizer.from_pretrained(model, add_prefix_space=True)
    if task == "pieces":
        backend = tokenizer.backend_tokenizer
        backend.no_padding()
        backend.no_truncation()
        json.dump([e.ids for e in backend.encode_batch(given, add_special_tokens=False)], sys.stdout)
        return
    bert = AutoModel.from_pretrained(model).eval()
    with torch.inference_mode():
        states = [
            bert(**tokenizer(words, is_split_into_words=True, return_tensors="pt")).last_hidden_state for words in given
        ]
    json.dump([h[0, 1:-1].flatten().tolist() for h in states], sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
