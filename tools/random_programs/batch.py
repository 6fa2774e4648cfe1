"""Compiles and runs programs in a run_batch process, whose requests and answers tests/batch/run_batch.cpp describes."""
from __future__ import annotations

import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

CRASHED = -1


@dataclass(frozen=True)
class Interrupts:
    """The longest gaps, in cycles, before each kind of interrupt; 0 is never. See simulator/interrupt_source.hpp."""

    seed: int = 0
    irq_gap: int = 0
    nmi_gap: int = 0

    @property
    def is_active(self) -> bool:
        return bool(self.irq_gap or self.nmi_gap)


@dataclass(frozen=True)
class Way:
    """How to compile and run a program."""

    target: str
    level: str = "O2"
    checks: bool = False
    verify: bool = True
    interrupts: Interrupts = Interrupts()
    cycle_limit: int = 2_000_000_000
    definitions: tuple[str, ...] = ()

    def for_text(self, text: str) -> Way:
        """A definition that no `setting` asks for would be read as assembly."""
        return replace(self, definitions=(*(each for each in self.definitions if f'setting("{each.partition("=")[0]}"' in text),))

    def settings(self) -> str:
        """The last line of a request."""
        plan = self.interrupts
        numbers = f"{self.checks:d} {self.verify:d} {self.cycle_limit} {plan.seed} {plan.irq_gap} {plan.nmi_gap}"
        return " ".join([self.level, numbers, *self.definitions])


@dataclass
class Result:
    status: int  # as poly8's, or CRASHED
    output: str = ""
    errors: str = ""
    interrupts: int = 0
    cycles: int = 0


class Batch:
    def __init__(self, program: Path) -> None:
        self.program = program
        self.process: subprocess.Popen[bytes] | None = None

    def run(self, source: Path, way: Way) -> Result:
        """Starts a new process after one that crashed."""
        pipe = subprocess.PIPE
        process = self.process = self.process or subprocess.Popen([self.program], stdin=pipe, stdout=pipe, stderr=pipe)
        assert process.stdin and process.stdout

        process.stdin.write(f"{source}\n{way.target}\n{way.settings()}\n".encode())
        process.stdin.flush()
        header = process.stdout.readline()
        if not header:
            last_words = self.close()
            return Result(CRASHED, errors=f"error: run_batch ended with status {process.returncode}: {last_words}")

        status, interrupts, cycles, *sizes = map(int, header.split())
        output, errors = (process.stdout.read(size).decode(errors="replace") for size in sizes)
        return Result(status, output, errors, interrupts, cycles)

    def close(self) -> str:
        """Ends the process, and gives what it wrote to its standard error."""
        process, self.process = self.process, None
        return process.communicate()[1].decode(errors="replace") if process else ""
