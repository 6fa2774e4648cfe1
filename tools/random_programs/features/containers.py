"""The library's generics with sub and value parameters, on the program's own types."""
from __future__ import annotations

from typing import Any

from ..expression_maker import name, reference, with_literal
from ..expressions import Binary, Expression
from ..feature import Feature
from ..program import fixed
from ..statements import Sequence, Statement
from ..sub_maker import SubMaker
from ..subs import Sub
from ..values import BOOL, T, UWORD, State, Variable, copied
from .operators import Applied, Sort

# The subs that add and remove, and where the latter takes from.
COLLECTIONS = {"Stack": ("push", "pop", -1), "Ring": ("put", "get", 0)}
INDEX_OF = ["sub index_of(T[] values, sub(T) -> bool wanted) -> uword generic(T) {", "    var at, is_found = algo.find_if(values, wanted)",
            "    return if is_found then at else 999", "}"]


def remover(kind: str, routine: str) -> list[str]:
    return [f"sub {routine}_or(ref collections.{kind}<T, N> held, T other) -> T generic(T, ubyte N) {{",
            f"    var taken, is_taken = collections.{routine}(held)", "    return if is_taken then taken else other", "}"]


class Containers(Feature):
    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker
        self.is_declared = False
        maker.program.helpers |= {f"{routine}_or": fixed(remover(kind, routine)) for kind, (_, routine, _) in COLLECTIONS.items()}
        maker.program.helpers["index_of"] = fixed(INDEX_OF)

    def declare_variables(self) -> None:
        maker = self.maker
        self.type = maker.pick([maker.shared.arrays[0].type, *(each for each in maker.own_types if each.bytes < 12)])
        self.kind, self.capacity = maker.pick([*COLLECTIONS]), maker.pick([1, 2, 3, 4, 5])
        self.held = maker.add_global("held", UWORD, f"collections.{self.kind}<{self.type.name}, {self.capacity}> NAME", [])

        left, right = (Variable(each, self.type, f"{self.type.name} {each}") for each in ("left", "right"))
        keys = [maker.to_number(UWORD, name(each)) for each in (left, right)]
        self.is_odd = Sub(maker.fresh("is_odd"), [left], [BOOL], results=[with_literal(with_literal(keys[0], "&", 1), "!=", 0)])
        self.precedes = Sub(maker.fresh("precedes"), [left, right], [BOOL], results=[Binary(BOOL, keys, ">")])
        maker.program.subs += [self.is_odd, self.precedes]
        self.is_declared = True

    def added(self) -> Expression:
        def add(_: State, held: list[Any], value: Any) -> bool:
            has_room = len(held) < self.capacity
            held += [value] * has_room
            return has_room

        return Applied(BOOL, [reference(self.held), self.maker.operand(self.type, 1)],
                       f"collections.{COLLECTIONS[self.kind][0]}({{}}, {{}})", add, "collection with storage")

    def removed(self) -> Expression:
        _, routine, at = COLLECTIONS[self.kind]
        return Applied(self.type, [reference(self.held), self.maker.operand(self.type, 0)], routine + "_or({}, {})",
                       lambda _, held, other: held.pop(at) if held else other, "collection with storage")

    def searched(self, array: Expression) -> Expression:
        def odd(state: State, values: Any) -> list[int]:
            return [at for at, each in enumerate(values) if self.is_odd.call(state, [copied(each)], T)[0]]

        if self.maker.chance(50):
            return Applied(UWORD, [array], f"algo.count_if({{}}, {self.is_odd.name})", lambda *given: len(odd(*given)), "algo.count_if")
        return Applied(UWORD, [array], f"index_of({{}}, {self.is_odd.name})", lambda *given: [*odd(*given), 999][0], "algo.find_if")

    def statement(self) -> Statement | None:
        maker = self.maker
        if not self.is_declared:
            return None
        array = maker.parts.argument(self.type, 0, True) if maker.chance(60) else None
        if not array:
            return Sequence([], [[maker.mix(maker.pick([self.added, self.added, self.removed])()) for _ in range(3)]])
        if maker.chance(65):
            return maker.mix(self.searched(array))
        return Sort([array], [], lambda state, *pair: self.precedes.call(state, [*map(copied, pair)], T)[0], self.precedes.name)
