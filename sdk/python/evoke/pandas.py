"""Gives a row for each event in a column of texts."""

from typing import Any

import pandas

from evoke.documents import Trigger
from evoke.model import Model

COLUMNS = ["start", "end", "trigger", "type", "score"]


def events(model: Model, texts: pandas.Series, *, threshold: float = 0) -> pandas.DataFrame:
    """Returns the events, each with the index of its text, so that frame.join(events) lines them up.

    A missing text has none. Each role and attribute of the model has a column, and several arguments in one
    role are joined by "; ". A name that another column has gets an underscore after it.
    """
    if isinstance(texts, pandas.DataFrame):
        raise TypeError('events takes one column, such as frame["text"]')
    texts = pandas.Series(texts).dropna()
    rows, positions = [], []
    for position, document in enumerate(model.tag(texts.tolist(), threshold=threshold)):
        rows += [row_of(t, model) for t in document.triggers]
        positions += [position] * len(document.triggers)
    columns = list(COLUMNS)
    for name in model.roles + model.attributes:
        while name in columns:
            name += "_"
        columns.append(name)
    return pandas.DataFrame(rows, index=texts.index[positions], columns=columns)


def row_of(t: Trigger, model: Model) -> list[Any]:
    roles = ["; ".join(a.text for a in t.arguments if a.role == role) or None for role in model.roles]
    attributes = [t.attributes.get(name, False) for name in model.attributes]
    return [t.start, t.end, t.text, t.type, t.score, *roles, *attributes]
