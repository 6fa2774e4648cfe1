"""Struct values: small and large, nested, with arrays, bools and the program's other types for fields.

Each struct has a sub that makes one from a number, and one that makes a number from all its fields.
"""
from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..expression_maker import SHORTEST_ARRAY, name, with_literal
from ..expressions import Binary, Element, Expression, Items, Literal, Spelled
from ..parts import array_type, field_of
from ..statements import Assign, Statement
from ..sub_maker import SubMaker
from ..subs import Call, Sub
from ..values import BOOL, FLOAT, HANDLE, INTEGERS, T, UBYTE, UWORD, Array, State, Struct, Type, Variable, array_of, struct_of
from .long_arrays import checksum, scatter
from .own_types import OwnTypes

LONGEST_LIST = 20  # in bytes of a struct whose lists have run-time values
LARGEST_NESTED = 12
RACK = ["struct Rack generic(T, ubyte N) {", "    T first", "    T[N] items", "}"]


def rack_of(element: Type, length: str, items: Array) -> Struct:
    return struct_of(f"Rack<{element.name}, {length}>", {"first": element, "items": items})


def is_long(type: Type) -> bool:
    return isinstance(type, Array) and type.length > SHORTEST_ARRAY


def pieces(struct: Expression) -> Iterator[Expression]:
    """Its fields, with the elements of each short array in place of the array."""
    assert isinstance(struct.type, Struct)
    for each in (field_of(struct, called) for called in struct.type.fields):
        if isinstance(each.type, Array) and not is_long(each.type):
            yield from (Element(each.type.element, [each, Literal(UBYTE, [], at)]) for at in range(each.type.length))
        else:
            yield each


class Equality(Binary):
    def text(self) -> str:
        return f"({self.operands[0].text()} {self.sign} {self.operands[1].text()})"

    def value(self, state: State) -> Any:
        state.features.add("structs compared")
        left, right = (each.value(state) for each in self.operands)
        return self.operands[0].type.equal(left, right, state) == (self.sign == "==")


