"""Inline assembly and asmsubs. Each piece has a text for the 6502 and one for the 68000, and its meaning in Prog8,
which is both its model and its text for the VM.
"""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..expression_maker import SHORTEST_ARRAY, name, of_type, reference, with_literal
from ..expressions import Binary, Element, Expression, Literal, cast
from ..feature import Feature
from ..machines import Cpu, Machine
from ..statements import Assign, Statement, indented, run_all
from ..sub_maker import SubMaker
from ..subs import AssignSeveral, Call, Sub
from ..values import BOOL, UBYTE, UWORD, State, Type, Variable

# For each operator: what prepares the 6502's carry, its instruction, and the 68000's.
INSTRUCTIONS: dict[str, tuple[list[str], str, str]] = {
    "+": (["clc"], "adc", "add"), "-": (["sec"], "sbc", "sub"), "&": ([], "and", "and"),
    "|": ([], "ora", "or"), "^": ([], "eor", "eor")}
SIZE_SUFFIXES = {8: "b", 16: "w", 32: "l"}
SCRATCH_BYTES = ["P8ZP_SCRATCH_B1", "P8ZP_SCRATCH_REG", "P8ZP_SCRATCH_W1", "P8ZP_SCRATCH_W2+1", "P8ZP_SCRATCH_PTR"]


def asm_block(code: list[str]) -> list[str]:
    return ["%asm {{", *indented(code), "}}"]


@dataclass(eq=False)
class Assembly(Statement):
    meaning: Statement  # no body, since shrinking must not change it
    code: dict[Cpu, list[str]]

    def lines(self, machine: Machine) -> list[str]:
        return asm_block(self.code[machine.cpu]) if machine.cpu in self.code else self.meaning.lines(machine)

    def run(self, state: State) -> None:
        state.features.add("inline assembly")
        run_all([self.meaning], state)


@dataclass(eq=False)
class AsmSub(Sub):
    """Its meaning is a sub of the same name."""

    meaning: Sub = field(kw_only=True)
    registers: dict[Cpu, list[str]] = field(kw_only=True)  # of the parameters, then of the result
    code: dict[Cpu, list[str]] = field(kw_only=True)

    def lines(self, machine: Machine) -> list[str]:
        if machine.cpu not in self.code:
            return self.meaning.lines(machine)

        *registers, result = self.registers[machine.cpu]
        parameters = ", ".join(f"{each.declaration} @{register}" for each, register in zip(self.parameters, registers))
        others = ",".join(each for each in "AXY" if each not in result)
        clobbers = f" clobbers({others})" if machine.cpu is Cpu.MOS6502 else ""
        code = self.code[machine.cpu] + ([] if "inline" in self.keyword else ["rts"])
        return [f"{self.keyword} {self.name}({parameters}){clobbers} -> {self.result_types[0].name} @{result} {{",
                *indented(asm_block(code)), "}"]

    def call(self, state: State, arguments: list[Any], binding: Type) -> list[Any]:
        state.features.add("asmsub")
        return self.meaning.call(state, arguments, binding)


