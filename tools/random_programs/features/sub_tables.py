"""Calls through tables of subs, through a pointer, and with `on ... call`.

The subs of a table are a family, and an address's value is its sub's number in that.
"""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..expression_maker import name, reference, with_literal
from ..expressions import Binary, Element, Expression, Literal, cast
from ..feature import Feature
from ..machines import Machine
from ..statements import Assign, If, Sequence, Statement
from ..sub_maker import SubMaker
from ..subs import Sub
from ..values import ROUTINE, T, UBYTE, UWORD, State, Type, Variable

TABLE_LENGTH = 4


@dataclass(eq=False)
class SubAddress(Expression):
    is_movable = False
    family: list[Sub]
    number: int

    def text(self) -> str:
        return f"&{self.family[self.number].name}"

    def value(self, state: State) -> int:
        return self.number


@dataclass(eq=False)
class IndirectCall(Expression):
    family: list[Sub]
    is_recursive: bool = False

    def text(self) -> str:
        return f"call({self.operands[0].text()})"

    def value(self, state: State) -> Any:
        state.features.add("recursion through a table" if self.is_recursive else "table of subs")
        sub = self.family[self.operands[0].value(state)]
        results = (sub.call_again if self.is_recursive else sub.call)(state, [], T)
        return results[0] if results else None


class Void(Statement):
    def lines(self, machine: Machine) -> list[str]:
        return [f"void {self.texts()[0]}"]

    def run(self, state: State) -> None:
        self.operands[0].value(state)


@dataclass(eq=False)
class OnCall(Statement):
    """An index beyond the list calls nothing."""

    family: list[Sub]

    def lines(self, machine: Machine) -> list[str]:
        return [f"on {self.texts()[0]} call ({', '.join(each.name for each in self.family)})"]

    def run(self, state: State) -> None:
        state.features.add("table of subs")
        index = self.operands[0].value(state)
        if index < len(self.family):
            self.family[index].call(state, [], T)


@dataclass
class Table:
    family: list[Sub]
    variable: Variable
    hook: Variable | None = None  # a pointer to one of the family; pure code has none, and never writes its table

    @property
    def has_results(self) -> bool:
        return bool(self.family[0].result_types)


class SubTables(Feature):
    def __init__(self, maker: SubMaker, has_pure_table: bool) -> None:
        self.maker = maker
        self.has_pure_table = has_pure_table
        self.tables: list[Table] = []

    def declare_constants(self) -> None:
        if self.has_pure_table:
            self.declare_table()

    def declare_variables(self) -> None:
        if not self.maker.is_pure:
            self.declare_table()

    def declare_table(self) -> None:
        maker = self.maker
        results = [UWORD] if maker.is_pure or maker.chance(60) else []
        is_recursive = bool(results) and not maker.is_pure and maker.may_recurse and maker.chance(40)
        family = [Sub(maker.fresh("action"), [], results, is_reentrant=is_recursive)
                  for _ in range(maker.random.randint(2, 3))]

        numbers = [maker.random.randrange(len(family)) for _ in range(TABLE_LENGTH)]
        entries = ", ".join(f"&{family[each].name}" for each in numbers)
        table = Table(family, maker.add_global("actions", ROUTINE, f"pointer[] NAME = [{entries}]", numbers, TABLE_LENGTH))
        if not maker.is_pure:
            table.hook = maker.add_global("hook", ROUTINE, f"pointer NAME = &{family[0].name}", 0)

        fuel = maker.add_global("fuel", UBYTE, "ubyte NAME = 2", 2)
        for sub in family:
            maker.begin(sub)
            if is_recursive:
                sub.body.append(self.descent(table, fuel))
            maker.finish(1)
        maker.add(*family)
        self.tables.append(table)

    def descent(self, table: Table, fuel: Variable) -> Statement:
        """Calls through the table again, as deep as the fuel lasts."""
        maker, one = self.maker, Literal(UBYTE, [], 1)
        again = IndirectCall(UWORD, [self.entry(table, 1)], table.family, is_recursive=True)
        combined = Binary(UWORD, maker.random.sample([again, maker.expression(UWORD, 1)], 2), maker.pick("+-^"))
        body: list[Statement] = [Assign([name(fuel), one], [], "-"), Assign([maker.place(UWORD, 0), combined], []),
                                 Assign([name(fuel), one], [], "+")]
        return If([with_literal(name(fuel), "!=", 0)], [body, []])

    def entry(self, table: Table, depth: int) -> Expression:
        return Element(ROUTINE, [reference(table.variable), self.maker.index(TABLE_LENGTH, depth)])

    def call(self, table: Table, depth: int) -> Expression:
        address = name(table.hook) if table.hook and self.maker.chance(35) else self.entry(table, depth)
        return IndirectCall(UWORD, [address], table.family)

    def expression(self, type: Type, depth: int) -> Expression | None:
        tables = [each for each in self.tables if each.has_results]
        return cast(type, self.call(self.maker.pick(tables), depth)) if tables else None

    def statement(self) -> Statement | None:
        if not self.tables:
            return None

        maker, table = self.maker, self.maker.pick(self.tables)
        if maker.chance(20):
            return OnCall([with_literal(maker.expression(UBYTE, 1), "&", 3)], [], table.family)
        call = maker.mix(self.call(table, 1)) if table.has_results else Void([self.call(table, 1)], [])
        if not table.hook or maker.chance(50):
            return call

        target = maker.pick([name(table.hook), self.entry(table, 1)])
        address = SubAddress(ROUTINE, [], table.family, maker.random.randrange(len(table.family)))
        return Sequence([], [[Assign([target, maker.pick([address, self.entry(table, 0)])], []), call]])
