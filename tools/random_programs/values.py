"""Types, variables, and the state of a running program."""
from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

STEP_LIMIT = 12_000
# What recursion may take of the 6502's 256 bytes of stack, if every variable of a caller has to be saved.
STACK_LIMIT = 170
FLOAT_MANTISSA_BITS = 24  # IEEE single has the fewest


class Invalid(Exception):
    """The program left an array, divided by zero, rounded a float or ran too long, so it proves nothing."""


@dataclass(frozen=True, eq=False)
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

    @property
    def bytes(self) -> int:
        return (self.bits + 7) // 8

    def wrap(self, value: Any) -> Any:
        return (value - self.least) % (1 << self.bits) + self.least

    def zero(self) -> Any:
        return 0

    @cached_property
    def parts(self) -> frozenset[Type]:
        """Itself, and the types of its fields and elements at any depth."""
        return frozenset([self])

    def equal(self, left: Any, right: Any, state: State) -> bool:
        return bool(left == right)


class Float(Type):
    """Holds only the values that all three formats hold exactly, so that no rounding needs a model."""

    def wrap(self, value: Any) -> float:
        if math.ldexp(math.frexp(value)[0], FLOAT_MANTISSA_BITS) % 1 != 0 or value and not 1e-9 < abs(value) < 1e9:
            raise Invalid
        return float(value)


UBYTE, BYTE = Type("ubyte", 8, False), Type("byte", 8, True)
UWORD, WORD = Type("uword", 16, False), Type("word", 16, True)
LONG, ULONG = Type("long", 32, True), Type("ulong", 32, False)
INTEGERS = [UBYTE, BYTE, UWORD, WORD, LONG, ULONG]
BOOL = Type("bool", 1, False)
FLOAT = Float("float", 40, True)
TEXT = Type("str", 16, False)
ROUTINE = Type("pointer", 16, False)  # a sub's address
HANDLE = Type("^^uword", 32, False)  # a pointer that is kept and passed as a number is
# A generic sub's variable. Its limits are those of the literals that fit every integer type.
T = Type("T", 7, False)
NUMBERS = [*INTEGERS, FLOAT, T]


@dataclass(frozen=True, eq=False)
class Array(Type):
    """Its value is a list, or acts as one."""

    element: Type
    length: int
    # "exact"; at least that long, and "open" if only the running program knows how long or else "bounded"; a "pointer" of
    # that reach; a string's "text"; or a "row" of a 2D array, which is itself one
    kind: str = "exact"

    def zero(self) -> list[Any]:
        return [self.element.zero() for _ in range(self.length)]

    @cached_property
    def parts(self) -> frozenset[Type]:
        return self.element.parts

    def equal(self, left: Any, right: Any, state: State) -> bool:
        return all(self.element.equal(*pair, state) for pair in zip(left, right))


def array_of(element: Type, length: int, kind: str = "exact") -> Array:
    return Array(f"{element.name}[{length}]", element.bytes * length * 8, False, element, length, kind)


@dataclass(frozen=True, eq=False)
class Struct(Type):
    """Its value is a dictionary."""

    fields: dict[str, Type]
    equality: list[Any] = field(default_factory=list)  # its case of ==, if it has one

    def wrap(self, value: Any) -> Any:
        return value

    def zero(self) -> dict[str, Any]:
        return {name: type.zero() for name, type in self.fields.items()}

    @cached_property
    def parts(self) -> frozenset[Type]:
        return frozenset([self]).union(*(each.parts for each in self.fields.values()))

    def equal(self, left: Any, right: Any, state: State) -> bool:
        if self.equality:
            state.features.add("case of ==")
            return bool(self.equality[0].call(state, [copied(left), copied(right)], T)[0])
        return all(type.equal(left[name], right[name], state) for name, type in self.fields.items())


def struct_of(name: str, fields: dict[str, Type]) -> Struct:
    return Struct(name, 8 * sum(each.bytes for each in fields.values()), False, fields)


def widens(narrow: Type, wide: Type) -> bool:
    return narrow is wide or (narrow in INTEGERS and wide in INTEGERS and wide.least <= narrow.least and narrow.most <= wide.most)


def copied(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: copied(each) for name, each in value.items()}
    if isinstance(value, list):
        return [copied(each) for each in value] if value and isinstance(value[0], (dict, list)) else value[:]
    return Pointer(value.elements[:], value.offset) if isinstance(value, Pointer) else value


def store(container: Any, key: Any, value: Any) -> None:
    """A struct is overwritten part by part, since refs and pointers may name its parts."""
    old = container[key]
    if isinstance(old, (dict, list)):
        for inner in old if isinstance(old, dict) else range(len(old)):
            store(old, inner, value[inner])
    else:
        container[key] = value


@dataclass(eq=False)
class Variable:
    """A value of its type; or an array, a pointer or a struct pointer, whose `type` is that of its elements."""

    name: str
    type: Type
    declaration: str
    initial: Any = 0
    length: int = 0
    is_global: bool = False
    block: str = "main"
    is_ref: bool = False  # its value is what `Place.locate` gave
    is_static: bool = False  # a local array, which keeps its contents
    is_read_only: bool = False
    is_constant: bool = False
    is_packed: bool = False  # an array with @nosplit


@dataclass(eq=False)
class Pointer:
    elements: list[int]
    offset: int


@dataclass
class State:
    globals: dict[str, Any]
    locals: dict[str, Any] = field(default_factory=dict)
    binding: Type = T
    statics: dict[str, Any] = field(default_factory=dict)  # of the running specialization
    specializations: dict[tuple[Any, ...], dict[str, Any]] = field(default_factory=dict)  # the statics of each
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
        return self.globals if variable.is_global else self.statics if variable.is_static else self.locals

    def step(self, count: int = 1) -> None:
        self.steps += count
        if self.steps > STEP_LIMIT:
            raise Invalid
