"""Makes a program from a seed. It leans towards what optimizers get wrong: limits of types, aliases, and loops."""
from __future__ import annotations

import operator
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .expressions import (ARITHMETIC, COMPARISONS, Binary, Choice, Element, Expression, Field, Formula, Link, Literal,
                          Logic, Name, Offset, Reference, cast)
from .statements import (Assign, AssignSeveral, Call, Exit, For, ForEach, If, Mix, Print, Program, Repeat, Statement,
                         Sub, When, While)
from .values import BOOL, BYTE, INTEGERS, LONG, T, UBYTE, UWORD, WORD, Invalid, Pointer, Type, Variable

Option = TypeVar("Option")

SHORTEST_ARRAY = 4
SLAB_ELEMENTS = 640
POINTER_REACH = 300  # the largest index through a pointer, which starts at most 63 elements into its slab
COMMON_TYPES = [UBYTE] * 4 + [UWORD] * 3 + [BYTE, BYTE, WORD, WORD, LONG]
NODE_FIELDS = {"level": UBYTE, "pace": BYTE, "size": UWORD, "place": WORD, "total": LONG}
STRUCTS = {
    "Node": ["struct Node {", "    ^^Node next", *(f"    {type.name} {name}" for name, type in NODE_FIELDS.items()), "}"],
    "Box": ["struct Box generic(T) {", "    T first", f"    T[{SHORTEST_ARRAY}] items", "}"],
}


@dataclass
class Scope:
    """What a piece of code may name, by kind."""

    numbers: list[Variable] = field(default_factory=list)
    arrays: list[Variable] = field(default_factory=list)
    pointers: list[Variable] = field(default_factory=list)
    nodes: list[Variable] = field(default_factory=list)
    boxes: list[Variable] = field(default_factory=list)

    def copy(self) -> Scope:
        return Scope(self.numbers[:], self.arrays[:], self.pointers[:], self.nodes[:], self.boxes[:])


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


