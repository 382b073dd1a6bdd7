"""Finds the evoke binary, and starts it as the command of that name."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path


class EvokeError(RuntimeError):
    """What the evoke command would print before it failed."""


def find() -> str:
    """Returns the binary that EVOKE_BINARY names, the one that came with this package, or the one on PATH."""
    brought = Path(__file__).parent / "_bin" / "evoke"
    binary = os.environ.get("EVOKE_BINARY") or (str(brought) if brought.is_file() else on_path())
    if binary is None:
        raise EvokeError(
            "this copy of the package has no evoke binary, and none is on PATH; "
            "install the package again from a clone, with Go on PATH, or name a binary in EVOKE_BINARY"
        )
    return binary


def on_path() -> str | None:
    """Passes over the command that this package installs, which would start itself for ever."""
    for folder in os.get_exec_path():
        if path := shutil.which("evoke", path=folder):
            with open(path, "rb") as file:
                if b"evoke.binary" not in file.read(1024):
                    return path
    return None


def environment() -> dict[str, str]:
    """Offers the binary this environment's torch, without importing it. The binary judges whether it suits."""
    torch = importlib.util.find_spec("torch")
    if torch is None:
        return dict(os.environ)
    folders = [*(torch.submodule_search_locations or []), sys.prefix]  # conda keeps the libraries in the latter
    return {**os.environ, "EVOKE_PYTHON_TORCH": os.pathsep.join(folders)}


def main() -> None:
    try:
        binary = find()
        os.execvpe(binary, [binary, *sys.argv[1:]], environment())
    except (EvokeError, OSError) as error:
        sys.exit(f"cannot start evoke: {error}")
