"""Times evoke label from an answer to the next sentence, with many sentences loaded and while it trains.

bench/python bench/label_latency.py CORPUS WORDS.csv
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

from measure import binary
from sentences import sentences

SECONDS_TO_ANSWER = 0.15


def ask(url: str, body: object = None) -> dict[str, Any]:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, json.dumps(body).encode() if body else None) as response:
        state: dict[str, Any] = json.load(response)
    return state


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("words")
    parser.add_argument("--sentences", type=int, default=100_000)
    parser.add_argument("--answers", type=int, default=300, help="how many to time while training runs")
    parser.add_argument("--evoke", help="the binary; built if not given")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        evoke = binary(args.evoke, Path(folder))
        file = Path(folder, "texts.txt")
        file.write_text("\n\n".join(sentences(evoke, args.corpus, args.sentences)))
        command = [evoke, "label", str(file), "--sentence-per-line", f"--words={args.words}", f"--out={folder}/labels"]
        began = time.perf_counter()
        with subprocess.Popen([*command, "--listen=127.0.0.1:0"], stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr
            url = process.stderr.readline().split()[2].rstrip(";")
            state = ask(url + "/state")
            print(f"{state['status']['sentences']:,} sentences were ready in {time.perf_counter() - began:.1f} s")
            times: list[float] = []
            while len(times) < args.answers and "error" not in state["status"]["training"]:
                time.sleep(SECONDS_TO_ANSWER)
                began = time.perf_counter()
                state = ask(url + "/answer", state["question"])
                if state["status"]["training"]["running"]:
                    times.append(1000 * (time.perf_counter() - began))
            process.terminate()
            process.communicate()
    print(f"{len(times)} answers in training: median {statistics.median(times):.0f} ms, longest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
