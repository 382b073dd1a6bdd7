"""Tags a Spark DataFrame with an Evoke model."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.functions import pandas_udf  # type: ignore[attr-defined]  # its stubs lack it
from pyspark.sql.types import StringType

from evoke.model import Model

TRIGGER = "start: int, end: int, text: string, type: string, score: double"
ARGUMENT = "start: int, end: int, text: string, role: string, score: double"
TRIGGERS = f"array<struct<{TRIGGER}>>"
EVENTS = f"array<struct<{TRIGGER}, arguments: array<struct<{ARGUMENT}>>, attributes: map<string, string>>>"

Triggers = list[dict[str, Any]]
Source = tuple[str | None, str, str]
"""The binary, the model and the device."""


def with_triggers(
    frame: DataFrame,
    model: str,
    text: str = "text",
    output: str = "triggers",
    evoke: str | None = None,
    device: str = "auto",
    arguments: bool | None = None,
) -> DataFrame:
    """Returns the frame with a column of the triggers in each row's text. A null text gets null.

    model is the model and evoke the binary, both as the executors see them. Without evoke, they take
    the binary of their own evoke package, or else the one on their PATH.
    Offsets count code points from 0, and the end is excluded.

    With arguments, each trigger also has its arguments and attributes. By default it has them if the model
    finds any, which the driver reads in the model's folder.
    """
    column = frame["`" + text.replace("`", "``") + "`"]
    if not isinstance(kind := frame.select(column).schema[0].dataType, StringType):
        raise TypeError(f"the column {text!r} holds {kind.simpleString()}, not text; name another with text=")
    if output.lower() in (name.lower() for name in frame.columns):
        raise ValueError(f"the frame already has a column {output!r}; name another with output=")
    source = (evoke, model, device)
    if arguments is None:
        arguments = finds_arguments(model)
    shape = as_events if arguments else as_triggers if arguments is False else refusing_arguments

    def tag(batches: Iterator[pandas.Series]) -> Iterator[pandas.Series]:
        for texts in batches:
            tagged = tag_texts(source, [each if isinstance(each, str) else None for each in texts])
            yield pandas.Series([row and [shape(trigger) for trigger in row] for row in tagged], dtype=object)

    udf = pandas_udf(tag, EVENTS if arguments else TRIGGERS)
    return frame.withColumn(
        output, udf.asNondeterministic()(column)
    )  # so that the optimizer does not call it twice for a row


def finds_arguments(model: str) -> bool | None:
    """Returns None if the model is not where the driver can see it."""
    try:
        return "schema" in json.loads(Path(model, "manifest.json").read_bytes())
    except (OSError, ValueError):
        return None


def as_events(trigger: dict[str, Any]) -> dict[str, Any]:
    attributes = {name: "true" if value is True else value for name, value in trigger.get("attributes", {}).items()}
    return {"arguments": [], **trigger, "attributes": attributes}


def as_triggers(trigger: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in trigger.items() if name not in ("arguments", "attributes")}


def refusing_arguments(trigger: dict[str, Any]) -> dict[str, Any]:
    if trigger != as_triggers(trigger):
        raise ValueError("the model finds arguments, which the driver could not see; pass arguments=True or False")
    return trigger


# Spark reuses its Python workers, so these outlive a task.
models: dict[Source, Model] = {}


def tag_texts(source: Source, texts: list[str | None]) -> list[Triggers | None]:
    if source not in models:
        evoke, model, device = source
        context = TaskContext.get()
        threads = context.cpus() if context else 1
        models[source] = Model({"model": model, "device": device}, report=False, command=evoke, threads=threads)
    found: list[Triggers | None] = []
    models[source]._tag([text for text in texts if text is not None], found.extend)
    answers = iter(found)
    return [None if text is None else next(answers) or [] for text in texts]
