"""Texts with their events, as in Evoke's jsonl. Offsets index the Python string, and the end is excluded."""

from dataclasses import asdict, dataclass, field
from typing import Any

from evoke import display


@dataclass(slots=True)
class Participant:
    """An argument of an event."""

    start: int
    end: int
    role: str
    text: str = ""
    score: float | None = None


@dataclass(slots=True)
class Trigger:
    """A word or phrase that evokes an event. A gold one has no score."""

    start: int
    end: int
    type: str
    text: str = ""
    score: float | None = None
    arguments: list[Participant] = field(default_factory=list)
    attributes: dict[str, bool | str] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, t: dict[str, Any]) -> "Trigger":
        arguments = [
            Participant(a["start"], a["end"], a["role"], a.get("text", ""), a.get("score"))
            for a in t.get("arguments", ())
        ]
        attributes = t.get("attributes", {})
        return cls(t["start"], t["end"], t["type"], t.get("text", ""), t.get("score"), arguments, attributes)


@dataclass(slots=True)
class Document:
    """A text with its triggers. An empty list says that it has no events."""

    text: str
    triggers: list[Trigger]
    id: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    """The record's other fields, such as word_offsets."""

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "Document":
        fields = {name: value for name, value in record.items() if name not in ("text", "triggers", "id")}
        return cls(record["text"], [Trigger.from_dict(t) for t in record["triggers"]], record.get("id"), fields)

    def to_dict(self) -> dict[str, Any]:
        """Returns the document as a record of jsonl."""
        triggers = [asdict(t, dict_factory=without_blanks) for t in self.triggers]
        return self.fields | without_blanks([("id", self.id)]) | {"text": self.text, "triggers": triggers}

    def _repr_html_(self) -> str:
        return display.documents([self])


def without_blanks(items: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in items if value not in (None, "", [], {})}


class Documents(list[Document]):
    """A list that Jupyter shows with its events marked."""

    def _repr_html_(self) -> str:
        return display.documents(self)
