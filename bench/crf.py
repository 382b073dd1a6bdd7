"""Sets the crf preset beside CRFsuite on the same words and features: F1, and the ratios of whole commands' times."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from measure import BENCH, binary, measure, output

TAGGED = 15_000_000  # bytes of jsonl, about a million words, so that start-up is a small part


def f1(gold: str, tagged: str) -> float:
    a, b = (
        {(i, t["start"], t["end"], t["type"]) for i, line in enumerate(text.split("\n")[:-1]) for t in json.loads(line)["triggers"]} for text in (gold, tagged)
    )
    return 200 * len(a & b) / (len(a) + len(b))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--evoke", help="the binary (default: build it)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        evoke, peer = binary(args.evoke, work), [sys.executable, str(BENCH / "crfsuite.py")]
        train, test, text, ours, theirs = (str(work / name) for name in ("train.jsonl", "test.jsonl", "text.jsonl", "ours", "theirs"))
        for source, path in (args.train, train), (args.test, test):
            Path(path).write_text(output([evoke, "convert", "--tokenize", source]))
        Path(text).write_text(Path(train).read_text() * max(1, TAGGED // Path(train).stat().st_size))
        contests = {
            "train": ([evoke, "train", "crf", "--train", train, "--out", ours, "--overwrite"], [*peer, "train", theirs, train]),
            "tag": ([evoke, "predict", ours, text], [*peer, "tag", theirs, text]),
        }
        for name, commands in contests.items():
            rounds = [[measure(command).seconds for command in commands] for _ in range(args.rounds)]
            ratios = sorted(b / a for a, b in rounds)
            print(f"{name}: {statistics.median(ratios):.2f} times as fast ({ratios[0]:.2f} to {ratios[-1]:.2f}); Evoke took {min(a for a, _ in rounds):.2f} s")
        gold = Path(test).read_text()
        print(f"classification F1: Evoke {f1(gold, output([evoke, 'predict', ours, test])):.2f}, CRFsuite {f1(gold, output([*peer, 'tag', theirs, test])):.2f}")


if __name__ == "__main__":
    main()
