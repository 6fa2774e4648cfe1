"""Interrupt handlers, which fire at cycles that the program cannot know.

A handler takes turns at a *job*: a sub that calls the same pure subs and library routines as the main program, and has
globals of its own. It compares each result with a table that the model has filled in, and notes a difference in
`spoiled`, which the main program prints. Values that pass through a ring are checked in the same way. So the output
does not depend on when the interrupts come.
"""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..expression_maker import SHORTEST_ARRAY, Counter, reference
from ..expressions import Expression, Literal, Pointee
from ..feature import Scope
from ..machines import Machine
from ..statements import Assign, For, Statement, run_all
from ..sub_maker import SubMaker
from ..subs import Sub
from ..values import LONG, TEXT, UBYTE, UWORD, Invalid, State, Variable
from .assembly import InlineAssembly
from .installations import PLURAL_KINDS, SINGLE_KINDS, Handler, Installation, Ring, virt_entry

MAIN_STACK = 60  # bytes of the 6502's, for recursion that interrupts may come on top of


@dataclass(eq=False)
class Interrupted(Statement):
    """Runs its body under interrupts, and then waits until the handlers have run. It stands at the top of `start`.

    A machine with one line leaves out the second installation.
    """

    installations: list[Installation]

    def lines(self, machine: Machine) -> list[str]:
        interrupts = machine.interrupts
        active = self.installations[:len(interrupts.lines)]
        return [*interrupts.prepare, *(f"{each.name}()" for each in active), *interrupts.enable,
                *(line for statement in self.bodies[0] for line in statement.lines(machine)),
                *(line for each in active for line in each.wait()), *(interrupts.remove if active else ())]

    def run(self, state: State) -> None:
        for installation in self.installations:
            if not installation.handlers:
                raise Invalid
            for handler in installation.handlers:
                handler.work_out(state)
            state.features.add(f"handler installed {installation.kind}")
            state.features.update("ring" for _ in installation.rings)
            state.features.update("word or long that a handler writes" for _ in installation.beats)
        if len(self.installations) > 1:
            state.features.add("nested interrupts")

        before, stack = state.steps, state.stack_left
        state.stack_left = MAIN_STACK
        run_all(self.bodies[0], state)
        state.interrupted_steps += state.steps - before
        state.stack_left = stack

    def optional_parts(self) -> list[list[Any]]:
        parts: list[list[Any]] = [self.installations]
        for each in self.installations:
            parts += [each.handlers, each.rings, each.beats]
        return parts


class Interrupts:
    """Call `declare` while the maker is pure, and `stretch` from within `start`."""

    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker
        self.spoiled = Variable("spoiled", UBYTE, "ubyte spoiled", is_global=True)
        self.pure_subs: list[Sub] = []
        self.planned: list[Interrupted] = []

    def declare(self) -> None:
        maker = self.maker
        maker.program.globals.append(self.spoiled)
        maker.program.helpers |= {"set_level4": lambda _: virt_entry(4), "set_level6": lambda _: virt_entry(6)}
        for _ in range(maker.random.randint(1, 2)):
            made = maker.recursive_subs() if maker.may_recurse and maker.chance(20) else [self.pure_sub()]
            maker.add(*made)
            self.pure_subs += made

        for _ in range(maker.pick([1, 1, 2])):
            stretch = Interrupted([], [[]], [])
            stretch.installations = [self.installation(stretch) for _ in range(maker.pick([1, 2]))]
            self.planned.append(stretch)

    def pure_sub(self) -> Sub:
        maker = self.maker
        if maker.chance(40):
            self.declare_adder()
        maker.open_sub(is_generic=maker.chance(25))
        maker.sub.body += filter(None, (feature.statement() for feature in maker.features if maker.chance(70)))
        if maker.callable:
            maker.sub.body += maker.use(maker.callable[-1])
        return maker.finish(2)

    def declare_adder(self) -> None:
        """A sub that the next one calls with the address of a local."""
        maker = self.maker
        type = maker.pick(maker.common_types)
        maker.begin(Sub(maker.fresh("f"), [], [type]), type)
        called = maker.fresh("cell")
        cell = Variable(called, type, f"^^{type.name} {called}")
        maker.admit(cell)
        maker.sub.body.append(Assign([Pointee(type, [reference(cell)]), maker.expression(type, 1)], [], "+"))
        maker.sub.results = [maker.expression(type, 1)]
        maker.add(maker.sub)

    def installation(self, stretch: Interrupted) -> Installation:
        maker = self.maker
        kind = maker.pick(SINGLE_KINDS + PLURAL_KINDS)
        count = 1 if kind in SINGLE_KINDS else maker.pick([2, 2, 3, 5])
        ring = Ring(maker.fresh("queue"), maker.pick(maker.integers), maker.pick([1, 2, 3, 5, 8]), maker.chance(50))
        made = Installation(maker.fresh("install"), kind, [self.handler(count) for _ in range(count)], [ring] * maker.chance(30),
                            beats=[maker.pick([UWORD, LONG])] * maker.chance(30),
                            saves_scratch=any(isinstance(each, InlineAssembly) for each in maker.features))

        def lines(machine: Machine) -> list[str]:
            return made.declarations(machine, machine.interrupts.lines[stretch.installations.index(made)])

        maker.program.helpers[made.name] = lines
        return made

    def handler(self, siblings: int) -> Handler:
        """One of many has a smaller job, to keep the program small."""
        maker = self.maker
        constants, first_global = maker.shared, len(maker.program.globals)
        maker.shared = constants.copy()
        has_variables = siblings < 3 and maker.chance(60)
        if has_variables:
            self.declare_own_variables(maker.shared)

        job = Sub(maker.fresh("job"), [], [UWORD])
        maker.begin(job, UBYTE)
        job.body += maker.use(maker.pick(self.pure_subs))
        if siblings < 3:
            job.body += maker.block(1, 2)
            job.body += filter(None, [maker.from_feature(100, lambda feature: feature.statement())])
        job.body += [each for feature in maker.features for each in feature.report()]
        job.results = [maker.result(UWORD)]

        maker.program.subs.append(job)
        maker.shared = constants
        return Handler(job, maker.program.globals[first_global:])

    def declare_own_variables(self, scope: Scope) -> None:
        maker = self.maker
        for type in maker.random.choices(maker.common_types, k=2):
            value = maker.number(type)
            scope.numbers.append(maker.add_global("own", type, f"{type.name} NAME = {value}", value))
        if maker.chance(40):
            type = maker.pick(maker.common_types)
            values = [maker.number(type) for _ in range(SHORTEST_ARRAY)]
            scope.arrays.append(maker.add_global("own", type, f"{type.name}[] NAME = {values}", values, SHORTEST_ARRAY))
        if strings := maker.owner(TEXT):
            strings.declare_variables()

    def stretch(self, body: list[Statement]) -> list[Statement]:
        """Puts the statements under the next planned interrupts, with a loop that stays in the subs that handlers call."""
        if not self.planned:
            return body

        maker, stretch = self.maker, self.planned.pop()
        counter = Counter(maker.local("i", UBYTE), 0, maker.random.randint(3, 9))
        maker.counters, maker.loop_depth = [counter], 1
        calls = [statement for sub in self.pure_subs for statement in maker.use(sub)]
        maker.counters, maker.loop_depth = [], 0

        ends: list[Expression] = [Literal(UBYTE, [], counter.least), Literal(UBYTE, [], counter.most)]
        stretch.bodies = [[For(ends, [calls], counter.variable, 1), *body]]
        return [stretch]
