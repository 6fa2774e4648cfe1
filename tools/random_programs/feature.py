"""What the makers share with the features: the names in scope, and the questions that a feature may answer."""
from __future__ import annotations

from dataclasses import dataclass, field

from .expressions import Expression, Literal
from .statements import Statement
from .subs import Parameter, Sub
from .values import NUMBERS, Type, Variable


@dataclass
class Scope:
    """What a piece of code may name, by kind."""

    numbers: list[Variable] = field(default_factory=list)
    arrays: list[Variable] = field(default_factory=list)
    pointers: list[Variable] = field(default_factory=list)
    nodes: list[Variable] = field(default_factory=list)
    boxes: list[Variable] = field(default_factory=list)
    cells: list[Variable] = field(default_factory=list)  # pointers to one variable
    buffers: list[Variable] = field(default_factory=list)  # strings that may be written
    texts: list[Variable] = field(default_factory=list)  # strings that are only read
    wholes: list[Variable] = field(default_factory=list)  # what is no plain number, or is only read; see parts.py
    constants: list[Literal] = field(default_factory=list)
    subs: list[Sub] = field(default_factory=list)  # parameters, and nested subs

    def add(self, variable: Variable) -> None:
        (self.numbers if variable.type in NUMBERS and not variable.is_read_only else self.wholes).append(variable)

    def copy(self) -> Scope:
        return Scope(**{kind: variables[:] for kind, variables in vars(self).items()})


class Feature:
    """A part of the language that only some programs use. The makers ask it now and then; None is "not here"."""

    runs_at_compile_time = False

    def owns(self, type: Type) -> bool:
        """Whether all expressions of the type come from here."""
        return False

    def declare_constants(self) -> None:
        """Adds the data that nothing writes, and subs that need no variables."""

    def declare_variables(self) -> None:
        """Adds globals to the maker's shared scope, and subs that may use them."""

    def owned(self, type: Type, depth: int) -> Expression:
        """A value that has its type wherever it stands."""
        raise NotImplementedError

    def expected(self, type: Type, depth: int) -> Expression:
        """For a place that expects an owned type, where a literal or a list may stand."""
        return self.owned(type, depth)

    def literal(self, type: Type) -> Expression:
        """A constant for a place that expects an owned type."""
        raise NotImplementedError

    def to_number(self, value: Expression) -> Expression:
        """Something that can be cast to an integer, and tells about a value of an owned type."""
        return value

    def from_number(self, type: Type, number: Expression) -> Expression:
        """A value of an owned type, made from a uword."""
        raise NotImplementedError

    def calculated(self, type: Type, depth: int) -> Expression | None:
        """Of one of the program's own types, whoever owns it."""
        return None

    def parameter(self, is_generic: bool) -> Parameter | None:
        return None

    def constant(self, type: Type) -> Literal | None:
        """Something to stand for a literal of an integer type, or T."""
        return None

    def array(self, element: Type, least: int, is_written: bool) -> Expression | None:
        """The argument for an array parameter."""
        return None

    def expression(self, type: Type, depth: int) -> Expression | None:
        """Of an integer type, or T."""
        return None

    def received(self, type: Type) -> Expression | None:
        """For a place that expects the type: an assignment, a parameter or a result."""
        return None

    def condition(self, depth: int) -> Expression | None:
        return None

    def statement(self) -> Statement | None:
        return None

    def prepare(self) -> list[Statement]:
        """The beginning of `start`."""
        return []

    def opening(self) -> list[Statement]:
        """For the top level of a sub, once its parameters and locals are known."""
        return []

    def report(self) -> list[Statement]:
        """The end of `start`, which shows what is left in the feature's variables."""
        return []
