"""Constant data, comprehensions, and subs that the compiler runs. The program calls the same subs at run time."""
from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ..expression_maker import name
from ..expressions import Constant, Expression, Formula, Items, Literal, is_constant
from ..feature import Feature
from ..parts import parts_of, whole
from ..statements import Assign, Sequence, Statement
from ..sub_maker import SubMaker
from ..subs import Call, Sub
from ..values import FLOAT, INTEGERS, UBYTE, State, Struct, Type, Variable, array_of
from .wholes import SMALL_ARRAY_BYTES, declare, grid_of


@dataclass(eq=False)
class Comprehension(Expression):
    counter: Variable
    source: str
    numbers: Callable[[State], Iterable[int]]

    def text(self) -> str:
        return f"[{self.operands[0].text()} for {self.counter.name} in {self.source}]"

    def value(self, state: State) -> list[Any]:
        state.features.add("comprehension")
        values = []
        for state.locals[self.counter.name] in self.numbers(state):
            values.append(self.operands[0].value(state))
        return values


@dataclass
class Calculation:
    """Gives a global the value of its initializer, which changes as the subs that it calls shrink."""

    variable: Variable
    initializer: Expression
    head: str
    is_asserted: bool

    def __call__(self, outer: State) -> None:
        state, called = State(outer.globals), self.variable.name
        value = outer.globals[called] = self.initializer.value(state)
        outer.features |= {f"compile time: {each}" for each in state.features | ({"local array"} if state.specializations else set())}
        self.variable.declaration = f"{self.head} {called} = {self.initializer.text()}"
        if self.is_asserted:
            outer.features.add("%assert")
            self.variable.declaration += f'\n%assert {called} == {value}, "another value"'


class Constants(Feature):
    runs_at_compile_time = True

    def __init__(self, maker: SubMaker, may_keep_statics: bool) -> None:
        self.maker = maker
        self.has_statics = may_keep_statics and maker.chance(30)

    def declare_constants(self) -> None:
        """It comes before the features that the compiler cannot run."""
        maker = self.maker
        for _ in range(maker.random.randint(1, 2)):
            self.declare_data()

        features, kept = maker.features, maker.features[:]
        features[:] = [each for each in features if each.runs_at_compile_time]
        maker.may_keep_statics = self.has_statics
        if maker.chance(70):
            maker.add(*maker.recursive_subs() if maker.may_recurse and maker.chance(30) else maker.plain_sub(maker.chance(30)))
        for _ in range(maker.random.randint(1, 2)):
            self.declare_results(self.entry())
        features[:], maker.may_keep_statics = kept, False

    def any_type(self) -> Type:
        maker = self.maker
        own = [each for each in maker.own_types if each.bytes * 4 <= SMALL_ARRAY_BYTES]
        return maker.pick([*maker.common_types, *own * 4, *[FLOAT] * 6 * bool(maker.owner(FLOAT))])

    def declare_data(self) -> None:
        maker, type = self.maker, self.any_type()
        if isinstance(type, Struct) and maker.chance(40):
            declare(maker, "fact", type, is_constant=True)
        elif type in INTEGERS and maker.chance(15):
            declare(maker, "facts", grid_of(type, 3, 4), is_constant=True)
        elif type in INTEGERS and maker.chance(50):
            self.declare_list(type, self.arithmetic)
        elif isinstance(type, Struct) and all(each in INTEGERS for each in type.fields.values()):
            fields = type.fields.values()
            self.declare_list(type, lambda _, counter: Items(type, [self.arithmetic(each, counter) for each in fields]))
        else:
            declare(maker, "facts", array_of(type, maker.pick([4, 5, 8])), is_constant=True)

    def arithmetic(self, type: Type, counter: Expression) -> Expression:
        """Which wraps in no type."""
        term = self.maker.random.randrange(30)
        if type.bits == 8:
            return Formula(type, [counter], f"{{}} * 3 + {term}", lambda number: number * 3 + term)
        return Formula(type, [counter], f"{{0}} * {{0}} * {term}", lambda number: number * number * term)

    def declare_list(self, type: Type, item: Callable[[Type, Expression], Expression]) -> None:
        maker, counter = self.maker, Variable("n", UBYTE, "")
        first, length, step = maker.random.randrange(10), maker.pick([4, 4, 5, 8]), maker.pick([1, 1, 2, 3, -1, -2])
        numbers = range(first, first + length * abs(step), abs(step))[::1 if step > 0 else -1]
        source = f"{numbers[0]} {'to' if step > 0 else 'downto'} {numbers[-1]}" + f" step {step}" * (abs(step) > 1)
        if maker.chance(25):
            source = maker.add_global("steps", UBYTE, f"const ubyte[] NAME = {[*numbers]}", [*numbers]).name
        self.declare(array_of(type, length), Comprehension(type, [item(type, name(counter))], counter, source, lambda _: numbers))

    def entry(self) -> Sub:
        """A sub that takes one number, and calls those before it."""
        maker = self.maker
        sub = Sub(maker.fresh("f"), [], [self.any_type()])
        maker.begin(sub, maker.pick(maker.common_types))
        if maker.callable:
            sub.body += maker.use(maker.callable[-1])
        sub.body += filter(None, (each.statement() for each in maker.features if maker.chance(40)))
        maker.add(maker.finish(2))
        return sub

    def declare_results(self, sub: Sub) -> None:
        """Nothing says whether each item of a list is an evaluation of its own, with fresh local arrays."""
        maker, type = self.maker, sub.result_types[0]
        self.declare(type, Call(type, [maker.literal(sub.parameters[0].type)], sub))
        if not self.has_statics and maker.chance(50):
            self.declare_list(type, lambda _, counter: Call(type, [counter], sub))

    def declare(self, type: Type, initializer: Expression) -> None:
        maker = self.maker
        variable = maker.add_global("result", type, "", None)
        variable.is_read_only, variable.is_constant = True, True
        calculation = Calculation(variable, initializer, f"const {type.name}", type in INTEGERS and maker.chance(50))
        maker.program.calculations.append(calculation)
        if type in INTEGERS:
            maker.shared.constants.append(Constant(type, [], 0, name(variable), "constant from a sub"))
        maker.shared.wholes.append(variable)

    def part(self, type: Type) -> Expression | None:
        found = self.maker.parts.find(type, -1, False, lambda each: each.is_constant)
        return found if found and is_constant(found) else None

    def constant(self, type: Type) -> Literal | None:
        found = self.part(type)
        return Constant(type, [], 0, found, "part of constant data") if found else None

    def statement(self) -> Statement | None:
        maker = self.maker
        constants = [each for each in maker.scope.wholes if each.is_constant]
        return self.shown(maker.pick(constants)) if constants else None

    def shown(self, variable: Variable) -> Statement:
        """Through a variable, since a constant's cast follows other rules."""
        maker = self.maker
        value = maker.parts.descend(whole(variable), maker.pick(parts_of(variable.type)), 1)
        holder = name(maker.local("v", value.type))
        return Sequence([], [[Assign([holder, value], []), maker.mix(holder)]])

    def report(self) -> list[Statement]:
        maker = self.maker
        return [] if maker.is_pure else [self.shown(each) for each in maker.shared.wholes if each.name.startswith("result")]
