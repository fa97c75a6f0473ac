"""Fixtures that build small programs and run the real executable on them."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(__file__).parent / "programs"
LOOPGLASS = Path(os.environ.get("LOOPGLASS", ROOT / "build/bin/loopglass"))
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OPENBLAS_NUM_THREADS": "1",
}


class Workspace:
    """A test's own folder."""

    executable = LOOPGLASS
    root = ROOT

    def __init__(self, folder):
        self.folder = folder
        self.serial = 0

    def fresh(self, name):
        self.serial += 1
        return self.folder / f"{self.serial}-{name}"

    def call(self, *words, status=0, env=None, **options):
        if "stdin" not in options:
            options.setdefault("input", "")
        done = subprocess.run(
            [str(word) for word in words], cwd=self.folder, env=os.environ | ENVIRONMENT | (env or {}),
            capture_output=True, text=True, errors="replace", timeout=300, **options,
        )
        assert status is None or done.returncode == status, done.stderr
        return done

    def build(self, source, compiler="gcc -O2 -g", libraries=""):
        """Compiles a file of programs/, or one given by its full path."""
        path = PROGRAMS / source
        binary = self.fresh(path.stem)
        self.call(*shlex.split(compiler), f"-I{PROGRAMS}", path, "-o", binary, *shlex.split(libraries))
        return binary

    def loopglass(self, *words, **options):
        return self.call(LOOPGLASS, *words, **options)

    def record(self, command, *flags, **options):
        experiment = self.fresh("experiment")
        self.loopglass("record", "-o", experiment, *flags, "--", *command, **options)
        return experiment

    def report(self, experiment, *flags):
        return json.loads(self.loopglass("report", experiment, "--format", "json", *flags).stdout)

    def analyze(self, binary, *flags):
        return json.loads(self.loopglass("analyze", binary, "--format", "json", *flags).stdout)


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: builds a package")
