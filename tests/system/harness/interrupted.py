"""Runs a program on a CPU simulator while interrupts fire at seeded, varying cycles."""
from __future__ import annotations

from contextlib import closing
from pathlib import Path

from harness import POLY8, ROOT
from random_programs.batch import Batch, Interrupts, Result, Way

RUN_BATCH = POLY8.parent / "tests" / "run_batch"
BOARD = ROOT / "tools" / "random_programs" / "board.properties"


def run_interrupted(source: Path, target: str | Path, level: str = "-O2", *, irq_gap: int = 0, nmi_gap: int = 0,
                    seed: int = 0) -> Result:
    """A gap is the most cycles between a handler's return and its next interrupt."""
    with closing(Batch(RUN_BATCH)) as batch:
        return batch.run(source, Way(str(target), level.lstrip("-"), interrupts=Interrupts(seed, irq_gap, nmi_gap)))
