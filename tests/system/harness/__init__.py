"""What the system tests share: calling the built poly8, and running programs on each target."""
from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[3]
POLY8 = Path(os.environ.get("POLY8", ROOT / "build" / "poly8")).resolve()
TARGETS = ("virtual", "c64", "qemu68k")
LEVELS = ("-O0", "-O2", "-Os")
TIMEOUT_S = 120  # only so that a hang fails

# Some tests use the modules in tools/, which they import after this one.
sys.path.append(str(ROOT / "tools"))

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Run:
    status: int
    output: str
    errors: str


def call(*command: str | Path, cwd: Path | None = None, stdin: str = "") -> Run:
    done = subprocess.run(command, cwd=cwd, input=stdin.encode(), capture_output=True, timeout=TIMEOUT_S)
    return Run(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))


def poly8(*arguments: str | Path, cwd: Path | None = None, stdin: str = "") -> Run:
    return call(POLY8, *arguments, cwd=cwd, stdin=stdin)


def execute(source: Path, target: str = "virtual", level: str = "-O2", *flags: str, stdin: str = "") -> Run:
    """Runs a program on the VM or on a simulator, verifying the IR after every pass."""
    return poly8("run", source, "--target", target, level, "--verify", *flags, stdin=stdin)


def in_parallel(action: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(action, items))


class ProgramTest(unittest.TestCase):
    """A test with an empty folder of its own."""

    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, text: str | bytes, name: str = "program.p8") -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def succeeds(self, run: Run) -> Run:
        self.assertEqual(run.status, 0, run.errors)
        return run

    def assert_prints(self, text: str, expected: str, targets: Iterable[str] = TARGETS,
                      levels: Iterable[str] = ("-O2",)) -> None:
        source = self.write(text)
        for level in levels:
            for target in targets:
                with self.subTest(target=target, level=level):
                    self.assertEqual(self.succeeds(execute(source, target, level)).output, expected)
