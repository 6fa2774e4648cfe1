"""Makes a failing program smaller, in place, for as long as it fails."""
from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from .expressions import Expression, Literal, Place
from .machines import Machine
from .program import Program
from .statements import Assign, Loop, Statement
from .subs import AssignSeveral
from .values import Invalid

Item = TypeVar("Item")


def parts(expression: Expression) -> Iterator[Expression]:
    for operand in expression.operands:
        yield operand
        yield from parts(operand)


class Shrinker:
    def __init__(self, fails: Callable[[], bool]) -> None:
        self.fails = fails
        self.changed = True

    def replace(self, items: list[Item], start: int, end: int, others: Sequence[Item]) -> bool:
        before = items[:]
        items[start:end] = others
        if self.fails():
            self.changed = True
            return True
        items[:] = before
        return False

    def shorten(self, items: list[Item]) -> None:
        size = len(items)
        while size:
            for start in reversed(range(0, len(items), size)):
                self.replace(items, start, start + size, [])
            size //= 2

    def unwrap(self, body: list[Statement], at: int) -> bool:
        """Replaces a statement by one of its bodies. A loop's body needs its loop."""
        inners = [] if isinstance(body[at], Loop) else body[at].bodies
        return any(self.replace(body, at, at + 1, inner) for inner in inners if inner)

    def body(self, body: list[Statement]) -> None:
        self.shorten(body)
        for at in reversed(range(len(body))):
            statement = body[at]
            if self.unwrap(body, at):
                continue
            for items in statement.optional_parts():
                self.shorten(items)
            for inner in statement.bodies:
                self.body(inner)

    def operands(self, operands: list[Expression], targets: int = 0) -> None:
        """Replaces each by one of its own parts, of the same type. An assignment's target stays a place."""
        for at, operand in enumerate(operands):
            for part in parts(operand) if operand.is_movable else []:
                fits = part.type is operand.type and part.is_movable and not isinstance(part, Literal)
                if fits and (at >= targets or isinstance(part, Place)) and self.replace(operands, at, at + 1, [part]):
                    break
            self.operands(operands[at].operands)

    def expressions(self, body: list[Statement]) -> None:
        for statement in body:
            if isinstance(statement, AssignSeveral):
                self.operands(statement.operands[-1].operands)
            else:
                self.operands(statement.operands, isinstance(statement, Assign))
            for inner in statement.bodies:
                self.expressions(inner)


def shrink(program: Program, machine: Machine, fails: Callable[[str, str], bool]) -> None:
    """`fails` is given a text for the machine, and its right output."""
    source = program.source(machine)

    def still_fails() -> bool:
        nonlocal source
        try:
            output = program.run().output
        except Invalid:
            return False

        # A change to a sub that is not called needs no run.
        candidate = program.source(machine)
        if candidate != source and not fails(candidate, output):
            return False
        source = candidate
        return True

    shrinker = Shrinker(still_fails)
    subs = [each for sub in reversed(program.subs) for each in (sub, *sub.cases.values(), *sub.nested)]
    while shrinker.changed:
        shrinker.changed = False
        for sub in subs:
            shrinker.body(sub.body)
        for sub in subs:
            shrinker.expressions(sub.body)
            shrinker.operands(sub.results)
