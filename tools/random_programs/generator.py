"""Makes a whole program from a seed: its globals, its subs, and a start that prints their results."""
from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .expression_maker import (COMMON_TYPES, NODE_FIELDS, POINTER_REACH, SHORTEST_ARRAY, SLAB_ELEMENTS, name, reference,
                               with_literal)
from .expressions import Binary, Element, Expression, Link, Literal, cast
from .idiom_maker import IdiomMaker
from .statements import Assign, Call, Exit, For, If, Mix, Print, Program, Repeat, Statement, Sub
from .values import INTEGERS, T, UBYTE, UWORD, Invalid, Pointer, Type, Variable


class Generator(IdiomMaker):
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
        self.sub, self.scope, self.recent = sub, self.shared.copy(), []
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
        if self.chance(35):
            descent = Exit([with_literal(name(depth), "<", 9), again], [], "return")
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
