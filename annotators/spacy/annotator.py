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


def touching_runs(sentence: evoke.Sentence) -> list[list[int]]:
    """Groups the indices of the words that have no space between them, at most 50 to a group."""
    runs: list[list[int]] = []
    for i, (start, _) in enumerate(sentence.offsets):
        if i > 0 and start == sentence.offsets[i - 1][1] and len(runs[-1]) < 50:
            runs[-1].append(i)
        else:
            runs.append([i])
    return runs


def main_word(owners: list[int], sentence: evoke.Sentence) -> int:
    """Returns the word that holds most of a token, given the word of each of its characters.
    A tie goes to a word of letters or digits, and then to the last."""
    if owners[0] == owners[-1]:
        return owners[0]
    candidates = reversed(range(owners[0], owners[-1] + 1))
    return max(candidates, key=lambda i: (owners.count(i), sentence.words[i].isalnum()))


class Spacy(evoke.Annotator):
    """Parts of speech, lemmas, dependencies, time expressions and entities from en_core_web_sm."""

    name = "spacy"
    layers = ["tag", "lemma", "head", "dependency", "time", "entity"]

    def __init__(self) -> None:
        self.nlp = spacy.load("en_core_web_sm")

    def tokenize(self, words: list[str]) -> list[str]:
        """Returns spaCy's tokens for a run of words that touch."""
        text = "".join(words)
        if len(words) == 1 or len(text) > 200 or text.split() != [text]:
            return [text]
        return [token.text for token in self.nlp.tokenizer(text)]

    def align(self, sentence: evoke.Sentence) -> Alignment:
        """Keeps a corpus's tokens as they are. Where words touch, as "didn ' t" and "U . S ." do
        after Evoke's own splitting, it joins them as the model was trained to see them."""
        tokens: list[str] = []
        spaces: list[bool] = []
        home: list[int] = []
        covering: list[int] = []
        for run in touching_runs(sentence):
            owners = [i for i in run for _ in sentence.words[i]]  # the word of each character
            for token in self.tokenize([sentence.words[i] for i in run]):
                own, owners = owners[: len(token)], owners[len(token) :]
                covering += [len(tokens)] * (own[-1] + 1 - len(covering))
                home.append(main_word(own, sentence))
                tokens.append(token)
                spaces.append(not owners)
        sentence_starts: list[bool | int | None] = [i == 0 for i in range(len(tokens))]
        return Alignment(Doc(self.nlp.vocab, tokens, spaces, sent_starts=sentence_starts), home, covering)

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
                place = "B" if begins else "I"
                layers["time"].append(place if token.ent_type_ in ("DATE", "TIME") else "O")
                layers["entity"].append(f"{place}-{token.ent_type_}" if token.ent_type_ else "O")
        return layers


if __name__ == "__main__":
    evoke.serve(Spacy)
