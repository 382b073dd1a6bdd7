"""Shows the notices and the progress of a request."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

LOG_SECONDS = 30
REDRAW_SECONDS = 0.25


@dataclass(frozen=True, slots=True)
class Progress:
    """A line that the command would print or, if it has a total, the state of its progress bar."""

    message: str
    done: int | None = None
    total: int | None = None


Report = bool | Callable[[Progress], None]
"""True prints to standard error, False shows nothing, and a function gets each Progress."""


class Printer:
    """Keeps the progress on one line in a terminal or a notebook, and elsewhere logs it now and then."""

    def __init__(self) -> None:
        self.redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
        self.shown_at = time.monotonic()
        self.width = 0

    def __call__(self, p: Progress) -> None:
        if p.done is None or not p.total:
            self.write(p.message + "\n")
        elif time.monotonic() - self.shown_at >= (REDRAW_SECONDS if self.redraws else LOG_SECONDS):
            self.shown_at = time.monotonic()
            self.write(f"{100 * p.done // p.total}%: {p.message}" + ("" if self.redraws else "\n"))

    def write(self, text: str) -> None:
        erase = "\r" + " " * self.width + "\r" if self.width else ""
        self.width = 0 if text.endswith("\n") else len(text)
        print(erase + text, end="", file=sys.stderr, flush=True)


class Reporter:
    """Listens to a request. Use it in a with statement, which clears the line of progress."""

    def __init__(self, report: Report) -> None:
        self.show = Printer() if report is True else report or None

    def __call__(self, kind: str, value: Any) -> None:  # noqa: ANN401  # each kind has its own
        if self.show and kind == "notice":
            self.show(Progress(value))
        elif self.show and kind == "progress":
            self.show(Progress(value["label"], value["done"], value["total"]))

    def __enter__(self) -> "Reporter":
        return self

    def __exit__(self, *_: object) -> None:
        if isinstance(self.show, Printer):
            self.show.write("")
