"""Runs a command, and measures its time and the memory of all its processes together."""

import contextlib
import re
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

BENCH = Path(__file__).resolve().parent


@dataclass
class Measure:
    seconds: float = 0
    peak: int = 0  # bytes, with shared pages counted once
    log: str = ""

    def reported(self, pattern: str) -> float:
        return float(re.findall(pattern, self.log)[-1])


def memory(pid: int) -> int:
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        return sum(p.memory_full_info().pss for p in [root, *root.children(recursive=True)])
    return 0


def measure(command: Sequence[str | Path], every: float | None = None) -> Measure:
    """Samples the memory every so many seconds, if asked. That takes a core, so the time is then no measure."""
    result = Measure()
    done = threading.Event()
    began = time.perf_counter()
    samples = [0]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:

        def watch() -> None:
            while not done.wait(every):
                samples.append(memory(process.pid))

        threading.Thread(target=watch, daemon=True).start()
        result.log = process.communicate()[1]
    done.set()
    if process.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.log}")
    result.seconds = time.perf_counter() - began
    result.peak = max(samples)
    return result


def output(command: Sequence[str | Path]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def binary(given: str | None, work: Path) -> str:
    """Returns the evoke that was given, or builds one."""
    if not given:
        given = str(work / "evoke")
        subprocess.run(["go", "build", "-o", given, "./cmd/evoke"], cwd=BENCH.parent, check=True)
    return given
