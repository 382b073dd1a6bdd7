"""Makes many distinct sentences from a corpus, for the benchmarks of the Python package and of labelling."""

import itertools
import json

from measure import output


def sentences(evoke: str, corpus: str, count: int) -> list[str]:
    """Returns the corpus's sentences over and over, each with its number before its last token."""
    found = []
    for line in output([evoke, "convert", corpus, "--to=jsonl", "--tokenize"]).split("\n")[:-1]:
        record = json.loads(line)
        for words in record["word_offsets"]:
            parts = (record["text"][words[0][0] : words[-1][0]], record["text"][words[-1][0] : words[-1][1]])
            found.append([" ".join(part.split()) for part in parts])
    return [f"{start} {i}{end}" for i, (start, end) in zip(range(count), itertools.cycle(found), strict=False)]
