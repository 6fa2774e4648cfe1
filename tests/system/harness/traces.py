"""For tests of the library whose program prints a trace of seeded random operations, which a model in Python repeats."""
from __future__ import annotations

from fractions import Fraction

RANGES = {"ubyte": (0, 255), "byte": (-128, 127), "uword": (0, 65535), "word": (-32768, 32767),
          "long": (-2**31, 2**31 - 1), "ulong": (0, 2**32 - 1)}


def program(modules: str, declarations: str, start: str) -> str:
    imports = "".join(f"%import {module}\n" for module in ["textio", "fmt", *modules.split()])
    return f"""{imports}%zeropage basicsafe
main {{
    uword seed
    sub random() -> uword {{
        seed ^= seed << 7
        seed ^= seed >> 9
        seed ^= seed << 8
        return seed
    }}
    ; Mostly true for 20 steps, then mostly false.
    sub grows(ubyte step_number) -> bool {{ return (random() % 5 != 0) xor (step_number / 20 & 1 != 0) }}
    sub pair(A first, B second) generic(A, B) {{
        fmt.show(first)
        txt.spc()
        fmt.line(second)
    }}
{declarations}
    sub start() {{
        seed = 1
{start}
    }}
}}
"""


class Draws:
    """The program's own xorshift generator."""

    def __init__(self) -> None:
        self.seed = 1

    def next(self) -> int:
        self.seed ^= self.seed << 7 & 0xFFFF
        self.seed ^= self.seed >> 9
        self.seed ^= self.seed << 8 & 0xFFFF
        return self.seed

    def grows(self, step: int) -> bool:
        return (self.next() % 5 != 0) != bool(step // 20 & 1)


def shown(*values: object) -> str:
    return " ".join(str(value).lower().replace("'", "") for value in values) + "\n"


def wrapped(value: int, type_name: str) -> int:
    low, high = RANGES[type_name]
    return (value - low) % (high - low + 1) + low


def truncated(numerator: int, denominator: int) -> int:
    return int(Fraction(numerator, denominator))
