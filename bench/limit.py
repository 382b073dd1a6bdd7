"""The limit on an encoder's speed: its layers' matrix products, at the rate that the processor reaches."""

import json
import time
from functools import cache
from pathlib import Path

import numpy as np
from transformers import AutoConfig, AutoTokenizer


def matrix_rate() -> float:
    """Returns the float32 operations a second of a large product, at its best of several."""
    size, seconds = 2048, []
    a = np.ones((size, size), np.float32)
    b = a.copy()
    for _ in range(5):
        began = time.perf_counter()
        np.matmul(a, b)
        seconds.append(time.perf_counter() - began)
    time.sleep(0.3)  # until its threads have stopped spinning
    return 2 * size**3 / min(seconds)


@cache
def operations_per_piece(encoder: str) -> int:
    c = AutoConfig.from_pretrained(encoder)
    return int(2 * c.num_hidden_layers * c.hidden_size * (4 * c.hidden_size + 2 * c.intermediate_size))


@cache
def operations(encoder: str, path: Path) -> int:
    """Returns those of one forward pass over a file of one-sentence documents."""
    documents = [json.loads(line) for line in path.read_text().splitlines()]
    sentences = [[d["text"][a:b] for a, b in d["word_offsets"][0]] for d in documents]
    pieces = AutoTokenizer.from_pretrained(encoder)(sentences, is_split_into_words=True)["input_ids"]
    return operations_per_piece(encoder) * sum(map(len, pieces))
