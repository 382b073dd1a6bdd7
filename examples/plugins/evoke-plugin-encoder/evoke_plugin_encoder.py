"""An extractor that fine-tunes any Hugging Face encoder."""

from pathlib import Path

import torch

import evoke
import evoke.nn


class Encoder(evoke.nn.Extractor):
    """The last layer of a Hugging Face encoder, with a row for each piece."""

    name = "encoder"
    version = "1"

    model = evoke.option(
        "sentence-transformers/all-MiniLM-L6-v2", "a name on huggingface.co, or a folder", path="name-or-folder"
    )
    dropout = evoke.option(True, "use the encoder's own dropout in training")

    def build(self, setting: evoke.Setting) -> None:
        import transformers  # here, so that describing the plugin is quick

        source = setting.folder or self.model
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(source)
        if setting.folder:  # the SDK loads the weights
            self.encoder = transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(source))
        else:
            self.encoder = transformers.AutoModel.from_pretrained(source, dtype=torch.float32)
        # The special tokens are whatever the tokenizer puts around a word.
        probe = self.tokenizer("a", return_special_tokens_mask=True)
        own = [i for i, special in enumerate(probe["special_tokens_mask"]) if not special]
        self.before, self.after = probe["input_ids"][: own[0]], probe["input_ids"][own[-1] + 1 :]
        # RoBERTa and its kin count two positions that cannot be used.
        positions = min(
            self.tokenizer.model_max_length, getattr(self.encoder.config, "max_position_embeddings", 514) - 2, 512
        )
        self.room = positions - len(self.before) - len(self.after)

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        self.encoder.config.save_pretrained(folder)

    def forward(self, sentences: list[evoke.Sentence]) -> evoke.nn.Rows:
        """Reads a long sentence in windows that overlap by half. Each piece comes from one in which it has context."""
        windows: list[list[int]] = []
        places: list[tuple[int, int]] = []  # of each piece: its window, and where in it
        counts: list[int] = []
        for sentence in sentences:
            words = self.tokenizer(
                [" " + word for word in sentence.words], add_special_tokens=False, split_special_tokens=True
            )["input_ids"]
            words = [ids or [self.tokenizer.unk_token_id] for ids in words]
            pieces, start, taken = [piece for ids in words for piece in ids], 0, 0
            counts += map(len, words)
            while taken < len(pieces):
                end, following = (
                    min(start + self.room, len(pieces)),
                    min(start + self.room // 2, len(pieces) - self.room),
                )
                until = end if end == len(pieces) else (following + end) // 2
                places += [(len(windows), len(self.before) + piece - start) for piece in range(taken, until)]
                windows.append(self.before + pieces[start:end] + self.after)
                start, taken = following, until

        longest = max(map(len, windows))
        ids = torch.tensor(
            [w + [self.tokenizer.pad_token_id or 0] * (longest - len(w)) for w in windows], device=self.device
        )
        mask = torch.tensor([[1] * len(w) + [0] * (longest - len(w)) for w in windows], device=self.device)
        self.encoder.train(self.training and self.dropout)
        hidden = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        window, place = torch.tensor(places, device=self.device).T
        return evoke.nn.Rows(hidden[window, place], pieces=counts)


def main() -> None:
    evoke.serve(Encoder)


if __name__ == "__main__":
    main()