class InlineAssembly(Feature):
    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker

    def declare_constants(self) -> None:
        self.subs = [self.asmsub(self.maker.pick([UBYTE, UWORD])) for _ in range(self.maker.random.randint(1, 2))]
        self.maker.add(*self.subs)

    def asmsub(self, type: Type) -> Sub:
        """Combines a value with a byte, in registers picked at random."""
        maker, sign = self.maker, self.maker.pick([*INSTRUCTIONS])
        prepare, mos, motorola = INSTRUCTIONS[sign]
        left, right = Variable("a1", type, f"{type.name} a1"), Variable("a2", UBYTE, "ubyte a2")
        called = maker.fresh("native")
        meaning = Sub(called, [left, right], [type], results=[Binary(type, [name(left), name(right)], sign)])

        # The 6502 parks the arguments' bytes in scratch bytes, and takes it from there.
        order = "".join(maker.random.sample("AXY", 3)) if type is UBYTE else maker.pick(["AYX", "AXY", "XYA"])
        low, high, other = maker.random.sample(SCRATCH_BYTES, 3)
        code = [f"st{register.lower()}  {place}" for register, place in zip(order, (low, high, other))]
        code += prepare + [f"lda  {low}", f"{mos}  {other}"]
        if type is UBYTE:
            result = maker.pick("AXY")
            code += [] if result == "A" else [f"ta{result.lower()}"]
        else:
            result = maker.pick(["AY", "AX"])
            code += ["pha", f"lda  {high}", f"{mos}  #0", f"ta{result[1].lower()}", "pla"]
        mos_registers = [order[:type.bits // 8], order[2], result]

        first, second, third = maker.random.sample(range(8), 3)
        size = SIZE_SUFFIXES[type.bits]
        motorola_code = [f"and.w  #$ff,d{second}", f"{motorola}.{size}  d{second},d{first}", f"move.{size}  d{first},d{third}"]
        return AsmSub(called, [left, right], [type], maker.pick(["asmsub", "asmsub", "inline asmsub"]), meaning=meaning,
                      registers={Cpu.MOS6502: mos_registers, Cpu.M68000: [f"D{first}", f"D{second}", f"D{third}"]},
                      code={Cpu.MOS6502: code, Cpu.M68000: motorola_code})

    def expression(self, type: Type, depth: int) -> Expression | None:
        call = self.maker.call_of(self.maker.pick(self.subs), UBYTE, depth + 1)
        return call and cast(type, call)

    def statement(self) -> Statement | None:
        made: Assembly = self.maker.one_of((6, self.operation), (2, self.element_step), (2, self.call))

        # Assembly may change any register.
        random = self.maker.random
        made.code[Cpu.MOS6502] += random.sample(["ldx  #$5a", "ldy  #$a5", f"stx  {random.choice(SCRATCH_BYTES)}"], 2)
        made.code[Cpu.M68000] += [f"moveq  #-91,d{random.randrange(8)}", f"suba.l  a{random.randrange(7)},a{random.randrange(7)}"]
        return made

    def variable(self, type: Type) -> Variable:
        variables = [each for each in of_type(self.maker.scope.numbers, type) if not each.is_ref and each.declaration]
        own = [each for each in variables if not each.is_global]
        return self.maker.pick(own if own and self.maker.chance(60) else variables)

    def operation(self) -> Assembly:
        """`target += source`, or another operator, on variables of any width."""
        type, sign = self.maker.pick(self.maker.integers), self.maker.pick([*INSTRUCTIONS])
        target, source = self.variable(type), self.variable(type)
        prepare, mos, motorola = INSTRUCTIONS[sign]

        code = prepare[:]
        for at in range(type.bits // 8):
            code += [f"lda  p8v_{target.name}+{at}", f"{mos}  p8v_{source.name}+{at}", f"sta  p8v_{target.name}+{at}"]
        size, register = SIZE_SUFFIXES[type.bits], f"d{self.maker.random.randrange(8)}"
        motorola_code = [f"move.{size}  p8v_{source.name},{register}", f"{motorola}.{size}  {register},p8v_{target.name}"]
        return Assembly([], [], Assign([name(target), name(source)], [], sign), {Cpu.MOS6502: code, Cpu.M68000: motorola_code})

    def element_step(self) -> Assembly | None:
        """`table[index & 3]++`"""
        arrays = [each for each in of_type(self.maker.scope.arrays, UBYTE) if each.is_global]
        if not arrays:
            return None

        array, index, mask = self.maker.pick(arrays), self.variable(UBYTE), SHORTEST_ARRAY - 1
        element = Element(UBYTE, [reference(array), with_literal(name(index), "&", mask)])
        return Assembly([], [], Assign([element, Literal(UBYTE, [], 1)], [], "+"), {
            Cpu.MOS6502: [f"lda  p8v_{index.name}", f"and  #{mask}", "tax", f"inc  p8v_{array.name},x"],
            Cpu.M68000: [f"moveq  #{mask},d1", f"and.b  p8v_{index.name},d1", f"lea  p8v_{array.name},a1", "addq.b  #1,0(a1,d1.w)"]})

    def call(self) -> Assembly | None:
        """Of an ordinary sub that takes and gives nothing."""
        subs = [each for each in self.maker.callable if not each.parameters and not each.result_types]
        if not subs:
            return None
        sub = self.maker.pick(subs)
        code = [f"jsr  p8s_{sub.name}"]
        return Assembly([], [], AssignSeveral([Call(BOOL, [], sub)], []), {Cpu.MOS6502: code, Cpu.M68000: code[:]})
