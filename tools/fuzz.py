"""Runs random programs, and compares their output with what it must be.

Each seed runs on one machine for each CPU, at levels that take turns. A program with interrupt handlers leaves out the VM.
A failing program is shrunk and saved with its right output, ready to become a case under tests/cases.
"""
from __future__ import annotations

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from random_programs import ways
from random_programs.batch import Batch, Result, Way
from random_programs.generator import FEATURES, generate
from random_programs.machines import MACHINES, Machine
from random_programs.program import Program
from random_programs.shrink import shrink

ROOT = Path(__file__).resolve().parents[1]
LEVELS = ["O0", "O1", "O2", "Os"]
# Shrinking moves the cycles at which interrupts strike, so a smaller program gets several tries to fail.
INTERRUPT_TRIES = 4
TOO_LARGE = re.compile(r"error: the program is too large")


@dataclass
class Verdict:
    failure: str = ""
    counts: Counter[str] = field(default_factory=Counter)


@cache
def batch(program: Path) -> Batch:
    return Batch(program)


def run(options: argparse.Namespace, text: str, way: Way) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "random.p8"
        source.write_text(text)
        return batch(options.batch).run(source, way.for_text(text))


def fault(result: Result, expected: str) -> str:
    """What went wrong, in words that stay the same as the program shrinks."""
    if result.status == 0:
        return "" if result.output == expected else "wrong output"
    message = re.search(r"error: .*", result.errors)
    return f"status {result.status}: " + re.sub(r"\$[0-9a-f]+|\d+", "N", message[0] if message else "")


def shrunk(options: argparse.Namespace, program: Program, machine: Machine, way: Way, found: str) -> Way:
    """Shrinks the program, and gives the way in which it then fails."""
    def fails(text: str, expected: str) -> bool:
        nonlocal way
        for offset in range(INTERRUPT_TRIES if way.interrupts.is_active else 1):
            tried = replace(way, interrupts=replace(way.interrupts, seed=way.interrupts.seed + offset))
            if fault(run(options, text, tried), expected) == found:
                way = tried
                return True
        return False

    shrink(program, machine, fails)
    return way


def save(path: Path, program: Program, machine: Machine, way: Way) -> None:
    way = way.for_text(program.source(machine))
    flags = [f"--target {machine.target}"] * machine.is_board + [f"-D {each}" for each in way.definitions]
    header = [f"; targets: {'virtual' if machine.is_board else machine.name}"] + [f"; flags: {' '.join(flags)}"] * bool(flags)
    header.append("; expected from: the generator of random programs, which runs its own tree")
    header.append(f"; The request to run_batch: {way.settings()}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".out").write_text(program.run().output)
    path.write_text("\n".join([*header, program.source(machine)]))


def try_seed(options: argparse.Namespace, seed: int) -> Verdict:
    program, outcome = generate(seed, options.forced, options.without)
    verdict = Verdict(counts=Counter(outcome.features))
    machines = ways.able([MACHINES[each] for each in options.targets], outcome)
    pending = ([(machine, level) for machine in machines for level in options.levels] if options.all
               else ways.rotation(seed, machines, options.levels))

    source = cache(program.source)
    while pending:
        machine, level = pending.pop(0)
        way = ways.way(seed, machine, level, outcome, options.verify)
        result = run(options, source(machine), way)
        if TOO_LARGE.search(result.errors) and (instead := ways.roomier(machine, level)):
            verdict.counts[f"too large for {machine.name}"] += 1
            pending += [] if options.all else [instead]
            continue

        verdict.counts.update({f"runs on {machine.name}": 1, f"runs at -{level}": 1, "interrupts": result.interrupts})
        if found := fault(result, outcome.output):
            saved = options.out / f"random_{seed}.p8"
            save(saved, program, machine, shrunk(options, program, machine, way, found) if options.shrink else way)
            verdict.failure = f"{saved}: {machine.name} -{level}: {found}"
            break
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--targets", nargs="+", choices=MACHINES, default=[*MACHINES])
    parser.add_argument("--levels", nargs="+", choices=LEVELS, default=LEVELS)
    parser.add_argument("--with", nargs="+", choices=FEATURES, default=[], dest="forced", help="features for every program")
    parser.add_argument("--without", nargs="+", choices=FEATURES, default=[], help="features to leave out")
    parser.add_argument("--all", action="store_true", help="run each seed on every target at every level")
    parser.add_argument("--shrink", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--verify", action=argparse.BooleanOptionalAction, default=True,
                        help="check the IR after every pass")
    parser.add_argument("--counts", action="store_true", help="count the runs, and the programs that ran each feature")
    parser.add_argument("--batch", type=Path, default=ROOT / "build/tests/run_batch", help="the run_batch program")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, default=ROOT / "build/fuzz")
    options = parser.parse_args()

    failed, counts = 0, Counter[str]()
    seeds = range(options.first, options.first + options.count)
    with ProcessPoolExecutor(options.jobs) as pool:
        for verdict in pool.map(partial(try_seed, options), seeds, chunksize=10):
            counts += verdict.counts
            if verdict.failure:
                failed += 1
                print(verdict.failure, flush=True)

    for what, count in sorted(counts.items()) if options.counts else []:
        print(f"{count:9} {what}")
    print(f"{options.count - failed} of {options.count} random programs agree")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
