"""Times the peers for bench/run, and prints the seconds of each as JSON, without start-up.

Usage: python bench/peer.py export|train|encode MODEL DEVICE BATCH FOLDER
The folder has train.jsonl and text.jsonl, and takes the exported encoders. The peers have less to do than
Evoke: they train a plain tagger with no CRF and no statistics, and only encode text that is already tokenized.
"""

import json
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from limit import peaks, sentences_in
from s2jdn import S2JDN, Options, Sentence
from torch import Tensor
from transformers import AutoTokenizer, BertModel

Batch = tuple[Tensor, Tensor]  # ids and mask
WARM_UP_STEPS = 3  # in which the optimizer gets its memory
ENCODED_AT_ONCE = 32


def labelled(path: Path) -> tuple[list[Sentence], int]:
    """Returns the sentences of a file of one-sentence documents, and the number of types."""
    documents = [json.loads(line) for line in path.read_text().splitlines()]
    types = sorted({t["type"] for d in documents for t in d["triggers"]})
    sentences = []
    for number, (d, words) in enumerate(zip(documents, sentences_in(path), strict=True)):
        begins = {t["start"]: 2 * types.index(t["type"]) + 1 for t in d["triggers"]}
        inside = {at: begins[t["start"]] + 1 for t in d["triggers"] for at in range(t["start"] + 1, t["end"])}
        labels = [begins.get(start, inside.get(start, 0)) for start, _ in d["word_offsets"][0]]
        sentences.append(Sentence(words, number, labels))
    return sentences, len(types)


def sorted_batches(encoder: str, sentences: list[list[str]], size: int) -> list[list[int]]:
    pieces = AutoTokenizer.from_pretrained(encoder)(sentences, is_split_into_words=True)["input_ids"]
    order = sorted(range(len(sentences)), key=lambda i: len(pieces[i]))
    return [order[at : at + size] for at in range(0, len(order), size)]


def encoder_batches(encoder: str, path: Path, size: int) -> list[Batch]:
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    sentences = sentences_in(path)
    batches = []
    for indices in sorted_batches(encoder, sentences, size):
        words = [sentences[i] for i in indices]
        encoded = tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        batches.append((encoded["input_ids"], encoded["attention_mask"]))
    return batches


def has_bfloat16(device: str) -> bool:
    return device != "cpu" or "bfloat16" in peaks()


def time_training(encoder: str, device: str, size: int, folder: Path, bfloat16: bool) -> float:
    sentences, types = labelled(folder / "train.jsonl")
    options = Options(features="", pooling="none", layer_norm=False, pieces="first")
    model = S2JDN(encoder, sentences, types, options).to(device).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, weight_decay=0, fused=True)
    batches = sorted_batches(encoder, [s.words for s in sentences], size)
    random.Random(1).shuffle(batches)

    def step(indices: list[int]) -> None:
        with torch.autocast(torch.device(device).type, torch.bfloat16, enabled=bfloat16):
            loss = model.loss([sentences[i] for i in indices])
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        loss.item()

    for indices in batches[:WARM_UP_STEPS]:
        step(indices)
    began = time.perf_counter()
    for indices in batches:
        step(indices)
    return time.perf_counter() - began


def time_encoding(encode: Callable[[Tensor, Tensor], Tensor], batches: list[Batch]) -> float:
    encode(*batches[0])
    time.sleep(0.3)  # until the last peer's threads have stopped spinning
    began = time.perf_counter()
    for ids, mask in batches:
        encode(ids, mask)
    return time.perf_counter() - began


def time_encoders(encoder: str, device: str, folder: Path) -> dict[str, float]:
    batches = encoder_batches(encoder, folder / "text.jsonl", ENCODED_AT_ONCE)
    dtype = torch.bfloat16 if has_bfloat16(device) else torch.float32
    bert = BertModel.from_pretrained(encoder, dtype=dtype).eval()
    torch.nn.Module.to(bert, device)

    def with_pytorch(ids: Tensor, mask: Tensor) -> Tensor:
        with torch.inference_mode():
            hidden: Tensor = bert(ids.to(device), mask.to(device)).last_hidden_state
            return hidden.cpu()

    seconds = {f"pytorch {str(dtype).removeprefix('torch.')}": time_encoding(with_pytorch, batches)}
    if device != "cpu":
        return seconds
    import onnx_encoder
    import openvino_encoder

    for precision in ["default", "float32", *["bfloat16"] * has_bfloat16(device)]:
        seconds[f"openvino {precision}"] = time_encoding(openvino_encoder.Encoder(folder, precision), batches)
    seconds["openvino int8"] = min(
        time_encoding(openvino_encoder.Encoder(folder, rest, quantized=True), batches)
        for rest in ("default", "float32")
    )
    for precision in "float32", "int8":
        seconds[f"onnx {precision}"] = time_encoding(onnx_encoder.Encoder(folder / f"{precision}.onnx"), batches)
    return seconds


def export(encoder: str, folder: Path) -> None:
    import onnx_encoder
    import openvino_encoder

    bert = BertModel.from_pretrained(encoder).eval()
    onnx_encoder.export(bert, folder)
    openvino_encoder.export(bert, encoder_batches(encoder, folder / "train.jsonl", 8)[:10], folder)


def main(task: str, encoder: str, device: str, size: str, path: str) -> None:
    folder = Path(path)
    if task == "export":
        export(encoder, folder)
    elif task == "encode":
        print(json.dumps(time_encoders(encoder, device, folder)))
    else:
        seconds = {"pytorch float32": time_training(encoder, device, int(size), folder, False)}
        if has_bfloat16(device):
            seconds["pytorch bfloat16"] = time_training(encoder, device, int(size), folder, True)
        print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
