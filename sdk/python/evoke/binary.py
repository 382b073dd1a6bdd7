"""Finds the evoke binary, and starts it as the command of that name."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path


class EvokeError(RuntimeError):
    """What the evoke command would print before it failed."""


def find(scripts: bool = True) -> str:
    """Returns the binary that EVOKE_BINARY names, the one that came with this package, or the first on PATH."""
    if named := os.environ.get("EVOKE_BINARY"):
        return named
    for folder in [str(Path(__file__).parent / "_bin"), *os.get_exec_path()]:
        if (path := shutil.which("evoke", path=folder)) and (scripts or not is_script(path)):
            return path
    raise EvokeError(
        "this copy of the package has no evoke binary, and none is on PATH; "
        "install the package again from a clone, with Go on PATH, or name a binary in EVOKE_BINARY"
    )


def is_script(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(2) == b"#!"


def environment() -> dict[str, str]:
    """Offers the binary this environment's torch, without importing it. The binary judges whether it suits."""
    torch = importlib.util.find_spec("torch")
    if torch is None:
        return dict(os.environ)
    folders = [*(torch.submodule_search_locations or []), sys.prefix]  # conda keeps the libraries in the latter
    return {**os.environ, "EVOKE_PYTHON_TORCH": os.pathsep.join(folders)}


def main() -> None:
    try:
        binary = find(scripts=False)  # a script could be this very command, and start itself for ever
        os.execvpe(binary, [binary, *sys.argv[1:]], environment())
    except (EvokeError, OSError) as error:
        sys.exit(f"cannot start evoke: {error}")
