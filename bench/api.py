"""Times the Python package against evoke predict on many texts, and against a Go program on one at a time.

bench/python bench/api.py MODEL CORPUS
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import BENCH, binary, measure
from sentences import sentences

sys.path.insert(0, str(BENCH.parent / "sdk" / "python"))
import evoke
from evoke import client

SINGLE_SENTENCES = 500


def seconds_for_all(model: str, texts: list[str]) -> float:
    """Includes starting the process and loading the model, as the command's time does."""
    client.end_all()
    began = time.perf_counter()
    tagged = evoke.load(model).tag(texts)
    seconds = time.perf_counter() - began
    assert len(tagged) == len(texts)
    return seconds


def seconds_for_one(model: str, texts: list[str]) -> float:
    loaded = evoke.load(model)
    times = []
    for text in texts:
        began = time.perf_counter()
        loaded.tag(text)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def libtorch_of(command: str) -> str:
    """Both sides must use one libtorch, and this Python would offer its own."""
    return measure([command, "setup"]).log.split("found libtorch ")[1].split(" in ", 1)[1].split(": ")[0]


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus")
    parser.add_argument("--texts", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--evoke", help="the binary; built if not given")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        command = os.environ["EVOKE_BINARY"] = binary(args.evoke, Path(folder))
        in_go, file = Path(folder, "sentence"), Path(folder, "texts.jsonl")
        subprocess.run(["go", "build", "-o", in_go, "./bench/sentence"], cwd=BENCH.parent, check=True)
        os.environ.setdefault("EVOKE_LIBTORCH", libtorch_of(command))
        texts = sentences(command, args.corpus, args.texts)
        file.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        few = texts[:SINGLE_SENTENCES]
        shares, of_go, extras = [], [], []
        for _ in range(args.rounds):
            shares.append(measure([command, "predict", args.model, file]).seconds / seconds_for_all(args.model, texts))
            of_go.append(1000 * float(subprocess.check_output([in_go, args.model], input="\n".join(few).encode())))
            extras.append(1000 * seconds_for_one(args.model, few) - of_go[-1])
        client.end_all()
    print(f"{len(texts):,} texts: {spread(shares)} of the speed of evoke predict")
    print(f"one sentence: {spread(extras)} ms more than the {spread(of_go)} ms of a Go program")


if __name__ == "__main__":
    main()
