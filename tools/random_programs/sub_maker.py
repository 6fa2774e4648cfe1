"""Makes subs: plain and generic ones, overloads, and recursive ones.

Code is made in one of two modes. Until the program's variables are declared it is *pure*: it names only constants and
its own locals, so that an interrupt handler and the main program can both call it.
"""
from __future__ import annotations

from collections.abc import Callable

from .expression_maker import SHORTEST_ARRAY, name, reference, with_literal
from .expressions import Binary, Expression, Literal, cast, root_of
from .idiom_maker import IdiomMaker
from .statements import Assign, Defer, Exit, If, Repeat, Statement
from .subs import Parameter, RecursiveCall, Sub
from .values import FLOAT, NUMBERS, T, TEXT, UBYTE, UWORD, Array, Type, Variable

LARGEST_SAVED = 10  # bytes of a struct among a recursive sub's variables


class SubMaker(IdiomMaker):
    is_pure = True
    is_small = False  # in RAM, for the NES
    may_keep_statics = False
    may_recurse = True
    recursive: tuple[Sub, ...] = ()  # that are being made
    opaque: Variable  # a constant whose value the compiler cannot know

    def add(self, *subs: Sub) -> None:
        self.program.subs += subs
        self.callable += subs

    def variable_type(self) -> Type:
        is_recursive = self.sub.is_reentrant or bool(self.recursive)
        own = [each for each in self.own_types if each.bytes <= LARGEST_SAVED or not is_recursive and self.chance(50)]
        if own and self.chance(35):
            return self.pick(own)
        return FLOAT if self.owner(FLOAT) and self.chance(25) else self.pick(self.types)

    def parameter(self, is_generic: bool, may_be_cell: bool = True) -> Variable:
        """Its name's prefix tells its kind, to `admit` and to `argument`."""
        def make(prefix: str, type: Type, spelling: str) -> Variable:
            called = self.fresh(prefix)
            return Variable(called, type, f"{spelling} {called}", length=SHORTEST_ARRAY)

        type = self.variable_type()
        slab = self.pick([*self.slabs]) if self.slabs else None
        return self.one_of(
            (4 * len(self.features), lambda: self.pick(self.features).parameter(is_generic)),
            (10, lambda: make("a", type, type.name)),
            (3 * may_be_cell, lambda: make("cell", type, f"^^{type.name}")),
            (4, lambda: make("text", TEXT, "str") if self.owner(TEXT) else None),
            (4, lambda: make("pointer", slab, f"^^{slab.name}") if slab else None),
            (3, lambda: make("node", UWORD, "^^Node") if self.instances else None),
            (8 * is_generic, lambda: make("array", T, "T[]") if not self.is_pure else None),
            (5 * is_generic, lambda: make("box", T, "^^Box<T>") if self.shared.boxes else None))

    def admit(self, parameter: Variable) -> None:
        self.sub.parameters.append(parameter)
        if isinstance(parameter, Parameter):
            return parameter.admit()

        scope = self.scope
        values = scope.numbers if parameter.type in NUMBERS else scope.wholes
        kinds: dict[str, list[Variable]] = {
            "a": values, "value": values, "cell": scope.cells, "text": scope.texts, "depth": [],
            "pointer": scope.pointers, "node": scope.nodes, "array": scope.arrays, "box": scope.boxes}
        kinds[parameter.name.rstrip("0123456789")].append(parameter)

    def begin(self, sub: Sub, first: Type | None = None) -> None:
        """Enters a sub, giving it a first parameter and some locals."""
        self.sub, self.scope, self.recent, self.tally = sub, self.shared.copy(), [], None
        self.types = self.common_types + [T] * 12 * (first is T)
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
            self.scope.add(variable)

    def pure_locals(self, seed: Expression) -> None:
        """Expressions need a variable of each type, and here no global serves."""
        self.tally = self.local("tally", UWORD)
        for type in self.integers + [FLOAT] * bool(self.owner(FLOAT)):
            variable = self.local("v", type)
            value = (self.expression(type, 1) if type is FLOAT
                     else with_literal(cast(type, seed), self.pick("+-*"), abs(self.number(type)) or 3))
            self.sub.body.append(Assign([name(variable), value], []))
            self.scope.numbers.append(variable)
        if self.own_types and (type := self.variable_type()) not in NUMBERS:
            variable = self.local("v", type)
            self.sub.body.append(Assign([name(variable), self.operand(type, 1)], []))
            self.scope.add(variable)

    def finish(self, size: int) -> Sub:
        self.sub.body += [each for feature in self.features for each in feature.opening()]
        self.sub.body += self.block(1, min(size, 2)) if self.is_pure else self.block(2, size)
        self.sub.results = [self.result(each) for each in self.sub.result_types]
        return self.sub

    def result(self, type: Type) -> Expression:
        if self.tally and type in self.own_types and self.chance(50):
            return self.from_number(type, Binary(UWORD, [self.expression(UWORD, 1), name(self.tally)], "+"))
        if self.tally and not self.owner(type):
            return Binary(type, [self.expression(type, 2), cast(type, name(self.tally))], "+")
        return self.received(type, 2) if self.chance(50 if self.owner(type) else 15) else self.expression(type, 2)

    def open_sub(self, is_generic: bool) -> Sub:
        """Begins a sub with random parameters and results. `finish` ends it."""
        sub = Sub(self.fresh("f"), [], [], is_generic=is_generic)
        self.begin(sub, T if is_generic else self.pick(self.common_types) if self.is_pure else None)
        for _ in range(self.random.randrange(4 - self.is_pure)):
            self.admit(self.parameter(is_generic))
        count = self.pick([1, 1, 2] if self.is_pure else [0, 1, 1, 1, 1, 2])
        sub.result_types = [self.variable_type() for _ in range(count)]
        return sub

    def plain_sub(self, is_generic: bool) -> list[Sub]:
        self.open_sub(is_generic)
        return [self.finish(5)]

    def overload(self) -> list[Sub]:
        shape = Sub(self.fresh("twist"), [Variable("value", T, "T value")], [T], "overload", is_generic=True)
        for type in self.integers:
            self.begin(Sub(shape.name, [], [type], "case"), type)
            self.sub.results = [self.expression(type, 2)]
            shape.cases[type] = self.sub
        return [shape]

    def recursive_subs(self, parameter_of: Callable[[bool], Variable] | None = None) -> list[Sub]:
        """One that calls itself, or two that call each other. A generic needs no mark."""
        type = T if self.chance(45) else self.pick(self.common_types)
        small = [each for each in self.own_types if each.bytes <= LARGEST_SAVED]
        result = self.pick(small) if small and self.chance(30) else type
        subs = [Sub(self.fresh("f"), [], [result], is_generic=type is T, is_reentrant=type is not T)
                for _ in range(self.pick([1, 1, 1, 2]))]
        self.recursive = (*subs,)
        depth = Variable("depth", UBYTE, "ubyte depth")
        others: list[Variable] = []
        for sub, callee in zip(subs, reversed(subs)):
            self.begin(sub, type)
            for parameter in [depth, *others]:
                self.admit(parameter)
            for _ in range(self.pick([bool(parameter_of), 1, 1, 2]) * (sub is subs[0])):
                others.append(parameter_of(type is T) if parameter_of else self.parameter(type is T, may_be_cell=False))
                self.admit(others[-1])

            sub.body += self.block(1, 2)
            if self.chance(20):
                sub.body.append(Defer([], [[self.mix(name(self.pick(self.scope.numbers)))]]))
            passed = [self.passed_down(each) for each in others]
            again = RecursiveCall(result, [self.expression(type, 1), with_literal(name(depth), "-", 1), *passed], callee)
            sub.body.append(If([with_literal(name(depth), "!=", 0)], [[self.descent(again, depth)], []]))
            self.finish(2)
        self.recursive = ()
        return subs

    def passed_down(self, parameter: Variable) -> Expression:
        """An argument for a recursive call, which must not refer to the caller's own locals."""
        made = self.argument(parameter, T, 1)
        if made and (made.is_view or not made.is_movable and isinstance(made.type, Array)):
            root = root_of(made)
            made = made if root and (root.is_global or root is parameter) else None
        return made or (parameter.passed_on() if isinstance(parameter, Parameter) else reference(parameter))

    def descent(self, again: Expression, depth: Variable) -> Statement:
        if self.owner(again.type) and self.chance(60):
            target = self.parts.find(again.type, 1, is_written=True)
            return Assign([target, again], []) if target else self.mix(again)
        if self.chance(30) or self.owner(again.type):
            return Exit([with_literal(name(depth), "<", 9), again], [], "return")

        combined = Binary(again.type, self.random.sample([again, self.expression(again.type, 1)], 2), self.pick("+-^"))
        assignment = Assign([self.place(again.type, 1), combined], [])
        if self.chance(30) and not self.is_pure:
            return Repeat([Literal(UBYTE, [], 2)], [[assignment]], self.local("i", UBYTE))
        return assignment
