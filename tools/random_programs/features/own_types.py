"""What the features that declare types have in common: the values that any type has."""
from __future__ import annotations

from ..expressions import Choice, Expression, Routine, is_constant
from ..feature import Feature
from ..program import fixed
from ..sub_maker import SubMaker
from ..values import UWORD, Struct, Type

# Its second value takes the type that the first binds.
EITHER = ["sub either(bool is_first, T first, T second) -> T generic(T) {", "    if is_first", "        return first", "    return second", "}"]


class ExpectedChoice(Choice):
    """Its arms may be literals or lists."""

    is_movable = False


class OwnTypes(Feature):
    runs_at_compile_time = True

    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker
        self.types: list[Type] = []
        maker.program.helpers["either"] = fixed(EITHER)

    def add(self, type: Type, *declaration: str) -> None:
        self.types.append(type)
        self.maker.own_types.append(type)
        if declaration:
            self.maker.program.types[type.name] = [*declaration]

    def owns(self, type: Type) -> bool:
        return type in self.types

    def owned(self, type: Type, depth: int) -> Expression:
        maker, deeper = self.maker, depth > 0
        return maker.one_of(
            (30, lambda: maker.parts.varying(type, depth)),
            (4, lambda: self.from_number(type, maker.expression(UWORD, depth - 1))),
            (12 * deeper, lambda: maker.call([type], depth - 1)),
            (25 * deeper, lambda: maker.from_any_feature(lambda feature: feature.calculated(type, depth - 1))),
            (4 * deeper, lambda: self.part_of_value(type, depth - 1)),
            (2 * deeper, lambda: self.either(type, depth - 1)),
            (3 * deeper, lambda: Choice(type, [maker.condition(depth - 1), self.owned(type, depth - 1), self.owned(type, depth - 1)])))

    def expected(self, type: Type, depth: int) -> Expression:
        maker = self.maker
        return maker.one_of(
            (12, lambda: self.owned(type, depth)),
            (6, lambda: self.written(type, depth)),
            (2, lambda: maker.parts.find(type, depth, is_written=False)),
            (depth > 0, lambda: ExpectedChoice(type, [maker.condition(depth - 1), self.written(type, 0), self.expected(type, 0)])))

    def written(self, type: Type, depth: int) -> Expression:
        """What takes its type from its place."""
        return self.literal(type)

    def either(self, type: Type, depth: int) -> Expression:
        second = self.written(type, depth) if self.maker.chance(50) else self.owned(type, depth)
        return Routine(type, [self.maker.condition(depth), self.owned(type, depth), second], "either({}, {}, {})",
                       lambda is_first, first, second: first if is_first else second, "generic of an own type", 1)

    def part_of_value(self, type: Type, depth: int) -> Expression | None:
        """Of a call's result, for instance."""
        maker = self.maker
        outers = [each for each in maker.own_types if isinstance(each, Struct) and each is not type and type in each.parts]
        part = maker.parts.descend(maker.expression(maker.pick(outers), depth + maker.chance(50)), type, depth) if outers else None
        return None if part and is_constant(part) else part

    def expression(self, type: Type, depth: int) -> Expression | None:
        return self.maker.to_number(type, self.owned(self.maker.pick(self.types), depth))
