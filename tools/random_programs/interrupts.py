"""Interrupt handlers, which fire at cycles that the program cannot know.

A handler takes turns at a *job*: a sub that calls the same pure subs and library routines as the main program, and has
globals of its own. It compares each result with a table that the model has filled in, and notes a difference in
`spoiled`, which the main program prints. Values that pass through a ring are checked in the same way. So the output
does not depend on when the interrupts come.
"""
from __future__ import annotations

import copy
from dataclasses import dataclass, field
from typing import Any

from .assembly import asm_block
from .expression_maker import COMMON_TYPES, SHORTEST_ARRAY, Counter, Scope, reference
from .expressions import Expression, Literal, Pointee
from .machines import Machine
from .statements import Assign, For, Statement, indented, run_all
from .strings import decoded
from .sub_maker import SubMaker
from .subs import Sub
from .values import INTEGERS, T, TEXT, UBYTE, UWORD, Invalid, State, Type, Variable

TURNS = 4
RING_VALUES = 40  # that the main program puts or gets
RING_STRIDE = 101
# Of the 6502's stack, for recursion in the main program and in each of two handlers that may lie on top of it.
MAIN_STACK, HANDLER_STACK = 60, 45
# How a handler comes to run. With the first kinds an installation has one handler, with the others several.
SINGLE_KINDS = ["directly", "directly", "through a pointer", "at a label", "by assembly"]
PLURAL_KINDS = ["from a table", "by a dispatcher's table", "by a dispatcher's list", "by the handler before"]


def braces(head: str, body: list[str]) -> list[str]:
    return [head + " {", *indented(body), "}"]


