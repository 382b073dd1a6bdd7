"""Builds the evoke binary into the package. pyproject.toml has the rest."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py
from setuptools.errors import SetupError

HERE = Path(__file__).resolve().parent
CLONE = HERE.parent.parent


class BuildWithBinary(build_py):
    def run(self) -> None:
        super().run()
        # The binary embeds the clone's sdk folder. The underscore keeps an earlier build out of it.
        binary = Path(HERE if self.editable_mode else self.build_lib, "evoke", "_bin", "evoke").resolve()
        if (CLONE / "go.mod").exists() and shutil.which("go"):
            build = ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", str(binary), "./cmd/evoke"]
            subprocess.run(build, cwd=CLONE, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        elif shutil.which("evoke"):
            binary.unlink(missing_ok=True)  # the package then uses the one on PATH
        else:
            raise SetupError(
                "the evoke binary is built from a whole clone, with Go 1.26 on PATH; "
                "install Go, or install a wheel that was built where there is Go"
            )


class WithBinary(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", sysconfig.get_platform().replace("-", "_").replace(".", "_")


setup(distclass=WithBinary, cmdclass={"build_py": BuildWithBinary, "bdist_wheel": WheelForAnyPython})
