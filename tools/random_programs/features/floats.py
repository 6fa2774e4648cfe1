"""Floats, kept to values that are exact in all three formats.

Each expression is made for a size: the bits before and after its point. Variables may outgrow theirs, and a program
in which that leads to rounding is dropped.
"""
from __future__ import annotations

import copy
import math
import operator
from collections.abc import Callable
from typing import Any

from ..expression_maker import name, of_type
from ..expressions import COMPARISONS, Choice, Expression, Literal, Routine, cast
from ..feature import Feature
from ..statements import Assign, Statement
from ..sub_maker import SubMaker
from ..values import BOOL, BYTE, FLOAT, FLOAT_MANTISSA_BITS, LONG, UBYTE, ULONG, UWORD, WORD, Invalid, Type

WHOLE_BITS, FRACTION_BITS = 9, 2  # of what is stored in a variable
LEAST_WHOLE_BITS = 7  # an expression with room for this many may read a variable
OPERATION_STEPS = 12


def operation(pattern: str, function: Callable[..., Any], *operands: Expression, type: Type = FLOAT) -> Expression:
    return Routine(type, [*operands], pattern, function, "floats", OPERATION_STEPS)


class Floats(Feature):
    runs_at_compile_time = True

    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker

    def declare_variables(self) -> None:
        maker = self.maker
        for tag in ("", " @shared"):
            value = self.number(WHOLE_BITS, FRACTION_BITS)
            maker.shared.numbers.append(maker.add_global("g", FLOAT, f"float{tag} NAME = {value}", value))
        if maker.chance(50):
            values = [self.number(WHOLE_BITS, FRACTION_BITS) for _ in range(maker.pick([4, 8]))]
            maker.shared.arrays.append(maker.add_global("table", FLOAT, f"float[] NAME = {values}", values, len(values)))

    def number(self, whole: int, fraction: int) -> float:
        random = self.maker.random
        return math.ldexp(random.getrandbits(random.randint(1, whole + fraction)) * random.choice([1, 1, -1]), -fraction)

    def owns(self, type: Type) -> bool:
        return type is FLOAT

    def owned(self, type: Type, depth: int) -> Expression:
        return self.value(depth)

    def literal(self, type: Type) -> Expression:
        return Literal(FLOAT, [], self.number(WHOLE_BITS, FRACTION_BITS))

    def from_number(self, type: Type, number: Expression) -> Expression:
        return operation("(({} & 511) as float)", lambda whole: whole & 511, number)

    def value(self, depth: int) -> Expression:
        return self.real(depth, WHOLE_BITS, FRACTION_BITS)

    def operand(self, depth: int, whole: int, fraction: int) -> Expression:
        if self.maker.chance(30):
            return Literal(FLOAT, [], self.number(whole, fraction))
        return self.real(depth, whole, fraction)

    def real(self, depth: int, whole: int, fraction: int) -> Expression:
        """A multiple of 2 ** -fraction, below 2 ** whole in size."""
        maker = self.maker
        fits_variables = whole >= LEAST_WHOLE_BITS and fraction >= FRACTION_BITS
        if depth <= 0 or whole < 3:
            if fits_variables and of_type(maker.scope.numbers, FLOAT) and maker.chance(80):
                return maker.reading(FLOAT, 0)
            return self.converted(0, whole)

        depth -= 1
        return maker.one_of(
            (10, lambda: self.sum(depth, whole, fraction)),
            (8, lambda: self.product(depth, whole, fraction)),
            (6, lambda: self.quotient(depth, whole, fraction)),
            (6, lambda: self.function(depth, whole, fraction)),
            (3, lambda: self.converted(depth, whole)),
            (4 * fits_variables, lambda: maker.call([FLOAT], depth)),
            (1, lambda: Choice(FLOAT, [maker.condition(depth), *(self.real(depth, whole, fraction) for _ in "ab")])))

    def converted(self, depth: int, whole: int) -> Expression:
        type = self.maker.pick([UBYTE, BYTE, UWORD, WORD, *self.maker.integers[4:]])
        integer, excess = self.maker.expression(type, depth), type.bits - type.signed - whole
        if excess <= 0:
            return operation("({} as float)", float, integer)
        if type.signed and self.maker.chance(50):
            return operation(f"(({{}} >> {excess}) as float)", lambda number: number >> excess, integer)
        mask = (1 << whole) - 1
        return operation(f"(({{}} & {mask}) as float)", lambda number: number & mask, integer)

    def sum(self, depth: int, whole: int, fraction: int) -> Expression:
        operands = [self.real(depth, whole - 1, fraction), self.operand(depth, whole - 1, fraction)]
        self.maker.random.shuffle(operands)
        if self.maker.chance(50):
            return operation("({} + {})", operator.add, *operands)
        return operation("({} - {})", operator.sub, *operands)

    def product(self, depth: int, whole: int, fraction: int) -> Expression:
        left_whole = self.maker.pick([whole // 2, whole - 2])
        left_fraction = self.maker.pick([fraction // 2, fraction])
        left = self.real(depth, left_whole, left_fraction)
        return operation("({} * {})", operator.mul, left, self.operand(depth, whole - left_whole, fraction - left_fraction))

    def quotient(self, depth: int, whole: int, fraction: int) -> Expression | None:
        """By a power of two, or of a product by one of its factors."""
        maker = self.maker
        if fraction > 0 and maker.chance(50):
            shift = maker.random.randint(1, fraction)
            dividend = self.real(depth, whole + shift, fraction - shift)
            return operation(f"({{}} / {1 << shift}.0)", lambda real: real / (1 << shift), dividend)
        if whole + fraction + UBYTE.bits > FLOAT_MANTISSA_BITS:
            return None

        factor = name(maker.pick(of_type(maker.scope.numbers, UBYTE)))
        return operation("(({0} * ({1} | 1)) / ({1} | 1))", lambda real, number: FLOAT.wrap(real * (number | 1)) / (number | 1),
                         self.real(depth, whole, fraction), factor)

    def function(self, depth: int, whole: int, fraction: int) -> Expression:
        forms: list[tuple[str, Callable[..., Any]]] = [
            ("(-{})", operator.neg), ("abs({})", abs), ("floats.floor({})", math.floor), ("floats.ceil({})", math.ceil),
            ("floats.minf({}, {})", min), ("floats.maxf({}, {})", max)]
        pattern, function = self.maker.pick(forms)
        if self.maker.chance(15) and 2 * (whole + fraction) <= FLOAT_MANTISSA_BITS:
            side = self.real(0, whole, fraction)
            square = operation("({} * {})", operator.mul, side, copy.copy(side))
            return Routine(FLOAT, [square], "sqrt(abs({}))", lambda real: math.sqrt(abs(real)), "floats", 5 * OPERATION_STEPS)
        return operation(pattern, function, *(self.real(depth, whole, fraction) for _ in range(pattern.count("{}"))))

    def expression(self, type: Type, depth: int) -> Expression | None:
        if type is ULONG and self.maker.chance(50):
            return operation("(abs({}) as ulong)", lambda real: int(abs(real)), self.value(depth + 1), type=type)
        if type in (WORD, LONG) and self.maker.chance(50):
            return operation("({} as {type})", lambda real: within(type, int(real)), self.value(depth + 1), type=type)
        return cast(type, self.real(depth + 1, 2 * WHOLE_BITS, 2 * FRACTION_BITS))

    def condition(self, depth: int) -> Expression | None:
        sign = self.maker.pick([*COMPARISONS])
        operands = self.value(depth), self.operand(depth, WHOLE_BITS, FRACTION_BITS)
        return operation(f"({{}} {sign} {{}})", COMPARISONS[sign], *operands, type=BOOL)

    def statement(self) -> Statement | None:
        maker = self.maker
        if not of_type(maker.scope.numbers, FLOAT):
            return None
        if maker.chance(25):
            return maker.mix(self.value(2))
        return Assign([maker.place(FLOAT, 1), self.operand(2, WHOLE_BITS, FRACTION_BITS)], [], maker.pick(["", "", "+", "-"]))


def within(type: Type, number: int) -> int:
    """What a float beyond the type converts to depends on the machine."""
    if type.wrap(number) != number:
        raise Invalid
    return number
