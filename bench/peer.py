"""Trains bench/s2jdn.py for an epoch, or tags with it, as a PyTorch user would. bench/run times it.

Usage: python bench/peer.py TASK MODEL DEVICE BATCH FOLDER [TEXT.jsonl]
The folder has train.jsonl, and takes the trained weights. The tasks are train, train-sorted and
export (to ONNX), and tagging with torch, float32 or int8 (both in ONNX Runtime). Each prints its
seconds on standard error, without start-up and saving.
"""

import json
import random
import sys
import time
from pathlib import Path
from typing import Any

import torch
from s2jdn import S2JDN, Options, Sentence

Document = dict[str, Any]


def read(path: str) -> list[Document]:
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def sentences_of(documents: list[Document], types: list[str]) -> list[Sentence]:
    sentences = []
    for number, d in enumerate(documents):
        begins = {t["start"]: 2 * types.index(t["type"]) + 1 for t in d["triggers"]}
        inside = {at: begins[t["start"]] + 1 for t in d["triggers"] for at in range(t["start"] + 1, t["end"])}
        for spans in d["word_offsets"]:
            sentences.append(Sentence([d["text"][a:b] for a, b in spans], number, [begins.get(a, inside.get(a, 0)) for a, _ in spans]))
    return sentences


def by_length(model: S2JDN, sentences: list[Sentence]) -> list[int]:
    pieces = model.tokenizer([s.words for s in sentences], is_split_into_words=True)["input_ids"]
    return sorted(range(len(sentences)), key=lambda i: len(pieces[i]))


def train(model: S2JDN, sentences: list[Sentence], size: int, sort: bool) -> None:
    order = by_length(model, sentences) if sort else random.sample(range(len(sentences)), len(sentences))
    batches = [[sentences[i] for i in order[at : at + size]] for at in range(0, len(order), size)]
    random.shuffle(batches)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, weight_decay=0, fused=True)
    for batch in batches:
        loss = model.loss(batch)
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        loss.item()


def tag(model: S2JDN, documents: list[Document], types: list[str], size: int) -> None:
    sentences, spans = sentences_of(documents, types), [s for d in documents for s in d["word_offsets"]]
    order = by_length(model, sentences)
    for at in range(0, len(order), size):
        batch = order[at : at + size]
        labels = iter(model.forward([sentences[i] for i in batch])[0].argmax(1).tolist())
        for i in batch:
            triggers, previous = documents[sentences[i].document]["triggers"], 0
            for (start, end), label in zip(spans[i], labels, strict=False):
                kind = (label + 1) // 2
                if label and label % 2 == 0 and kind == previous:
                    triggers[-1]["end"] = end
                elif label:
                    triggers.append({"start": start, "end": end, "type": types[kind - 1]})
                previous = kind
    for d in documents:
        print(json.dumps(d))


def main(task: str, encoder: str, device: str, size: str, folder: str, text: str = "") -> None:
    random.seed(1)
    documents, weights = read(f"{folder}/train.jsonl"), f"{folder}/peer.pt"
    types = sorted({t["type"] for d in documents for t in d["triggers"]})
    sentences = sentences_of(documents, types)
    model = S2JDN(encoder, sentences, len(types), Options()).to(device)
    if task.startswith("train"):
        began = time.perf_counter()
        train(model.train(), sentences, int(size), task == "train-sorted")
        print(f"epoch 1: {time.perf_counter() - began:.3f} s", file=sys.stderr)
        torch.save(model.state_dict(), weights)
        return
    model.load_state_dict(torch.load(weights, mmap=True))
    if task != "torch":
        import runtime  # here, so that it does not slow PyTorch's start

        if task == "export":
            runtime.export(model.bert, Path(folder))
            return
        session = model.encode = runtime.Session(Path(folder) / f"{task}.onnx")  # type: ignore[method-assign]
    began = time.perf_counter()
    with torch.inference_mode():
        tag(model.eval(), read(text), types, int(size))
    print(f"tagged: {time.perf_counter() - began:.3f} s", file=sys.stderr)
    if task != "torch":
        print(f"encoded: {session.seconds:.3f} s", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
