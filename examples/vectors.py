"""Writes a spaCy model's word vectors in GloVe's text format, for the words on standard input.

    evoke convert data/mlee/test --to conll | python vectors.py en_core_web_lg > vectors.txt

Only the first word of each line is read. Leaving out the words that a corpus lacks changes no score on it.
"""

import sys

import spacy


def main() -> None:
    vocabulary = spacy.load(sys.argv[1], exclude=["tok2vec", "tagger", "parser", "ner"]).vocab
    words = {line.split()[0] for line in sys.stdin if line.strip()}
    for word in sorted(words | {word.lower() for word in words}):
        if vocabulary.has_vector(word):
            print(word, *(f"{value:.5g}" for value in vocabulary.get_vector(word)))


if __name__ == "__main__":
    main()
