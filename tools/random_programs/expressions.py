"""Expressions: each has a type, a source text and a value."""
from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from .values import BOOL, FLOAT, T, Invalid, Pointer, State, Type, Variable


@dataclass(eq=False)
class Expression:
    type: Type
    operands: list[Expression]

    # Whether it is a value of its type wherever it stands, so that shrinking may move it or replace it.
    is_movable: ClassVar[bool] = True

    def text(self) -> str:
        raise NotImplementedError

    def value(self, state: State) -> Any:
        raise NotImplementedError


@dataclass(eq=False)
class Literal(Expression):
    number: float

    def text(self) -> str:
        return str(self.number)

    def value(self, state: State) -> float:
        return self.number


class Place(Expression):
    def locate(self, state: State) -> tuple[Any, Any]:
        """A container, and the key of the value in it."""
        raise NotImplementedError

    def value(self, state: State) -> Any:
        container, key = self.locate(state)
        if container[key] is None:  # shrinking has removed its first assignment
            raise Invalid
        return container[key]


@dataclass(eq=False)
class Name(Place):
    variable: Variable

    def text(self) -> str:
        return self.variable.name

    def locate(self, state: State) -> tuple[Any, Any]:
        return state.home(self.variable), self.variable.name


class Reference(Name):
    """A whole array, pointer or struct pointer, which is no number."""

    is_movable = False


class Element(Place):
    """Of an array, or through a pointer."""

    def text(self) -> str:
        return f"{self.operands[0].text()}[{self.operands[1].text()}]"

    def locate(self, state: State) -> tuple[Any, Any]:
        elements, index = self.operands[0].value(state), self.operands[1].value(state)
        if isinstance(elements, Pointer):
            elements, index = elements.elements, elements.offset + index
        if not 0 <= index < len(elements):
            raise Invalid
        return elements, index


@dataclass(eq=False)
class Field(Place):
    name: str

    def text(self) -> str:
        return f"{self.operands[0].text()}.{self.name}"

    def locate(self, state: State) -> tuple[Any, Any]:
        return self.operands[0].value(state), self.name


class Link(Field):
    """A field that is no number."""

    is_movable = False


class Address(Expression):
    """Of a variable. Its value is what `Place.locate` gives."""

    is_movable = False

    def text(self) -> str:
        return f"&&{self.operands[0].text()}"

    def value(self, state: State) -> tuple[Any, Any]:
        state.features.add("address of a variable")
        return locate(self.operands[0], state)


class Pointee(Place):
    """What an `Address` points to."""

    def text(self) -> str:
        return f"{self.operands[0].text()}^^"

    def locate(self, state: State) -> tuple[Any, Any]:
        container, key = self.operands[0].value(state)
        return container, key


def locate(target: Expression, state: State) -> tuple[Any, Any]:
    assert isinstance(target, Place)
    return target.locate(state)


@dataclass(eq=False)
class Offset(Expression):
    """A pointer moved by a number of elements."""

    is_movable = False
    sign: str

    def text(self) -> str:
        return f"{self.operands[0].text()} {self.sign} {self.operands[1].text()}"

    def value(self, state: State) -> Pointer:
        start, distance = (each.value(state) for each in self.operands)
        offset = start.offset + (distance if self.sign == "+" else -distance)
        if not 0 <= offset <= len(start.elements):
            raise Invalid
        return Pointer(start.elements, offset)


def quotient(left: int, right: int) -> int:
    if right == 0:
        raise Invalid
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": quotient,
    "%": lambda left, right: left - quotient(left, right) * right,
    "&": operator.and_, "|": operator.or_, "^": operator.xor, "<<": operator.lshift, ">>": operator.rshift,
}
COMPARISONS: dict[str, Callable[[int, int], int]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}


@dataclass(eq=False)
class Binary(Expression):
    sign: str

    def has_literal(self) -> bool:
        return any(isinstance(each, Literal) for each in self.operands)

    def text(self) -> str:
        # A cast keeps Prog8 from regrouping neighbouring constants, and restores the sign after bit operations.
        left, right = (f"({each.text()} as {each.type.name})"
                       if isinstance(each, Binary) and each.has_literal() and self.has_literal() else each.text()
                       for each in self.operands)
        loses_sign = self.sign in "&|^*" and (self.type.signed or self.type is T)
        return f"({left} {self.sign} {right}" + (f" as {self.type.name})" if loses_sign else ")")

    def value(self, state: State) -> Any:
        left, right = self.operands[0].value(state), self.operands[1].value(state)
        return state.resolve(self.type).wrap((ARITHMETIC.get(self.sign) or COMPARISONS[self.sign])(left, right))


@dataclass(eq=False)
class Formula(Expression):
    """A cast, a builtin or a unary operator: a pattern for the text, and a function of the operands."""

    pattern: str
    function: Callable[..., Any]

    def text(self) -> str:
        return self.pattern.format(*(each.text() for each in self.operands), type=self.type.name)

    def value(self, state: State) -> Any:
        return state.resolve(self.type).wrap(self.function(*[each.value(state) for each in self.operands]))


@dataclass(eq=False)
class Routine(Formula):
    """A formula that is a feature's, and takes about as long as a number of statements."""

    feature: str
    steps: int = 4

    def value(self, state: State) -> Any:
        state.features.add(self.feature)
        state.step(self.steps)
        return super().value(state)


def cast(type: Type, operand: Expression) -> Expression:
    """To an integer. A float is scaled first, so that its fraction counts."""
    if operand.type is FLOAT:
        return Routine(type, [operand], "((({} * 2.0) as long) as {type})", lambda real: int(real * 2), "floats", 15)
    return operand if operand.type is type else Formula(type, [operand], "({} as {type})", int)


@dataclass(eq=False)
class Logic(Expression):
    word: str

    def text(self) -> str:
        return f"({self.operands[0].text()} {self.word} {self.operands[1].text()})"

    def value(self, state: State) -> Any:
        decided = self.operands[0].value(state) == (self.word == "or")
        return BOOL.wrap(self.word == "or" if decided else self.operands[1].value(state))


class Choice(Expression):
    def text(self) -> str:
        return "(if {} then {} else {})".format(*(each.text() for each in self.operands))

    def value(self, state: State) -> Any:
        return self.operands[1 if self.operands[0].value(state) else 2].value(state)
