"""Makes a failing program smaller, in place, for as long as it fails."""
from __future__ import annotations

from collections.abc import Callable, Iterator

from .expressions import Expression, Literal, Place, is_number
from .statements import Assign, AssignSeveral, Loop, Program, Statement


def parts(expression: Expression) -> Iterator[Expression]:
    for operand in expression.operands:
        yield operand
        yield from parts(operand)


class Shrinker:
    def __init__(self, fails: Callable[[], bool]) -> None:
        self.fails = fails
        self.changed = True

    def replace(self, items: list[Statement] | list[Expression], start: int, end: int, others: list[Statement] | list[Expression]) -> bool:
        before = items[:]
        items[start:end] = others  # type: ignore[assignment]
        if self.fails():
            self.changed = True
            return True
        items[:] = before  # type: ignore[assignment]
        return False

    def body(self, body: list[Statement]) -> None:
        size = len(body)
        while size:
            for start in reversed(range(0, len(body), size)):
                self.replace(body, start, start + size, list[Statement]())
            size //= 2
        for at in reversed(range(len(body))):
            statement = body[at]
            if not isinstance(statement, Loop) and any(self.replace(body, at, at + 1, each) for each in statement.bodies if each):
                continue
            for inner in statement.bodies:
                self.body(inner)

    def operands(self, operands: list[Expression], targets: int = 0) -> None:
        """Replaces each by one of its own parts, of the same type. An assignment's target stays a place."""
        for at, operand in enumerate(operands):
            for part in parts(operand) if is_number(operand) else []:
                fits = part.type is operand.type and is_number(part) and not isinstance(part, Literal)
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


def shrink(program: Program, fails: Callable[[Program], bool]) -> None:
    source = program.source()

    def still_fails() -> bool:
        """A change to a sub that is not called needs no run."""
        nonlocal source
        candidate = program.source()
        if candidate != source and not fails(program):
            return False
        source = candidate
        return True

    shrinker = Shrinker(still_fails)
    subs = [each for sub in reversed(program.subs) for each in (sub, *sub.cases.values())]
    while shrinker.changed:
        shrinker.changed = False
        for sub in subs:
            shrinker.body(sub.body)
        for sub in subs:
            shrinker.expressions(sub.body)
            shrinker.operands(sub.results)
