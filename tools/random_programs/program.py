"""A whole program: its text for each machine, and what it prints on all of them."""
from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from .machines import Machine
from .statements import indented
from .subs import Sub, words
from .values import T, State, Variable, copied

Lines = Callable[[Machine], list[str]]


def fixed(lines: list[str]) -> Lines:
    """The same on every machine."""
    return lambda _: lines


HELPERS: dict[str, Lines] = {
    "mix": fixed(["sub mix(uword value) {", "    check = check * 3 + value", "}"]),
    "show": fixed(["sub show(long value) {", "    txt.print_l(value)", "    txt.nl()", "}"]),
}
# The module to import, for each word that needs one.
MODULES = {"txt": "textio", "float": "floats", "floats": "floats", "strings": "strings", "conv": "conv", "bcd": "bcd",
           "math": "math", "algo": "algo", "ring": "collections", "collections": "collections", "fmt": "fmt", "fixed": "fixed"}
FLOAT_LITERAL = re.compile(r"\d\.\d")


@dataclass
class Outcome:
    output: str
    features: set[str]
    interrupted_steps: int
    handler_steps: int
    definitions: list[str]


@dataclass(eq=False)
class Program:
    types: dict[str, list[str]]
    has_floats: bool = False  # without them, a fraction is a literal of another type
    directives: list[str] = field(default_factory=lambda: ["%option no_sysinit"])
    definitions: list[str] = field(default_factory=list)  # for -D
    globals: list[Variable] = field(default_factory=list)
    helpers: dict[str, Lines] = field(default_factory=HELPERS.copy)  # declarations in `main` that have no model
    subs: list[Sub] = field(default_factory=list)  # `start` is the last
    addresses: dict[str, Callable[[Machine], int | None]] = field(default_factory=dict)  # of the other blocks
    calculations: list[Callable[[State], None]] = field(default_factory=list)  # what the compiler runs, in order
    guards: dict[str, Callable[[Machine, list[str]], list[str]]] = field(default_factory=dict)  # put a declaration in a %if

    def run(self) -> Outcome:
        state = State({each.name: copied(each.initial) for each in self.globals})
        for calculation in self.calculations:
            calculation(state)
        self.subs[-1].call(state, [], T)
        output = "".join(line + "\n" for line in state.output)
        return Outcome(output, state.features, state.interrupted_steps, state.handler_steps, self.definitions)

    def source(self, machine: Machine) -> str:
        """Leaves out the declarations that nothing names."""
        parts = self.parts()
        texts: dict[str, list[str]] = {}
        used, pending = {"start"}, ["start"]
        while pending:
            name = pending.pop()
            texts[name] = parts[name][1](machine)
            if name in self.guards:
                texts[name] = self.guards[name](machine, texts[name])
            named = words(texts[name]) - used
            used |= named
            pending += named & parts.keys()

        blocks = {name: block for name, (block, _) in parts.items() if name in texts}
        lines: list[str] = []
        for block in dict.fromkeys(["main", *blocks.values()]):
            address = self.addresses[block](machine) if block != "main" else None
            body = "\n".join(indented(line for name in blocks if blocks[name] == block for line in texts[name]))
            lines += [f"{block} ${address:x} {{" if address else f"{block} {{", qualified(body, block, blocks), "}"]

        if any(map(FLOAT_LITERAL.search, lines)):
            used.add("float")
        if not self.has_floats:
            used.discard("float")
        imports = dict.fromkeys(f"%import {module}" for word, module in MODULES.items() if word in used)
        return "\n".join([*imports, *self.directives, *lines, ""])

    def parts(self) -> dict[str, tuple[str, Lines]]:
        """Each declaration's block and text, in the order of the source."""
        return {**{name: ("main", fixed(lines)) for name, lines in self.types.items()},
                **{each.name: (each.block, fixed(each.declaration.splitlines())) for each in self.globals},
                **{name: ("main", lines) for name, lines in self.helpers.items()},
                **{each.name: (each.block, each.lines) for each in self.subs}}


def qualified(text: str, block: str, blocks: dict[str, str]) -> str:
    """Puts its block before each name that belongs to another one, in assembly too. `$f102` is no name."""
    def qualify(match: re.Match[str]) -> str:
        return f"{'p8b_' if match[1] else ''}{blocks[match[2]]}.{match[0]}"

    foreign = [name for name in blocks if blocks[name] != block]
    return re.sub(rf"(?<!\$)\b(p8[sv]_)?({'|'.join(foreign)})\b", qualify, text) if foreign else text
