"""Makes random expressions over what is in scope. It leans towards the limits of types."""
from __future__ import annotations

import copy
import operator
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from .expressions import (ARITHMETIC, COMPARISONS, Address, Binary, Choice, Element, Expression, Field, Formula, Items,
                          Link, Literal, Logic, Name, Offset, Pointee, Reference, cast)
from .feature import Feature, Scope
from .parts import Parts
from .program import Program
from .subs import Call, Parameter, Sub
from .values import BOOL, BYTE, INTEGERS, LONG, T, UBYTE, ULONG, UWORD, WORD, Array, Type, Variable

Option = TypeVar("Option")

SHORTEST_ARRAY = 4
DISTINCT_ITEMS = 12  # in an initializer; making more would take long
SLAB_ELEMENTS = 640
POINTER_REACH = 300  # the largest index through a pointer, which starts at most 63 elements into its slab
COMMON_TYPES = [UBYTE] * 4 + [UWORD] * 3 + [BYTE, BYTE, WORD, WORD, LONG]
NODE_FIELDS = {"level": UBYTE, "pace": BYTE, "size": UWORD, "place": WORD, "total": LONG}
STRUCTS = {
    "Node": ["struct Node {", "    ^^Node next", *(f"    {type.name} {name}" for name, type in NODE_FIELDS.items()), "}"],
    "Box": ["struct Box generic(T) {", "    T first", f"    T[{SHORTEST_ARRAY}] items", "}"],
}


@dataclass
class Counter:
    """A running loop's variable, which the body only reads, and its bounds."""

    variable: Variable
    least: int
    most: int


def name(variable: Variable) -> Name:
    return Name(variable.type, [], variable)


def reference(variable: Variable) -> Reference:
    return Reference(variable.type, [], variable)


def with_literal(left: Expression, sign: str, number: int) -> Expression:
    return Binary(BOOL if sign in COMPARISONS else left.type, [left, Literal(left.type, [], number)], sign)


def of_type(variables: list[Variable], type: Type) -> list[Variable]:
    return [each for each in variables if each.type is type]


