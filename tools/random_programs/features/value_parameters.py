"""Value parameters of generics: given between < and >, or inferred from an array's length or a struct's arguments."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..expression_maker import SHORTEST_ARRAY, name
from ..expressions import Binary, Constant, Expression, Formula, Literal, Logic, Spelled
from ..feature import Feature
from ..parts import parts_of, whole
from ..statements import Sequence, Statement
from ..sub_maker import SubMaker
from ..subs import Parameter, Sub
from ..values import BOOL, T, UBYTE, UWORD, Array, Type, Variable, array_of
from .refs import Binding
from .structs import rack_of


@dataclass(eq=False, kw_only=True)
class ValueParameter(Parameter):
    maker: SubMaker
    constant: Variable

    def named(self, feature: str) -> Constant:
        return Constant(self.constant.type, [], 0, name(self.constant), feature)


class Given(ValueParameter):
    def argument(self, binding: Type, depth: int) -> Expression | None:
        maker, type = self.maker, self.type
        named = [each for each in maker.scope.constants if each.type is type]
        if named and maker.chance(50):
            other = maker.pick(named)
            halved = Formula(type, [other], "({} / 2)", lambda number: number // 2)
            return Constant(type, [], 0, halved, "value argument") if type is UBYTE and maker.chance(50) else other
        number = maker.chance(50) if type is BOOL else maker.pick([0, 1, maker.number(type)])
        return Spelled(type, [], number, str(number).lower(), "value argument")

    def admit(self) -> None:
        self.maker.scope.constants.append(self.named("given value parameter"))

    def constants(self, value: Any) -> dict[str, Any]:
        return {self.constant.name: value}


class Inferred(ValueParameter):
    """`T[N] values`, or a `Rack<T, N>`."""

    def argument(self, binding: Type, depth: int) -> Expression | None:
        maker, is_written = self.maker, not self.is_read_only
        if isinstance(self.type, Array):
            return maker.parts.array(lambda each: each.element is binding and each.length >= SHORTEST_ARRAY, is_written, ("exact", "bounded"))

        racks = [part for each in maker.scope.wholes for part in parts_of(each.type) if part.name.startswith(f"Rack<{binding.name},")]
        rack = maker.parts.find(maker.pick(racks), depth, self.is_ref and is_written) if racks else None
        return Binding(rack.type, [rack]) if rack and self.is_ref else rack

    def passed_on(self) -> Expression:
        return Binding(self.type, [name(self)]) if self.is_ref else whole(self)

    def admit(self) -> None:
        self.maker.scope.add(self)
        self.maker.scope.constants.append(self.named("inferred value parameter"))

    def constants(self, value: Any) -> dict[str, Any]:
        value = value[0][value[1]] if self.is_ref else value
        return {self.constant.name: len(value if isinstance(self.type, Array) else value["items"])}


class ValueParameters(Feature):
    runs_at_compile_time = True

    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker
        self.takers: list[Sub] = []

    def declare_variables(self) -> None:
        """A sub that is sure to have one."""
        maker = self.maker
        sub = Sub(maker.fresh("f"), [], [maker.pick(maker.common_types)], is_generic=maker.chance(60))
        maker.begin(sub, T if sub.is_generic else None)
        for _ in range(maker.random.randint(1, 2)):
            if parameter := self.parameter(sub.is_generic):
                maker.admit(parameter)
                sub.body.append(maker.mix(self.using(maker.scope.constants[-1])))
        maker.add(maker.finish(2))
        self.takers.append(sub)

    def using(self, constant: Literal) -> Expression:
        if constant.type is BOOL:
            return Logic(BOOL, [self.maker.condition(0), constant], self.maker.pick(["and", "or"]))
        return Binary(constant.type, [self.maker.expression(constant.type, 0), constant], self.maker.pick("+-*"))

    def parameter(self, is_generic: bool) -> Parameter | None:
        """A call gives all of a sub's entries or none, so a sub has only one of the two kinds."""
        maker, length = self.maker, self.maker.fresh("N")
        kinds = {type(each) for each in maker.sub.parameters}
        if Inferred not in kinds and (Given in kinds or not is_generic or maker.chance(30)):
            constant = Variable(length, maker.pick([BOOL, BOOL, UBYTE, UBYTE, *maker.common_types]), "")
            return Given(maker.fresh("given"), constant.type, "", generics={f"{constant.type.name} {length}": None}, maker=maker, constant=constant)

        called, items, is_read_only = maker.fresh("sized"), array_of(T, SHORTEST_ARRAY, "bounded"), maker.chance(30)
        if "Rack" not in maker.program.types or maker.chance(40):
            return Inferred(called, items, f"T[{length}] {called}", is_read_only=is_read_only, generics={f"uword {length}": None},
                            maker=maker, constant=Variable(length, UWORD, ""))

        rack, is_ref = rack_of(T, length, items), bool(maker.recursive) or maker.chance(70)
        return Inferred(called, rack, ("const " * is_read_only + "ref ") * is_ref + f"{rack.name} {called}", is_ref=is_ref,
                        is_read_only=is_read_only, generics={f"ubyte {length}": None}, maker=maker, constant=Variable(length, UBYTE, ""))

    def condition(self, depth: int) -> Expression | None:
        flags = [each for each in self.maker.scope.constants if each.type is BOOL]
        return self.using(self.maker.pick(flags)) if flags else None

    def statement(self) -> Statement | None:
        """Tries some types, since few have an array or a struct to pass."""
        uses = (self.maker.use(each) for each in self.takers * 4)
        body = next(filter(None, uses), None)
        return Sequence([], [body]) if body else None
