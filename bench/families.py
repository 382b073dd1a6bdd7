"""Writes a tiny random encoder of each family, with what Transformers makes of some sentences.

Usage: python bench/families.py FOLDER
Each checkpoint gets expected.json, with the sentences' ids and the wordpieces of some hard words, and
expected.safetensors, with the hidden states and each weight's gradient of the states' weighted sum.
"""

import contextlib
import io
import json
import sys
from pathlib import Path
from typing import Any

import sentencepiece
import tokenizers
import torch
import transformers
from safetensors.torch import save_file
from tokenizers import normalizers, pre_tokenizers, processors
from transformers import AutoModel, AutoTokenizer

SENTENCES = ["Two men died .", "Go", "Rebels attacked the town , and the police opened fire again on Zoë 's café ."]
WORDS = [
    "Police",
    "ﬁred",
    "ｄｉｅｄ",
    "cafe\u0301",
    "🔥🔥x🔥",
    "a  b",
    "a\u00a0b",
    "\u00ad",
    "it's",
    "1,000",
    "İ",
    "a▁b",
]
SIZES: dict[str, Any] = {
    "hidden_size": 8,
    "intermediate_size": 6,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "max_position_embeddings": 100,
}
CONFIGS: dict[str, dict[str, Any]] = {
    "bert": SIZES,
    "roberta": SIZES | {"type_vocab_size": 1, "layer_norm_eps": 1e-5},
    "xlm-roberta": SIZES | {"type_vocab_size": 1},
    "camembert": SIZES | {"type_vocab_size": 1},
    "electra": SIZES | {"embedding_size": 4},
    "distilbert": {"dim": 8, "hidden_dim": 6, "n_layers": 2, "n_heads": 2, "max_position_embeddings": 100},
    "modernbert": SIZES | {"num_hidden_layers": 4, "local_attention": 6, "pad_token_id": 1},
    "deberta-v2": SIZES
    | {
        "relative_attention": True,
        "position_buckets": 8,
        "norm_rel_ebd": "layer_norm",
        "share_att_key": True,
        "pos_att_type": "p2c|c2p",
        "position_biased_input": False,
        "type_vocab_size": 0,
    },
}


def wordpiece_tokenizer() -> tokenizers.Tokenizer:
    tokenizer = tokenizers.BertWordPieceTokenizer()
    tokenizer.train_from_iterator(SENTENCES, 100, min_frequency=1, show_progress=False)
    return with_template(tokenizer, "[CLS]", "[SEP]")


def bpe_tokenizer(special: list[str], normalizer: str | None) -> tokenizers.Tokenizer:
    tokenizer = tokenizers.ByteLevelBPETokenizer(add_prefix_space=True, unicode_normalizer=normalizer)
    tokenizer.train_from_iterator(SENTENCES, 290, min_frequency=1, special_tokens=special, show_progress=False)
    return with_template(tokenizer, special[0], special[2])


def unigram_tokenizer() -> tokenizers.Tokenizer:
    tokenizer = tokenizers.SentencePieceUnigramTokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    tokenizer.train_from_iterator(SENTENCES * 3, 60, special_tokens=special, unk_token="<unk>", show_progress=False)
    steps = [normalizers.NFKD(), normalizers.StripAccents(), normalizers.Lowercase()]
    tokenizer.normalizer = normalizers.Sequence(steps)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    return with_template(tokenizer, "<s>", "</s>")


def with_template(trained: tokenizers.implementations.BaseTokenizer, start: str, end: str) -> tokenizers.Tokenizer:
    tokenizer = tokenizers.Tokenizer.from_str(trained.to_str())
    special = [(token, tokenizer.token_to_id(token)) for token in (start, end)]
    tokenizer.post_processor = processors.TemplateProcessing(single=f"{start} $A {end}", special_tokens=special)
    return tokenizer


def write_sentencepiece(folder: Path) -> tokenizers.Tokenizer:
    """Writes spm.model alone, as DeBERTa-v3 is published, with a small table of replacements."""
    rules = folder / "rules.tsv"
    rules.write_text("FB01\t66 69\n65 301\tE9\nA0\t20\nAD\t\nFF44\t64\n")
    model = io.BytesIO()
    ids: dict[str, Any] = {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3}
    pieces: dict[str, Any] = {"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES * 3),
        model_writer=model,
        vocab_size=60,
        hard_vocab_limit=False,
        normalization_rule_tsv=rules.name,
        minloglevel=2,
        **ids,
        **pieces,
    )
    rules.unlink()
    (folder / "spm.model").write_bytes(model.getvalue())
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false, "tokenizer_class": "DebertaV2Tokenizer"}')
    return AutoTokenizer.from_pretrained(folder).backend_tokenizer


def write_tokenizer(family: str, folder: Path) -> tokenizers.Tokenizer:
    if family == "deberta-v2":
        with contextlib.chdir(folder):  # so that the model holds no path
            return write_sentencepiece(Path())
    if family == "roberta":
        tokenizer = bpe_tokenizer(["<s>", "<pad>", "</s>", "<unk>"], None)
    elif family == "modernbert":
        tokenizer = bpe_tokenizer(["[CLS]", "[PAD]", "[SEP]", "[UNK]"], "nfc")
    elif family in ("xlm-roberta", "camembert"):
        tokenizer = unigram_tokenizer()
    else:
        tokenizer = wordpiece_tokenizer()
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return tokenizer


def write_family(family: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = write_tokenizer(family, folder)
    config = transformers.AutoConfig.for_model(family, vocab_size=tokenizer.get_vocab_size(), **CONFIGS[family])
    model = AutoModel.from_config(config).eval()
    for weight in model.parameters():  # so that no bias is zero, and no gain is one
        weight.data += 0.3 * torch.randn_like(weight)
    model.save_pretrained(folder)

    ids = [tokenizer.encode(text.split(), is_pretokenized=True).ids for text in SENTENCES]
    states = torch.cat([model(torch.tensor([each])).last_hidden_state[0, 1:-1] for each in ids])
    weights = torch.randn_like(states)
    torch.autograd.backward((states * weights).sum())
    gradients = {name: w.grad for name, w in model.named_parameters() if w.grad is not None}
    save_file({"states": states.detach(), "weights": weights, **gradients}, folder / "expected.safetensors")
    pieces = {word: tokenizer.encode(word, add_special_tokens=False).ids for word in WORDS}
    expected = {"sentences": SENTENCES, "ids": sum(ids, []), "pieces": pieces, "gradients": list(gradients)}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    torch.manual_seed(0)
    for name in CONFIGS:
        write_family(name, Path(sys.argv[1], name))
