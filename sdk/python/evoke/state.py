"""Turns a component's state into JSON's types and back, without making strings of its keys."""

from typing import Any

# A dict with a key that is not a string is stored as {PAIRS: [[key, value], ...]}.
PAIRS = "__evoke_pairs__"


def encode(value: object, place: str = "self.state") -> object:
    """Returns the value in a form that JSON holds exactly. If it has none, the error names the place."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [encode(item, f"{place}[{i}]") for i, item in enumerate(value)]
    if not isinstance(value, dict):
        kind = f"{type(value).__module__}.{type(value).__qualname__}".removeprefix("builtins.")
        raise TypeError(f"{place} is a {kind}, which cannot be saved; use dicts, lists, strings, numbers and booleans")
    items = {key: encode(item, f"{place}[{key!r}]") for key, item in value.items()}
    if PAIRS not in items and all(isinstance(key, str) for key in items):
        return items
    return {PAIRS: [[encode(key, f"the key {key!r} of {place}"), item] for key, item in items.items()]}


def decode(value: Any) -> Any:  # noqa: ANN401  # whatever the plugin keeps
    """Undoes encode."""
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    if PAIRS in value:
        return {decode_key(key): decode(item) for key, item in value[PAIRS]}
    return {key: decode(item) for key, item in value.items()}


def decode_key(key: object) -> object:
    return tuple(decode_key(part) for part in key) if isinstance(key, list) else key
