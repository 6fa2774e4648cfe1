"""Statements, subs and the program: each has source lines and an effect."""
from __future__ import annotations

import copy
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .expressions import ARITHMETIC, Expression, Place
from .values import T, UWORD, State, Type, Variable


@dataclass
class Leave(Exception):
    word: str
    results: list[int]


@dataclass(eq=False)
class Statement:
    operands: list[Expression]
    bodies: list[list[Statement]]

    def lines(self) -> list[str]:
        raise NotImplementedError

    def run(self, state: State) -> None:
        raise NotImplementedError

    def texts(self) -> list[str]:
        return [each.text() for each in self.operands]


def run_all(body: list[Statement], state: State) -> None:
    state.step()
    for statement in body:
        state.step()
        statement.run(state)


def indented(lines: Iterable[str]) -> list[str]:
    return ["    " + line for line in lines]


def braced(head: str, body: list[Statement], tail: str = "") -> list[str]:
    return [head + " {", *indented(line for statement in body for line in statement.lines()), "}" + tail]


def locate(target: Expression, state: State) -> tuple[Any, Any]:
    assert isinstance(target, Place)
    return target.locate(state)


@dataclass(eq=False)
class Assign(Statement):
    sign: str = ""

    def lines(self) -> list[str]:
        target, value = self.texts()
        if value == "1" and self.sign in ("+", "-"):
            return [target + self.sign * 2]
        return [f"{target} {self.sign}= {value}"]

    def run(self, state: State) -> None:
        container, key = locate(self.operands[0], state)
        old, new = container[key], self.operands[1].value(state)
        container[key] = state.resolve(self.operands[0].type).wrap(ARITHMETIC[self.sign](old, new)) if self.sign else new


class AssignSeveral(Statement):
    """The last operand is a call with a result for each of the others, which are names."""

    def lines(self) -> list[str]:
        *targets, call = self.texts()
        return [f"{', '.join(targets)} = {call}" if targets else call]

    def run(self, state: State) -> None:
        *targets, call = self.operands
        assert isinstance(call, Call)
        for target, result in zip(targets, call.results(state)):
            container, key = locate(target, state)
            container[key] = result


class Mix(Statement):
    """Folds a uword into the checksum."""

    def lines(self) -> list[str]:
        return [f"mix({self.texts()[0]})"]

    def run(self, state: State) -> None:
        value = self.operands[0].value(state)
        state.globals["check"] = UWORD.wrap(state.globals["check"] * 3 + value)


class Print(Statement):
    def lines(self) -> list[str]:
        return [f"show({self.texts()[0]})"]

    def run(self, state: State) -> None:
        state.output.append(str(self.operands[0].value(state)))


class Sequence(Statement):
    def lines(self) -> list[str]:
        return [line for statement in self.bodies[0] for line in statement.lines()]

    def run(self, state: State) -> None:
        run_all(self.bodies[0], state)


class If(Statement):
    def lines(self) -> list[str]:
        first = braced(f"if {self.texts()[0]}", self.bodies[0])
        return first[:-1] + braced("} else", self.bodies[1]) if self.bodies[1] else first

    def run(self, state: State) -> None:
        run_all(self.bodies[0 if self.operands[0].value(state) else 1], state)


@dataclass(eq=False)
class When(Statement):
    choices: list[list[int]]  # the last body is the else

    def lines(self) -> list[str]:
        heads = [", ".join(map(str, each)) for each in self.choices] + ["else"]
        arms = [line for head, body in zip(heads, self.bodies) for line in braced(head + " ->", body)]
        return [f"when {self.texts()[0]} {{", *indented(arms), "}"]

    def run(self, state: State) -> None:
        value = self.operands[0].value(state)
        run_all(next((body for each, body in zip(self.choices, self.bodies) if value in each), self.bodies[-1]), state)


@dataclass(eq=False)
class Exit(Statement):
    """A break, continue or return, if the first operand holds. The others are results."""

    word: str

    def lines(self) -> list[str]:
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

    def lines(self) -> list[str]:
        first, last = self.texts()
        step = "" if abs(self.step) == 1 else f" step {self.step}"
        return braced(f"for {self.counter.name} in {first} {'to' if self.step > 0 else 'downto'} {last}{step}", self.bodies[0])

    def trips(self, state: State) -> Iterable[int]:
        first, last = (each.value(state) for each in self.operands)
        return range(first, last + (1 if self.step > 0 else -1), self.step)


