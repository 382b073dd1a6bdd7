"""A spaCy component: nlp.add_pipe("evoke", config={"model": "general"})."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from evoke.documents import Document
from evoke.model import Model, load


class EventDetector:
    """Puts a span for each trigger into doc.spans[key], labelled with its type. Evoke reads the Doc's own tokens.

    A span has _.event_score, _.attributes, and _.arguments, which are spans labelled with their roles.
    """

    def __init__(self, model: Model, key: str, threshold: float) -> None:
        self.model, self.key, self.threshold = model, key, threshold

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):  # type: ignore[no-untyped-call]
            texts = [Document(doc.text, [], fields={"word_offsets": word_offsets(doc)}) for doc in batch]
            for doc, tagged in zip(batch, self.model.tag(texts, threshold=self.threshold), strict=True):
                self.annotate(doc, tagged)
                yield doc

    def annotate(self, doc: Doc, tagged: Document) -> None:
        spans = []
        for t in tagged.triggers:
            span = span_at(doc, t.start, t.end, t.type)
            span._.event_score = t.score
            span._.attributes = t.attributes
            span._.argument_offsets = [(a.start, a.end, a.role) for a in t.arguments]
            spans.append(span)
        doc.spans[self.key] = spans


def word_offsets(doc: Doc) -> list[list[tuple[int, int]]]:
    """Returns the tokens of each sentence. If the Doc has no sentences, spaCy's rules find them."""
    if doc.has_annotation("SENT_START"):
        starts = [bool(token.is_sent_start) for token in doc]
    else:
        [starts] = Sentencizer().predict([doc])
    sentences: list[list[tuple[int, int]]] = [[]]
    for token, starts_sentence in zip(doc, starts, strict=True):
        if starts_sentence:
            sentences.append([])
        if not token.is_space:
            sentences[-1].append((token.idx, token.idx + len(token)))
    return [sentence for sentence in sentences if sentence]


def span_at(doc: Doc, start: int, end: int, label: str) -> Span:
    span = doc.char_span(start, end, label)
    assert span is not None  # Evoke was given the Doc's tokens
    return span


def arguments_of(span: Span) -> list[Span]:
    return [span_at(span.doc, *place) for place in span._.argument_offsets]


@Language.factory(
    "evoke", default_config={"model": "general", "words": None, "key": "events", "threshold": 0.0, "device": "auto"}
)
def make_detector(
    nlp: Language, name: str, model: str, words: str | None, key: str, threshold: float, device: str
) -> EventDetector:
    Span.set_extension("arguments", getter=arguments_of, force=True)
    Span.set_extension("argument_offsets", default=(), force=True)  # plain data, so that a Doc can be saved
    Span.set_extension("attributes", default=None, force=True)
    Span.set_extension("event_score", default=None, force=True)
    return EventDetector(load(model, words=words, device=device), key, threshold)