class Generator:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.names = 0
        self.program = Program(["%import textio", "%option no_sysinit"], STRUCTS, [], [])
        self.shared = Scope()
        self.slabs: dict[Type, Variable] = {}
        self.instances: list[Variable] = []
        self.scope = self.shared
        self.sub = Sub("", [], [])
        self.types = COMMON_TYPES
        self.counters: list[Counter] = []
        self.loop_depth = 0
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

    def number(self, type: Type) -> int:
        near_power = (1 << self.random.randrange(type.bits)) + self.pick([-1, 0, 0, 1])
        value = self.pick([self.random.randrange(4), self.random.randrange(13), near_power, near_power, -near_power,
                           type.most - self.random.randrange(2), type.least + 1, self.random.getrandbits(type.bits)])
        return max(type.wrap(value), -type.most)

    # Expressions

    def literal(self, type: Type) -> Literal:
        return Literal(type, [], self.number(type))

    def operand(self, type: Type, depth: int) -> Expression:
        return self.literal(type) if self.chance(35) else self.expression(type, depth)

    def expression(self, type: Type, depth: int) -> Expression:
        """Never a constant, whose typing follows other rules."""
        if depth <= 0 or self.chance(15):
            counters = [each.variable for each in self.counters]
            return cast(type, name(self.pick(counters))) if counters and self.chance(20) else self.place(type, depth)
        depth -= 1
        return self.one_of(
            (50, lambda: self.binary(type, depth)),
            (16, lambda: cast(type, self.expression(self.pick(self.types), depth))),
            (3, lambda: cast(type, self.condition(depth))),
            (3, lambda: Choice(type, [self.condition(depth), self.expression(type, depth), self.expression(type, depth)])),
            (10, lambda: self.formula(type, depth)),
            (8, lambda: self.call([type], depth)),
            (8, lambda: self.place(type, depth)))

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

    def formula(self, type: Type, depth: int) -> Expression:
        forms: list[tuple[str, list[Type], Callable[..., int]]] = [("(~{} as {type})", [type], operator.invert)]
        if type is not T:
            forms += [("min({}, {})", [type, type], min), ("max({}, {})", [type, type], max)]
        if type.signed:
            forms += [("(-{})", [type], operator.neg), ("(abs({}) as {type})", [type], abs)]
        if type is UBYTE:
            forms += [("lsb({})", [UWORD], int), ("msb({})", [self.pick([UWORD, WORD])], lambda word: int(word >> 8))] * 2
        if type is UWORD:
            forms += [("mkword({}, {})", [UBYTE, UBYTE], lambda high, low: int(high << 8 | low)),
                      ("lsw({})", [LONG], int), ("msw({})", [LONG], lambda long: int(long >> 16))]
        if type is LONG:
            forms += [("mklong2({}, {})", [UWORD, UWORD], lambda high, low: int(high << 16 | low))]
        pattern, types, function = self.pick(forms)
        return Formula(type, [self.expression(each, depth) for each in types], pattern, function)

    def condition(self, depth: int) -> Expression:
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
            (8, lambda: among(scope.boxes, in_box)))

    def pointer_into_slab(self, type: Type) -> Expression:
        distance = Literal(UBYTE, [], self.random.randrange(64)) if self.chance(50) else with_literal(self.expression(UBYTE, 1), "&", 63)
        return Offset(type, [reference(self.slabs[type]), distance], "+")

    def argument(self, parameter: Variable, binding: Type, depth: int) -> Expression | None:
        type = binding if parameter.type is T else parameter.type
        if parameter.name.startswith("node"):
            return self.node()
        if parameter.name.startswith("pointer"):
            own = of_type(self.scope.pointers, type)
            return reference(self.pick(own)) if own and self.chance(40) else self.pointer_into_slab(type)
        if parameter.name.startswith("depth"):
            return Literal(UBYTE, [], self.random.randrange(4))
        for prefix, variables in (("array", self.scope.arrays), ("box", self.scope.boxes)):
            if parameter.name.startswith(prefix):
                return reference(self.pick(of_type(variables, type))) if of_type(variables, type) else None
        return self.expression(type, depth) if parameter.type is T else self.operand(type, depth)

    def call(self, wanted: list[Type] | None, depth: int) -> Call | None:
        """Of an earlier sub with the wanted results, or with any."""
        for sub in self.random.sample(self.program.subs, len(self.program.subs)):
            binding = wanted[0] if wanted and sub.result_types == [T] else self.pick(self.types)
            results = [binding if each is T else each for each in sub.result_types]
            if wanted not in (None, results):
                continue
            arguments = [self.argument(each, binding, depth - 1) for each in sub.parameters]
            if None not in arguments:
                return Call(results[0] if results else BOOL, [each for each in arguments if each], sub, binding)
        return None

    # Statements

    def local(self, prefix: str, type: Type) -> Variable:
        variable = Variable(self.fresh(prefix), type, "")
        variable.declaration = f"{type.name} {variable.name}"
        self.sub.locals.append(variable)
        return variable

    def block(self, depth: int, most: int = 3) -> list[Statement]:
        return [self.statement(depth) for _ in range(self.random.randint(1, most))]

    def statement(self, depth: int) -> Statement:
        nested = 1 if depth > 0 else 0
        return self.one_of(
            (45, self.assignment),
            (14, lambda: Mix([cast(UWORD, self.expression(self.pick(self.types), 2))], [])),
            (9, self.call_statement),
            (7, self.move_pointer),
            (7, self.exit),
            (16 * nested, lambda: If([self.condition(2)], [self.block(depth - 1), self.block(depth - 1) if self.chance(50) else []])),
            (4 * nested, lambda: self.when(depth - 1)),
            (26 * nested, lambda: self.loop(depth - 1)))

    def assignment(self) -> Statement:
        target = self.place(self.pick(self.types), 1)
        depth = self.pick([0, 1, 1, 2, 3])
        if self.chance(50):
            return Assign([target, self.operand(target.type, depth)], [])
        sign = self.pick(self.signs)
        is_step = sign in "+-" and self.chance(35)
        return Assign([target, Literal(target.type, [], 1) if is_step else self.right_side(target.type, sign, depth)], [], sign)

    def call_statement(self) -> Statement | None:
        call = self.call(None, 2)
        if call is None:
            return None
        types = [call.binding if each is T else each for each in call.sub.result_types]
        targets = [self.pick(of_type(self.scope.numbers, type)) for type in types]
        return AssignSeveral([*map(name, targets), call], []) if len(set(targets)) == len(targets) else None

    def move_pointer(self) -> Statement | None:
        if self.scope.nodes and self.chance(40):
            target = Link(UWORD, [self.node()], "next") if self.chance(30) else reference(self.pick(self.scope.nodes))
            return Assign([target, self.node() if self.chance(70) else reference(self.pick(self.instances))], [])
        if not self.scope.pointers:
            return None
        pointer = reference(self.pick(self.scope.pointers))
        if self.chance(35):
            return Assign([pointer, self.pointer_into_slab(pointer.type)], [])
        return Assign([pointer, Offset(pointer.type, [pointer, Literal(UBYTE, [], self.pick([1, 1, 2, 5]))], "+")], [])

    def exit(self) -> Statement | None:
        if self.loop_depth and self.chance(75):
            return Exit([self.condition(1)], [], self.pick(["break", "continue"]))
        if self.sub.name == "start":
            return None
        return Exit([self.condition(1), *(self.operand(each, 1) for each in self.sub.result_types)], [], "return")

    def when(self, depth: int) -> Statement:
        type = self.pick([UBYTE, UBYTE, UBYTE, BYTE, UWORD, WORD])
        value = self.expression(type, 1)
        if self.chance(70):
            value, numbers = with_literal(value, "&", self.pick([7, 15])), self.random.sample(range(11), self.random.randint(2, 9))
        else:
            numbers = sorted({self.number(type) for _ in range(5)})
        count = self.random.randint(1, min(len(numbers), 6))
        return When([value], [self.block(min(depth, 1) - 1, 2) for _ in range(count + 1)], [numbers[at::count] for at in range(count)])

    def bounds(self, type: Type) -> tuple[int, int]:
        is_long_loop = self.loop_depth == 0 and self.sub.name == "start" and self.chance(30)
        span = self.pick([15, 39, 127, 255, 280] if is_long_loop else [0, 1, 2, 3, 3, 4, 7, 7, 11])
        span = min(span, type.most - type.least)
        least = self.pick([0, 0, 0, 0, 1, 1, 2, 254 - span // 2, -span // 2, type.least + (type is LONG), type.most - span])
        least = max(type.least, min(least, type.most - span))
        return least, least + span

    def counted_loop(self, counter: Counter) -> For:
        type = counter.variable.type
        counter.least, counter.most = self.bounds(type)
        ends: list[Expression] = [Literal(type, [], counter.least), Literal(type, [], counter.most)]
        for side, (sign, limit) in enumerate((("+", counter.least), ("-", counter.most))):
            mask = min((1 << (counter.most - counter.least + 1).bit_length() - 1) - 1, type.most)
            if mask and self.chance(30):
                varying = with_literal(self.expression(type, 1), "&", mask)
                ends[side] = Binary(type, [Literal(type, [], limit), varying], sign)
        step = self.pick([1, 1, 1, 1, 1, -1, -1, 2, 3, -2, 7])
        return For(ends if step > 0 else ends[::-1], [], counter.variable, step)

    def loop(self, depth: int) -> Statement | None:
        kind = self.pick(["for"] * 5 + ["each", "repeat", "repeat", "while", "while"])
        arrays = [each for each in self.scope.arrays if each.length < 20]
        if kind == "each" and not arrays:
            return None
        array = self.pick(arrays) if kind == "each" else None
        type = array.type if array else self.pick([UBYTE, UBYTE, *COMMON_TYPES]) if kind == "for" else UBYTE
        counter = Counter(self.local("i", type), -1, type.most)
        loop: Statement
        if array:
            loop = ForEach([reference(array)], [], counter.variable)
        elif kind == "for":
            loop = self.counted_loop(counter)
        elif kind == "repeat":
            count = self.bounds(UBYTE)
            times = with_literal(self.expression(self.pick([UBYTE, UWORD]), 1), "&", 7)
            loop = Repeat([times if self.chance(40) else Literal(UWORD, [], count[1] - count[0] + 1)], [], counter.variable)
        else:
            counter.least, counter.most = 1, self.random.randint(1, 9)
            loop = While([self.condition(1)], [], counter.variable, counter.most, self.chance(40))
        outer = self.counters
        self.counters = outer if kind == "repeat" else [*outer, counter]
        self.loop_depth += 1
        loop.bodies = [self.block(depth)]
        self.loop_depth -= 1
        self.counters = outer
        return loop

    # Declarations

    def add_global(self, prefix: str, type: Type, pattern: str, initial: Any, length: int = 0) -> Variable:
        called = self.fresh(prefix)
        variable = Variable(called, type, pattern.replace("NAME", called), initial, length, is_global=True)
        self.program.globals.append(variable)
        return variable

    def declare_globals(self) -> None:
        shared = self.shared
        self.program.globals.append(Variable("check", UWORD, "uword check", is_global=True))
        for type in INTEGERS + self.random.choices(COMMON_TYPES, k=4):
            value = self.number(type)
            tag = " @shared" if self.chance(55) else ""
            shared.numbers.append(self.add_global("g", type, f"{type.name}{tag} NAME = {value}", value))
        for type in self.random.choices(COMMON_TYPES, k=self.random.randint(1, 4)):
            length = self.pick([4, 5, 8, 8, 12, 16, 40, 256 * 8 // type.bits])
            tag = " @nosplit" if type.bits == 16 and self.chance(35) else ""
            values = [self.number(type) if length <= 40 else 0 for _ in range(length)]
            pattern = f"{type.name}[{length}]{tag} NAME" + (f" = {values}" if length <= 40 else "")
            shared.arrays.append(self.add_global("table", type, pattern, values, length))
        for type in dict.fromkeys(self.random.choices([UBYTE, UBYTE, *COMMON_TYPES], k=self.random.randrange(3))):
            pattern = f'^^{type.name} NAME = memory("NAME", {SLAB_ELEMENTS * type.bits // 8}, 2)'
            self.slabs[type] = self.add_global("slab", type, pattern, Pointer([0] * SLAB_ELEMENTS, 0))
            shared.pointers.append(self.add_global("cursor", type, f"^^{type.name} NAME", None))
        if self.chance(45):
            self.instances = [self.add_global("item", UWORD, "^^Node NAME = []", dict.fromkeys([*NODE_FIELDS, "next"], 0))
                              for _ in range(3)]
            shared.nodes.append(self.add_global("head", UWORD, "^^Node NAME", None))
        for type in self.random.choices(COMMON_TYPES, k=self.pick([0, 0, 2])):
            shared.boxes.append(self.add_global("crate", type, f"^^Box<{type.name}> NAME = []",
                                                {"first": 0, "items": [0] * SHORTEST_ARRAY}))

    def parameter(self, is_generic: bool) -> Variable:
        def make(prefix: str, type: Type, spelling: str, among: list[Variable]) -> Variable:
            called = self.fresh(prefix)
            among.append(Variable(called, type, f"{spelling} {called}", length=SHORTEST_ARRAY))
            return among[-1]

        scope, type = self.scope, self.pick(self.types)
        slab = self.pick([*self.slabs]) if self.slabs else None
        return self.one_of(
            (10, lambda: make("a", type, type.name, scope.numbers)),
            (4, lambda: make("pointer", slab, f"^^{slab.name}", scope.pointers) if slab else None),
            (3, lambda: make("node", UWORD, "^^Node", scope.nodes) if self.instances else None),
            (8 * is_generic, lambda: make("array", T, "T[]", scope.arrays)),
            (5 * is_generic, lambda: make("box", T, "^^Box<T>", scope.boxes) if self.shared.boxes else None))

    def begin(self, sub: Sub, first: Type | None = None) -> None:
        """Enters a sub, giving it a first parameter and some locals."""
        self.sub, self.scope = sub, self.shared.copy()
        self.types = COMMON_TYPES + [T] * 12 * (first is T)
        if first:
            sub.parameters.append(Variable("value", first, f"{first.name} value"))
            self.scope.numbers.append(sub.parameters[0])
        for type in self.random.choices(self.types, k=self.random.randint(1, 5)):
            variable = self.local("v", type)
            if self.chance(60):
                sub.body.append(Assign([name(variable), self.operand(type, 1)], []))
            self.scope.numbers.append(variable)

    def finish(self, size: int) -> Sub:
        self.sub.body += self.block(2, size)
        self.sub.results = [self.expression(each, 2) for each in self.sub.result_types]
        return self.sub

    def plain_sub(self, is_generic: bool) -> Sub:
        sub = Sub(self.fresh("f"), [], [], suffix=" generic(T)" * is_generic)
        self.begin(sub, T if is_generic else None)
        sub.parameters += [self.parameter(is_generic) for _ in range(self.random.randrange(4))]
        sub.result_types = self.random.choices(self.types, k=self.pick([0, 1, 1, 1, 1, 2]))
        return self.finish(5)

    def overload(self) -> Sub:
        shape = Sub(self.fresh("twist"), [Variable("value", T, "T value")], [T], "overload", " generic(T)")
        for type in INTEGERS:
            self.begin(Sub(shape.name, [], [type], "case"), type)
            self.sub.results = [self.expression(type, 2)]
            shape.cases[type] = self.sub
        return shape

    def recursive_sub(self) -> Sub:
        type = self.pick(COMMON_TYPES)
        sub = Sub(self.fresh("f"), [], [type], suffix=" reentrant")
        self.begin(sub, type)
        depth = Variable("depth", UBYTE, "ubyte depth")
        sub.parameters.append(depth)
        again = Call(type, [self.expression(type, 1), with_literal(name(depth), "-", 1)], sub)
        combined = Binary(type, self.random.sample([again, self.expression(type, 1)], 2), self.pick("+-^"))
        descent: Statement = Assign([self.place(type, 1), combined], [])
        if self.chance(30):
            descent = Repeat([Literal(UBYTE, [], 2)], [[descent]], self.local("i", UBYTE))
        sub.body += [*self.block(1, 2), If([with_literal(name(depth), "!=", 0)], [[descent], []])]
        return self.finish(2)

    def over_all(self, array: Variable, length: int, action: Callable[[Expression, Expression], Statement]) -> Statement:
        """A loop that does something to each element, given it and its index."""
        counter = self.local("i", UBYTE if length <= 256 else UWORD)
        element = Element(array.type, [reference(array), name(counter)])
        return For([Literal(UBYTE, [], 0), Literal(counter.type, [], length - 1)], [[action(element, name(counter))]], counter, 1)

    def start(self) -> Sub:
        sub = self.sub = Sub("start", [], [])
        for slab, cursor in zip(self.slabs.values(), self.shared.pointers):
            sub.body.append(self.over_all(slab, SLAB_ELEMENTS, lambda element, index: Assign(
                [element, cast(element.type, with_literal(index, "*", 2731))], [])))
            sub.body.append(Assign([reference(cursor), reference(slab)], []))
        for item in self.instances:
            sub.body.append(Assign([Link(UWORD, [reference(item)], "next"), reference(self.pick(self.instances))], []))
        sub.body += [Assign([reference(head), reference(self.instances[0])], []) for head in self.shared.nodes]
        self.begin(sub)
        check = Print([name(self.program.globals[0])], [])
        for _ in range(self.random.randint(2, 4)):
            sub.body += [*self.block(3), *filter(None, [self.call_statement()]), check]
        sub.body += [Print([name(each)], []) for each in self.scope.numbers if self.chance(60)]
        for array in [*self.shared.arrays, *self.slabs.values()]:
            sub.body.append(self.over_all(array, array.length or POINTER_REACH, lambda element, _: Mix([cast(UWORD, element)], [])))
        sub.body.append(check)
        return sub

    def make(self) -> Program:
        if self.chance(25):
            self.program.directives.append(f"%zeropage {self.pick(['basicsafe', 'basicsafe', 'full', 'dontuse'])}")
        self.declare_globals()
        for _ in range(self.random.randint(1, 5)):
            self.program.subs.append(self.one_of(
                (12, lambda: self.plain_sub(False)), (5, lambda: self.plain_sub(True)), (1, self.overload),
                (2, self.recursive_sub)))
        self.program.subs.append(self.start())
        return self.program


def generate(seed: int) -> tuple[Program, str]:
    """The program for a seed, and its output."""
    attempt = 0
    while True:
        program = Generator(f"{seed}/{attempt}").make()
        try:
            return program, program.output()
        except Invalid:
            attempt += 1