class ForEach(Loop):
    def lines(self) -> list[str]:
        return braced(f"for {self.counter.name} in {self.texts()[0]}", self.bodies[0])

    def trips(self, state: State) -> Iterable[int]:
        yield from self.operands[0].value(state)


class Repeat(Loop):
    def lines(self) -> list[str]:
        return braced(f"repeat {self.texts()[0]}", self.bodies[0])

    def trips(self, state: State) -> Iterable[int]:
        return range(self.operands[0].value(state))


@dataclass(eq=False)
class While(Loop):
    """Goes on while its condition holds, but at most `limit` times."""

    limit: int
    tests_last: bool

    def lines(self) -> list[str]:
        name = self.counter.name
        test = f"{name} < {self.limit} and {self.texts()[0]}"
        loop = (braced("do", self.bodies[0], f" until not ({test})") if self.tests_last
                else braced(f"while {test}", self.bodies[0]))
        return [f"{name} = 0", loop[0], f"    {name}++", *loop[1:]]

    def trips(self, state: State) -> Iterable[int]:
        for trip in range(self.limit):
            if not (self.tests_last and trip == 0) and not self.operands[0].value(state):
                return
            yield trip + 1


@dataclass(eq=False)
class Sub:
    name: str
    parameters: list[Variable]
    result_types: list[Type]
    keyword: str = "sub"
    suffix: str = ""
    locals: list[Variable] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)
    results: list[Expression] = field(default_factory=list)
    cases: dict[Type, Sub] = field(default_factory=dict)  # of an overload

    def lines(self) -> list[str]:
        returns = " -> " + ", ".join(each.name for each in self.result_types) if self.result_types else ""
        head = f"{self.keyword} {self.name}({', '.join(each.declaration for each in self.parameters)}){returns}{self.suffix}"
        if self.cases:
            return [head, *(line for case in self.cases.values() for line in case.lines())]
        code = [line for statement in self.body for line in statement.lines()]
        if self.results:
            code.append("return " + ", ".join(each.text() for each in self.results))
        used = words(code)
        return [head + " {", *indented([each.declaration for each in self.locals if each.name in used] + code), "}"]

    def call(self, state: State, arguments: list[Any], binding: Type) -> list[int]:
        if self.cases:
            return self.cases[binding].call(state, arguments, binding)
        outer = state.locals, state.binding
        state.locals = {each.name: each.initial for each in self.locals}
        state.locals.update(zip((each.name for each in self.parameters), arguments))
        state.binding = binding
        try:
            run_all(self.body, state)
            return [each.value(state) for each in self.results]
        except Leave as leave:
            return leave.results
        finally:
            state.locals, state.binding = outer


@dataclass(eq=False)
class Call(Expression):
    sub: Sub
    binding: Type = T

    def text(self) -> str:
        return f"{self.sub.name}({', '.join(each.text() for each in self.operands)})"

    def results(self, state: State) -> list[int]:
        return self.sub.call(state, [each.value(state) for each in self.operands], state.resolve(self.binding))

    def value(self, state: State) -> int:
        return self.results(state)[0]


def words(lines: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(lines)))


HELPERS = {
    "mix": ["sub mix(uword value) {", "    check = check * 3 + value", "}"],
    "show": ["sub show(long value) {", "    txt.print_l(value)", "    txt.nl()", "}"],
}


@dataclass(eq=False)
class Program:
    directives: list[str]
    structs: dict[str, list[str]]
    globals: list[Variable]
    subs: list[Sub]  # `start` is the last, and each calls only itself and those before it

    def output(self) -> str:
        state = State(copy.deepcopy({each.name: each.initial for each in self.globals}))
        self.subs[-1].call(state, [], T)
        return "".join(line + "\n" for line in state.output)

    def source(self) -> str:
        """Leaves out the declarations that nothing names."""
        parts = [*self.structs.items(), *((each.name, [each.declaration]) for each in self.globals), *HELPERS.items(),
                 *((each.name, each.lines()) for each in self.subs)]
        used, lines = {"start"}, list[str]()
        for name, part in reversed(parts):
            if name in used:
                used |= words(part)
                lines[:0] = part
        return "\n".join([*self.directives, "main {", *indented(lines), "}", ""])
