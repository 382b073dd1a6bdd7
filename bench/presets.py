"""Scores and times trained models on one test set, and plots their F1 against their speed.

Usage: python bench/presets.py TEST OUT.png NAME=MODEL...
It prints the figures as CSV. A model's speed is that of evoke predict on copies of the test set, without start-up.
"""

import argparse
import json
import sys
import tempfile
from csv import writer
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from matplotlib.transforms import Bbox
from measure import binary, measure, output

LEAST_SECONDS = 2
# Where a point's name may stand: its offset, and its alignment across and up.
SIDES = [((6, 0), "left", "center"), ((-6, 0), "right", "center"), ((0, 5), "center", "bottom")]
SIDES.append(((0, -5), "center", "top"))


class Point(NamedTuple):
    model: str
    f1: float
    words_per_second: int


def speed(evoke: str, model: str, documents: list[str], text: Path) -> int:
    """Tags more and more copies, until they take long enough to time."""
    text.write_text('{"text": "Go."}\n')
    start_up = min(measure([evoke, "predict", model, text]).seconds for _ in range(2))
    words = sum(len(sentence) for d in documents for sentence in json.loads(d)["word_offsets"])
    copies = 1
    while True:
        text.write_text("".join(d + "\n" for d in documents) * copies)
        seconds = measure([evoke, "predict", model, text]).seconds - start_up
        if seconds > LEAST_SECONDS:
            return round(words * copies / seconds)
        copies *= 4


def label(axes: Axes, points: list[Point]) -> None:
    """Puts each name on the first side of its point where it covers no point and no other name."""
    axes.figure.figure.draw_without_rendering()
    centres = axes.transData.transform([(p.words_per_second, p.f1) for p in points])
    taken = [Bbox([centre, centre]).padded(3) for centre in centres]
    for p in points:
        for offset, across, up in SIDES:
            place = p.words_per_second, p.f1
            name = axes.annotate(p.model, place, offset, textcoords="offset points", ha=across, va=up, fontsize=9)
            box = name.get_window_extent()
            if not box.count_overlaps(taken) or offset == SIDES[-1][0]:
                taken.append(box)
                break
            name.remove()


def plot(points: list[Point], path: str) -> None:
    figure = Figure(figsize=(7.2, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.scatter([p.words_per_second for p in points], [p.f1 for p in points])
    axes.set(xscale="log", xlabel="words a second", ylabel="classification F1")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(x=0.16, y=0.1)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    label(axes, points)
    figure.savefig(path, dpi=150)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test")
    parser.add_argument("out")
    parser.add_argument("models", nargs="+", metavar="NAME=MODEL")
    parser.add_argument("--evoke", help="the binary (default: build it)")
    args = parser.parse_args()
    points = []
    with tempfile.TemporaryDirectory() as folder:
        evoke = binary(args.evoke, Path(folder))
        documents = output([evoke, "convert", "--tokenize", args.test]).split("\n")[:-1]
        for name, model in (argument.split("=", 1) for argument in args.models):
            f1 = json.loads(output([evoke, "eval", model, args.test, "--json"]))["classification"]["f1"]
            points.append(Point(name, round(100 * f1, 1), speed(evoke, model, documents, Path(folder, "text.jsonl"))))
    writer(sys.stdout, lineterminator="\n").writerows([Point._fields, *points])
    plot(points, args.out)


if __name__ == "__main__":
    main()
