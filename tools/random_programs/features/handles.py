"""A typed pointer as a value like any other: a field, an element, a ref. Its size depends on the machine.

It is 0, or points into one array that nothing writes. Its value is 0, or one more than the index.
"""
from __future__ import annotations

from ..expressions import Binary, Expression, Literal, Routine
from ..program import fixed
from ..values import BOOL, HANDLE, UWORD, Type
from .own_types import OwnTypes


class Handles(OwnTypes):
    runs_at_compile_time = False

    def declare_constants(self) -> None:
        maker = self.maker
        self.numbers = [maker.number(UWORD) for _ in range(4)]
        pool = maker.add_global("pool", UWORD, f"uword[] @nosplit NAME = {self.numbers}", self.numbers).name
        maker.program.helpers |= {
            "handle_of": fixed(["sub handle_of(uword number) -> ^^uword {", f"    return &&{pool}[lsb(number) & 3]", "}"]),
            "behind": fixed(["sub behind(^^uword handle) -> uword {", "    if handle == 0", "        return 0", "    return handle^^", "}"])}
        self.add(HANDLE)

    def literal(self, type: Type) -> Expression:
        return Literal(type, [], 0)

    def to_number(self, value: Expression) -> Expression:
        return Routine(UWORD, [value], "behind({})", lambda handle: handle and self.numbers[handle - 1], "pointer as a value", 1)

    def from_number(self, type: Type, number: Expression) -> Expression:
        return Routine(type, [number], "handle_of({})", lambda at: (at & 3) + 1, "pointer as a value", 1)

    def condition(self, depth: int) -> Expression | None:
        return Binary(BOOL, [self.owned(HANDLE, depth), self.owned(HANDLE, depth)], self.maker.pick(["==", "!="]))
