"""Loads models, and tags texts with them."""

import os
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any, overload

from evoke import client
from evoke.binary import EvokeError
from evoke.documents import Document, Documents, Trigger
from evoke.progress import Report, Reporter

PathLike = str | os.PathLike[str]
Records = list[dict[str, Any]]
SPLIT_FIELDS = ("word_offsets", "text_layout")


class Model:
    """A loaded model; see load. After a crash, a fork or unpickling, it loads itself again."""

    id: str
    types: list[str]
    roles: list[str]
    attributes: list[str]

    def __init__(self, request: dict[str, str], report: Report = True, **process: Any) -> None:  # noqa: ANN401
        self.name = request["model"]
        self.id = ""
        self._request = request
        self._process = process
        self._loaded: tuple[client.Process, int, Callable[[], Any]] | None = None
        self._load(report)

    def _load(self, report: Report) -> tuple[client.Process, int]:
        process = client.process(**self._process)
        if self._loaded and self._loaded[0] is process:
            return self._loaded[:2]
        with Reporter(report) as listen:
            loaded = process.ask({"op": "load", **self._request}, listen)
        forget = weakref.finalize(self, process.forgotten.append, loaded["handle"])
        if self.id not in ("", loaded["id"]):
            forget()
            raise EvokeError(f"{self.name} is no longer the model that was loaded; load it again")
        self.id, self.types = loaded["id"], loaded["types"]
        self.roles, self.attributes = loaded["roles"] or [], loaded["attributes"] or []
        self._loaded = (process, loaded["handle"], forget)
        return self._loaded[:2]

    @overload
    def tag(self, texts: str | Document, *, threshold: float = 0) -> Document: ...  # type: ignore[overload-overlap]
    @overload
    def tag(self, texts: Iterable[str | Document], *, threshold: float = 0) -> Documents: ...
    def tag(self, texts: str | Document | Iterable[str | Document], *, threshold: float = 0) -> Document | Documents:
        """Returns a document for each text, in order, or for a lone text its document.

        A Document keeps its id, its fields and any tokens of its own. Triggers that score under threshold are left out.
        """
        if isinstance(texts, str | Document):
            return self.tag([texts], threshold=threshold)[0]
        if isinstance(texts, Mapping) or hasattr(texts, "columns"):
            raise TypeError(
                f"tag takes texts, and would get only the keys of this {type(texts).__name__}; pick a column"
            )
        given = list(texts)
        documents = {i: d for i, d in enumerate(given) if isinstance(d, Document)}
        strings = [d.text if isinstance(d, Document) else d for d in given]
        splits = {i: {k: d.fields[k] for k in SPLIT_FIELDS if k in d.fields} for i, d in documents.items()}
        tagged = Documents()

        def add(part: list[Records | None]) -> None:
            for triggers in part:
                tagged.append(Document(strings[len(tagged)], [Trigger.from_dict(t) for t in triggers or ()]))

        self._tag(strings, add, splits=splits, threshold=threshold)
        for i, d in documents.items():
            tagged[i].id, tagged[i].fields = d.id, dict(d.fields)
        return tagged

    def _tag(self, texts: list[str], add: Callable[[list[Records | None]], None], **fields: Any) -> None:  # noqa: ANN401
        """Passes the texts' triggers to add, some texts at a time."""
        check(texts, fields.get("threshold", 0))
        process, handle = self._load(report=False)
        request = {"op": "tag", "handle": handle, "texts": texts, **fields}
        process.ask(request, lambda kind, part: add(part) if kind == "part" else None)

    def close(self) -> None:
        """Frees the model's memory now. Otherwise that follows the garbage collector."""
        if self._loaded:
            process, _, forget = self._loaded
            self._loaded = None
            forget()
            if process in client.processes.values() and process.child.poll() is None:
                process.ask({"op": "forget"}, Reporter(False))

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_loaded": None}

    def __repr__(self) -> str:
        return f"<evoke.Model {self.name!r}, with {len(self.types)} types>"


def check(texts: list[str], threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold is {threshold}; want a number from 0 to 1")
    for i, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"text {i} is {text!r:.40}, not a string; leave missing texts out, or make them empty")
        if not text.isascii():
            try:
                text.encode()
            except UnicodeEncodeError as error:
                raise ValueError(
                    f"text {i} has half of a surrogate pair at {error.start}; decode it with its real encoding"
                ) from None


def load(
    model: PathLike,
    *,
    words: PathLike | None = None,
    device: str = "auto",
    precision: str | None = None,
    progress: Report = True,
) -> Model:
    """Loads a folder, a packed model, "general", or "OWNER/NAME@REVISION" from huggingface.co.

    The other arguments are the flags of evoke predict with those names.
    """
    name = os.fspath(model)
    is_path = os.path.isfile(name) and name != "general" or os.path.isfile(os.path.join(name, "manifest.json"))
    request = {
        "model": os.path.abspath(name) if is_path else name,  # it may have to be loaded again, from another folder
        "words": os.path.abspath(words) if words else "",
        "device": device,
        "precision": precision or "",
    }
    return Model(request, progress)
