"""Statements: each has source lines and an effect."""
from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from .expressions import ARITHMETIC, Expression, locate
from .machines import Machine
from .values import ULONG, UWORD, Invalid, State, Struct, Variable, copied, store


@dataclass
class Leave(Exception):
    word: str
    results: list[int]


@dataclass(eq=False)
class Statement:
    operands: list[Expression]
    bodies: list[list[Statement]]

    def lines(self, machine: Machine) -> list[str]:
        raise NotImplementedError

    def run(self, state: State) -> None:
        raise NotImplementedError

    def texts(self) -> list[str]:
        return [each.text() for each in self.operands]

    def optional_parts(self) -> list[list[Any]]:
        """Lists other than its bodies that shrinking may shorten."""
        return []


def run_all(body: list[Statement], state: State) -> None:
    state.step()
    for statement in body:
        state.step()
        statement.run(state)


def indented(lines: Iterable[str]) -> list[str]:
    return ["    " + line for line in lines]


def braced(machine: Machine, head: str, body: list[Statement], tail: str = "") -> list[str]:
    return [head + " {", *indented(line for statement in body for line in statement.lines(machine)), "}" + tail]


def put(target: Expression, container: Any, key: Any, value: Any) -> None:
    """A pointer to a struct has the same dictionary for its value as the struct itself."""
    if isinstance(target.type, Struct) and target.is_movable:
        store(container, key, value)
    else:
        container[key] = value


@dataclass(eq=False)
class Assign(Statement):
    sign: str = ""

    def lines(self, machine: Machine) -> list[str]:
        target, value = self.texts()
        if value == "1" and self.sign in ("+", "-"):
            return [target + self.sign * 2]
        return [f"{target} {self.sign}= {value}"]

    def run(self, state: State) -> None:
        container, key = locate(self.operands[0], state)
        old, new = container[key], self.operands[1].value(state)
        if self.sign and old is None:
            raise Invalid
        put(self.operands[0], container, key,
            state.resolve(self.operands[0].type).wrap(ARITHMETIC[self.sign](old, new)) if self.sign else new)


@dataclass(eq=False)
class Effect(Statement):
    """A feature's statement: a pattern for the text, and a function that changes what the operands refer to."""

    pattern: str
    function: Callable[..., object]
    feature: str

    def lines(self, machine: Machine) -> list[str]:
        return [self.pattern.format(*self.texts())]

    def run(self, state: State) -> None:
        state.features.add(self.feature)
        state.step(8)
        self.function(*[each.value(state) for each in self.operands])


class Defer(Statement):
    """Stands only at the top level of a sub, where it is reached once at most."""

    def lines(self, machine: Machine) -> list[str]:
        return braced(machine, "defer", self.bodies[0])

    def run(self, state: State) -> None:
        state.deferred[:0] = self.bodies[0]


class Mix(Statement):
    """Folds a uword into the checksum."""

    def lines(self, machine: Machine) -> list[str]:
        return [f"mix({self.texts()[0]})"]

    def run(self, state: State) -> None:
        value = self.operands[0].value(state)
        state.globals["check"] = UWORD.wrap(state.globals["check"] * 3 + value)


class Print(Statement):
    def lines(self, machine: Machine) -> list[str]:
        return [f"{'fmt.line' if self.operands[0].type is ULONG else 'show'}({self.texts()[0]})"]

    def run(self, state: State) -> None:
        if self.operands[0].type is ULONG:
            state.features.add("ulong")
        state.output.append(str(self.operands[0].value(state)))


class Sequence(Statement):
    def lines(self, machine: Machine) -> list[str]:
        return [line for statement in self.bodies[0] for line in statement.lines(machine)]

    def run(self, state: State) -> None:
        run_all(self.bodies[0], state)


@dataclass(eq=False)
class Declare(Sequence):
    """A local with an initializer, and the statements that name it."""

    variable: Variable
    spelling: str

    def lines(self, machine: Machine) -> list[str]:
        return [f"{self.spelling} {self.variable.name} = {self.texts()[0]}", *super().lines(machine)]

    def run(self, state: State) -> None:
        state.features.add("local ref" if self.variable.is_ref else "local with an initializer")
        state.locals[self.variable.name] = self.operands[0].value(state)
        super().run(state)


