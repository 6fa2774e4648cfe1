"""Types with cases of operators and of `literal`: the program's own distinct types and structs, and those of `fixed`.

A distinct type's value is its raw bits. The program's cases are subs with a model, and those of `fixed` are functions.
"""
from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cmp_to_key
from typing import Any

from ..expression_maker import name, with_literal
from ..expressions import Binary, Expression, Formula, Items, Routine, Spelled, cast, locate, quotient
from ..machines import Machine
from ..parts import field_of
from ..statements import Statement
from ..sub_maker import SubMaker
from ..subs import Sub
from ..values import BOOL, INTEGERS, LONG, T, UBYTE, UWORD, WORD, Array, Invalid, State, Struct, Type, Variable, copied, store
from .own_types import OwnTypes
from .wholes import short_array

Function = Callable[..., Any]  # of the state and the operands
QUARTERS = 4


@dataclass(frozen=True, eq=False)
class Distinct(Type):
    base: Type
    scale: int  # the raw bits of the literal 1


@dataclass
class Operator:
    sign: str
    operands: list[Type]
    result: Type
    function: Function


@dataclass(eq=False)
class Applied(Expression):
    pattern: str
    function: Function
    feature: str

    def text(self) -> str:
        return self.pattern.format(*(each.text() for each in self.operands))

    def value(self, state: State) -> Any:
        state.features.add(self.feature)
        state.step(3)
        return self.type.wrap(self.function(state, *[each.value(state) for each in self.operands]))


@dataclass(eq=False)
class Update(Statement):
    operator: Operator

    def lines(self, machine: Machine) -> list[str]:
        target, value = self.texts()
        return [f"{target} {self.operator.sign}= {value}"]

    def run(self, state: State) -> None:
        state.features.add("operator case in an assignment")
        container, key = locate(self.operands[0], state)
        old = copied(container[key])
        if old is None:
            raise Invalid
        store(container, key, self.operator.result.wrap(self.operator.function(state, old, self.operands[1].value(state))))


def ordered(state: State, less: Function, values: list[Any]) -> list[Any]:
    """Nothing says which comes first of two different values that tie."""
    def compare(left: Any, right: Any) -> int:
        order = int(less(state, right, left)) - int(less(state, left, right))
        if not order and left != right:
            raise Invalid
        return order

    return sorted(values, key=cmp_to_key(compare))


@dataclass(eq=False)
class Sort(Statement):
    less: Function
    order: str = ""  # the sub that does it, if that is no case of <

    def lines(self, machine: Machine) -> list[str]:
        return [f"algo.sort_by({self.texts()[0]}, {self.order})" if self.order else f"algo.sort({self.texts()[0]})"]

    def run(self, state: State) -> None:
        state.features.add("algo.sort_by" if self.order else "sorted by a case of <")
        values = self.operands[0].whole(state)
        for at, value in enumerate(ordered(state, self.less, [*map(copied, values)])):
            store(values, at, value)


