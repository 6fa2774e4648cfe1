"""`%if`, `target` and `setting`.

A program prints the same on every machine, so a test of the target is written for each in the way that has the wanted
answer there. The arm that such a test does not take names what does not exist.
"""
from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..expressions import COMPARISONS, Binary, Expression, Literal, Spelled
from ..feature import Feature
from ..machines import Machine
from ..statements import If, Statement, braced, indented, run_all
from ..sub_maker import SubMaker
from ..values import BOOL, T, State, Type

Test = Callable[[Machine], str]


def chosen(test: Test, holds: bool, machine: Machine, lines: list[str], missing: str) -> list[str]:
    first, second = (lines, [missing]) if holds else ([missing], lines)
    return [f"%if {test(machine)} {{", *indented(first), "} else {", *indented(second), "}"]


@dataclass(eq=False)
class ForTarget(Statement):
    test: Test
    holds: bool

    def lines(self, machine: Machine) -> list[str]:
        lines = [line for statement in self.bodies[0] for line in statement.lines(machine)]
        return chosen(self.test, self.holds, machine, lines, "nowhere.nothing = 1")

    def run(self, state: State) -> None:
        state.features.add("%if on the target or a setting")
        run_all(self.bodies[0], state)


class StaticIf(If):
    def lines(self, machine: Machine) -> list[str]:
        return braced(machine, f"%if {self.texts()[0]}", self.bodies[0])[:-1] + braced(machine, "} else", self.bodies[1])

    def run(self, state: State) -> None:
        state.features.add("%if on a type" if isinstance(self.operands[0], TypeTest) else "%if on a constant")
        super().run(state)


@dataclass(eq=False)
class TypeTest(Expression):
    other: Type
    sign: str

    def text(self) -> str:
        return f"T {self.sign} {self.other.name}" if self.sign in ("==", "!=") else f"sizeof(T) {self.sign} {self.other.bytes}"

    def value(self, state: State) -> Any:
        if self.sign in ("==", "!="):
            return (state.binding is self.other) == (self.sign == "==")
        return COMPARISONS[self.sign](state.binding.bytes, self.other.bytes)


class Conditionals(Feature):
    runs_at_compile_time = True

    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker
        self.number, self.flag, self.word = maker.number(T), maker.chance(50), maker.pick(["up", "down"])
        maker.program.definitions += [f"NUMBER={self.number}", f"FLAG={str(self.flag).lower()}", f"WORD={self.word}"]

    def test(self, holds: bool) -> Test:
        maker = self.maker
        name, cpu = maker.pick(["c64", "nes", "virtual", "qemu68k", "board"]), maker.pick(["6502", "65C02", "68000", "vm"])
        facts: list[tuple[str, Callable[[Machine], bool]]] = [
            (f'target.name == "{name}"', lambda machine: machine.name.removesuffix("-cartridge") == name),
            (f'target.cpu != "{cpu}"', lambda machine: machine.cpu_name != cpu),
            ("target.rom", lambda machine: machine.is_rom),
            ('setting("NUMBER", 0) > 20', lambda _: self.number > 20), ('setting("FLAG", true)', lambda _: self.flag),
            ('setting("WORD", "none") == "up"', lambda _: self.word == "up"), ('setting("UNSET", false)', lambda _: False)]
        (left, is_left), (right, is_right) = maker.random.sample(facts, 2)
        is_alone = maker.chance(60)

        def test(machine: Machine) -> str:
            text, truth = (left, is_left(machine)) if is_alone else (f"{left} or {right}", is_left(machine) or is_right(machine))
            return text if truth == holds else f"not ({text})"

        return test

    def guard_declarations(self) -> None:
        """Call it when the program is complete."""
        def guard(holds: bool) -> Callable[[Machine, list[str]], list[str]]:
            test = self.test(holds)
            return lambda machine, lines: chosen(test, holds, machine, lines, "Nowhere nothing")

        program = self.maker.program
        program.guards = {each: guard(self.maker.chance(50)) for each in program.parts() if self.maker.chance(15)}

    def constant(self, type: Type) -> Literal | None:
        default = self.maker.number(type)
        if self.maker.chance(50):
            return Spelled(type, [], self.number, f'setting("NUMBER", {default})', "setting that is given")
        return Spelled(type, [], default, f'setting("UNSET{default & 0xffffffff}", {default})', "setting's default")

    def statement(self) -> Statement | None:
        maker, holds = self.maker, self.maker.chance(50)
        if not maker.may_nest:
            return None

        condition: Expression | None = None
        if maker.sub.is_generic and maker.chance(70):
            condition = TypeTest(BOOL, [], maker.pick(maker.common_types), maker.pick(["==", "!=", "<", ">="]))
        elif maker.scope.constants and maker.chance(70):
            condition = constant = maker.scope.constants[maker.pick([-1, 0])]
            if constant.type is not BOOL:
                condition = Binary(BOOL, [constant, maker.literal(constant.type)], maker.pick([*COMPARISONS]))

        arms = []
        for _ in range(2 if condition else 1):
            with maker.knowing():
                arms.append(maker.block(maker.chance(30), 2))
        return StaticIf([condition], arms) if condition else ForTarget([], arms, self.test(holds), holds)
