"""Subs and calls."""
from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .expressions import Expression, locate
from .machines import Machine
from .statements import Leave, Statement, indented, put, run_all
from .values import T, Array, Invalid, State, Type, Variable, copied

CALL_BYTES = 8  # of stack, for a recursive call's return address and temporaries
BINDING_BYTES = 4  # for a ref or an array parameter


def words(lines: Iterable[str]) -> set[str]:
    """Without the prefixes that names have in assembly."""
    return set(re.findall(r"(?:p8[sv]_)?(\w+)", "\n".join(lines)))


@dataclass(eq=False)
class Parameter(Variable):
    """One that a feature brings, with its own rule for arguments. Without a declaration it is given between < and >."""

    # Its entries of generic(...), each with the text that gives it explicitly. None stands for the argument's.
    generics: dict[str, str | None] = field(default_factory=dict)

    def argument(self, binding: Type, depth: int) -> Expression | None:
        raise NotImplementedError

    def passed_on(self) -> Expression:
        """As the argument for itself."""
        raise NotImplementedError

    def admit(self) -> None:
        """Adds what the body may name to the maker's scope."""
        raise NotImplementedError

    def constants(self, value: Any) -> dict[str, Any]:
        """The value parameters that an argument binds."""
        return {}


@dataclass(eq=False)
class Sub:
    name: str
    parameters: list[Variable]
    result_types: list[Type]
    keyword: str = "sub"
    is_generic: bool = False  # in T
    is_reentrant: bool = False
    locals: list[Variable] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)
    results: list[Expression] = field(default_factory=list)
    cases: dict[Type, Sub] = field(default_factory=dict)  # of an overload
    nested: list[Sub] = field(default_factory=list)
    block: str = "main"
    spelling: str = ""  # of an operator's case

    def binding_for(self, wanted: Type) -> Type:
        """What T is in a call that would like it to be the given type."""
        return wanted

    def head(self) -> str:
        parameters = ", ".join(each.declaration for each in self.parameters if each.declaration)
        generics = ["T"] * self.is_generic + [entry for each in self.parameters if isinstance(each, Parameter) for entry in each.generics]
        suffix = f" generic({', '.join(generics)})" * bool(generics) + " reentrant" * self.is_reentrant
        returns = " -> " + ", ".join(each.name for each in self.result_types) if self.result_types else ""
        return f"{self.keyword} {self.spelling or self.name}({parameters}){returns}{suffix}"

    def lines(self, machine: Machine) -> list[str]:
        if self.cases:
            return [self.head(), *(line for case in self.cases.values() for line in case.lines(machine))]

        code = [line for statement in self.body for line in statement.lines(machine)]
        if self.results:
            code.append("return " + ", ".join(each.text() for each in self.results))
        code += [line for each in self.nested if each.name in words(code) for line in each.lines(machine)]
        used = words(code)
        declarations = [each.declaration for each in self.locals if each.name in used and each.declaration]
        return [self.head() + " {", *indented(declarations + code), "}"]

    def call(self, state: State, arguments: list[Any], binding: Type) -> list[Any]:
        if self.cases:
            return self.cases[binding].call(state, arguments, binding)
        if self.block != "main":
            state.features.add("sub in a block with an address")

        outer = state.locals, state.statics, state.binding, state.deferred
        self.enter(state, arguments, binding)
        state.binding, state.deferred = binding, []
        try:
            run_all(self.body, state)
            results = [each.value(state) for each in self.results]
        except Leave as leave:
            results = leave.results

        run_all(state.deferred, state)
        state.locals, state.statics, state.binding, state.deferred = outer
        return results

    def enter(self, state: State, arguments: list[Any], binding: Type) -> None:
        """Each list of a type and constants has its own statics, whatever the places and layouts of the arguments."""
        constants: dict[str, Any] = {}
        for parameter, value in zip(self.parameters, arguments):
            constants |= parameter.constants(value) if isinstance(parameter, Parameter) else {}
        state.locals = {each.name: copied(each.initial) for each in self.locals if each.declaration and not each.is_static}
        state.locals.update(zip((each.name for each in self.parameters), arguments), **constants)

        if statics := [each for each in self.locals if each.is_static]:
            key = (self, self.is_generic and binding, *constants.values())
            state.statics = state.specializations.setdefault(key, {each.name: copied(each.initial) for each in statics})

        places = [(id(value[0]), value[1]) for each, value in zip(self.parameters, arguments) if each.is_ref]
        if len(set(places)) < len(places):
            state.features.add("two refs to one place")
        if places and statics:
            state.features.add("statics of a sub with refs")

    def call_again(self, state: State, arguments: list[Any], binding: Type) -> list[Any]:
        """A recursive call, which takes room on the stack."""
        size = CALL_BYTES + sum(BINDING_BYTES if each.is_ref or isinstance(each.type, Array) else state.resolve(each.type).bytes
                                for each in self.parameters + self.locals if not each.is_static)
        if any(each.is_ref for each in self.parameters):
            state.features.add("ref in a recursion")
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
        pairs = [*zip(self.sub.parameters, self.operands)]
        given = ""
        if not all(each.declaration for each in self.sub.parameters):
            entries = [text or argument.text() for each, argument in pairs if isinstance(each, Parameter) for text in each.generics.values()]
            given = f"<{', '.join([self.binding.name] * self.sub.is_generic + entries)}>"
        return f"{self.sub.name}{given}({', '.join(argument.text() for each, argument in pairs if each.declaration)})"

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
            put(target, *locate(target, state), result)
