"""The limit on an encoder's speed: its layers' matrix products, at the processor's peak in each precision."""

import json
import os
import subprocess
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from measure import BENCH
from transformers import AutoConfig, AutoTokenizer


@cache
def peaks() -> dict[str, int]:
    """Returns the operations a second of all cores together, for each precision that has a vector instruction."""
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        program = str(Path(folder, "peak"))
        compiler = os.environ.get("CXX", "c++")
        flags = ["-std=c++17", "-O3", "-march=native"]
        subprocess.run([compiler, *flags, str(BENCH / "peak.cpp"), "-o", program], check=True)
        running = [subprocess.Popen(program, stdout=subprocess.PIPE, text=True) for _ in os.sched_getaffinity(0)]
        for process in running:
            for line in process.communicate()[0].splitlines():
                precision, rate = line.split()
                total[precision] += int(rate)
    return dict(total)


@cache
def operations_per_piece(encoder: str) -> int:
    c = AutoConfig.from_pretrained(encoder)
    return int(2 * c.num_hidden_layers * c.hidden_size * (4 * c.hidden_size + 2 * c.intermediate_size))


def sentences_in(path: Path) -> list[list[str]]:
    """Returns the words of a file of one-sentence documents."""
    documents = [json.loads(line) for line in path.read_text().splitlines()]
    return [[d["text"][start:end] for start, end in d["word_offsets"][0]] for d in documents]


@cache
def operations(encoder: str, path: Path) -> int:
    """Returns those of one forward pass over a file of one-sentence documents."""
    pieces = AutoTokenizer.from_pretrained(encoder)(sentences_in(path), is_split_into_words=True)["input_ids"]
    return operations_per_piece(encoder) * sum(map(len, pieces))
