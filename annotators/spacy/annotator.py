"""The plugin "spacy". It gives each of the corpus's own words a value in every layer."""

from dataclasses import dataclass

import spacy
from spacy.tokens import Doc

import evoke


@dataclass
class Alignment:
    """What spaCy reads for a sentence, and how that maps to its words."""

    doc: Doc
    home: list[int]  # for each of spaCy's tokens, the word that holds most of it
    covering: list[int]  # for each word, the token that it starts in


class Spacy(evoke.Annotator):
    """Parts of speech, lemmas, dependencies and time expressions from en_core_web_sm."""

    name = "spacy"
    layers = ["tag", "lemma", "head", "dependency", "time"]

    def __init__(self) -> None:
        self.nlp = spacy.load("en_core_web_sm")

    def align(self, sentence: evoke.Sentence) -> Alignment:
        """Keeps a corpus's tokens as they are. Where words touch, as "didn ' t" and "U . S ." do
        after Evoke's own splitting, it joins them as the model was trained to see them."""
        runs: list[list[int]] = []
        for i, (start, _) in enumerate(sentence.offsets):
            if i > 0 and start == sentence.offsets[i - 1][1] and len(runs[-1]) < 50:
                runs[-1].append(i)
            else:
                runs.append([i])
        tokens: list[str] = []
        covering: list[int] = []
        spaces, home = [], []
        for run in runs:
            text = "".join(sentence.words[i] for i in run)
            owners = [i for i in run for _ in sentence.words[i]]  # of each character
            for token in [text] if len(run) == 1 or len(text) > 200 or text.split() != [text] else [t.text for t in self.nlp.tokenizer(text)]:
                own, owners = owners[: len(token)], owners[len(token) :]
                covering += [len(tokens)] * (own[-1] + 1 - len(covering))
                home.append(
                    own[0] if own[0] == own[-1] else max(reversed(range(own[0], own[-1] + 1)), key=lambda i: (own.count(i), sentence.words[i].isalnum()))
                )
                tokens.append(token)
                spaces.append(not owners)
        return Alignment(Doc(self.nlp.vocab, tokens, spaces, sent_starts=[i == 0 for i in range(len(tokens))]), home, covering)

    def annotate(self, sentences: list[evoke.Sentence]) -> dict[str, list[str]]:
        alignments = [self.align(s) for s in sentences]
        layers: dict[str, list[str]] = {name: [] for name in self.layers}
        for a, doc in zip(alignments, self.nlp.pipe(a.doc for a in alignments), strict=True):
            # A word with several tokens takes the first whose head is outside it.
            own = {a.home[t.i]: t for t in reversed(doc) if t.head == t or a.home[t.head.i] != a.home[t.i]}
            for word, covering in enumerate(a.covering):
                token = own.get(word, doc[covering])
                layers["tag"].append(token.tag_)
                layers["lemma"].append(token.lemma_.lower())
                layers["head"].append(str(a.home[token.head.i if word in own else token.i]))
                layers["dependency"].append(token.dep_ if word in own else "goeswith")
                begins = token.ent_iob_ == "B" and (word == 0 or a.covering[word - 1] != token.i)
                layers["time"].append("O" if token.ent_type_ not in ("DATE", "TIME") else "B" if begins else "I")
        return layers


if __name__ == "__main__":
    evoke.serve(Spacy)