class ExpressionMaker:
    def __init__(self, seed: str, has_ulong: bool) -> None:
        self.random = random.Random(seed)
        self.names = 0
        self.program = Program({**STRUCTS})
        self.features: list[Feature] = []
        self.callable: list[Sub] = []
        self.shared = Scope()
        self.slabs: dict[Type, Variable] = {}
        self.instances: list[Variable] = []
        self.scope = self.shared
        self.sub = Sub("", [], [])
        self.parts = Parts(self)
        self.integers = [each for each in INTEGERS if has_ulong or each is not ULONG]
        self.common_types = COMMON_TYPES + [ULONG] * 2 * has_ulong
        self.own_types: list[Type] = []  # the program's structs, enums and distinct types
        self.types = self.common_types
        self.counters: list[Counter] = []
        self.loop_depth = 0
        self.recent: list[Expression] = []  # of this sub, to use again
        # Each program prefers a few operators, so that some are dense in what others lack.
        self.signs = [*ARITHMETIC, "+", "+", "-", "-", "&", *self.random.choices([*ARITHMETIC], k=2) * 4]

    def chance(self, percent: int) -> bool:
        return self.random.randrange(100) < percent

    def pick(self, options: Sequence[Option]) -> Option:
        return self.random.choice(options)

    def one_of(self, *weighted: tuple[int, Callable[[], Option | None]]) -> Option:
        """Tries makers, chosen by weight, until one gives something."""
        while True:
            made = self.random.choices(weighted, [weight for weight, _ in weighted])[0][1]()
            if made is not None:
                return made

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def add_global(self, prefix: str, type: Type, pattern: str, initial: Any, length: int = 0) -> Variable:
        """The pattern is its declaration, with NAME for its name."""
        called = self.fresh(prefix)
        variable = Variable(called, type, pattern.replace("NAME", called), initial, length, is_global=True)
        self.program.globals.append(variable)
        return variable

    def from_feature(self, percent: int, ask: Callable[[Feature], Option | None]) -> Option | None:
        return ask(self.pick(self.features)) if self.features and self.chance(percent) else None

    def from_any_feature(self, ask: Callable[[Feature], Option | None]) -> Option | None:
        return next((made for made in map(ask, self.features) if made), None)

    def has_number(self, type: Type) -> bool:
        return any(each.type is type for each in self.scope.numbers)

    def owner(self, type: Type) -> Feature | None:
        return next((each for each in self.features if each.owns(type)), None) if type not in INTEGERS else None

    def number(self, type: Type) -> int:
        near_power = (1 << self.random.randrange(type.bits)) + self.pick([-1, 0, 0, 1])
        value = self.pick([self.random.randrange(4), self.random.randrange(13), near_power, near_power, -near_power,
                           type.most - self.random.randrange(2), type.least + 1, self.random.getrandbits(type.bits)])
        return max(int(type.wrap(value)), -type.most)

    def literal(self, type: Type) -> Literal:
        return Literal(type, [], self.number(type))

    def operand(self, type: Type, depth: int) -> Expression:
        if owner := self.owner(type):
            return owner.expected(type, depth)
        return self.constant(type) if self.chance(35) else self.expression(type, depth)

    def constant(self, type: Type) -> Literal:
        named = [each for each in self.scope.constants if each.type is type]
        if named and self.chance(40):
            return self.pick(named)
        return self.from_feature(40, lambda feature: feature.constant(type)) or self.literal(type)

    def initializer(self, type: Type) -> Expression:
        """A constant of any type."""
        if isinstance(type, Array):
            few = [self.initializer(type.element) for _ in range(min(type.length, DISTINCT_ITEMS))]
            return Items(type, few + self.random.choices(few, k=type.length - len(few)))
        owner = self.owner(type)
        return owner.literal(type) if owner else self.literal(type)

    def to_number(self, type: Type, value: Expression) -> Expression:
        owner = self.owner(value.type)
        return cast(type, owner.to_number(value) if owner else value)

    def from_number(self, type: Type, number: Expression) -> Expression:
        owner = self.owner(type)
        return owner.from_number(type, cast(UWORD, number)) if owner else cast(type, number)

    def received(self, type: Type, depth: int) -> Expression:
        """An operand for a place that expects the type."""
        adapting = None if self.owner(type) else self.from_feature(25, lambda feature: feature.received(type))
        return adapting or self.operand(type, depth)

    def expression(self, type: Type, depth: int) -> Expression:
        """Never a constant, whose typing follows other rules."""
        if owner := self.owner(type):
            return owner.owned(type, depth)
        if depth <= 0 or self.chance(15):
            counters = [each.variable for each in self.counters]
            return cast(type, name(self.pick(counters))) if counters and self.chance(20) else self.reading(type, depth)
        again = [each for each in self.recent[-6:] if each.type is type]
        if again and self.chance(12):
            return copy.copy(self.pick(again))
        made = self.from_feature(22, lambda feature: feature.expression(type, depth - 1)) or self.compound(type, depth - 1)
        if not self.counters:
            self.recent.append(made)
        return made

    def reading(self, type: Type, depth: int) -> Expression:
        """A place that is only read."""
        return self.chance(25) and self.parts.varying(type, depth) or self.place(type, depth)

    def compound(self, type: Type, depth: int) -> Expression:
        return self.one_of(
            (50, lambda: self.binary(type, depth)),
            (4, lambda: self.narrow_product(type, depth)),
            (16, lambda: cast(type, self.expression(self.pick(self.types), depth))),
            (3, lambda: cast(type, self.condition(depth))),
            (3, lambda: Choice(type, [self.condition(depth), self.expression(type, depth), self.expression(type, depth)])),
            (10, lambda: self.formula(type, depth)),
            (8, lambda: self.call([type], depth)),
            (8, lambda: self.reading(type, depth)))

    def right_side(self, type: Type, sign: str, depth: int) -> Expression:
        if sign in ("<<", ">>"):
            if self.chance(75):
                return Literal(UBYTE, [], self.random.randrange(type.bits))
            return with_literal(self.expression(UBYTE, depth), "&", self.pick([3, 7, 15, 31, 63]))
        if sign in "/%":
            if self.chance(60):
                return Literal(type, [], self.number(type) or 10)
            return with_literal(self.expression(type, depth), "|", 1)
        if sign in "&|^" and type.signed and self.chance(35):
            return Literal(type, [], abs(self.number(type)))
        if sign in "&|^" and type.signed:
            return self.expression(type, depth)
        narrower = [each for each in INTEGERS if each.bits < type.bits and each.signed <= type.signed]
        if narrower and self.chance(15):
            return self.expression(self.pick(narrower), depth)
        return self.operand(type, depth)

    def binary(self, type: Type, depth: int) -> Expression:
        sign = self.pick(self.signs)
        left = self.expression(type, depth)
        if sign == "-" and self.chance(15):
            return Binary(type, [Literal(type, [], abs(self.number(type)) or 1), left], sign)
        return Binary(type, [left, self.right_side(type, sign, depth)], sign)

    def narrow_product(self, type: Type, depth: int) -> Expression | None:
        """Of operands with small ranges, or a square."""
        def factor() -> Expression:
            narrow = self.expression(self.pick([UBYTE, BYTE, BYTE, UWORD, WORD]), depth - 1)
            return cast(type, with_literal(narrow, self.pick([">>", "%"]), self.pick([1, 2, 7])) if self.chance(40) else narrow)

        left = factor()
        return None if type is T else Binary(type, [left, copy.copy(left) if self.chance(35) else factor()], "*")

    def formula(self, type: Type, depth: int) -> Expression:
        forms: list[tuple[str, list[Type], Callable[..., int]]] = [("(~{} as {type})", [type], operator.invert)]
        if type is not T:
            forms += [("min({}, {})", [type, type], min), ("max({}, {})", [type, type], max)]
        if type.signed:
            forms += [("(sgn({}) as {type})", [type], lambda number: int(number > 0) - int(number < 0))]
            forms += [("(-{})", [type], operator.neg), ("(abs({}) as {type})", [type], abs)]
        if type is UBYTE:
            forms += [("lsb({})", [UWORD], int), ("msb({})", [self.pick([UWORD, WORD])], lambda word: int(word >> 8))] * 2
        if type is UWORD:
            widest = self.pick(self.integers[4:])
            forms += [("mkword({}, {})", [UBYTE, UBYTE], lambda high, low: int(high << 8 | low)),
                      ("lsw({})", [widest], int), ("msw({})", [widest], lambda long: int(long >> 16))]
        if type is LONG:
            forms += [("mklong2({}, {})", [UWORD, UWORD], lambda high, low: int(high << 16 | low))]
        pattern, types, function = self.pick(forms)
        return Formula(type, [self.expression(each, depth) for each in types], pattern, function)

    def condition(self, depth: int) -> Expression:
        if depth > 0 and (made := self.from_feature(25, lambda feature: feature.condition(depth - 1))):
            return made
        if depth > 0 and self.chance(25):
            return Logic(BOOL, [self.condition(depth - 1), self.condition(depth - 1)], self.pick(["and", "or"]))
        if depth > 0 and self.chance(6):
            return Formula(BOOL, [self.condition(depth - 1)], "(not {})", operator.not_)
        type = self.pick(self.types)
        left = self.expression(type, depth - 1)
        if self.chance(15):
            return with_literal(with_literal(left, "&", abs(self.number(type)) or 1), self.pick(["==", "!="]), 0)
        return Binary(BOOL, [left, self.operand(type, depth - 1)], self.pick([*COMPARISONS]))

    def index(self, length: int, depth: int, may_be_word: bool = False) -> Expression:
        fitting = [each for each in self.counters if each.least >= 0 and each.most < length
                   and (each.variable.type is UBYTE or (may_be_word and each.variable.type is UWORD))]
        if fitting and self.chance(75):
            counter = self.pick(fitting)
            room = min(length - 1, counter.variable.type.most) - counter.most
            shift = self.pick([0, 0, 0, min(1, room), -min(1, counter.least), self.random.randint(0, room)])
            return with_literal(name(counter.variable), "+" if shift > 0 else "-", abs(shift)) if shift else name(counter.variable)
        if depth < 0 or self.chance(35):
            return Literal(UBYTE, [], self.random.randrange(min(length, 256)))
        value = self.expression(UWORD if may_be_word and self.chance(30) else UBYTE, depth - 1)
        return value if length > value.type.most else with_literal(value, "&", (1 << length.bit_length() - 1) - 1)

    def node(self) -> Expression:
        pointer: Expression = reference(self.pick(self.scope.nodes))
        return Link(UWORD, [pointer], "next") if self.chance(25) else pointer

    def place(self, type: Type, depth: int) -> Expression:
        scope = self.scope

        def among(variables: list[Variable], make: Callable[[Variable], Expression]) -> Expression | None:
            return make(self.pick(of_type(variables, type))) if of_type(variables, type) else None

        def in_box(box: Variable) -> Expression:
            if self.chance(50):
                return Field(type, [reference(box)], "first")
            return Element(type, [Link(type, [reference(box)], "items"), self.index(SHORTEST_ARRAY, depth)])

        fields = [each for each, kind in NODE_FIELDS.items() if kind is type and scope.nodes]
        in_loop = 20 if self.counters else 0
        return self.one_of(
            (30, lambda: among(scope.numbers, name)),
            (40, lambda: among([each for each in scope.numbers if not each.is_global], name)),
            (20 + in_loop, lambda: among(scope.arrays, lambda array: Element(type, [reference(array), self.index(array.length, depth)]))),
            (15 + in_loop, lambda: among(scope.pointers + [*self.slabs.values()],
                                         lambda pointer: Element(type, [reference(pointer), self.index(POINTER_REACH, depth, True)]))),
            (12, lambda: Field(type, [self.node()], fields[0]) if fields else None),
            (40, lambda: among(scope.cells, lambda cell: Pointee(type, [reference(cell)]))),
            (8, lambda: among(scope.boxes, in_box)),
            (60 * bool(scope.wholes), lambda: self.parts.find(type, depth, is_written=True)))

    def pointer_into_slab(self, type: Type) -> Expression:
        distance = Literal(UBYTE, [], self.random.randrange(64)) if self.chance(50) else with_literal(self.expression(UBYTE, 1), "&", 63)
        return Offset(type, [reference(self.slabs[type]), distance], "+")

    def argument(self, parameter: Variable, binding: Type, depth: int) -> Expression | None:
        if isinstance(parameter, Parameter):
            return parameter.argument(binding, depth)
        type = binding if parameter.type is T else parameter.type
        if parameter.name.startswith("node"):
            return self.node()
        if parameter.name.startswith("pointer"):
            own = of_type(self.scope.pointers, type)
            return reference(self.pick(own)) if own and self.chance(40) else self.pointer_into_slab(type)
        if parameter.name.startswith("depth"):
            return Literal(UBYTE, [], self.random.randrange(4))
        if parameter.name.startswith("cell"):
            own = of_type(self.scope.cells, type)
            return reference(self.pick(own)) if own and self.chance(40) else self.address(type)
        if parameter.name.startswith("array"):
            return self.parts.argument(type, SHORTEST_ARRAY, is_written=True)
        if parameter.name.startswith("box"):
            return reference(self.pick(of_type(self.scope.boxes, type))) if of_type(self.scope.boxes, type) else None
        if parameter.type is not T:
            return self.received(type, depth)
        # The first parameter binds T, and a literal after it follows.
        return self.expression(type, depth) if parameter.name == "value" else self.operand(type, depth)

    def address(self, type: Type) -> Expression | None:
        variables = [each for each in of_type(self.scope.numbers, type) if not each.is_ref]
        if (not variables or self.chance(40)) and (part := self.parts.with_address(type)):
            return Address(type, [part])
        own = [each for each in variables if not each.is_global]
        return Address(type, [name(self.pick(own if own and self.chance(80) else variables))]) if variables else None

    def call_of(self, sub: Sub, binding: Type, depth: int) -> Call | None:
        """None if the scope has nothing to pass."""
        binding = sub.binding_for(binding)
        arguments = [self.argument(each, binding, depth - 1) for each in sub.parameters]
        if None in arguments:
            return None
        results = [binding if each is T else each for each in sub.result_types]
        return Call(results[0] if results else BOOL, [each for each in arguments if each], sub, binding)

    def call(self, wanted: list[Type] | None, depth: int) -> Call | None:
        """Of an earlier sub with the wanted results, or with any."""
        for sub in self.scope.subs * self.chance(70) + self.random.sample(self.callable, len(self.callable)):
            binding = wanted[0] if wanted and wanted[0] in self.types and sub.result_types == [T] else self.pick(self.types)
            results = [sub.binding_for(binding) if each is T else each for each in sub.result_types]
            if wanted in (None, results) and (made := self.call_of(sub, binding, depth)):
                return made
        return None