class Structs(OwnTypes):
    def __init__(self, maker: SubMaker, has_large: bool, has_racks: bool) -> None:
        super().__init__(maker)
        self.has_large, self.has_racks = has_large, has_racks
        self.makers: dict[Type, Sub] = {}
        self.digests: dict[Type, Sub] = {}

    def declare_constants(self) -> None:
        maker = self.maker
        for _ in range(maker.random.randint(1, 3)):
            self.declare([self.field_type() for _ in range(maker.pick([1, 2, 2, 2, 3, 3, 4]))])
        if self.has_large and not maker.is_small and maker.chance(40):
            element = maker.pick(maker.common_types)
            self.declare(maker.random.sample([array_of(element, maker.pick([40, 250, 257, 300]) // element.bytes),
                                              self.field_type(), self.field_type(), maker.pick(maker.common_types)], 4))
        if self.has_racks:
            maker.program.types["Rack"] = RACK
            element = maker.pick(maker.common_types)
            for length in maker.random.sample(range(SHORTEST_ARRAY, 8), maker.random.randint(1, 2)):
                self.register(rack_of(element, str(length), array_of(element, length)))

    def field_type(self) -> Type:
        maker = self.maker
        small = [each for each in maker.own_types if each.bytes <= LARGEST_NESTED]
        tiny = [each for each in small if each.bytes <= 3]
        return maker.one_of(
            (12, lambda: maker.pick(maker.common_types)), (1, lambda: BOOL), (2 * bool(maker.owner(FLOAT)), lambda: FLOAT),
            (7 * bool(small), lambda: maker.pick(small)),
            (3, lambda: array_of(maker.pick(maker.common_types + tiny * 3), maker.pick([2, 3, SHORTEST_ARRAY, SHORTEST_ARRAY]))))

    def declare(self, types: list[Type]) -> None:
        type = struct_of(self.maker.fresh("Record"), {f"m{at}": each for at, each in enumerate(types)})
        self.register(type, f"struct {type.name} {{", *(f"    {each.name} {called}" for called, each in type.fields.items()), "}")

    def register(self, type: Struct, *declaration: str) -> None:
        self.add(type, *declaration)
        self.makers[type], self.digests[type] = self.maker_of(type), self.digest_of(type)
        self.maker.program.subs += [self.makers[type], self.digests[type]]

    def maker_of(self, type: Struct) -> Sub:
        maker, seed = self.maker, Variable("seed", UWORD, "uword seed")
        made = Variable("made", type, f"{type.name} made", type.zero())
        body: list[Statement] = []
        for piece in pieces(name(made)):
            number = with_literal(name(seed), maker.pick("+^-"), maker.random.getrandbits(16))
            body.append(scatter(piece, number) if is_long(piece.type) else Assign([piece, maker.from_number(piece.type, number)], []))
        return Sub(maker.fresh("make"), [seed], [type], locals=[made], body=body, results=[name(made)])

    def digest_of(self, type: Struct) -> Sub:
        maker, given = self.maker, Variable("given", type, f"{type.name} given")
        numbers = [checksum(each) if is_long(each.type) else maker.to_number(UWORD, each) for each in pieces(name(given))]
        total = numbers[0]
        for number in numbers[1:]:
            total = Binary(UWORD, [total, number], maker.pick("+-^"))
        return Sub(maker.fresh("digest"), [given], [UWORD], results=[total])

    def owns(self, type: Type) -> bool:
        return type is BOOL or super().owns(type)

    def owned(self, type: Type, depth: int) -> Expression:
        return self.maker.condition(depth) if type is BOOL else super().owned(type, depth)

    def to_number(self, value: Expression) -> Expression:
        return value if value.type is BOOL else Call(UWORD, [value], self.digests[value.type])

    def from_number(self, type: Type, number: Expression) -> Expression:
        return with_literal(with_literal(number, "&", 4), "!=", 0) if type is BOOL else Call(type, [number], self.makers[type])

    def literal(self, type: Type) -> Expression:
        if type is BOOL:
            truth = self.maker.chance(50)
            return Spelled(BOOL, [], truth, str(truth).lower(), "bool field")
        assert isinstance(type, Struct)
        return Items(type, [] if self.maker.chance(8) else [self.maker.initializer(each) for each in type.fields.values()])

    def written(self, type: Type, depth: int) -> Expression:
        def item(type: Type) -> Expression:
            if isinstance(type, Array):
                return Items(type, [item(type.element) for _ in range(type.length)])
            return self.maker.operand(type, depth - 1)

        if not isinstance(type, Struct):
            return self.literal(type)
        is_empty = type.bytes > LONGEST_LIST or self.maker.chance(8)
        return Items(type, [] if is_empty else [item(each) for each in type.fields.values()])

    def expression(self, type: Type, depth: int) -> Expression | None:
        return self.maker.chance(70) and self.part_of_value(type, depth) or super().expression(type, depth)

    def constant(self, type: Type) -> Literal | None:
        struct = self.maker.pick(self.types)
        is_plain = not {FLOAT, HANDLE} & struct.parts and struct.bytes <= T.most and self.maker.chance(25)
        return Spelled(type, [], struct.bytes, f"sizeof({struct.name})", "size of a struct") if is_plain else None

    def condition(self, depth: int) -> Expression | None:
        maker, type = self.maker, self.maker.pick(self.types)
        if maker.chance(40) and (flag := maker.parts.varying(BOOL, depth)):
            return flag
        left = self.owned(type, depth)
        return Equality(BOOL, maker.random.sample([left, self.nearly(left) or self.second(type, depth)], 2), maker.pick(["==", "!="]))

    def second(self, type: Type, depth: int) -> Expression:
        return self.written(type, depth) if self.maker.chance(25) else self.owned(type, depth)

    def nearly(self, struct: Expression) -> Expression | None:
        """A list of a place's own fields, with at most one changed. Chance alone would make structs differ everywhere."""
        maker, type = self.maker, struct.type
        assert isinstance(type, Struct)
        if struct.operands or type.bytes > LONGEST_LIST or maker.chance(30):
            return None

        def item(part: Expression, changes: bool) -> Expression:
            if isinstance(part.type, Array):
                return Items(part.type, [item(Element(part.type.element, [part, Literal(UBYTE, [], at)]), changes and maker.chance(50))
                                         for at in range(array_type(part).length)])
            if changes and part.type in INTEGERS:
                return with_literal(part, "+", 1 << maker.random.randrange(part.type.bits - 1))
            return maker.operand(part.type, 0) if changes else part

        changed = maker.random.randrange(len(type.fields) + 1)
        return Items(type, [item(field_of(struct, each), at == changed) for at, each in enumerate(type.fields)])

    def turned(self, target: Expression) -> Expression | None:
        """Each field gets its neighbour's number, so a store before the last read would show."""
        type = target.type
        assert isinstance(type, Struct)
        if target.operands or any(isinstance(each, Array) for each in type.fields.values()):
            return None
        fields = [field_of(target, each) for each in type.fields]
        return Items(type, [source if source.type is each.type else self.maker.from_number(each.type, self.maker.to_number(UWORD, source))
                            for each, source in zip(fields, fields[-1:] + fields)])

    def statement(self) -> Statement | None:
        maker, type = self.maker, self.maker.pick(self.types)
        if maker.chance(25) and (compared := self.condition(1)):
            return maker.mix(compared)
        target = maker.parts.find(type, 1, is_written=True)
        if not target:
            return None
        return Assign([target, maker.chance(40) and self.turned(target) or self.expected(type, 2)], [])
