"""Enum types. A value is its number."""
from __future__ import annotations

from dataclasses import dataclass

from ..expressions import COMPARISONS, Binary, Expression, Routine, Spelled, cast
from ..statements import Statement, When
from ..values import BOOL, UBYTE, UWORD, Type, widens
from .own_types import OwnTypes


@dataclass(frozen=True, eq=False)
class Enum(Type):
    base: Type
    members: list[int]

    def spell(self, number: int) -> str:
        return f"{self.name}::M{number}"


class Enums(OwnTypes):
    def declare_constants(self) -> None:
        maker = self.maker
        for base in maker.random.choices([UBYTE, UBYTE, UWORD], k=maker.random.randint(1, 2)):
            members = [*range(maker.random.randint(2, 5))]
            if base is UWORD or maker.chance(40):
                members = sorted({*members[1:], maker.number(base), base.most - maker.random.randrange(100)})
            texts = [f"M{each}" if each == before + 1 else f"M{each} = {each}" for before, each in zip([-1, *members], members)]
            called = maker.fresh("Kind")
            self.add(Enum(called, base.bits, False, base, members), f"enum {called} {{ {', '.join(texts)} }}")

    def any(self) -> Enum:
        type = self.maker.pick(self.types)
        assert isinstance(type, Enum)
        return type

    def literal(self, type: Type) -> Expression:
        assert isinstance(type, Enum)
        number = self.maker.pick(type.members)
        return Spelled(type, [], number, type.spell(number), "enum member")

    def from_number(self, type: Type, number: Expression) -> Expression:
        assert isinstance(type, Enum)
        mask = self.maker.pick([3, 3, type.most])
        return Routine(type, [cast(type.base, number)], f"({{}} & {mask} as {{type}})", lambda each: each & mask, "cast to an enum", 0)

    def received(self, type: Type) -> Expression | None:
        """It converts by itself."""
        enum = self.any()
        return self.owned(enum, 1) if widens(enum.base, type) else None

    def expression(self, type: Type, depth: int) -> Expression | None:
        converted = self.received(type) if self.maker.chance(60) else None
        if not converted:
            return super().expression(type, depth)
        return Binary(type, self.maker.random.sample([converted, self.maker.expression(type, depth)], 2), self.maker.pick("+-*"))

    def condition(self, depth: int) -> Expression | None:
        type = self.any()
        return Binary(BOOL, [self.owned(type, depth), self.expected(type, depth)], self.maker.pick([*COMPARISONS]))

    def statement(self) -> Statement | None:
        maker, type = self.maker, self.any()
        if not maker.may_nest:
            return None
        chosen = maker.random.sample(type.members, maker.random.randint(1, min(3, len(type.members))))
        with maker.knowing():
            arms = [maker.block(0, 1) for _ in range(len(chosen) + 1)]
        return When([self.owned(type, 1)], arms, [[each] for each in chosen], type.spell)
