"""Expressions: each has a type, a source text and a value."""
from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from .values import BOOL, FLOAT, T, Array, Invalid, Pointer, State, Struct, Type, Variable, copied


@dataclass(eq=False)
class Expression:
    type: Type
    operands: list[Expression]

    # Whether it is a value of its type wherever it stands, so that shrinking may move it or replace it.
    is_movable: ClassVar[bool] = True
    is_view: ClassVar[bool] = False  # whether it refers to its first operand's memory

    def text(self) -> str:
        raise NotImplementedError

    def value(self, state: State) -> Any:
        raise NotImplementedError

    def whole(self, state: State) -> Any:
        """The value without a copy, to reach a part of it."""
        return self.value(state)


@dataclass(eq=False)
class Literal(Expression):
    number: float

    def text(self) -> str:
        return str(self.number)

    def value(self, state: State) -> float:
        return self.number


@dataclass(eq=False)
class Spelled(Literal):
    """A constant whose text is not its number."""

    spelling: str
    feature: str

    def text(self) -> str:
        return self.spelling

    def value(self, state: State) -> float:
        state.features.add(self.feature)
        return self.number


@dataclass(eq=False)
class Constant(Literal):
    """Has a name, and may stand where a literal of its type may."""

    source: Expression
    feature: str

    def text(self) -> str:
        return self.source.text()

    def value(self, state: State) -> Any:
        state.features.add(self.feature)
        return self.source.value(state)


class Items(Expression):
    """A list for a struct or an array, where one is expected."""

    is_movable = False

    def text(self) -> str:
        return f"[{', '.join(each.text() for each in self.operands)}]"

    def value(self, state: State) -> Any:
        values = [each.value(state) for each in self.operands]
        if not isinstance(self.type, Struct):
            return values
        state.features.add("struct from a list")
        return dict(zip(self.type.fields, values)) if values else self.type.zero()


class Place(Expression):
    def locate(self, state: State) -> tuple[Any, Any]:
        """A container, and the key of the value in it."""
        raise NotImplementedError

    def whole(self, state: State) -> Any:
        container, key = self.locate(state)
        if container[key] is None:  # shrinking has removed its first assignment
            raise Invalid
        return container[key]

    def value(self, state: State) -> Any:
        if not isinstance(self.type, Struct) or not self.is_movable:
            return self.whole(state)
        state.features.add("large struct copied" if self.type.bytes > 256 else "struct copied")
        state.step(self.type.bytes // 16)
        return copied(self.whole(state))


@dataclass(eq=False)
class Name(Place):
    variable: Variable

    def text(self) -> str:
        return self.variable.name

    def locate(self, state: State) -> tuple[Any, Any]:
        home, name = state.home(self.variable), self.variable.name
        if name not in home:  # shrinking has removed its declaration
            raise Invalid
        container, key = home[name] if self.variable.is_ref else (home, name)
        return container, key


class Reference(Name):
    """A whole array, pointer or struct pointer, which is no number."""

    is_movable = False


class Element(Place):
    """Of an array, or through a pointer."""

    def text(self) -> str:
        return f"{self.operands[0].text()}[{self.operands[1].text()}]"

    def locate(self, state: State) -> tuple[Any, Any]:
        elements, index = self.operands[0].whole(state), self.operands[1].value(state)
        if isinstance(elements, Pointer):
            elements, index = elements.elements, elements.offset + index
        if not 0 <= index < len(elements):
            raise Invalid
        array = self.operands[0].type
        if isinstance(array, Array) and (index > 255 or array.kind == "row"):
            state.features.add("index above 255" if index > 255 else "2D array")
        return elements, index


class FromEnd(Element):
    """Its index is a negative literal."""

    def locate(self, state: State) -> tuple[Any, Any]:
        elements = self.operands[0].whole(state)
        return elements, len(elements) + self.operands[1].value(state)


@dataclass(eq=False)
class Field(Place):
    name: str

    def text(self) -> str:
        struct = self.operands[0]
        return f"{(struct.operands[0] if isinstance(struct, Pointee) else struct).text()}.{self.name}"

    def locate(self, state: State) -> tuple[Any, Any]:
        return self.operands[0].whole(state), self.name


class Link(Field):
    """A field that is no number."""

    is_movable = False


class Address(Expression):
    """Of a place. Its value is what `Place.locate` gives."""

    is_movable = False

    def text(self) -> str:
        return f"&&{self.operands[0].text()}"

    def value(self, state: State) -> tuple[Any, Any]:
        state.features.add("address of a struct" if isinstance(self.type, Struct) else "address of a variable")
        return locate(self.operands[0], state)


class Pointee(Place):
    """What an `Address` points to."""

    def text(self) -> str:
        return f"{self.operands[0].text()}^^"

    def locate(self, state: State) -> tuple[Any, Any]:
        container, key = self.operands[0].value(state)
        return container, key


def locate(target: Expression, state: State) -> tuple[Any, Any]:
    if not isinstance(target, Place):  # shrinking has put a value in its place
        raise Invalid
    return target.locate(state)


def steps_of(place: Expression) -> list[Expression]:
    """From what it starts with, through each field and element, to the place itself."""
    return [*steps_of(place.operands[0]), place] if isinstance(place, (Field, Element)) else [place]


def is_constant(expression: Expression) -> bool:
    root, *steps = steps_of(expression)
    return (isinstance(root, Name) and root.variable.is_constant
            and all(isinstance(each, Field) or isinstance(each.operands[1], Literal) for each in steps))


def root_of(expression: Expression) -> Variable | None:
    """The variable that a place, a slice or a ref's argument starts with. None for a value."""
    if isinstance(expression, Name):
        return expression.variable
    return root_of(expression.operands[0]) if isinstance(expression, Place) or expression.is_view else None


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
