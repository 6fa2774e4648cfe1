"""Nested subs, which use the parameters, refs, locals and type variables of the sub around them; and defers."""
from __future__ import annotations

from typing import Any

from ..feature import Feature
from ..statements import Assign, Defer, Statement
from ..sub_maker import SubMaker
from ..subs import Sub
from ..values import T, State, Type


class Nested(Sub):
    """Only its own sub calls it. All names differ, so its variables can join that one's."""

    def binding_for(self, wanted: Type) -> Type:
        return T

    def enter(self, state: State, arguments: list[Any], binding: Type) -> None:
        state.features.add("nested sub with its outer variables")
        outer = state.locals
        super().enter(state, arguments, binding)
        outer.update(state.locals)
        state.locals = outer


class NestedSubs(Feature):
    runs_at_compile_time = True

    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker

    def opening(self) -> list[Statement]:
        maker = self.maker
        body = maker.use(self.nested()) if maker.chance(50) else []
        if maker.chance(35):
            whole = maker.parts.find(maker.variable_type(), 0, is_written=True)
            change = Assign([whole, maker.operand(whole.type, 1)], []) if whole else maker.assignment()
            body.append(Defer([], [[maker.mix(maker.expression(maker.variable_type(), 0)), change]]))
        return body

    def nested(self) -> Sub:
        maker, outer = self.maker, self.maker.sub
        sub = Nested(maker.fresh("inner"), [], [maker.variable_type()] * maker.chance(60))
        may_keep_statics, maker.may_keep_statics = maker.may_keep_statics, False
        with maker.knowing():
            maker.sub = sub
            for _ in range(maker.random.randrange(3)):
                maker.admit(maker.parameter(False))
            sub.body = maker.block(1, 2)
            sub.results = [maker.received(each, 1) for each in sub.result_types]

        maker.sub, maker.may_keep_statics = outer, may_keep_statics
        outer.nested.append(sub)
        maker.scope.subs.append(sub)
        return sub
