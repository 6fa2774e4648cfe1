"""Subs and calls."""
from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .expressions import Expression, locate
from .machines import Machine
from .statements import Leave, Statement, indented, run_all
from .values import T, Invalid, State, Type, Variable

CALL_BYTES = 8  # of stack, for a recursive call's return address and temporaries


def words(lines: Iterable[str]) -> set[str]:
    """Without the prefixes that names have in assembly."""
    return set(re.findall(r"(?:p8[sv]_)?(\w+)", "\n".join(lines)))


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
    block: str = "main"

    @property
    def is_generic(self) -> bool:
        return "generic" in self.suffix

    def head(self) -> str:
        parameters = ", ".join(each.declaration for each in self.parameters)
        returns = " -> " + ", ".join(each.name for each in self.result_types) if self.result_types else ""
        return f"{self.keyword} {self.name}({parameters}){returns}{self.suffix}"

    def lines(self, machine: Machine) -> list[str]:
        if self.cases:
            return [self.head(), *(line for case in self.cases.values() for line in case.lines(machine))]

        code = [line for statement in self.body for line in statement.lines(machine)]
        if self.results:
            code.append("return " + ", ".join(each.text() for each in self.results))
        used = words(code)
        declarations = [each.declaration for each in self.locals if each.name in used]
        return [self.head() + " {", *indented(declarations + code), "}"]

    def call(self, state: State, arguments: list[Any], binding: Type) -> list[Any]:
        if self.cases:
            return self.cases[binding].call(state, arguments, binding)
        if self.block != "main":
            state.features.add("sub in a block with an address")

        outer = state.locals, state.binding, state.deferred
        state.locals = {each.name: each.initial for each in self.locals}
        state.locals.update(zip((each.name for each in self.parameters), arguments))
        state.binding, state.deferred = binding, []
        try:
            run_all(self.body, state)
            results = [each.value(state) for each in self.results]
        except Leave as leave:
            results = leave.results

        run_all(state.deferred, state)
        state.locals, state.binding, state.deferred = outer
        return results

    def call_again(self, state: State, arguments: list[Any], binding: Type) -> list[Any]:
        """A recursive call, which takes room on the stack."""
        size = CALL_BYTES + sum((state.resolve(each.type).bits + 7) // 8 for each in self.parameters + self.locals)
        state.stack_left -= size
        if state.stack_left < 0:
            raise Invalid
        results = self.call(state, arguments, binding)
        state.stack_left += size
        return results


@dataclass(eq=False)
class Call(Expression):
    sub: Sub
    binding: Type = T

    def text(self) -> str:
        return f"{self.sub.name}({', '.join(each.text() for each in self.operands)})"

    def results(self, state: State) -> list[Any]:
        return self.sub.call(state, [each.value(state) for each in self.operands], state.resolve(self.binding))

    def value(self, state: State) -> Any:
        return self.results(state)[0]


class RecursiveCall(Call):
    def results(self, state: State) -> list[Any]:
        state.features.add("generic recursion" if self.sub.is_generic else "reentrant recursion")
        return self.sub.call_again(state, [each.value(state) for each in self.operands], state.resolve(self.binding))


class AssignSeveral(Statement):
    """The last operand is a call with a result for each of the others, which are names."""

    def lines(self, machine: Machine) -> list[str]:
        *targets, call = self.texts()
        return [f"{', '.join(targets)} = {call}" if targets else call]

    def run(self, state: State) -> None:
        *targets, call = self.operands
        assert isinstance(call, Call)
        for target, result in zip(targets, call.results(state)):
            container, key = locate(target, state)
            container[key] = result
