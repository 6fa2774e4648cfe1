"""Slices of arrays, fields, array parameters, strings and what pointers point to."""
from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..expression_maker import POINTER_REACH, of_type, reference, with_literal
from ..expressions import Expression, Literal, root_of
from ..feature import Feature
from ..parts import SEQUENCES, array_type
from ..statements import Statement
from ..sub_maker import SubMaker
from ..values import UBYTE, UWORD, Invalid, Pointer, State, Type, array_of
from .long_arrays import checksum


@dataclass
class Window:
    elements: Any
    first: int
    count: int

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, at: int) -> Any:
        return self.elements[self.first + at]

    def __setitem__(self, at: int, value: Any) -> None:
        self.elements[self.first + at] = value

    def __iter__(self) -> Iterator[Any]:
        return (self[at] for at in range(self.count))


@dataclass(eq=False)
class Slice(Expression):
    is_movable = False
    is_view = True
    source: str
    least: int  # elements that its receiver counts on

    def text(self) -> str:
        return f"slice({', '.join(each.text() for each in self.operands)})"

    def value(self, state: State) -> Window:
        source, *numbers = self.operands[0].whole(state), *(each.value(state) for each in self.operands[1:])
        window = Window(source.elements, source.offset, *numbers) if isinstance(source, Pointer) else Window(source, *numbers)
        if window.first < 0 or window.count < self.least or window.first + window.count > len(window.elements):
            raise Invalid
        state.features.add(f"slice of {self.source}" if window.count else "empty slice")
        return window


class Slices(Feature):
    runs_at_compile_time = True

    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker

    def declare_constants(self) -> None:
        self.declare_digits(is_constant=True)

    def declare_variables(self) -> None:
        self.declare_digits(is_constant=False)

    def declare_digits(self, is_constant: bool) -> None:
        """Every machine has the same codes for them."""
        maker = self.maker
        if maker.chance(60):
            return
        text = str(maker.random.randrange(10 ** 5, 10 ** 9))
        variable = maker.add_global("digits", array_of(UBYTE, len(text), "text"), "const " * is_constant + f'str NAME = "{text}"', [*text.encode()])
        variable.is_constant = variable.is_read_only = is_constant
        maker.shared.wholes.append(variable)

    def between(self, least: int, most: int) -> tuple[Expression, int]:
        """A number, and the most that it can be."""
        maker = self.maker
        type = UWORD if most > UBYTE.most or maker.chance(25) else UBYTE
        mask = (1 << (most - least + 1).bit_length() - 1) - 1
        if not mask or maker.chance(45):
            number = maker.pick([least, most, maker.random.randint(least, most)])
            return Literal(type, [], number), number
        varying, start = with_literal(maker.expression(type, 0), "&", mask), maker.pick([least, most - mask])
        return with_literal(varying, "+", start) if start else varying, start + mask

    def array(self, element: Type, least: int, is_written: bool) -> Expression | None:
        maker = self.maker
        if element in maker.slabs and maker.chance(30):
            pointers = of_type(maker.scope.pointers, element)
            pointer = reference(maker.pick(pointers)) if maker.chance(50) else maker.pointer_into_slab(element)
            count, most = self.between(least, maker.pick([7, 11, POINTER_REACH]))
            return Slice(array_of(element, most, "open"), [pointer, count], "a pointer", least)

        array = maker.parts.array(lambda each: each.element is element and each.length >= least, is_written, (*SEQUENCES, "text", "pointer"))
        if not array:
            return None
        type, root = array_type(array), root_of(array)
        count, most = self.between(least, min(type.length, maker.pick([least + 3, least + 3, type.length])))
        first = [] if type.kind == "pointer" else [self.between(0, type.length - most)[0]]
        source = ("constant data" if root and root.is_constant else "a field" if array.operands
                  else {"pointer": "a pointer", "text": "a string", "open": "an array parameter"}.get(type.kind, "an array"))
        return Slice(array_of(element, most, "open"), [array, *first, count], source, least)

    def statement(self) -> Statement | None:
        array = self.array(self.maker.pick(self.maker.types), 0, False)
        return self.maker.mix(checksum(array)) if array else None
