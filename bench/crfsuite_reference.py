"""Trains CRFsuite on numbered features, for the reference values of discriminators/crf.

It reads {"train": SENTENCES, "labels": LABELS, "test": SENTENCES} as JSON, where a sentence lists each word's
features. It writes the final loss, and the labels that it gives to the test sentences.
"""

import json
import sys
import tempfile
from pathlib import Path

import pycrfsuite


def items(sentence: list[list[int]]) -> list[list[str]]:
    return [["bias", *map(str, word)] for word in sentence]


def main() -> None:
    problem = json.load(sys.stdin)
    trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False)
    for sentence, labels in zip(problem["train"], problem["labels"], strict=True):
        trainer.append(items(sentence), [str(label) for label in labels])
    with tempfile.TemporaryDirectory() as folder:
        model = str(Path(folder, "model"))
        trainer.train(model)
        tagger = pycrfsuite.Tagger()
        tagger.open(model)
        tagged = [int(label) for sentence in problem["test"] for label in tagger.tag(items(sentence))]
    json.dump({"loss": trainer.logparser.last_iteration["loss"], "labels": tagged}, sys.stdout)


if __name__ == "__main__":
    main()
