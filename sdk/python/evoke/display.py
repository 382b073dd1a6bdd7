"""Shows documents in Jupyter. All that comes from a text or a model is escaped."""

import zlib
from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evoke.documents import Document, Trigger

SHOWN_DOCUMENTS = 20
SHOWN_CHARACTERS = 20_000
SMALL = "font-size: .8em; opacity: .8"


def documents(all: Sequence["Document"]) -> str:
    parts = [document(d) for d in all[:SHOWN_DOCUMENTS]]
    if len(all) > SHOWN_DOCUMENTS:
        parts.append(f"<p>… and {len(all) - SHOWN_DOCUMENTS:,} more documents</p>")
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'  # "$5 or $6" is no formula


def document(d: "Document") -> str:
    triggers = sorted((t for t in d.triggers if t.end <= SHOWN_CHARACTERS), key=lambda t: t.start)
    parts, at = [], 0
    for t in triggers:  # one that overlaps the last marks only what is left of it
        start = max(at, t.start)
        at_end = max(at, t.end)
        parts += [escape(d.text[at:start]), mark(d.text[start:at_end], t)]
        at = at_end
    parts.append(escape(d.text[at:SHOWN_CHARACTERS]))
    if len(d.text) > SHOWN_CHARACTERS:
        parts.append(f" <i>… and {len(d.text) - SHOWN_CHARACTERS:,} more characters</i>")
    events = "".join(event(d.text, t) for t in triggers if t.arguments or t.attributes)
    return (
        f'<p dir="auto" style="white-space: pre-wrap; line-height: 1.9; margin: .8em 0 .2em">{"".join(parts)}</p>'
        f'<ul style="margin: 0">{events}</ul>'
    )


def mark(text: str, t: "Trigger") -> str:
    hue = zlib.crc32(t.type.encode(errors="replace")) % 360
    style = f"background: hsl({hue} 75% 86%); color: #111; padding: .15em .35em; border-radius: .35em"
    title = "" if t.score is None else f"score {t.score}"
    return (
        f'<mark title="{escape(title)}" style="{style}">'
        f'{escape(text)} <b style="{SMALL}"><bdi>{escape(t.type)}</bdi></b></mark>'
    )


def event(text: str, t: "Trigger") -> str:
    parts = [escape(name if value is True else f"{name} = {value}") for name, value in t.attributes.items() if value]
    parts += [
        f'<span style="{SMALL}">{escape(a.role)}</span> <bdi>{escape(text[a.start : a.end])}</bdi>' for a in t.arguments
    ]
    return f"<li><b><bdi>{escape(text[t.start : t.end])}</bdi></b>: {'; '.join(parts)}</li>"
