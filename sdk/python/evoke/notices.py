"""Lines for the user, from a plugin."""

from collections.abc import Callable

listeners: list[Callable[[str], None]] = []


def say(text: str) -> None:
    """Shows the user a line while the plugin is being fitted or loaded. What it prints is shown only if it fails."""
    for listen in listeners:
        listen(text)