class Overloaded(OwnTypes):
    feature: str

    def __init__(self, maker: SubMaker) -> None:
        super().__init__(maker)
        self.operators: list[Operator] = []
        self.orders: dict[Type, Function] = {}  # the cases of <

    def to_number(self, value: Expression) -> Expression:
        assert isinstance(value.type, Distinct)
        return Formula(value.type.base, [value], "({} as {type})", int)

    def from_number(self, type: Type, number: Expression) -> Expression:
        assert isinstance(type, Distinct)
        return Formula(type, [cast(type.base, number)], "({} as {type})", int)

    def second(self, type: Type, depth: int) -> Expression:
        """An operand beside one that has a type. A list may not stand there."""
        if isinstance(type, Distinct):
            return self.literal(type) if self.maker.chance(35) and self.owns(type) else self.maker.expression(type, depth)
        return self.maker.expression(type, depth) if isinstance(type, Struct) else self.maker.operand(type, depth)

    def calculated(self, type: Type, depth: int) -> Expression | None:
        maker = self.maker
        if type in self.orders and maker.chance(20):
            return self.extreme(type, depth)
        operators = [each for each in self.operators if each.result is type]
        if not operators:
            return None

        operator = maker.pick(operators)
        left, *rights = operator.operands
        operands = [maker.expression(left, depth), *(self.second(each, depth) for each in rights)]
        if rights == [left]:
            maker.random.shuffle(operands)
        return Applied(type, operands, f"({{}} {operator.sign} {{}})" if rights else "(-{})", operator.function, self.feature)

    def extreme(self, type: Type, depth: int) -> Expression:
        maker, less, first = self.maker, self.orders[type], self.maker.expression(type, depth)
        if isinstance(type, Distinct) and type.signed and type.bits != POSITION.bits and maker.chance(25):
            return Applied(type, [first], "abs({})", lambda _, value: abs(value), "abs of an own type")
        if self.owns(type) and maker.chance(25):
            limits = sorted((self.literal(type) for _ in range(2)), key=lambda each: int(each.value(State({}))))
            return Applied(type, [first, *limits], "clamp({}, {}, {})", lambda _, *values: sorted(values)[1], "clamp of an own type")
        routine, at = maker.pick([("min", 0), ("max", 1)])
        return Applied(type, [first, self.second(type, depth)], routine + "({}, {})",
                       lambda state, *values: ordered(state, less, [*values])[at], "min or max of an own type")

    def expression(self, type: Type, depth: int) -> Expression | None:
        made = self.calculated(self.maker.pick(self.operators).result, depth)
        return made and self.maker.to_number(type, made)

    def condition(self, depth: int) -> Expression | None:
        maker, type = self.maker, self.maker.pick([*self.orders])
        less, operands = self.orders[type], [maker.expression(type, depth), self.second(type, depth)]
        comparisons: dict[str, Function] = {
            "<": less, ">": lambda state, left, right: less(state, right, left),
            "<=": lambda state, left, right: not less(state, right, left), ">=": lambda state, left, right: not less(state, left, right),
            "==": lambda state, left, right: type.equal(left, right, state)}
        sign = maker.pick([*comparisons, *["=="] * 4 * isinstance(type, Struct)])
        return Applied(BOOL, maker.random.sample(operands, 2), f"({{}} {sign} {{}})", comparisons[sign], self.feature)

    def statement(self) -> Statement | None:
        maker = self.maker
        if maker.chance(30) and (compared := self.condition(1)):
            return maker.mix(compared)
        array = short_array(maker, True) if maker.chance(35) else None
        if array and isinstance(array.type, Array) and array.type.element in self.orders:
            return Sort([array], [], self.orders[array.type.element])

        operator = maker.pick([each for each in self.operators if len(each.operands) == 2])
        target = maker.parts.find(operator.result, 1, is_written=True) if operator.result is operator.operands[0] else None
        return Update([target, self.second(operator.operands[1], 1)], [], operator) if target else None


