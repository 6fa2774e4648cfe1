"""Finds places inside what is in scope: fields and elements, at any depth, of structs and arrays of any type.

A scope's `wholes` have their true types, such as `Array`. It starts from one that contains the wanted type, and takes
random steps towards that.
"""
from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from .expressions import Binary, Element, Expression, Field, FromEnd, Link, Literal, Name, Pointee, Reference, is_constant
from .values import BYTE, UBYTE, UWORD, Array, Struct, Type, Variable, array_of

if TYPE_CHECKING:
    from .expression_maker import ExpressionMaker

SEQUENCES = ("exact", "bounded", "open")  # the kinds of array that have a length, and can be passed


def whole(variable: Variable) -> Name:
    return (Reference if isinstance(variable.type, Array) else Name)(variable.type, [], variable)


def field_of(struct: Expression, name: str) -> Expression:
    assert isinstance(struct.type, Struct)
    type = struct.type.fields[name]
    return (Link if isinstance(type, Array) else Field)(type, [struct], name)


def parts_of(type: Type) -> list[Type]:
    """In an order that is the same in every run."""
    return sorted(type.parts, key=lambda each: each.name)


def array_type(array: Expression) -> Array:
    assert isinstance(array.type, Array)
    return array.type


class Parts:
    def __init__(self, maker: ExpressionMaker) -> None:
        self.maker = maker

    def roots(self, is_written: bool, suits: Callable[[Variable], bool]) -> list[Expression]:
        """A sub's own are preferred."""
        scope = self.maker.scope
        variables = [each for each in scope.wholes if not (is_written and each.is_read_only) and suits(each)]
        own = [each for each in variables if not each.is_global]
        cells = [each for each in scope.cells if each.type in self.maker.own_types and suits(each)]
        return [*map(whole, own if own and self.maker.chance(60) else variables),
                *(Pointee(each.type, [Reference(each.type, [], each)]) for each in cells)]

    def index(self, array: Array, depth: int, may_be_word: bool) -> Expression:
        """Unlike the maker's own, it also reaches the end of a length that is no power of two."""
        maker = self.maker
        type = UWORD if array.length > 256 or may_be_word and maker.chance(30) else UBYTE
        mask = (1 << array.length.bit_length() - 1) - 1
        rest = array.length - 1 - mask
        if not rest or maker.chance(30 if array.length > 256 else 65):
            return maker.index(array.length, depth, may_be_word)
        if depth < 0 or maker.chance(25):
            return Literal(type, [], array.length - 1 - maker.random.randrange(2))
        masked = Binary(type, [maker.expression(type, depth - 1), Literal(type, [], mask)], "&")
        return Binary(type, [masked, Literal(type, [], rest)], "+")

    def descend(self, place: Expression, type: Type, depth: int) -> Expression:
        while place.type is not type:
            outer = place.type
            if isinstance(outer, Struct):
                place = field_of(place, self.maker.pick([name for name, each in outer.fields.items() if type in each.parts]))
            elif isinstance(outer, Array) and outer.kind in SEQUENCES and self.maker.chance(5):
                place = FromEnd(outer.element, [place, Literal(BYTE, [], -self.maker.random.randint(1, min(outer.length, 2)))])
            else:
                assert isinstance(outer, Array)
                may_be_word = outer.kind in ("open", "pointer") or outer.length > 256
                place = Element(outer.element, [place, self.index(outer, depth, may_be_word)])
        return place

    def find(self, type: Type, depth: int, is_written: bool, suits: Callable[[Variable], bool] = bool) -> Expression | None:
        roots = self.roots(is_written, lambda each: type in each.type.parts and suits(each))
        return self.descend(self.maker.pick(roots), type, depth) if roots else None

    def varying(self, type: Type, depth: int) -> Expression | None:
        """One to read, which is no constant."""
        found = self.find(type, depth, is_written=False)
        return None if found and is_constant(found) else found

    def with_address(self, type: Type) -> Expression | None:
        return self.find(type, 1, True, lambda each: not each.is_ref and (each.is_packed or not isinstance(each.type, Array)))

    def array(self, suits: Callable[[Array], bool], is_written: bool, kinds: tuple[str, ...] = SEQUENCES) -> Expression | None:
        """A variable, a parameter or a field."""
        def fits(type: Type) -> bool:
            return isinstance(type, Array) and type.kind in kinds and suits(type)

        def fields(type: Type) -> list[tuple[Type, str]]:
            return [(part, name) for part in parts_of(type) if isinstance(part, Struct) for name, each in part.fields.items() if fits(each)]

        maker = self.maker
        plain = [Reference(array_of(each.type, each.length, "exact" if each.is_global else "open"), [], each) for each in maker.scope.arrays]
        options = [each for each in plain if fits(each.type)] + self.roots(is_written, lambda each: fits(each.type) or bool(fields(each.type)))
        if not options:
            return None

        own: list[Expression] = [each for each in options if isinstance(each, Name) and not each.variable.is_global]
        root = maker.pick(own if own and maker.chance(60) else options)
        if fits(root.type) and (maker.chance(60) or not fields(root.type)):
            return root
        struct, name = maker.pick(fields(root.type))
        return field_of(self.descend(root, struct, 0), name)

    def argument(self, element: Type, least: int, is_written: bool) -> Expression | None:
        """For an array parameter, or after `in`."""
        offered = self.maker.from_any_feature(lambda feature: feature.array(element, least, is_written)) if self.maker.chance(55) else None
        return offered or self.array(lambda array: array.element is element and array.length >= least, is_written)

    def element_type(self, is_written: bool = False, longest: int = 1 << 15) -> Type | None:
        """Of some array in scope."""
        array = self.array(lambda each: each.length <= longest, is_written)
        return array_type(array).element if array else None
