"""What components work on. The names mean what they do in the Go package core."""

from dataclasses import dataclass, field


@dataclass
class Span:
    """A trigger within one sentence, gold or predicted."""

    start: int  # counts the sentence's words from 0
    end: int  # is excluded
    type: int  # counts from 1
    score: float = 1.0


@dataclass
class Argument:
    """An argument within one sentence, gold or predicted. Its start and end are as in a Span."""

    start: int
    end: int
    role: str
    score: float = 1.0


@dataclass
class Event:
    """A trigger with its arguments, and the attributes that it holds. A flag has the value "true"."""

    trigger: Span
    arguments: list[Argument] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)


@dataclass
class Sentence:
    words: list[str]
    offsets: list[tuple[int, int]] = field(default_factory=list)  # code points of the document; the end is excluded
    layers: dict[str, list[str]] = field(default_factory=dict)  # from the annotators before this component
    # Only sentences of the training set have labels. 0 is O; type t, counted from 1, has 2t-1 for B and 2t for I.
    labels: list[int] = field(default_factory=list)
    document: int = 0  # tells the documents of the training set, or of a batch, apart
    position: int = 0  # numbers the sentence within its document
    # The words of the neighbouring sentences, if a plugin of the pipeline has reads_context.
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)

    # The rest is set only in the training set.
    targets: list[Span] = field(default_factory=list)  # they may overlap, and several may share a span
    ignored: list[bool] = field(default_factory=list)  # empty, or marks the words whose true label is not known
    soft: list[list[float]] = field(default_factory=list)  # empty, or a probability for each word and label
    occurrences: int = 0  # in an entry of a word list: how many occurrences of the whole phrase it stands for

    # For a finder of arguments: in tagging the triggers alone, and in the training set the gold events.
    events: list[Event] = field(default_factory=list)

    def ignores(self, word: int) -> bool:
        """Reports whether a word's true label is not known. No loss or count should then learn from it."""
        return bool(self.ignored) and self.ignored[word]


def runs(sentences: list[Sentence]) -> list[list[Sentence]]:
    """Cuts a batch into its runs: sentences that follow each other in one document.

    A plugin that has reads_context may read the sentences of a run together.
    """
    found: list[list[Sentence]] = []
    for sentence in sentences:
        previous = found[-1][-1] if found else None
        if previous and (previous.document, previous.position + 1) == (sentence.document, sentence.position):
            found[-1].append(sentence)
        else:
            found.append([sentence])
    return found
