"""Tags a Spark DataFrame with an Evoke model."""

import contextlib
import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from typing import Any

import pandas
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.functions import pandas_udf  # type: ignore[attr-defined]  # its stubs lack it
from pyspark.sql.types import StringType

TRIGGERS = "array<struct<start: int, end: int, text: string, type: string, score: double>>"

Triggers = list[dict[str, Any]]


def with_triggers(
    frame: DataFrame,
    model: str,
    text: str = "text",
    output: str = "triggers",
    evoke: str = "evoke",
    device: str = "auto",
) -> DataFrame:
    """Returns the frame with a column of the triggers in each row's text. A null text gets null.

    model is the model's folder and evoke the binary, both as the executors see them.
    Offsets count code points from 0, and the end is excluded.
    """
    column = frame["`" + text.replace("`", "``") + "`"]
    if not isinstance(kind := frame.select(column).schema[0].dataType, StringType):
        raise TypeError(f"the column {text!r} holds {kind.simpleString()}, not text; name another with text=")
    if output.lower() in (name.lower() for name in frame.columns):
        raise ValueError(f"the frame already has a column {output!r}; name another with output=")
    command = (evoke, "predict", "--format=jsonl", "--to=jsonl", f"--device={device}", "--", model)

    def tag(batches: Iterator[pandas.Series]) -> Iterator[pandas.Series]:
        for texts in batches:
            yield pandas.Series(
                tag_texts(command, [each if isinstance(each, str) else None for each in texts]), dtype=object
            )

    udf = pandas_udf(tag, TRIGGERS)
    return frame.withColumn(
        output, udf.asNondeterministic()(column)
    )  # so that the optimizer does not call it twice for a row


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