class If(Statement):
    def lines(self, machine: Machine) -> list[str]:
        first = braced(machine, f"if {self.texts()[0]}", self.bodies[0])
        return first[:-1] + braced(machine, "} else", self.bodies[1]) if self.bodies[1] else first

    def run(self, state: State) -> None:
        run_all(self.bodies[0 if self.operands[0].value(state) else 1], state)


@dataclass(eq=False)
class When(Statement):
    choices: list[list[int]]  # the last body is the else
    spell: Callable[[int], str] = str

    def lines(self, machine: Machine) -> list[str]:
        heads = [", ".join(map(self.spell, each)) for each in self.choices] + ["else"]
        arms = [line for head, body in zip(heads, self.bodies) for line in braced(machine, head + " ->", body)]
        return [f"when {self.texts()[0]} {{", *indented(arms), "}"]

    def run(self, state: State) -> None:
        value = self.operands[0].value(state)
        run_all(next((body for each, body in zip(self.choices, self.bodies) if value in each), self.bodies[-1]), state)


@dataclass(eq=False)
class Exit(Statement):
    """A break, continue or return, if the first operand holds. The others are results."""

    word: str

    def lines(self, machine: Machine) -> list[str]:
        condition, *results = self.texts()
        return [f"if {condition} {{", f"    {self.word} {', '.join(results)}".rstrip(), "}"]

    def run(self, state: State) -> None:
        if self.operands[0].value(state):
            raise Leave(self.word, [each.value(state) for each in self.operands[1:]])


@dataclass(eq=False)
class Loop(Statement):
    counter: Variable

    def trips(self, state: State) -> Iterable[int]:
        """The counter's value on each trip."""
        raise NotImplementedError

    def run(self, state: State) -> None:
        for value in self.trips(state):
            state.locals[self.counter.name] = value
            try:
                run_all(self.bodies[0], state)
            except Leave as leave:
                if leave.word == "return":
                    raise
                if leave.word == "break":
                    break


@dataclass(eq=False)
class For(Loop):
    step: int

    def lines(self, machine: Machine) -> list[str]:
        first, last = self.texts()
        step = "" if abs(self.step) == 1 else f" step {self.step}"
        direction = "to" if self.step > 0 else "downto"
        return braced(machine, f"for {self.counter.name} in {first} {direction} {last}{step}", self.bodies[0])

    def trips(self, state: State) -> Iterable[int]:
        first, last = (each.value(state) for each in self.operands)
        return range(first, last + (1 if self.step > 0 else -1), self.step)


@dataclass(eq=False)
class ForEach(Loop):
    spelling: str = ""  # what stands before a variable that the loop declares

    def lines(self, machine: Machine) -> list[str]:
        return braced(machine, f"for {self.spelling}{self.counter.name} in {self.texts()[0]}", self.bodies[0])

    def trips(self, state: State) -> Iterable[Any]:
        elements = self.operands[0].whole(state)
        for at in range(len(elements)):
            if self.counter.is_ref or isinstance(self.counter.type, Struct):
                state.features.add("loop with a ref" if self.counter.is_ref else "loop over copies of structs")
            yield (elements, at) if self.counter.is_ref else copied(elements[at])


class Repeat(Loop):
    def lines(self, machine: Machine) -> list[str]:
        return braced(machine, f"repeat {self.texts()[0]}", self.bodies[0])

    def trips(self, state: State) -> Iterable[int]:
        return range(self.operands[0].value(state))


@dataclass(eq=False)
class While(Loop):
    """Goes on while its condition holds, but at most `limit` times."""

    limit: int
    tests_last: bool

    def lines(self, machine: Machine) -> list[str]:
        name = self.counter.name
        test = f"{name} < {self.limit} and {self.texts()[0]}"
        loop = (braced(machine, "do", self.bodies[0], f" until not ({test})") if self.tests_last
                else braced(machine, f"while {test}", self.bodies[0]))
        return [f"{name} = 0", loop[0], f"    {name}++", *loop[1:]]

    def trips(self, state: State) -> Iterable[int]:
        for trip in range(self.limit):
            if not (self.tests_last and trip == 0) and not self.operands[0].value(state):
                return
            yield trip + 1
