"""Writes the tiny encoders that Evoke's tests train, and what PyTorch makes of five steps on the BERT.

Usage: python bench/tiny.py internal/tiny/data
"""

import json
import string
import sys
from pathlib import Path
from typing import Any

import torch
from s2jdn import S2JDN, Options, Sentence
from safetensors.torch import save_file
from tokenizers import ByteLevelBPETokenizer
from transformers import BertConfig, BertModel, RobertaConfig, RobertaModel

# Each word has its label after a slash: 1 and 2 for the first type, 3 and 4 for the second.
TRAIN = [
    (0, "rebels attacked/1 the town and two men died/3 ."),
    (0, "they opened/1 fire/2 again"),
    (1, "the fire killed/3 two men , they said ."),
    (1, "Go"),
    (2, "rebels opened the town and attacked/1 the men ; two died/3 ."),
    (2, "the men killed/3 the fire"),
]
BATCHES = [[0, 1, 2], [3, 4, 5], [4, 0], [3], [5, 2, 1, 0]]
RATE = 1e-2
CLIP = 1.0
DECAY = 0.1

PAPER: dict[str, Any] = {
    "own_vector": False,
    "separator": False,
    "segment": False,
    "training_counts": "all",
    "beta": 15,
}
VARIANTS: dict[str, dict[str, Any]] = {
    "defaults": {},
    "paper": PAPER,
    "without-isf": PAPER | {"features": "direct"},
    "without-dsf": PAPER | {"features": "indirect"},
    "without-fsmlc": PAPER | {"beta": 0},
    "without-ln": PAPER | {"layer_norm": False},
    "without-gs": PAPER | {"features": "vector"},
    "minus": {"rescale": False, "zero_unknown": False},
    "plmee": {"features": "", "pooling": "none", "layer_norm": False, "pieces": "first"},
    "authors": {"pooling": "inclusive", "pieces": "log_probabilities", "layer": 1, "tune_vectors": True},
}


SIZES: dict[str, Any] = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 12}


def save_perturbed(encoder: BertModel | RobertaModel, folder: Path) -> None:
    """Adds noise to every weight, so that no bias is zero and no scale is one, and saves the encoder."""
    for weight in encoder.parameters():
        weight.data += 0.3 * torch.randn_like(weight)
    encoder.save_pretrained(folder)


def write_encoder(folder: Path) -> None:
    letters = list(string.ascii_lowercase)
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    vocabulary += [".", ",", "the", "men", "two", "fire", "attack", "open", "kill", "##ed"]
    vocabulary += letters + ["##" + letter for letter in letters]
    config = BertConfig(
        vocab_size=len(vocabulary),
        **SIZES,
        max_position_embeddings=40,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
    )
    save_perturbed(BertModel(config, add_pooling_layer=False), folder)
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n")


def write_roberta(folder: Path) -> None:
    """Writes a tiny RoBERTa, and beside it the pieces and the hidden states of one sentence."""
    torch.manual_seed(0)
    pieces = ByteLevelBPETokenizer()
    texts = [text.replace("/", " ") for _, text in TRAIN] * 2 + ["aaaa aaaa"]
    pieces.train_from_iterator(texts, 300, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], show_progress=False)
    config = RobertaConfig(
        vocab_size=pieces.get_vocab_size(),
        **SIZES,
        max_position_embeddings=62,
        type_vocab_size=1,
        layer_norm_eps=1e-5,
    )
    roberta = RobertaModel(config, add_pooling_layer=False).eval()
    save_perturbed(roberta, folder)
    pieces.save(str(folder / "tokenizer.json"), pretty=False)
    words = ["rebels", "attacked", "aaaaaaa", "it's", "Zoë🔥", "12,5", "."]
    ids = [piece for word in words for piece in pieces.encode(" " + word).ids]
    states = roberta(torch.tensor([[0, *ids, 2]])).last_hidden_state[0, 1:-1].flatten().tolist()
    record = {"words": words, "ids": ids, "states": [round(x, 6) for x in states]}
    folder.with_suffix(".json").write_text(json.dumps(record) + "\n")


def decays(name: str, weight: torch.Tensor) -> bool:
    """Reports whether weight decay applies: to matrices, but not to embeddings or word vectors."""
    return weight.dim() == 2 and "embeddings" not in name and "vectors" not in name


def main(out: Path) -> None:
    write_roberta(out / "roberta")
    torch.manual_seed(0)
    write_encoder(out / "bert")
    train = []
    for document, text in TRAIN:
        parts = [token.partition("/") for token in text.split()]
        train.append(Sentence([p[0] for p in parts], document, [int(p[2] or 0) for p in parts]))
    vectors = {w: torch.randn(5).round(decimals=2) for w in sorted({w for s in train for w in s.words} - {"town"})}
    (out / "vectors.txt").write_text("".join(f"{w} {' '.join(f'{x:.2f}' for x in v)}\n" for w, v in vectors.items()))

    variants = {}
    tensors: dict[str, torch.Tensor] = {}
    for name, changes in VARIANTS.items():
        options = Options(width=4, dropout=0, **changes)
        model = S2JDN(str(out / "bert"), train, 2, options, None if name == "defaults" else vectors).train()
        weights = {key: w for key, w in model.named_parameters() if w.requires_grad}
        tensors |= {f"{name}/start/{key}": w.detach().clone() for key, w in weights.items() if key.endswith("U")}
        groups = [{"params": [w], "weight_decay": DECAY if decays(key, w) else 0} for key, w in weights.items()]
        optimizer = torch.optim.AdamW(groups, lr=RATE)
        losses = []
        for step, batch in enumerate(BATCHES):
            optimizer.zero_grad()
            loss = model.loss([train[i] for i in batch])
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(weights.values(), CLIP)
            if step == 0:
                tensors |= {
                    f"{name}/gradient/{key}": w.grad.clone() for key, w in weights.items() if w.grad is not None
                }
            optimizer.step()
            losses.append(loss.item())
        trained = {key: w for key, w in weights.items() if w.grad is not None}
        tensors |= {f"{name}/end/{key}": w.detach() for key, w in trained.items()}
        variants[name] = {"options": changes, "losses": losses, "weights": list(trained)}
    save_file(tensors, out / "steps.safetensors")
    record = {
        "sentences": [vars(s) for s in train],
        "batches": BATCHES,
        "rate": RATE,
        "clip": CLIP,
        "decay": DECAY,
        "variants": variants,
    }
    (out / "steps.json").write_text(json.dumps(record) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
