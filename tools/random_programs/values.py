"""Types, variables, and the state of a running program."""
from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

STEP_LIMIT = 12_000
# What recursion may take of the 6502's 256 bytes of stack, if every variable of a caller has to be saved.
STACK_LIMIT = 170
FLOAT_MANTISSA_BITS = 24  # IEEE single has the fewest


class Invalid(Exception):
    """The program left an array, divided by zero, rounded a float or ran too long, so it proves nothing."""


@dataclass(frozen=True)
class Type:
    name: str
    bits: int
    signed: bool

    @property
    def least(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def most(self) -> int:
        return self.least + (1 << self.bits) - 1

    def wrap(self, value: Any) -> Any:
        return (value - self.least) % (1 << self.bits) + self.least


class Float(Type):
    """Holds only the values that all three formats hold exactly, so that no rounding needs a model."""

    def wrap(self, value: Any) -> float:
        if math.ldexp(math.frexp(value)[0], FLOAT_MANTISSA_BITS) % 1 != 0 or value and not 1e-9 < abs(value) < 1e9:
            raise Invalid
        return float(value)


UBYTE, BYTE = Type("ubyte", 8, False), Type("byte", 8, True)
UWORD, WORD = Type("uword", 16, False), Type("word", 16, True)
LONG = Type("long", 32, True)
INTEGERS = [UBYTE, BYTE, UWORD, WORD, LONG]
BOOL = Type("bool", 1, False)
FLOAT = Float("float", 40, True)
TEXT = Type("str", 16, False)
ROUTINE = Type("pointer", 16, False)  # a sub's address
# A generic sub's variable. Its limits are those of the literals that fit every integer type.
T = Type("T", 7, False)


@dataclass(eq=False)
class Variable:
    """A number; or an array, a pointer or a struct pointer, whose `type` is that of its elements."""

    name: str
    type: Type
    declaration: str
    initial: Any = 0
    length: int = 0
    is_global: bool = False
    block: str = "main"


@dataclass(eq=False)
class Pointer:
    elements: list[int]
    offset: int


@dataclass
class State:
    globals: dict[str, Any]
    locals: dict[str, Any] = field(default_factory=dict)
    binding: Type = T
    steps: int = 0
    stack_left: int = STACK_LIMIT
    deferred: list[Any] = field(default_factory=list)  # statements, of the running sub
    output: list[str] = field(default_factory=list)
    features: set[str] = field(default_factory=set)  # that have run
    interrupted_steps: int = 0  # of `steps`, those during which interrupts fire
    handler_steps: int = 0  # of one run of the slowest handler

    def resolve(self, type: Type) -> Type:
        return self.binding if type is T else type

    def home(self, variable: Variable) -> dict[str, Any]:
        return self.globals if variable.is_global else self.locals

    def step(self, count: int = 1) -> None:
        self.steps += count
        if self.steps > STEP_LIMIT:
            raise Invalid
