"""Writes tiny checkpoints in the odd forms that people save, and the pieces that Transformers gives with each.

Usage, in this folder: ../../../bench/python make.py
"""

import json
import string
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from tokenizers import AddedToken, ByteLevelBPETokenizer
from transformers import AutoTokenizer, BertConfig, BertModel, RobertaConfig, RobertaModel

LETTERS = string.ascii_letters + string.digits
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *"-.'", *("##" + c for c in LETTERS), "Police"]
SIZES: dict[str, Any] = {
    "vocab_size": 290,
    "hidden_size": 2,
    "intermediate_size": 2,
    "num_hidden_layers": 1,
    "num_attention_heads": 1,
    "max_position_embeddings": 8,
}
ADDED = [
    AddedToken("COVID-19"),
    AddedToken("IL2"),
    AddedToken("IL2RA"),
    AddedToken("##ase"),
    AddedToken("p53", single_word=True),
    AddedToken("NF", normalized=False, lstrip=True, rstrip=True),
]
WORDS = [
    *("Police", "police", "arrested", "COVID-19", "covid-19", "IL2R", "IL2RA", "anti-IL2IL2s", "kinase"),
    *("p53", "p53-x", "xp53", "p53s", "NFkB", "nfkb", "a NF b"),
]


def write_weights() -> None:
    """Every form holds the same numbers, which float16 can hold exactly. Some are subnormal in it."""
    bert = BertModel(BertConfig(**SIZES), add_pooling_layer=False).half().float()
    bert.embeddings.word_embeddings.weight.data[0] = torch.tensor([2.0**-24, -0.0])
    query = bert.encoder.layer[0].attention.self.query.weight
    query.data = query.data.t().contiguous().t()  # stored column by column
    weights = bert.state_dict()
    for name in "cased", "sharded", "half", "parameters", "legacy", "sharded-bin", "one-storage":
        bert.config.save_pretrained(name)
        Path(name, "vocab.txt").write_text("\n".join(VOCABULARY) + "\n")
    save_file({name: w.contiguous() for name, w in weights.items()}, "cased/model.safetensors")
    bert.save_pretrained("sharded", max_shard_size="2KB")
    torch.save({name: w.half() for name, w in weights.items()}, "half/pytorch_model.bin")
    torch.save(bert.state_dict(keep_vars=True), "parameters/pytorch_model.bin")
    old = {"ids": torch.arange(3)} | {"bert." + n.replace("Norm.weight", "Norm.gamma"): w for n, w in weights.items()}
    torch.save(old, "legacy/pytorch_model.bin", _use_new_zipfile_serialization=False)
    parts = torch.cat([w.flatten() for w in weights.values()]).split([w.numel() for w in weights.values()])
    views = {name: part.view(weights[name].shape) for name, part in zip(weights, parts, strict=True)}
    torch.save(views, "one-storage/pytorch_model.bin")
    shards = {name: f"pytorch_model-{1 + i % 2}.bin" for i, name in enumerate(weights)}
    for file in set(shards.values()):
        torch.save({name: w.double() for name, w in weights.items() if shards[name] == file}, f"sharded-bin/{file}")
    Path("sharded-bin/pytorch_model.bin.index.json").write_text(json.dumps({"weight_map": shards}))


def write_tokenizers() -> None:
    RobertaModel(RobertaConfig(type_vocab_size=1, **SIZES), add_pooling_layer=False).save_pretrained("merges")
    bpe = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    bpe.train_from_iterator([" Police arrested"] * 5, vocab_size=280, special_tokens=special, show_progress=False)
    bpe.save_model("merges")
    for name, source, options in (
        ("added", "cased", {"do_lower_case": False}),
        ("added-uncased", "cased", {"do_lower_case": True}),
        ("added-roberta", "merges", {}),
    ):
        tokenizer = AutoTokenizer.from_pretrained(source, **options)
        tokenizer.add_tokens(ADDED)
        tokenizer.save_pretrained(name)
        copy(source, name, "config.json", "model.safetensors")

    # Older releases of Transformers list added tokens in one of these two files.
    first = len(VOCABULARY)
    ids = {token.content: first + i for i, token in enumerate(ADDED[:3])}
    decoder = {first + i: token.__getstate__() for i, token in enumerate(ADDED)}
    for name in "added-list", "added-config":
        copy("cased", name, "config.json", "model.safetensors", "vocab.txt")
    Path("added-list/added_tokens.json").write_text(json.dumps(ids))
    Path("added-list/tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    Path("added-config/tokenizer_config.json").write_text(json.dumps({"added_tokens_decoder": decoder}))


def copy(source: str, target: str, *files: str) -> None:
    Path(target).mkdir(exist_ok=True)
    for file in files:
        Path(target, file).write_bytes(Path(source, file).read_bytes())


def write_pieces() -> None:
    pieces = {}
    for name in "merges", "added", "added-uncased", "added-roberta", "added-list", "added-config":
        tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        pieces[name] = {word: tokenizer.encode(word, add_special_tokens=False) for word in WORDS}
    Path("pieces.json").write_text(json.dumps(pieces) + "\n")


if __name__ == "__main__":
    torch.manual_seed(0)
    write_weights()
    write_tokenizers()
    write_pieces()
