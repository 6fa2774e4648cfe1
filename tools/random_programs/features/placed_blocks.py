"""Blocks with addresses. One holds arrays, which programs read both by name and by address; the other holds subs."""
from __future__ import annotations

from ..expression_maker import reference
from ..expressions import Element, Expression, Routine, cast
from ..feature import Feature
from ..machines import Machine
from ..statements import Assign, Statement
from ..sub_maker import SubMaker
from ..values import UBYTE, Type, Variable

DATA_BLOCK, CODE_BLOCK = "shelf", "annex"
ARRAY_LENGTH = 8
MOST_PLACED_SUBS = 2


class PlacedBlocks(Feature):
    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker
        self.arrays: list[Variable] = []
        self.is_written = maker.chance(40)
        self.offset = maker.pick([0, 0, 2, 0xfa])  # the last makes the data cross a page

    def data_address(self, machine: Machine) -> int | None:
        """A ROM has no address for arrays that are written."""
        if not machine.free_addresses or self.is_written and machine.is_rom:
            return None
        return machine.free_addresses[0] + self.offset

    def code_address(self, machine: Machine) -> int | None:
        return machine.free_addresses[1] + self.offset if machine.free_addresses else None

    def declare_constants(self) -> None:
        maker = self.maker
        maker.program.addresses |= {DATA_BLOCK: self.data_address, CODE_BLOCK: self.code_address}
        for _ in range(maker.random.randint(1, 3)):
            values = [maker.random.randrange(256) for _ in range(ARRAY_LENGTH)]
            array = maker.add_global("placed", UBYTE, f"ubyte[] NAME = {values}", values, ARRAY_LENGTH)
            array.block = DATA_BLOCK
            self.arrays.append(array)
            self.declare_reader(array)

    def declare_reader(self, array: Variable) -> None:
        earlier = self.arrays[:]

        def lines(machine: Machine) -> list[str]:
            start = self.data_address(machine)
            byte = f"@(${start + ARRAY_LENGTH * (len(earlier) - 1):x} + at)" if start else f"{array.name}[at]"
            # The comment keeps these arrays in the text, where no code may name them.
            return [f"sub read_{array.name}(ubyte at) -> ubyte {{", f"    return {byte}",
                    f"    ; {' '.join(each.name for each in earlier)}", "}"]

        self.maker.program.helpers[f"read_{array.name}"] = lines

    def place_subs(self) -> None:
        """Call it when all subs but `start` are made."""
        subs = [each for each in self.maker.program.subs if not each.cases]
        for sub in self.maker.random.sample(subs, min(len(subs), self.maker.random.randint(0, MOST_PLACED_SUBS))):
            sub.block = CODE_BLOCK

    def element(self, depth: int) -> Expression:
        return Element(UBYTE, [reference(self.maker.pick(self.arrays)), self.maker.index(ARRAY_LENGTH, depth)])

    def expression(self, type: Type, depth: int) -> Expression | None:
        maker = self.maker
        if self.is_written and maker.is_pure:
            return None
        if maker.chance(30):
            return cast(type, self.element(depth))

        array, mask = maker.pick(self.arrays), ARRAY_LENGTH - 1
        return cast(type, Routine(UBYTE, [reference(array), maker.expression(UBYTE, depth)], f"read_{{}}({{}} & {mask})",
                                  lambda values, at: values[at & mask], "data in a block with an address", 1))

    def statement(self) -> Statement | None:
        maker = self.maker
        if self.is_written and not maker.is_pure and maker.chance(50):
            return Assign([self.element(1), maker.operand(UBYTE, 1)], [], maker.pick(["", "+"]))
        value = self.expression(UBYTE, 1)
        return maker.mix(value) if value else None