@dataclass(eq=False)
class Handler:
    job: Sub
    variables: list[Variable]  # the job's globals, which go back to their first values at turn 0
    answers: list[int] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"on_{self.job.name}"

    def work_out(self, outer: State) -> None:
        state = State({**outer.globals, **copy.deepcopy({each.name: each.initial for each in self.variables})},
                      stack_left=HANDLER_STACK)
        self.answers = [self.job.call(state, [turn], T)[0] for turn in range(TURNS)]
        outer.features |= {f"handler: {each}" for each in state.features}
        outer.handler_steps = max(outer.handler_steps, state.steps // TURNS)

    def reset(self) -> list[str]:
        lines = []
        for each in self.variables:
            if each.type is TEXT:
                lines.append(f'void strings.copy("{decoded(each.initial)}", {each.name})')
            elif each.length:
                lines += [f"{each.name}[{at}] = {value}" for at, value in enumerate(each.initial)]
            else:
                lines.append(f"{each.name} = {each.initial}")
        return lines

    def lines(self, extra: list[str]) -> list[str]:
        job = self.job.name
        body = [*(braces(f"if {job}_turn == 0", self.reset()) if self.variables else []),
                f"if {job}({job}_turn) != {job}_answers[{job}_turn]", "    spoiled = 1",
                f"{job}_turn = ({job}_turn + 1) & {TURNS - 1}", f"{job}_ran = true", *extra,
                f"return {job}_turn == 1"]  # whether the KERNAL's handler runs too
        return [f"uword[] {job}_answers = {self.answers}", f"ubyte {job}_turn", f"bool {job}_ran",
                *braces(f"sub {self.name}() -> bool", body)]


@dataclass
class Ring:
    """Carries the multiples of RING_STRIDE, in order, between the main program and one line's handlers."""

    name: str
    type: Type
    capacity: int
    handler_writes: bool

    def declarations(self) -> list[str]:
        name, type = self.name, self.type.name
        tag = " @nosplit" if self.type.bits == 16 else ""
        put = [f"if not ring.put({name}, {name}_sent)", "    return false", f"{name}_sent += {RING_STRIDE}", "return true"]
        get = [f"var value, found = ring.get({name})", "if not found", "    return false", f"if value != {name}_due",
               "    spoiled = 2", f"{name}_due += {RING_STRIDE}", "return true"]
        return [f"{type}[{self.capacity}]{tag} {name}_room", f"^^ring.Ring<{type}> {name} = []", f"{type} {name}_sent, {name}_due",
                *braces(f"sub {name}_put() -> bool", put), *braces(f"sub {name}_get() -> bool", get)]

    def prepare(self) -> list[str]:
        return [f"ring.init({self.name}, {self.name}_room, {self.capacity})"]

    def in_handler(self) -> list[str]:
        return braces("repeat 3", [f"void {self.name}_{'put' if self.handler_writes else 'get'}()"])

    def in_main(self) -> list[str]:
        return braces(f"repeat {RING_VALUES}", braces(f"while not {self.name}_{'get' if self.handler_writes else 'put'}()", []))


@dataclass(eq=False)
class Installation:
    """The handlers of one line, and how they are reached."""

    name: str
    kind: str
    handlers: list[Handler]
    rings: list[Ring]  # one at most

    def declarations(self, installer: str) -> list[str]:
        """`installer` is the pattern that installs an address on this line."""
        name, last = self.name, self.handlers[-1].name
        names = [each.name for each in self.handlers]
        table = f"pointer[] {name}_table = [{', '.join('&' + each for each in names)}]"
        advance = [f"{name}_next++", f"if {name}_next == {len(names)}", f"    {name}_next = 0", "return true"]

        def dispatcher(call: str) -> list[str]:
            return [f"ubyte {name}_next", *braces(f"sub {name}_entry() -> bool", [call, *advance])]

        # For each kind: what it declares, and what the main program does.
        entry = [installer.format(f"&{name}_entry")]
        kinds: dict[str, tuple[list[str], list[str]]] = {
            "directly": ([], [installer.format(f"&{last}")]),
            "through a pointer": ([f"pointer {name}_hook", *braces(f"sub {name}_arm()", [installer.format(f"{name}_hook")])],
                                  [f"{name}_hook = &{last}", f"{name}_arm()"]),
            "at a label": ([], [*entry, "return", f"{name}_entry:", f"void {last}()"]),
            "by assembly": (braces(f"asmsub {name}_entry()", asm_block([f"jmp  p8s_{last}"])), entry),
            "from a table": ([table, f"ubyte @shared {name}_pick = {len(names) - 1}"], [installer.format(f"{name}_table[{name}_pick]")]),
            "by a dispatcher's table": ([table, *dispatcher(f"void call({name}_table[{name}_next])")], entry),
            "by a dispatcher's list": (dispatcher(f"on {name}_next call ({', '.join(names)})"), entry),
            "by the handler before": ([], [installer.format(f"&{names[0]}")]),
        }
        declared, steps = kinds[self.kind]

        lines = [line for ring in self.rings for line in ring.declarations()]
        for handler, following in zip(self.handlers, names[1:] + names):
            extra = [line for ring in self.rings for line in ring.in_handler()]
            lines += handler.lines(extra + [installer.format(f"&{following}")] * (self.kind == "by the handler before"))
        prepare = [line for ring in self.rings for line in ring.prepare()]
        return [*lines, *declared, *braces(f"sub {name}()", prepare + steps)]

    def wait(self) -> list[str]:
        return [*(line for ring in self.rings for line in ring.in_main()),
                *braces(f"while not {self.handlers[-1].job.name}_ran", [])]


@dataclass(eq=False)
class Interrupted(Statement):
    """Runs its body under interrupts, and then waits until the handlers have run. It stands at the top of `start`.

    A machine with one line leaves out the second installation.
    """

    installations: list[Installation]

    def lines(self, machine: Machine) -> list[str]:
        interrupts = machine.interrupts
        active = self.installations[:len(interrupts.installers())]
        return [*(f"{each.name}()" for each in active), *interrupts.enable,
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
        if len(self.installations) > 1:
            state.features.add("nested interrupts")

        before, stack = state.steps, state.stack_left
        state.stack_left = MAIN_STACK
        run_all(self.bodies[0], state)
        state.interrupted_steps += state.steps - before
        state.stack_left = stack

    def optional_parts(self) -> list[list[Any]]:
        return [self.installations, *(each.handlers for each in self.installations), *(each.rings for each in self.installations)]


def virt_entry(level: int) -> list[str]:
    """What the other machines have in their libraries, for a level of qemu68k's 68000."""
    entry = ["movem.l  d0-d7/a0-a6,-(sp)", f"move.l  p8v_level{level}_handler,a0", "jsr  (a0)",
             "movem.l  (sp)+,d0-d7/a0-a6", "rte"]
    install = ["sys.irqsafe_set_irqd()", f"level{level}_handler = handler", f"pokel({4 * (24 + level)}, &level{level}_entry)",
               "sys.irqsafe_clear_irqd()"]
    return [f"pointer level{level}_handler", *braces(f"asmsub level{level}_entry()", asm_block(entry)),
            *braces(f"sub set_level{level}(pointer handler)", install)]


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
        type = maker.pick(COMMON_TYPES)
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
        ring = Ring(maker.fresh("queue"), maker.pick(INTEGERS), maker.pick([1, 2, 3, 5, 8]), maker.chance(50))
        made = Installation(maker.fresh("install"), kind, [self.handler(count) for _ in range(count)], [ring] * maker.chance(30))

        def lines(machine: Machine) -> list[str]:
            return made.declarations(machine.interrupts.installers()[stretch.installations.index(made)])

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
        for type in maker.random.choices(COMMON_TYPES, k=2):
            value = maker.number(type)
            scope.numbers.append(maker.add_global("own", type, f"{type.name} NAME = {value}", value))
        if maker.chance(40):
            type = maker.pick(COMMON_TYPES)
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
