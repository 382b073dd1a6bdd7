"""Talks to the one evoke process that does the work. The Go package host/client describes the messages."""

import atexit
import contextlib
import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Callable
from typing import Any

from evoke import binary
from evoke.binary import EvokeError

Listener = Callable[[str, Any], None]
"""Takes the kind of a message, such as "notice", and its value."""


class Process:
    """A running binary. It ends when its input does, and so with this interpreter, however that ends."""

    def __init__(self, command: str, settings: dict[str, str]) -> None:
        self.turn = threading.Lock()
        self.forgotten: list[int] = []
        self.messages = tempfile.TemporaryFile()  # noqa: SIM115  # it lives as long as the process
        try:
            self.child = subprocess.Popen(
                [command, "serve-client"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.messages,
                env=settings | binary.environment(),
                start_new_session=True,  # Ctrl-C cancels a request, and the models stay loaded
            )
        except OSError as error:
            self.messages.close()
            raise EvokeError(f"cannot start the evoke binary {command}: {error.strerror}") from error
        assert self.child.stdin and self.child.stdout
        self.requests, self.answers = self.child.stdin, self.child.stdout

    def ask(self, request: dict[str, Any], listen: Listener) -> Any:  # noqa: ANN401  # each request has its own
        """Returns the request's result. Threads take turns."""
        with self.turn:
            forget = self.forgotten[:]
            line = encode(request | {"dir": os.getcwd(), "forget": forget})
            del self.forgotten[: len(forget)]
            try:
                self.send(line)
            except BaseException:  # it may have half of the request
                self.end()
                raise
            try:
                kind, value = self.receive(listen)
            except BaseException:
                self.cancel()
                raise
        if kind == "error":
            raise EvokeError(value)
        return value

    def send(self, line: bytes) -> None:
        with contextlib.suppress(OSError, ValueError):  # receive reports why it has ended
            self.requests.write(line)
            self.requests.flush()

    def receive(self, listen: Listener) -> tuple[str, Any]:
        while (line := self.answers.readline()).endswith(b"\n"):
            [(kind, value)] = json.loads(line).items()
            if kind in ("result", "error"):
                return kind, value
            listen(kind, value)
        self.messages.seek(0)
        said = self.messages.read()[-4000:].decode(errors="replace")
        return "error", f"the evoke process ended with status {self.child.wait()}; the next call starts another\n{said}"

    def cancel(self) -> None:
        """Waits until the request has stopped, which lets training write its checkpoint."""
        try:
            self.send(encode({"op": "cancel"}))
            for line in self.answers:
                if line.startswith(b'{"cancelled"'):
                    return
        except BaseException:  # a second Ctrl-C
            self.child.kill()
            self.end()
            raise

    def end(self) -> None:
        with contextlib.suppress(OSError):
            self.requests.close()
        self.answers.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.child.wait(30)
        self.child.kill()
        self.child.wait()
        self.messages.close()


def encode(request: dict[str, Any]) -> bytes:
    return json.dumps(request, ensure_ascii=False).encode() + b"\n"


processes: dict[str | None, Process] = {}
starting = threading.Lock()


def process(command: str | None = None, threads: int | None = None) -> Process:
    """Returns the running process of a binary, or of this package's. If there is none, it starts one."""
    with starting:
        running = processes.get(command)
        if running and running.child.poll() is not None:
            with running.turn:
                running.end()
            running = None
        if running is None:
            settings = {"GOMAXPROCS": str(threads)} if threads else {}
            running = processes[command] = Process(command or binary.find(), settings)
        return running


@atexit.register
def end_all() -> None:
    while processes:
        running = processes.popitem()[1]
        if running.turn.locked():  # another thread is reading its pipe
            running.child.terminate()
            running.child.wait()
        else:
            running.end()


def disown_all() -> None:
    """A forked child must neither use its parent's pipes nor keep them open."""
    global starting
    starting = threading.Lock()
    with open(os.devnull, "r+b") as nothing:
        for running in processes.values():
            for pipe in (running.requests, running.answers):
                if not pipe.closed:
                    os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)
    processes.clear()


os.register_at_fork(after_in_child=disown_all)