class Operators(Overloaded):
    """It comes after `Structs`, whose types get cases too."""

    feature = "operator case"

    def declare_constants(self) -> None:
        maker = self.maker
        structs = [each for each in maker.own_types if isinstance(each, Struct) and each.name in maker.program.types
                   and not any(isinstance(part, Array) for part in each.fields.values())]
        if structs:
            self.declare_for_struct(maker.pick(structs))

        base = maker.pick(maker.common_types)
        type = Distinct(maker.fresh("Unit"), base.bits, base.signed, base, QUARTERS)
        self.add(type, f"type {type.name} = {base.name}", f"case literal(float value) -> {type.name} {{",
                 f"    return (value * {QUARTERS}.0 as {base.name}) as {type.name}", "}")
        self.declare_for_distinct(type)

    def literal(self, type: Type) -> Expression:
        raw = self.maker.number(type)
        text = str(raw // QUARTERS) if raw % QUARTERS == 0 else str(raw / QUARTERS)
        return Spelled(type, [], raw, text, "literal case")

    def case(self, sign: str, types: list[Type], result: Type, make: Callable[..., Expression]) -> Sub:
        """A comment in its type's declaration keeps it in the text."""
        maker = self.maker
        parameters = [Variable(called, type, f"{type.name} {called}") for called, type in zip(("left", "right"), types)]
        sub = Sub(maker.fresh("operator"), parameters, [result], "case", results=[make(*map(name, parameters))], spelling=sign)
        maker.program.subs.append(sub)
        maker.program.types[next(each for each in types if each not in INTEGERS).name].append(f"; {sub.name}")

        def function(state: State, *operands: Any) -> Any:
            return sub.call(state, [*map(copied, operands)], T)[0]

        if sign == "<":
            self.orders[types[0]] = function
        elif sign != "==":
            self.operators.append(Operator(sign, types, result, function))
        return sub

    def signs(self) -> list[str]:
        return self.maker.random.sample(["+", "-", "*", "&", "|", "^", "<<", ">>"], 3)

    def combined(self, sign: str, left: Expression, right: Expression) -> Expression:
        """Of two integers."""
        if sign in ("<<", ">>"):
            return Binary(left.type, [left, with_literal(cast(UBYTE, right), "&", 3)], sign)
        return Binary(left.type, [left, cast(left.type, right)], sign)

    def declare_for_distinct(self, type: Distinct) -> None:
        maker = self.maker

        def raw(value: Expression) -> Expression:
            return self.to_number(value) if value.type is type else value

        def typed(number: Expression) -> Expression:
            return Formula(type, [number], "({} as {type})", int)

        for sign in self.signs():
            other = maker.pick([type, type, UBYTE, maker.pick(maker.common_types)])
            self.case(sign, [type, other], type, lambda left, right: typed(self.combined(sign, raw(left), raw(right))))
        self.case("<", [type, type], BOOL, lambda left, right: Binary(BOOL, [raw(left), raw(right)], "<"))
        if type.signed:
            self.case("-", [type], type, lambda value: typed(Formula(type.base, [raw(value)], "(-{})", lambda number: -number)))

    def declare_for_struct(self, type: Struct) -> None:
        maker = self.maker

        def key(value: Expression) -> Expression:
            return maker.to_number(UWORD, field_of(value, "m0"))

        def fieldwise(sign: str, left: Expression, right: Expression) -> Expression:
            pairs = [(field_of(left, each), field_of(right, each) if right.type is type else right) for each in type.fields]
            return Items(type, [self.combined(sign, *pair) if pair[0].type in INTEGERS else pair[0] for pair in pairs])

        *signs, scalar = self.signs()
        for sign in signs:
            self.case(sign, [type, maker.pick([type, type, UBYTE, WORD])], type, lambda left, right: fieldwise(sign, left, right))
        self.case(scalar, [type, type], UWORD, lambda left, right: self.combined(scalar, key(left), key(right)))
        self.case("<", [type, type], BOOL, lambda left, right: Binary(BOOL, [maker.to_number(UWORD, each) for each in (left, right)], "<"))
        if maker.chance(50):
            type.equality.append(self.case("==", [type, type], BOOL, lambda left, right: Binary(
                BOOL, [with_literal(key(each), "&", 1) for each in (left, right)], "==")))


Q8, Q16 = Distinct("fixed.q8", 16, True, WORD, 1 << 8), Distinct("fixed.q16", 32, True, LONG, 1 << 16)
POSITION = Distinct("fixed.position", 24, True, WORD, 1 << 8)


class Fixed(Overloaded):
    feature = "fixed"

    def declare_constants(self) -> None:
        self.declare(Q8)
        if self.maker.chance(25):
            self.declare(Q16)
        if self.maker.chance(50):
            self.add(POSITION)
            self.orders[POSITION] = self.orders[Q8]
            self.operators += [Operator("+", [POSITION, Q8], POSITION, lambda _, left, right: left + right),
                               Operator("-", [POSITION, Q8], POSITION, lambda _, left, right: left - right)]

    def declare(self, type: Distinct) -> None:
        self.add(type)
        self.orders[type] = lambda _, left, right: left < right
        self.operators += [Operator("+", [type, type], type, lambda _, left, right: left + right),
                           Operator("-", [type, type], type, lambda _, left, right: left - right),
                           Operator("*", [type, type], type, lambda _, left, right: left * right // type.scale),
                           Operator("-", [type], type, lambda _, value: -value)]

    def calculated(self, type: Type, depth: int) -> Expression | None:
        maker = self.maker
        if type not in (Q8, Q16) or maker.chance(80):
            return super().calculated(type, depth)
        count, divisor = maker.random.randrange(9), maker.pick([2, 3, 10, -7])
        if maker.chance(60):
            return Applied(type, [maker.expression(type, depth)], f"({{}} >> {count})", lambda _, value: value >> count, self.feature)
        return Applied(type, [maker.expression(type, depth)], f"({{}} / {divisor})", lambda _, value: quotient(value, divisor), self.feature)

    def literal(self, type: Type) -> Expression:
        """It rounds to the nearest step, a half up."""
        assert isinstance(type, Distinct)
        random = self.maker.random
        limit = self.maker.pick([2, 2, type.most // type.scale])
        number = self.maker.pick([random.randint(-limit, limit), round(random.uniform(-limit, limit), 3), random.randint(-300, 300) / 512])
        return Spelled(type, [], math.floor(number * type.scale + 0.5), str(number), "fixed literal")

    def to_number(self, value: Expression) -> Expression:
        if value.type is POSITION:
            return Routine(WORD, [value], "fixed.floor({})", lambda raw: raw >> 8, "fixed.position", 1)
        return super().to_number(value)

    def from_number(self, type: Type, number: Expression) -> Expression:
        if type is POSITION:
            return Routine(type, [cast(WORD, number)], "fixed.position_of({})", lambda whole: whole << 8, "fixed.position", 1)
        return super().from_number(type, number)
