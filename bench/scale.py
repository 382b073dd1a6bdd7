"""Shows how evoke predict's time and memory grow with its input: one line with no stop, and many documents."""

import argparse
import json
import tempfile
from pathlib import Path

from measure import BENCH, binary, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument(
        "--words", type=int, default=1_000_000, help="the words in the smaller input; the larger has ten times as many"
    )
    parser.add_argument("--evoke", help="the binary (default: build it)")
    args = parser.parse_args()
    texts = [json.loads(line)["text"] for line in (BENCH.parent / "examples/news/train.jsonl").read_text().splitlines()]
    line = " ".join(texts).replace(".", "") + " "
    kinds = {"one line.txt": line, "many documents.jsonl": "".join(json.dumps({"text": text}) + "\n" for text in texts)}
    with tempfile.TemporaryDirectory() as folder:
        evoke = binary(args.evoke, Path(folder))
        for name, part in kinds.items():
            for words in args.words, 10 * args.words:
                path = Path(folder) / name
                path.write_text(part * (words // len(line.split())))
                run = measure([evoke, "predict", args.model, path], every=0.2)
                print(f"{path.stem}, {words:,} words: {run.seconds:.1f} s, {run.peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
