"""Compares the crf preset with CRFsuite on the same words and features: F1, and the times of whole commands."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from measure import BENCH, binary, measure, output

TAGGED = 15_000_000  # bytes of jsonl, about a million words, so that start-up is a small part


def triggers_of(jsonl: str) -> set[tuple[int, int, int, str]]:
    """Returns each trigger as its document's number, its start, its end and its type."""
    documents = [json.loads(line) for line in jsonl.split("\n")[:-1]]
    return {(i, t["start"], t["end"], t["type"]) for i, d in enumerate(documents) for t in d["triggers"]}


def f1(gold_jsonl: str, tagged_jsonl: str) -> float:
    gold = triggers_of(gold_jsonl)
    tagged = triggers_of(tagged_jsonl)
    return 200 * len(gold & tagged) / (len(gold) + len(tagged))


def compare_times(task: str, ours: list[str], theirs: list[str], rounds: int) -> None:
    times = [(measure(ours).seconds, measure(theirs).seconds) for _ in range(rounds)]
    ratios = sorted(their_time / our_time for our_time, their_time in times)
    fastest = min(our_time for our_time, _ in times)
    print(
        f"{task}: {statistics.median(ratios):.2f} times as fast ({ratios[0]:.2f} to {ratios[-1]:.2f}); "
        f"Evoke took {fastest:.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--evoke", help="the binary (default: build it)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        evoke = binary(args.evoke, work)
        peer = [sys.executable, str(BENCH / "crfsuite.py")]
        train = str(work / "train.jsonl")
        test = str(work / "test.jsonl")
        text = str(work / "text.jsonl")
        ours = str(work / "ours")
        theirs = str(work / "theirs")
        for source, path in (args.train, train), (args.test, test):
            Path(path).write_text(output([evoke, "convert", "--tokenize", source]))
        Path(text).write_text(Path(train).read_text() * max(1, TAGGED // Path(train).stat().st_size))

        our_training = [evoke, "train", "crf", "--train", train, "--out", ours, "--overwrite"]
        compare_times("train", our_training, [*peer, "train", theirs, train], args.rounds)
        compare_times("tag", [evoke, "predict", ours, text], [*peer, "tag", theirs, text], args.rounds)

        gold = Path(test).read_text()
        our_f1 = f1(gold, output([evoke, "predict", ours, test]))
        their_f1 = f1(gold, output([*peer, "tag", theirs, test]))
        print(f"classification F1: Evoke {our_f1:.2f}, CRFsuite {their_f1:.2f}")


if __name__ == "__main__":
    main()
