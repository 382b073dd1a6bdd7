"""CRFsuite driven from Python, on the features of Evoke's crf preset. bench/crf.py times it.

Usage: python bench/crfsuite.py train MODEL CORPUS.jsonl
       python bench/crfsuite.py tag MODEL TEXT.jsonl > TAGGED.jsonl
The documents must have word_offsets.
"""

import itertools
import json
import sys
from functools import cache
from typing import Any

import pycrfsuite


@cache
def own_features(word: str) -> list[str]:
    low = word.lower()
    classes = ("X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdecimal() else c for c in word)
    shape = "".join(c for c, _ in itertools.groupby(classes))
    features = ["bias", "word=" + low, "shape=" + shape]
    for n in 2, 3, 4:
        features += [f"prefix{n}={low[:n]}", f"suffix{n}={low[-n:]}"]
    singular = low.removesuffix("s")
    return features + ["nominalisation=" + s for s in ("ing", "ion", "ment", "nce") if singular.endswith(s)]


def features_of(text: str, spans: list[list[int]]) -> list[list[str]]:
    words = [text[a:b] for a, b in spans]
    low = ["", "", *(w.lower() for w in words), "", ""]
    return [
        own_features(w) + ["-2=" + low[i], "-1=" + low[i + 1], "+1=" + low[i + 3], "+2=" + low[i + 4]]
        for i, w in enumerate(words)
    ]


def labels_of(document: dict[str, Any]) -> list[list[str]]:
    """B-I-O labels by Evoke's rule: of overlapping triggers the earliest wins, then the longest."""
    labels = [["O"] * len(spans) for spans in document["word_offsets"]]
    # Each gives the sentence and the word that start, or end, at an offset.
    starts: dict[int, tuple[int, int]] = {}
    ends: dict[int, tuple[int, int]] = {}
    for sentence, spans in enumerate(document["word_offsets"]):
        for word, (start, end) in enumerate(spans):
            starts[start] = ends[end] = (sentence, word)
    labelled_to = 0
    for t in sorted(document["triggers"], key=lambda t: (t["start"], -t["end"], t["type"])):
        if t["start"] < labelled_to or t["start"] not in starts or t["end"] not in ends:
            continue
        sentence, first = starts[t["start"]]
        last_sentence, last = ends[t["end"]]
        if sentence == last_sentence:
            labels[sentence][first : last + 1] = ["B-" + t["type"]] + ["I-" + t["type"]] * (last - first)
            labelled_to = t["end"]
    return labels


def main(task: str, model: str, path: str) -> None:
    with open(path, encoding="utf-8") as lines:
        documents = [json.loads(line) for line in lines]
    if task == "train":
        trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False)
        for d in documents:
            for spans, labels in zip(d["word_offsets"], labels_of(d), strict=True):
                trainer.append(features_of(d["text"], spans), labels)
        trainer.train(model)
        return
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    for d in documents:
        triggers: list[dict[str, Any]] = []
        for spans in d["word_offsets"]:
            previous = "O"
            for (start, end), label in zip(spans, tagger.tag(features_of(d["text"], spans)), strict=True):
                if label[0] == "I" and label[2:] == previous[2:]:
                    triggers[-1]["end"] = end
                elif label != "O":
                    triggers.append({"start": start, "end": end, "type": label[2:]})
                previous = label
        print(json.dumps(d | {"triggers": triggers}))


if __name__ == "__main__":
    main(*sys.argv[1:])
