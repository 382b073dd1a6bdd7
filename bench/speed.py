"""Times the preset s2jdn and its peers in turn, on the same sentences, encoder and cores, and prints the ratios.

A row "against" a peer is the peer's time over Evoke's, so more is better. See docs/performance.md.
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

from limit import operations, operations_per_piece, peaks, sentences_in
from measure import BENCH, Measure, binary, measure, output

SECOND_EPOCH = r"epoch 2: ([\d.]+) s"
DEFAULT_CORPUS = Path(os.environ.get("EVOKE_CORPORA", "data")) / "litbank" / "train"
ENCODERS = ["sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-cased"]
TAGGED_PER_TRAINED = 6  # sentences


def shuffled_sentences(evoke: str, corpus: str) -> list[str]:
    """Returns each sentence of a corpus as a line of jsonl, so that all sides see the same words."""
    lines = []
    for line in output([evoke, "convert", "--tokenize", corpus]).split("\n")[:-1]:
        d = json.loads(line)
        for spans in d["word_offsets"]:
            start, end = spans[0][0], spans[-1][1]
            own = [t for t in d["triggers"] if start <= t["start"] and t["end"] <= end]
            sentence = {
                "text": d["text"][start:end],
                "triggers": [t | {"start": t["start"] - start, "end": t["end"] - start} for t in own],
                "word_offsets": [[[a - start, b - start] for a, b in spans]],
            }
            lines.append(json.dumps(sentence) + "\n")
    random.Random(1).shuffle(lines)
    return lines


def words(path: Path) -> int:
    return sum(map(len, sentences_in(path)))


class Contest:
    """The commands that are timed for one encoder, in a folder of their own."""

    def __init__(self, args: argparse.Namespace, encoder: str, work: Path, sentences: list[str]) -> None:
        self.args = args
        self.encoder = encoder
        self.work = work
        self.training_set, self.text, self.one = (work / f"{name}.jsonl" for name in ("train", "text", "one"))
        count = args.sentences or (400 if operations_per_piece(encoder) < 5e7 else 80)
        count = min(count, len(sentences) // 2)
        self.training_set.write_text("".join(sentences[:count]))
        self.text.write_text("".join(sentences[count:][: TAGGED_PER_TRAINED * count]))
        self.one.write_text(sentences[count])

    def evoke(self, *arguments: str | Path, every: float | None = None) -> Measure:
        return measure([self.args.evoke, *arguments, "--device", self.args.device], every)

    def train(self, out: str, *flags: str | Path, every: float | None = None) -> Measure:
        settings = [f"--set=dmbert.model={self.encoder}", f"--set=training.batch_size={self.args.batch}"]
        command = ["train", "s2jdn", "--train", str(self.training_set), "--out", str(self.work / out), "--overwrite"]
        return self.evoke(*command, *settings, *flags, every=every)

    def epoch(self, *flags: str) -> float:
        """Returns the seconds of a second epoch. The first would mostly time how fast the system supplies memory."""
        run = self.train("timed", "--set=training.epochs=2", "--set=training.dev_share=0", *flags)
        return run.reported(SECOND_EPOCH)

    def tag(self, *flags: str, model: str | None = None) -> tuple[float, float]:
        """Returns the seconds of tagging without start-up, and those of a run on one sentence."""
        folder = model or self.work / "model"
        first = min(self.evoke("predict", folder, self.one, *flags).seconds for _ in range(2))
        return self.evoke("predict", folder, self.text, *flags).seconds - first, first

    def peer(self, task: str) -> str:
        arguments = [task, self.encoder, self.args.device, str(self.args.batch), str(self.work)]
        return output([sys.executable, BENCH / "peer.py", *arguments])

    def peers(self, task: str) -> dict[str, float]:
        seconds: dict[str, float] = json.loads(self.peer(task).splitlines()[-1])
        return seconds

    def prepare(self) -> dict[str, Any]:
        """Exports the peers' encoders, and trains the model that is timed. It chooses its precision on the text."""
        if self.args.device == "cpu":
            self.peer("export")
        training = self.train("model", "--set=training.epochs=3", "--dev", self.text, every=0.2)
        tagging = self.evoke("predict", self.work / "model", self.text, every=0.2)
        manifest = json.loads((self.work / "model" / "manifest.json").read_text())
        return {
            "default precision": manifest["pipeline"]["extractors"][0]["options"]["precision"],
            "peak MB, training": round(training.peak / 1e6),
            "peak MB, tagging": round(tagging.peak / 1e6),
        }

    def training(self) -> dict[str, float]:
        peers = self.peers("train")
        seconds = self.epoch()
        result = {f"training against {name}": theirs / seconds for name, theirs in peers.items()}
        result["training: three processes over one"] = seconds / self.epoch("--one-process")
        result["training: words a second"] = words(self.training_set) / seconds
        return result

    def tagging(self) -> dict[str, float]:
        peers = self.peers("encode")
        seconds, first = self.tag()
        result = {f"default against {name}": peers[name] / seconds for name in peers if not name.startswith("onnx")}
        result["default: three processes over one"] = seconds / self.tag("--one-process")[0]
        result["default: words a second"] = words(self.text) / seconds
        result["default: seconds to the first result"] = first
        if self.args.student and self.encoder == ENCODERS[0]:
            result["student against openvino int8"] = peers["openvino int8"] / self.tag(model=self.args.student)[0]
        for precision in "float32", "bfloat16", "int8":
            rivals = {name: theirs for name, theirs in peers.items() if name.endswith(" " + precision)}
            if not rivals:
                continue
            seconds = self.tag("--precision", precision)[0]
            result |= {f"{precision} against {name}": theirs / seconds for name, theirs in rivals.items()}
            result[f"{precision}: words a second"] = words(self.text) / seconds
            if self.args.device == "cpu" and precision in peaks():
                rate = operations(self.encoder, self.text) / seconds
                result[f"{precision}: share of the peak"] = rate / peaks()[precision]
        return result


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    corpus = DEFAULT_CORPUS if DEFAULT_CORPUS.exists() else BENCH.parent / "examples/news/train.jsonl"
    parser.add_argument("corpus", nargs="?", default=str(corpus), help="any labelled corpus (default: %(default)s)")
    parser.add_argument("--model", action="append", help="a BERT; may be repeated (default: MiniLM-L6 and BERT-base)")
    parser.add_argument("--student", help="a trained model, to time against OpenVINO's MiniLM-L6 in int8")
    parser.add_argument("--sentences", type=int, help="to train on; six times as many are tagged")
    parser.add_argument("--batch", type=int, default=8, help="sentences in a training step")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--evoke", help="the binary (default: build it)")
    parser.add_argument("--json", action="store_true")
    return parser.parse_args()


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    name = next(line.partition(": ")[2] for line in lines if line.startswith("model name"))
    rates = ", ".join(f"{rate / 1e9:.0f} in {precision}" for precision, rate in peaks().items())
    return f"{name}, {len(os.sched_getaffinity(0))} cores; peak in billions of operations a second: {rates}"


def main() -> None:
    args = parse_arguments()
    table = sys.stderr if args.json else sys.stdout
    result: dict[str, Any] = {"processor": processor(), "encoders": {}}
    print(f"sentences from {args.corpus}\n{result['processor']}", file=table, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        args.evoke = binary(args.evoke, Path(folder))
        sentences = shuffled_sentences(args.evoke, args.corpus)
        for encoder in args.model or ENCODERS:
            contest = Contest(args, encoder, Path(tempfile.mkdtemp(dir=folder)), sentences)
            facts = contest.prepare()
            rounds = [contest.training() | contest.tagging() for _ in range(args.rounds)]
            medians = {key: statistics.median(r[key] for r in rounds) for key in rounds[0]}
            result["encoders"][encoder] = facts | {"medians": medians, "rounds": rounds}
            print(f"{encoder}: {facts}\n  median (least to most) of {args.rounds} rounds", file=table)
            for key, median in medians.items():
                values = [r[key] for r in rounds]
                print(f"  {key:40} {median:9.2f} ({min(values):.2f} to {max(values):.2f})", file=table, flush=True)
    if args.json:
        print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
