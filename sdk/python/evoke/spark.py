"""Tags a Spark DataFrame with an Evoke model."""

import contextlib
import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.functions import pandas_udf  # type: ignore[attr-defined]  # its stubs lack it
from pyspark.sql.types import StringType

TRIGGER = "start: int, end: int, text: string, type: string, score: double"
ARGUMENT = "start: int, end: int, text: string, role: string, score: double"
TRIGGERS = f"array<struct<{TRIGGER}>>"
EVENTS = f"array<struct<{TRIGGER}, arguments: array<struct<{ARGUMENT}>>, attributes: map<string, string>>>"

Triggers = list[dict[str, Any]]


def with_triggers(
    frame: DataFrame,
    model: str,
    text: str = "text",
    output: str = "triggers",
    evoke: str = "evoke",
    device: str = "auto",
    arguments: bool | None = None,
) -> DataFrame:
    """Returns the frame with a column of the triggers in each row's text. A null text gets null.

    model is the model's folder and evoke the binary, both as the executors see them.
    Offsets count code points from 0, and the end is excluded.

    With arguments, each trigger also has its arguments and attributes. By default it has them if the model
    finds any, which the driver reads in the model's folder.
    """
    column = frame["`" + text.replace("`", "``") + "`"]
    if not isinstance(kind := frame.select(column).schema[0].dataType, StringType):
        raise TypeError(f"the column {text!r} holds {kind.simpleString()}, not text; name another with text=")
    if output.lower() in (name.lower() for name in frame.columns):
        raise ValueError(f"the frame already has a column {output!r}; name another with output=")
    command = (evoke, "predict", "--format=jsonl", "--to=jsonl", f"--device={device}", "--", model)
    if arguments is None:
        arguments = finds_arguments(model)
    shape = as_events if arguments else as_triggers if arguments is False else refusing_arguments

    def tag(batches: Iterator[pandas.Series]) -> Iterator[pandas.Series]:
        for texts in batches:
            tagged = tag_texts(command, [each if isinstance(each, str) else None for each in texts])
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


class Tagger:
    """An evoke process. It ends when its input does, and so with the worker."""

    def __init__(self, command: tuple[str, ...]) -> None:
        self.messages = tempfile.TemporaryFile()  # noqa: SIM115  # it lives as long as the process
        context = TaskContext.get()
        environment = {"GOMAXPROCS": str(context.cpus() if context else 1), **os.environ}
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.messages, env=environment
        )

    def tag(self, texts: list[str]) -> list[Triggers]:
        stdin, stdout = self.process.stdin, self.process.stdout
        assert stdin and stdout

        def write() -> None:
            with contextlib.suppress(OSError):  # the reader reports why it has ended
                stdin.writelines(
                    json.dumps({"id": str(i), "text": text}).encode() + b"\n" for i, text in enumerate(texts)
                )
                stdin.flush()

        writer = threading.Thread(target=write, daemon=True)
        writer.start()
        answers = []
        for i in range(len(texts)):
            line = stdout.readline()
            if not line.endswith(b"\n") or (document := json.loads(line))["id"] != str(i):
                self.end()
                self.messages.seek(0)
                raise RuntimeError(
                    f"evoke stopped at row {i} of a batch: {self.messages.read()[-4000:].decode(errors='replace')}"
                )
            answers.append(document["triggers"])
        writer.join()
        return answers

    def end(self) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        self.process.kill()
        self.process.wait()


# Spark reuses its Python workers, so these outlive a task.
taggers: dict[tuple[str, ...], Tagger] = {}


def tag_texts(command: tuple[str, ...], texts: list[str | None]) -> list[Triggers | None]:
    tagger = taggers.pop(command, None)
    if tagger is None or tagger.process.poll() is not None:
        tagger = Tagger(command)
    try:
        answers = iter(tagger.tag([text for text in texts if text is not None]))
    except BaseException:
        tagger.end()  # it may still owe answers, which the next batch would take for its own
        raise
    taggers[command] = tagger
    return [None if text is None else next(answers) for text in texts]
