"""Times Evoke and its peers in turn, on the same sentences, model and threads, and prints the ratios.

train and tag are the peer's time over Evoke's: transformers with sorted batches, and ONNX Runtime. Those of
memory, start and processes are Evoke's over the peer's, or over its own in one process. See docs/performance.md.
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from limit import matrix_rate, operations, operations_per_piece
from measure import BENCH, Measure, binary, measure, output

EPOCH, TAGGED, ENCODED = (label + r": ([\d.]+) s" for label in (r"epoch \d+", "tagged", "encoded"))
DEFAULT_CORPUS = Path(os.environ.get("EVOKE_CORPORA", "data")) / "litbank" / "train"


def sample(evoke: str, corpus: str, count: int, path: Path) -> None:
    """Writes random sentences of a corpus as documents, so that both sides see the same words."""
    sentences = []
    for line in output([evoke, "convert", "--tokenize", corpus]).split("\n")[:-1]:
        d = json.loads(line)
        for spans in d["word_offsets"]:
            start, end = spans[0][0], spans[-1][1]
            triggers = [t | {"start": t["start"] - start, "end": t["end"] - start} for t in d["triggers"] if start <= t["start"] < end]
            sentences.append({"text": d["text"][start:end], "triggers": triggers, "word_offsets": [[[a - start, b - start] for a, b in spans]]})
    path.write_text("".join(json.dumps(s) + "\n" for s in random.Random(1).sample(sentences, min(count, len(sentences)))))


class Contest:
    """The commands that are timed for one encoder, in a folder with train.jsonl, text.jsonl and one.jsonl."""

    def __init__(self, args: argparse.Namespace, encoder: str, work: Path) -> None:
        self.args, self.encoder, self.work = args, encoder, work

    def evoke(self, *arguments: str | Path, every: float | None = None) -> Measure:
        return measure([self.args.evoke, *arguments, "--device", self.args.device], EPOCH, every)

    def train(self, *flags: str, epochs: int = 1, every: float | None = None) -> Measure:
        settings = [f"dmbert.model={self.encoder}", f"training.epochs={epochs}", f"training.batch_size={self.args.batch}", "training.dev_share=0"]
        return self.evoke(
            "train",
            BENCH / "fused.toml",
            "--train",
            self.work / "train.jsonl",
            "--out",
            self.work / "model",
            "--overwrite",
            *flags,
            *(f"--set={s}" for s in settings),
            every=every,
        )

    def tag(self, model: str, *flags: str) -> tuple[float, float]:
        """Returns the seconds of tagging without start-up, and those of a run on one sentence."""
        first, whole = (self.evoke("predict", self.work / model, self.work / text, *flags) for text in ("one.jsonl", "text.jsonl"))
        return whole.seconds - first.seconds, first.seconds

    def peer(self, task: str, text: str = "text.jsonl", every: float | None = None) -> Measure:
        size = self.args.batch if task.startswith("train") else 32
        return measure([sys.executable, BENCH / "peer.py", task, self.encoder, self.args.device, str(size), self.work, self.work / text], every=every)

    def memory(self) -> tuple[dict[str, float], list[int]]:
        """Returns the peaks, and Evoke's peak in each epoch in megabytes."""
        ours, theirs = self.train(epochs=self.args.epochs, every=0.2), self.peer("train-sorted", every=0.2)
        tagging = self.evoke("predict", self.work / "model", self.work / "train.jsonl", every=0.2)
        peaks = {"train_memory": ours.peak / theirs.peak, "evoke_train_megabytes": ours.peak / 1e6, "evoke_tag_megabytes": tagging.peak / 1e6}
        return peaks, [round(n / 1e6) for n in ours.marked]

    def training(self) -> dict[str, float]:
        loose, tidy, seconds = self.peer("train"), self.peer("train-sorted"), self.train().reported(EPOCH)
        return {
            "train": tidy.reported(EPOCH) / seconds,
            "train_unsorted": loose.reported(EPOCH) / seconds,
            "train_processes": seconds / self.train("--one-process").reported(EPOCH),
            "train_share_of_limit": 3 * operations(self.encoder, self.work / "train.jsonl") / matrix_rate() / seconds,
            "evoke_train_words_per_second": words(self.work / "train.jsonl") / seconds,
        }

    def tagging(self) -> dict[str, float]:
        torch, (seconds, first) = self.peer("torch"), self.tag("model")
        result = {
            "tag_torch": torch.reported(TAGGED) / seconds,
            "tag_processes": seconds / self.tag("model", "--one-process")[0],
            "tag_share_of_limit": operations(self.encoder, self.work / "text.jsonl") / matrix_rate() / seconds,
            "start": first / self.peer("torch", "one.jsonl").seconds,
            "evoke_start_seconds": first,
            "evoke_tag_words_per_second": words(self.work / "text.jsonl") / seconds,
        }
        if self.args.device != "cpu":
            return result
        if not (self.work / "int8").exists():
            self.peer("export")
            self.evoke("quantize", self.work / "model", "--dev", self.work / "train.jsonl", "--out", self.work / "int8")
        for name, runtime, own in ("tag", self.peer("float32"), seconds), ("tag_int8", self.peer("int8"), self.tag("int8")[0]):
            result |= {name: runtime.reported(TAGGED) / own, f"{name}_against_encoder_alone": runtime.reported(ENCODED) / own}
        return result


