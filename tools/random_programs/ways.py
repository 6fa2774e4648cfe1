"""Chooses how each random program is run: on which machines, at which levels, and how often it is interrupted."""
from __future__ import annotations

import itertools
import random
from collections.abc import Sequence

from .batch import Interrupts, Way
from .machines import MACHINES, Cpu, Line, Machine
from .program import Outcome

# A step of the model, roughly, in cycles of either CPU.
CYCLES_PER_STEP = 50
# A run gets as many interrupts as cost this many of its handlers' steps, within the bounds below.
HANDLER_STEPS = 6000
FEWEST_INTERRUPTS, MOST_INTERRUPTS = 20, 200
SHORTEST_GAP, LONGEST_GAP = 100, 40_000
CYCLE_LIMIT = 500_000_000
# How often each is picked among those of its CPU. The Mega Drive spends most of a run on loading its font.
WEIGHTS = {"virtual": 4, "c64": 4, "c64-cartridge": 2, "nes": 4, "board": 3, "qemu68k": 3}


def interrupts(chooser: random.Random, machine: Machine, outcome: Outcome) -> Interrupts:
    if not outcome.handler_steps:
        return Interrupts()

    count = min(max(HANDLER_STEPS // outcome.handler_steps, FEWEST_INTERRUPTS), MOST_INTERRUPTS)
    mean = outcome.interrupted_steps * CYCLES_PER_STEP // count

    def gap(line: Line | None) -> int:
        return min(max(chooser.randint(mean, 4 * mean), SHORTEST_GAP), LONGEST_GAP) if line else 0

    seed, irq_gap, nmi_gap = chooser.getrandbits(31), gap(machine.interrupts.irq), gap(machine.interrupts.nmi)

    # The second line's gap also runs during the first one's handler. If it were much shorter than that handler, a run
    # would take the product of the two handlers' times.
    if irq_gap and nmi_gap:
        nmi_gap += 2 * outcome.handler_steps * CYCLES_PER_STEP
    return Interrupts(seed, irq_gap, nmi_gap)


def way(seed: int, machine: Machine, level: str, outcome: Outcome, verify: bool) -> Way:
    """The same for a seed, whichever other ways are tried. Run-time checks must never stop a valid program."""
    chooser = random.Random(f"{seed}/{machine.name}/{level}")
    checks = chooser.randrange(3 if machine.cpu is Cpu.VM else 12) == 0
    return Way(machine.target, level, checks, verify, interrupts(chooser, machine, outcome), CYCLE_LIMIT, (*outcome.definitions,))


def able(machines: Sequence[Machine], outcome: Outcome) -> list[Machine]:
    return [each for each in machines if each.interrupts.lines or not outcome.handler_steps]


def roomier(machine: Machine, level: str) -> tuple[Machine, str] | None:
    """Where a program that is too large goes next. None if it must fit."""
    if machine.cpu is not Cpu.MOS6502:
        return None
    if not machine.is_board:
        return MACHINES["board"], level
    return None if level == "Os" else (machine, "Os")


def rotation(seed: int, machines: Sequence[Machine], levels: Sequence[str]) -> list[tuple[Machine, str]]:
    """A machine for each CPU, at levels that take turns. -O2 has the most to get wrong, so it is taken twice as often."""
    chooser = random.Random(f"rotation/{seed}")
    order = [*levels, *["O2"] * ("O2" in levels)]
    chooser.shuffle(order)

    chosen = []
    for cpu, level in zip(Cpu, itertools.cycle(order)):
        if group := [each for each in machines if each.cpu is cpu]:
            chosen.append((chooser.choices(group, [WEIGHTS.get(each.name, 1) for each in group])[0], level))
    return chosen
