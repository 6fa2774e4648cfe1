"""Reaches arrays through addresses that are hard to follow, so that the optimizer must not take them for unread or constant."""
from __future__ import annotations

from dataclasses import dataclass

from ..expression_maker import reference, with_literal
from ..expressions import Element, Expression, Literal, cast
from ..feature import Feature
from ..machines import Cpu, Machine
from ..statements import Assign, Statement, indented
from ..sub_maker import SubMaker
from ..values import UBYTE, State, Type, Variable
from .assembly import asm_block

ARRAY_LENGTH = 8

# Each moves the address in `known` to `lost`. Both have the integer type ADDRESS, of BITS bits, and KEY is opaque.
DETOURS = [
    ["lost = known ^ KEY", "lost ^= KEY"],
    ["lost = ~known", "lost = ~lost"],
    ["lost = KEY - known", "lost = KEY - lost"],
    ["lost = known / 3 * 3 + known % 3"],
    ["lost = (known >> 4 << 4) | (known & 15)"],
    ["lost = max(known, known - 1)"],
    ["lost = mkword(msb(known as uword), lsb(known as uword))", "lost |= known >> 8 >> 8 << 8 << 8"],
    ["repeat BITS {", "    rol(known)", "    rol(lost)", "}"],
    ["ADDRESS bit = 1", "repeat BITS {", "    if known & bit != 0", "        lost |= bit", "    bit <<= 1", "}"],
    ["ADDRESS[2] parked", "parked[lsb(KEY) & 1] = known", "lost = parked[0] | parked[1]"],
    ["ADDRESS parked", "sys.memcopy(&known, &parked, sizeof(parked))", "lost = parked"],
    ["lost = conv.str2long(conv.str_l(known)) as ADDRESS"],
]


def by_assembly(array: Variable, cpu: Cpu) -> list[str]:
    """Only the assembly names the array."""
    name = f"p8v_{array.name}"
    if cpu is Cpu.MOS6502:
        return asm_block([f"lda  #<{name}", "sta  p8v_lost", f"lda  #>{name}", "sta  p8v_lost+1"])
    if cpu is Cpu.M68000:
        return asm_block([f"move.l  #{name},p8v_lost"])
    return [f"lost = &{array.name}"]


@dataclass(eq=False)
class LostElement(Element):
    def text(self) -> str:
        return f"@(find_{self.operands[0].text()}() + {self.operands[1].text()})"

    def locate(self, state: State) -> tuple[list[int], int]:
        state.features.add("lost address")
        state.step(10)
        return super().locate(state)


class LostAddresses(Feature):
    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker
        self.arrays: list[Variable] = []

    def declare_constants(self) -> None:
        """Its arrays are written, so pure code leaves them alone."""
        maker = self.maker
        for _ in range(maker.random.randint(1, 2)):
            values = [maker.random.randrange(256) for _ in range(ARRAY_LENGTH)]
            array = maker.add_global("hidden", UBYTE, f"ubyte[] NAME = {values}", values, ARRAY_LENGTH)
            self.arrays.append(array)
            self.declare_finder(array)

    def declare_finder(self, array: Variable) -> None:
        detour, key = self.maker.pick([*DETOURS, None]), self.maker.opaque.name

        def lines(machine: Machine) -> list[str]:
            type, bits = ("long", "32") if machine.has_long_addresses else ("uword", "16")
            steps = [f"ADDRESS known = &{array.name}", *detour] if detour else by_assembly(array, machine.cpu)
            body = [each.replace("ADDRESS", type).replace("BITS", bits).replace("KEY", key)
                    for each in ["ADDRESS lost", *steps, "return lost"]]
            return [f"sub find_{array.name}() -> {type} {{", *indented(body), "}"]

        self.maker.program.helpers[f"find_{array.name}"] = lines

    def element(self, percent_lost: int, depth: int) -> Expression:
        maker = self.maker
        index = with_literal(maker.expression(UBYTE, depth), "&", ARRAY_LENGTH - 1)
        return (LostElement if maker.chance(percent_lost) else Element)(UBYTE, [reference(maker.pick(self.arrays)), index])

    def expression(self, type: Type, depth: int) -> Expression | None:
        return None if self.maker.is_pure else cast(type, self.element(30, depth))

    def statement(self) -> Statement | None:
        if self.maker.is_pure:
            return None
        return Assign([self.element(85, 0), self.maker.operand(UBYTE, 1)], [], self.maker.pick(["", "", "+"]))

    def report(self) -> list[Statement]:
        if self.maker.is_pure:
            return []
        return [self.maker.mix(Element(UBYTE, [reference(array), Literal(UBYTE, [], at)]))
                for array in self.arrays for at in range(ARRAY_LENGTH)]
