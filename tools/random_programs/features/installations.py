"""The text around interrupt handlers: how each checks itself, and the many ways in which it comes to run."""
from __future__ import annotations

import copy
from dataclasses import dataclass, field

from ..machines import Cpu, Line, Machine
from ..statements import indented
from ..subs import Sub
from ..values import T, TEXT, State, Type, Variable
from .assembly import SCRATCH_BYTES, asm_block
from .strings import decoded

TURNS = 4
RING_VALUES = 40  # that the main program puts or gets
RING_STRIDE = 101
BEAT_READS = 250
HANDLER_STACK = 45  # bytes of the 6502's, for recursion in each of two handlers that may lie on top of the main program
# How a handler comes to run. With the first kinds an installation has one handler, with the others several.
SINGLE_KINDS = ["directly", "through a pointer", "from a struct", "at a label", "behind assembly", "in the vector",
                "in the vector by assembly"]
PLURAL_KINDS = ["from a table", "by a dispatcher's table", "by a dispatcher's list", "by the handler before"]


def braces(head: str, body: list[str]) -> list[str]:
    return [head + " {", *indented(body), "}"]


def saving_registers(code: list[str]) -> list[str]:
    """An entry for a vector of the 68000."""
    return ["movem.l  d0-d7/a0-a6,-(sp)", *code, "movem.l  (sp)+,d0-d7/a0-a6", "rte"]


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
    beats: list[Type]  # one at most: of a variable whose bits the handlers all flip, and that must not be read by halves
    saves_scratch: bool  # the program's own assembly uses the scratch bytes, so an entry of its own must save them

    def vector_entry(self, cpu: Cpu) -> list[str]:
        """The code that a vector points to. A KERNAL has saved the 6502's registers."""
        call = f"jsr  p8s_{self.handlers[-1].name}"
        if cpu is Cpu.M68000:
            return saving_registers([call])

        scratch = SCRATCH_BYTES * self.saves_scratch
        save = [line for each in scratch for line in (f"lda  {each}", "pha")]
        restore = [line for each in reversed(scratch) for line in ("pla", f"sta  {each}")]
        return ["cld", *save, call, *restore, "pla", "tay", "pla", "tax", "pla", "rti"]

    def vector_store(self, cpu: Cpu, vector: int) -> list[str]:
        entry = f"{self.name}_entry"
        if self.kind == "in the vector":
            store = [f"{'pokel' if cpu is Cpu.M68000 else 'pokew'}(${vector:x}, &{entry})"]
        elif cpu is Cpu.M68000:
            store = asm_block([f"move.l  #p8s_{entry},${vector:x}"])
        else:
            store = asm_block([f"lda  #<p8s_{entry}", f"sta  ${vector:x}", f"lda  #>p8s_{entry}", f"sta  ${vector + 1:x}"])
        return ["sys.irqsafe_set_irqd()", *store, "sys.irqsafe_clear_irqd()"]

    def route(self, machine: Machine, line: Line) -> tuple[list[str], list[str]]:
        """What its kind declares, and what the main program does. With no vector in RAM the library installs a handler."""
        name, last, installer = self.name, self.handlers[-1].name, line.installer
        if self.kind.startswith("in the vector") and line.vector:
            return (braces(f"asmsub {name}_entry()", asm_block(self.vector_entry(machine.cpu))),
                    self.vector_store(machine.cpu, line.vector))

        names = [each.name for each in self.handlers]
        table = f"pointer[] {name}_table = [{', '.join('&' + each for each in names)}]"
        advance = [f"{name}_next++", f"if {name}_next == {len(names)}", f"    {name}_next = 0", "return true"]

        def dispatcher(call: str) -> list[str]:
            return [f"ubyte {name}_next", *braces(f"sub {name}_entry() -> bool", [call, *advance])]

        entry = [installer.format(f"&{name}_entry")]
        kinds: dict[str, tuple[list[str], list[str]]] = {
            "directly": ([], [installer.format(f"&{last}")]),
            "through a pointer": ([f"pointer {name}_hook", *braces(f"sub {name}_arm()", [installer.format(f"{name}_hook")])],
                                  [f"{name}_hook = &{last}", f"{name}_arm()"]),
            "from a struct": ([*braces(f"struct {name}_Task", ["ubyte state", "pointer routine"]),
                               f"^^{name}_Task {name}_task = [1, &{last}]"], [installer.format(f"{name}_task.routine")]),
            "at a label": ([], [*entry, "return", f"{name}_entry:", f"void {last}()"]),
            "behind assembly": (braces(f"asmsub {name}_entry()", asm_block([f"jmp  p8s_{last}"])), entry),
            "from a table": ([table, f"ubyte @shared {name}_pick = {len(names) - 1}"], [installer.format(f"{name}_table[{name}_pick]")]),
            "by a dispatcher's table": ([table, *dispatcher(f"void call({name}_table[{name}_next])")], entry),
            "by a dispatcher's list": (dispatcher(f"on {name}_next call ({', '.join(names)})"), entry),
            "by the handler before": ([], [installer.format(f"&{names[0]}")]),
        }
        return kinds.get(self.kind, kinds["directly"])

    def declarations(self, machine: Machine, line: Line) -> list[str]:
        text = [each for ring in self.rings for each in ring.declarations()]
        text += [f"{type.name} {self.name}_beat" for type in self.beats]
        for handler, following in zip(self.handlers, self.handlers[1:] + self.handlers):
            extra = [each for ring in self.rings for each in ring.in_handler()]
            extra += [f"{self.name}_beat = ~{self.name}_beat" for _ in self.beats]
            if self.kind == "by the handler before":
                extra.append(line.installer.format(f"&{following.name}"))
            text += handler.lines(extra)

        declared, steps = self.route(machine, line)
        prepare = [each for ring in self.rings for each in ring.prepare()]
        return [*text, *declared, *braces(f"sub {self.name}()", prepare + steps)]

    def wait(self) -> list[str]:
        seen = f"{self.name}_seen"
        watch = [line for type in self.beats for line in braces(f"repeat {BEAT_READS}", [
            f"{type.name} {seen} = {self.name}_beat", f"if {seen} != 0 and {seen} != {type.wrap(-1)}", "    spoiled = 3"])]
        return [*(line for ring in self.rings for line in ring.in_main()), *watch,
                *braces(f"while not {self.handlers[-1].job.name}_ran", [])]


def virt_entry(level: int) -> list[str]:
    """What the other machines have in their libraries, for a level of qemu68k's 68000."""
    entry = saving_registers([f"move.l  p8v_level{level}_handler,a0", "jsr  (a0)"])
    install = ["sys.irqsafe_set_irqd()", f"level{level}_handler = handler", f"pokel({4 * (24 + level)}, &level{level}_entry)",
               "sys.irqsafe_clear_irqd()"]
    return [f"pointer level{level}_handler", *braces(f"asmsub level{level}_entry()", asm_block(entry)),
            *braces(f"sub set_level{level}(pointer handler)", install)]
