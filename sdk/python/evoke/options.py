"""A plugin's options, declared once as attributes of its class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, cast

T = TypeVar("T", bool, int, float, str)

TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


@dataclass
class Option:
    default: Any
    fields: dict[str, Any]  # the rest of the Go type core.Option

    def __get__(self, instance: object, owner: type) -> "Option":
        """A component's own value comes first. Without one, a module may have put a layer under this name."""
        if instance is not None:
            raise AttributeError("an option has a value only in a component that the host, or configured, has made")
        return self


def option(
    default: T,
    help: str,
    *,
    min: float | None = None,
    max: float | None = None,
    choices: Sequence[str] | None = None,
    path: Literal["file", "folder", "file-or-folder", "name-or-folder"] | None = None,
) -> T:
    """Declares a key of the plugin's table in a pipeline. Its type is that of the default, so write 1.0 for a number.

    The host checks the value, resolves a path against the pipeline's file, and shows the help.
    """
    if type(default) not in TYPES:
        raise TypeError("an option's default is a bool, an int, a float or a str")
    fields = {
        "type": TYPES[type(default)],
        "help": help,
        "min": min,
        "max": max,
        "choices": choices and list(choices),
        "path": path,
    }
    return cast(T, Option(default, {key: value for key, value in fields.items() if value is not None}))


def declared(plugin: type) -> dict[str, Option]:
    return {
        name: value
        for owner in reversed(plugin.__mro__)
        for name, value in vars(owner).items()
        if isinstance(value, Option)
    }
