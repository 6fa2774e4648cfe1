"""Subs that fill and add up an integer array of any length, which cost the model little."""
from __future__ import annotations

from typing import Any

from ..expressions import Expression, Routine
from ..parts import array_type
from ..program import fixed
from ..statements import Effect, Statement
from ..values import UWORD

HELPERS = {
    "scatter": fixed(["sub scatter(T[] values, uword seed) generic(T) {", "    for uword at in 0 to len(values) - 1 {",
                      "        seed = seed * 5 + 1", "        values[at] = mklong2(at, seed) as T", "    }", "}"]),
    "checksum": fixed(["sub checksum(T[] values) -> uword generic(T) {", "    uword total", "    for element in values",
                       "        total = total * 3 + lsw(element as long) + msw(element as long)", "    return total", "}"]),
}


def scatter(array: Expression, seed: Expression) -> Statement:
    element = array_type(array).element

    def fill(values: Any, seed: int) -> None:
        for at in range(len(values)):
            seed = (seed * 5 + 1) & UWORD.most
            values[at] = element.wrap(at << 16 | seed)

    return Effect([array, seed], [], "scatter({}, {})", fill, "array passed")


def checksum(array: Expression) -> Expression:
    def add_up(values: Any) -> int:
        total = 0
        for element in values:
            total = (total * 3 + element + (element >> 16)) & UWORD.most
        return total

    return Routine(UWORD, [array], "checksum({})", add_up, "array passed", 4 + array_type(array).length // 8)
