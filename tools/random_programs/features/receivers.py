"""Generic calls that take their type from the place that receives the result: those that only literals bind, and
sums with a default type. Each is made for its place, so shrinking may not move it.
"""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..expression_maker import reference
from ..expressions import COMPARISONS, Binary, Expression, Formula, Literal
from ..feature import Feature
from ..program import fixed
from ..statements import Assign, Effect, Statement
from ..sub_maker import SubMaker
from ..subs import Call, Parameter, Sub
from ..values import BOOL, FLOAT, INTEGERS, T, UBYTE, State, Type, Variable, widens

LONGEST_SORTED = 16
SUMS = ["algo.sum", "add_up"]
ADD_UP = ["sub add_up(T[] values) -> R generic(T, R = T) {", "    R room", "    for element in values", "        room += element",
          "    return room", "}"]
# Its array is static: one for each type, whatever the layout of the argument.
COUNT_CALLS = ["sub count_calls(T[] values) -> ubyte generic(T) {", "    ubyte[1] calls", "    calls[0]++", "    return calls[0]", "}"]


class LiteralCall(Call):
    is_movable = False

    def results(self, state: State) -> list[Any]:
        state.features.add("call typed by its receiver")
        return super().results(state)


class WithLiteral(Binary):
    """Passes the receiver's type on to a call."""

    is_movable = False

    def text(self) -> str:
        return f"({self.operands[0].text()} {self.sign} {self.operands[1].text()})"


@dataclass(eq=False)
class Sum(Expression):
    is_movable = False
    routine: str

    def text(self) -> str:
        return f"{self.routine}({self.operands[0].text()})"

    def value(self, state: State) -> Any:
        array = self.operands[0].value(state)
        state.step(len(array) // 4)
        if self.type is not self.operands[0].type:
            state.features.add("sum given room")
        return state.resolve(self.type).wrap(sum(array))


class CallCount(Expression):
    def text(self) -> str:
        return f"count_calls({self.operands[0].text()})"

    def value(self, state: State) -> Any:
        state.features.add("statics of a generic")
        key = f"count_calls<{state.resolve(self.operands[0].type).name}>"
        state.globals[key] = UBYTE.wrap(state.globals.get(key, 0) + 1)
        return state.globals[key]


def takes_literals(sub: Sub) -> bool:
    """Whether a number can stand for each parameter that mentions T."""
    return sub.is_generic and not any(isinstance(each, Parameter) or each.type is T and not each.declaration.startswith("T ")
                                      for each in sub.parameters)


class Receivers(Feature):
    runs_at_compile_time = True

    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker
        maker.program.helpers |= {"add_up": fixed(ADD_UP), "count_calls": fixed(COUNT_CALLS)}

    def declare_variables(self) -> None:
        """A generic that is sure to suit."""
        maker = self.maker
        if maker.is_pure:
            return
        maker.begin(Sub(maker.fresh("f"), [], [T], is_generic=True), T)
        if maker.chance(50):
            called = maker.fresh("a")
            maker.admit(Variable(called, T, f"T {called}"))
        sub = maker.finish(2)
        sub.results = [Binary(T, [sub.results[0] if sub.results[0].is_movable else maker.expression(T, 1),
                                  Binary(T, [maker.expression(T, 0), Literal(T, [], 101)], "*")], "+")]
        maker.add(sub)

    def literal_call(self, type: Type | None, nests: bool = True) -> Call | None:
        """With no type expected, T is the first integer type that holds the literals."""
        maker = self.maker
        subs = [each for each in maker.callable if takes_literals(each) and each.result_types == [T]]
        if not subs:
            return None

        sub, literal_type = maker.pick(subs), type or maker.pick(maker.integers)
        arguments = [maker.literal(literal_type) if each.type is T else maker.argument(each, T, 0) for each in sub.parameters]
        if None in arguments:
            return None
        if type and nests and maker.chance(20):
            arguments[0] = self.literal_call(type, nests=False) or arguments[0]

        numbers = [each.number for each, parameter in zip(arguments, sub.parameters)
                   if parameter.type is T and isinstance(each, Literal)]
        type = type or next(each for each in INTEGERS if each.least <= min(numbers) and max(numbers) <= each.most)
        return LiteralCall(type, [each for each in arguments if each], sub, type)

    def arrays(self) -> list[Variable]:
        return [each for each in self.maker.scope.arrays if each.type is not FLOAT]

    def adapting(self, type: Type) -> Expression | None:
        arrays = [each for each in self.arrays() if widens(each.type, type)]
        if arrays and self.maker.chance(45):
            return Sum(type, [reference(self.maker.pick(arrays))], self.maker.pick(SUMS))
        return self.literal_call(type)

    def received(self, type: Type) -> Expression | None:
        made = self.adapting(type)
        if isinstance(made, Call) and self.maker.chance(25):
            return WithLiteral(type, [made, Literal(type, [], self.maker.random.randint(2, T.most))], self.maker.pick("+-*"))
        return made

    def expression(self, type: Type, depth: int) -> Expression | None:
        maker = self.maker
        if maker.chance(70):
            made = self.adapting(type)
            return made and Binary(type, maker.random.sample([made, maker.expression(type, depth)], 2), maker.pick("+-"))

        # A cast expects nothing.
        array = maker.pick(self.arrays()) if self.arrays() and maker.chance(50) else None
        made = Sum(array.type, [reference(array)], maker.pick(SUMS)) if array else self.literal_call(None)
        return made and Formula(type, [made], "({} as {type})", int)

    def condition(self, depth: int) -> Expression | None:
        type = self.maker.pick(self.maker.types)
        made = self.adapting(type)
        return made and Binary(BOOL, [self.maker.expression(type, depth), made], self.maker.pick([*COMPARISONS]))

    def statement(self) -> Statement | None:
        maker = self.maker
        short = [each for each in self.arrays() if each.is_global and each.length <= LONGEST_SORTED]
        if short and maker.chance(20):
            routine = maker.pick(["sort", "reverse"])
            return Effect([reference(maker.pick(short))], [], f"algo.{routine}({{}})", getattr(list, routine), "algo")

        if self.arrays() and not maker.is_pure and maker.chance(20):
            return maker.mix(CallCount(UBYTE, [reference(maker.pick(self.arrays()))]))

        target = maker.place(maker.pick(maker.types), 1)
        made = self.received(target.type)
        return Assign([target, made], []) if made else None
