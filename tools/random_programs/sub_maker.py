"""Makes subs: plain and generic ones, overloads, and recursive ones.

Code is made in one of two modes. Until the program's variables are declared it is *pure*: it names only constants and
its own locals, so that an interrupt handler and the main program can both call it.
"""
from __future__ import annotations

from .expression_maker import COMMON_TYPES, SHORTEST_ARRAY, name, reference, with_literal
from .expressions import Binary, Expression, Literal, cast
from .idiom_maker import IdiomMaker
from .statements import Assign, Defer, Exit, If, Repeat, Statement
from .subs import RecursiveCall, Sub
from .values import FLOAT, INTEGERS, T, TEXT, UBYTE, UWORD, Type, Variable


class SubMaker(IdiomMaker):
    is_pure = True
    may_recurse = True
    opaque: Variable  # a constant whose value the compiler cannot know

    def add(self, *subs: Sub) -> None:
        self.program.subs += subs
        self.callable += subs

    def variable_type(self) -> Type:
        return FLOAT if self.owner(FLOAT) and self.chance(25) else self.pick(self.types)

    def parameter(self, is_generic: bool, may_be_cell: bool = True) -> Variable:
        """Its name's prefix tells its kind, to `admit` and to `argument`."""
        def make(prefix: str, type: Type, spelling: str) -> Variable:
            called = self.fresh(prefix)
            return Variable(called, type, f"{spelling} {called}", length=SHORTEST_ARRAY)

        type = self.variable_type()
        slab = self.pick([*self.slabs]) if self.slabs else None
        return self.one_of(
            (10, lambda: make("a", type, type.name)),
            (3 * may_be_cell, lambda: make("cell", type, f"^^{type.name}")),
            (4, lambda: make("text", TEXT, "str") if self.owner(TEXT) else None),
            (4, lambda: make("pointer", slab, f"^^{slab.name}") if slab else None),
            (3, lambda: make("node", UWORD, "^^Node") if self.instances else None),
            (8 * is_generic, lambda: make("array", T, "T[]") if not self.is_pure else None),
            (5 * is_generic, lambda: make("box", T, "^^Box<T>") if self.shared.boxes else None))

    def admit(self, parameter: Variable) -> None:
        scope = self.scope
        kinds: dict[str, list[Variable]] = {
            "a": scope.numbers, "value": scope.numbers, "cell": scope.cells, "text": scope.texts, "depth": [],
            "pointer": scope.pointers, "node": scope.nodes, "array": scope.arrays, "box": scope.boxes}
        kinds[parameter.name.rstrip("0123456789")].append(parameter)
        self.sub.parameters.append(parameter)

    def begin(self, sub: Sub, first: Type | None = None) -> None:
        """Enters a sub, giving it a first parameter and some locals."""
        self.sub, self.scope, self.recent, self.tally = sub, self.shared.copy(), [], None
        self.types = COMMON_TYPES + [T] * 12 * (first is T)
        if first:
            self.admit(Variable("value", first, f"{first.name} value"))
        if self.is_pure:
            return self.pure_locals(name(sub.parameters[0] if first else self.opaque))

        for _ in range(self.random.randint(1, 5)):
            variable = self.local("v", self.variable_type())
            if self.chance(60):
                sub.body.append(Assign([name(variable), self.operand(variable.type, 1)], []))
                if self.chance(10):
                    variable.declaration, variable.initial = f"{variable.type.name} @dirty {variable.name}", None
            self.scope.numbers.append(variable)

    def pure_locals(self, seed: Expression) -> None:
        """Expressions need a variable of each type, and here no global serves."""
        self.tally = self.local("tally", UWORD)
        for type in INTEGERS + [FLOAT] * bool(self.owner(FLOAT)):
            variable = self.local("v", type)
            value = (self.expression(type, 1) if type is FLOAT
                     else with_literal(cast(type, seed), self.pick("+-*"), abs(self.number(type)) or 3))
            self.sub.body.append(Assign([name(variable), value], []))
            self.scope.numbers.append(variable)

    def finish(self, size: int) -> Sub:
        self.sub.body += self.block(1, min(size, 2)) if self.is_pure else self.block(2, size)
        self.sub.results = [self.result(each) for each in self.sub.result_types]
        return self.sub

    def result(self, type: Type) -> Expression:
        if self.tally and type is not FLOAT:
            return Binary(type, [self.expression(type, 2), cast(type, name(self.tally))], "+")
        return self.received(type, 2) if self.chance(15) else self.expression(type, 2)

    def open_sub(self, is_generic: bool) -> Sub:
        """Begins a sub with random parameters and results. `finish` ends it."""
        sub = Sub(self.fresh("f"), [], [], suffix=" generic(T)" * is_generic)
        self.begin(sub, T if is_generic else self.pick(COMMON_TYPES) if self.is_pure else None)
        for _ in range(self.random.randrange(4 - self.is_pure)):
            self.admit(self.parameter(is_generic))
        count = self.pick([1, 1, 2] if self.is_pure else [0, 1, 1, 1, 1, 2])
        sub.result_types = [self.variable_type() for _ in range(count)]
        return sub

    def plain_sub(self, is_generic: bool) -> list[Sub]:
        self.open_sub(is_generic)
        return [self.finish(5)]

    def overload(self) -> list[Sub]:
        shape = Sub(self.fresh("twist"), [Variable("value", T, "T value")], [T], "overload", " generic(T)")
        for type in INTEGERS:
            self.begin(Sub(shape.name, [], [type], "case"), type)
            self.sub.results = [self.expression(type, 2)]
            shape.cases[type] = self.sub
        return [shape]

    def recursive_subs(self) -> list[Sub]:
        """One that calls itself, or two that call each other. A generic needs no mark."""
        type = T if self.chance(45) else self.pick(COMMON_TYPES)
        suffix = " generic(T)" if type is T else " reentrant"
        subs = [Sub(self.fresh("f"), [], [type], suffix=suffix) for _ in range(self.pick([1, 1, 1, 2]))]
        depth = Variable("depth", UBYTE, "ubyte depth")
        others: list[Variable] = []
        for sub, callee in zip(subs, reversed(subs)):
            self.begin(sub, type)
            if sub is subs[0]:
                others = [self.parameter(type is T, may_be_cell=False) for _ in range(self.pick([0, 0, 1, 2]))]
            for parameter in [depth, *others]:
                self.admit(parameter)

            sub.body += self.block(1, 2)
            if self.chance(20):
                sub.body.append(Defer([], [[self.mix(name(self.pick(self.scope.numbers)))]]))
            passed = [self.argument(each, T, 1) or reference(each) for each in others]
            again = RecursiveCall(type, [self.expression(type, 1), with_literal(name(depth), "-", 1), *passed], callee)
            sub.body.append(If([with_literal(name(depth), "!=", 0)], [[self.descent(again, depth)], []]))
            self.finish(2)
        return subs

    def descent(self, again: Expression, depth: Variable) -> Statement:
        if self.chance(30):
            return Exit([with_literal(name(depth), "<", 9), again], [], "return")

        combined = Binary(again.type, self.random.sample([again, self.expression(again.type, 1)], 2), self.pick("+-^"))
        assignment = Assign([self.place(again.type, 1), combined], [])
        if self.chance(30) and not self.is_pure:
            return Repeat([Literal(UBYTE, [], 2)], [[assignment]], self.local("i", UBYTE))
        return assignment
