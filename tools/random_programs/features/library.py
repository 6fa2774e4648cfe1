"""Routines that keep values of their own while they work: `bcd`, `conv`, `math`, `floats`, roots, and workers.py."""
from __future__ import annotations

import binascii
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ..expressions import Expression, Routine, cast
from ..feature import Feature
from ..program import fixed
from ..statements import Statement
from ..sub_maker import SubMaker
from ..values import BYTE, LONG, UBYTE, UWORD, WORD, Type
from .workers import WORKERS


class Form(NamedTuple):
    feature: str
    pattern: str
    parameters: list[Type]
    result: Type
    function: Callable[..., Any]
    steps: int


def decimal(routine: str, type: Type, sign: int) -> Form:
    """The mask leaves only decimal digits."""
    digits = type.bits // 4
    mask = "7" * digits

    def calculate(*operands: int) -> int:
        left, right = (int(f"{each & int(mask, 16):x}") for each in operands)
        return int(str((left + sign * right) % 10 ** digits), 16)

    return Form("bcd", f"bcd.{routine}({{}} & ${mask}, {{}} & ${mask})", [type, type], type, calculate, 2 * digits)


# The text that `conv` gives is read at once, since its next call overwrites it. No result of a float function is near a half.
FORMS = [
    decimal("addub", UBYTE, 1), decimal("adduw", UWORD, 1), decimal("subuw", UWORD, -1), decimal("addl", LONG, 1),
    decimal("subl", LONG, -1),
    Form("conv", "conv.str2uword(conv.str_uw({}))", [UWORD], UWORD, int, 25),
    Form("conv", "conv.str2word(conv.str_w({}))", [WORD], WORD, int, 25),
    Form("conv", "conv.str2long(conv.str_l({}))", [LONG], LONG, int, 70),
    Form("conv", "conv.hex2uword(conv.str_uwhex({}))", [UWORD], UWORD, int, 15),
    Form("conv", "strings.length(conv.str_w({}))", [WORD], UBYTE, lambda number: len(str(number)), 15),
    Form("conv", "conv.bin2uword(conv.str_uwbin({}))", [UWORD], UWORD, int, 30),
    Form("conv", "conv.hex2long(conv.str_ulhex({}))", [LONG], LONG, int, 30),
    Form("conv", "conv.str2byte(conv.str_b({}))", [BYTE], BYTE, int, 15),
    Form("float text", "(floats.parse(conv.str_uw({})) as uword)", [UWORD], UWORD, int, 150),
    Form("float text", "conv.str2word(floats.tostr({} as float))", [WORD], WORD, int, 300),
    Form("float functions", "(floats.round(floats.log2((({} & 3) * 2 + 2) as float)) as ubyte)", [UBYTE], UBYTE,
         lambda number: round(math.log2((number & 3) * 2 + 2)), 400),
    Form("float functions", "(floats.round(floats.sin(({} & 7) as float) * 20.0) as byte)", [UBYTE], BYTE,
         lambda number: round(math.sin(number & 7) * 20), 400),
    Form("math", "math.crc16(conv.str_uw0({}), 5, $ffff, 0)", [UWORD], UWORD,
         lambda number: binascii.crc_hqx(b"%05d" % number, 0xffff), 50),
    Form("math", "math.crc32(conv.str_ub0({}), 3)", [UBYTE], LONG, lambda number: binascii.crc32(b"%03d" % number), 60),
    Form("math", "math.log2w({} | 1)", [UWORD], UBYTE, lambda number: (number | 1).bit_length() - 1, 4),
    Form("local array", "through_array({})", [UWORD], UWORD,
         lambda number: (number ^ number >> 3) << 8 | number >> (number & 3) & 255, 10),
    Form("local array", "through_words({})", [UWORD], UWORD, lambda number: number * 4 * (number & 1), 4),
    Form("local array", "conv.str2uword(through_text({}))", [UWORD], UWORD, int, 35),
    Form("virtual registers", "through_registers({})", [UWORD], UWORD, lambda number: 7 + 5 * number, 8),
    Form("nested sub", "through_nested({})", [UWORD], UWORD, lambda number: 15 * number, 8),
    Form("sqrt", "sqrt({})", [UBYTE], UBYTE, math.isqrt, 5),
    Form("sqrt", "(sqrt({}) as ubyte)", [UWORD], UBYTE, math.isqrt, 10),
    Form("sqrt", "(sqrt({} & $7fffffff) as uword)", [LONG], UWORD, lambda number: math.isqrt(number & LONG.most), 40),
    Form("math", "math.gcd({}, {})", [UWORD, UWORD], UWORD, math.gcd, 40),
    Form("math", "math.diffw({}, {})", [UWORD, UWORD], UWORD, lambda left, right: abs(left - right), 2),
    Form("long arithmetic", "math.mul32({}, {})", [UWORD, UWORD], LONG, lambda left, right: left * right, 15),
    Form("long arithmetic", "(({} & $7fffffff) / ({} | 1))", [LONG, UWORD], LONG,
         lambda left, right: (left & LONG.most) // (right | 1), 30),
]


class Library(Feature):
    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker
        maker.program.helpers |= {name: fixed(text.strip().splitlines()) for name, text in WORKERS.items()}

        # With only a few, a handler and the main program are often in the same one.
        self.forms = maker.random.sample(FORMS, 3)

    def routine(self, depth: int) -> Expression:
        form = self.maker.pick(self.forms)
        arguments = [self.maker.expression(each, depth) for each in form.parameters]
        return Routine(form.result, arguments, form.pattern, form.function, form.feature, form.steps)

    def expression(self, type: Type, depth: int) -> Expression | None:
        return cast(type, self.routine(depth))

    def statement(self) -> Statement | None:
        return self.maker.mix(self.routine(1))
