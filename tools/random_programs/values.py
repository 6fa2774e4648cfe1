"""Types, variables, and the state of a running program."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

STEP_LIMIT = 12_000


class Invalid(Exception):
    """The program left an array, divided by zero or ran too long, so it proves nothing."""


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

    def wrap(self, value: int) -> int:
        return (value - self.least) % (1 << self.bits) + self.least


UBYTE, BYTE = Type("ubyte", 8, False), Type("byte", 8, True)
UWORD, WORD = Type("uword", 16, False), Type("word", 16, True)
LONG = Type("long", 32, True)
INTEGERS = [UBYTE, BYTE, UWORD, WORD, LONG]
BOOL = Type("bool", 1, False)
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
    output: list[str] = field(default_factory=list)

    def resolve(self, type: Type) -> Type:
        return self.binding if type is T else type

    def home(self, variable: Variable) -> dict[str, Any]:
        return self.globals if variable.is_global else self.locals

    def step(self) -> None:
        self.steps += 1
        if self.steps > STEP_LIMIT:
            raise Invalid