def words(path: Path) -> int:
    return sum(len(json.loads(line)["word_offsets"][0]) for line in path.read_text().splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("corpus", nargs="?", help="any labelled corpus (default: LitBank's training set, in EVOKE_CORPORA or data; else the demo's)")
    parser.add_argument("--model", action="append", help="an encoder; may be repeated (default: MiniLM-L6 and BERT-base)")
    parser.add_argument("--sentences", type=int, help="to train on; four times as many are tagged (default: fewer for a larger encoder)")
    parser.add_argument("--batch", type=int, default=16, help="sentences in a training step")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--epochs", type=int, default=4, help="of the run that watches the memory")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--evoke", help="the binary (default: build it)")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    args.corpus = args.corpus or str(DEFAULT_CORPUS if DEFAULT_CORPUS.exists() else BENCH.parent / "examples/news/train.jsonl")
    print(f"sentences from {args.corpus}", file=sys.stderr)

    result: dict[str, Any] = {"ratios": {}, "rounds": {}, "megabytes_by_epoch": {}}
    table = sys.stderr if args.json else sys.stdout
    with tempfile.TemporaryDirectory() as folder:
        args.evoke = binary(args.evoke, Path(folder))
        for encoder in args.model or ["sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-cased"]:
            work, count = Path(tempfile.mkdtemp(dir=folder)), args.sentences or (320 if operations_per_piece(encoder) < 5e7 else 80)
            for name, size in {"train": count, "text": 4 * count, "one": 1}.items():
                sample(args.evoke, args.corpus, size, work / f"{name}.jsonl")
            contest = Contest(args, encoder, work)
            peaks, result["megabytes_by_epoch"][encoder] = contest.memory()
            rounds = result["rounds"][encoder] = [contest.training() | contest.tagging() | peaks for _ in range(args.rounds)]
            medians = {key: statistics.median(r[key] for r in rounds) for key in rounds[0]}
            result["ratios"][encoder] = {key: value for key, value in medians.items() if not key.startswith("evoke_")}
            print(f"{encoder}: median (least to most) of {args.rounds} rounds", file=table)
            for key, value in medians.items():
                print(f"  {key:32} {value:8.2f} ({min(r[key] for r in rounds):.2f} to {max(r[key] for r in rounds):.2f})", file=table)
            print("  peak MB in each epoch:", *result["megabytes_by_epoch"][encoder], file=table, flush=True)
    if args.json:
        print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
