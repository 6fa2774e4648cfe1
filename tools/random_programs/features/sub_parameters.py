"""Sub parameters, which are given plain subs, generics, overloads and each other."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..expressions import Expression
from ..feature import Feature
from ..statements import Sequence, Statement
from ..sub_maker import SubMaker
from ..subs import Parameter, Sub
from ..values import INTEGERS, ROUTINE, T, State, Type, Variable
from .nested_subs import Nested
from .refs import RefParameter, ref_parameter

Signature = tuple[list[tuple[bool, Type]], list[Type]]  # whether each parameter is a ref and its type, and the results


def signature_of(sub: Sub, binding: Type) -> Signature | None:
    """None if no sub parameter can have it."""
    def is_plain(parameter: Variable) -> bool:
        if isinstance(parameter, RefParameter):
            return not parameter.is_read_only and not parameter.generics
        return parameter.name.rstrip("0123456789") in ("a", "value")

    if "asmsub" in sub.keyword or isinstance(sub, Nested) or len(sub.result_types) > 1 or not all(map(is_plain, sub.parameters)):
        return None
    return ([(each.is_ref, binding if each.type is T else each.type) for each in sub.parameters],
            [binding if each is T else each for each in sub.result_types])


def parameters_for(maker: SubMaker, signature: Signature) -> list[Variable]:
    def plain(type: Type) -> Variable:
        called = maker.fresh("a")
        return Variable(called, type, f"{type.name} {called}")

    parameters = [ref_parameter(maker, type) if is_ref else plain(type) for is_ref, type in signature[0]]
    for each in parameters:
        if isinstance(each, RefParameter):
            each.twin = None
    return parameters


class Unknown(Sub):
    """A sub parameter, as the body sees it. Any T in its types is the body's own."""

    def binding_for(self, wanted: Type) -> Type:
        return T

    def call(self, state: State, arguments: list[Any], binding: Type) -> list[Any]:
        sub, binding = state.locals[self.name]
        state.features.add(f"sub parameter: {'overload' if sub.cases else 'generic' if sub.is_generic else 'plain sub'}")
        results: list[Any] = sub.call(state, arguments, binding)
        return results


@dataclass(eq=False)
class SubName(Expression):
    is_movable = False
    sub: Sub
    binding: Type

    def text(self) -> str:
        return self.sub.name

    def value(self, state: State) -> Any:
        if isinstance(self.sub, Unknown):
            state.features.add("sub parameter passed on")
            return state.locals[self.sub.name]
        return self.sub, state.resolve(self.binding)


@dataclass(eq=False, kw_only=True)
class SubParameter(Parameter):
    maker: SubMaker
    unknown: Unknown

    def argument(self, binding: Type, depth: int) -> Expression | None:
        maker, wanted = self.maker, signature_of(self.unknown, binding)
        assert wanted
        first = wanted[0][0][1] if wanted[0] and wanted[0][0][1] in (*INTEGERS, T) else T
        fitting = [each for each in maker.scope.subs * 3 + maker.callable if signature_of(each, each.binding_for(first)) == wanted]
        return SubName(ROUTINE, [], maker.pick(fitting), first) if fitting else None

    def passed_on(self) -> Expression:
        return SubName(ROUTINE, [], self.unknown, T)

    def admit(self) -> None:
        self.maker.scope.subs.append(self.unknown)


class SubParameters(Feature):
    runs_at_compile_time = True

    def __init__(self, maker: SubMaker, has_refs: bool) -> None:
        self.maker, self.has_refs = maker, has_refs
        self.takers: list[Sub] = []

    def declare_variables(self) -> None:
        """Some subs of one signature, and some that take them."""
        maker = self.maker
        first, other = maker.pick(maker.common_types), maker.pick(maker.common_types + maker.own_types * 3)
        if maker.chance(15):
            family = maker.overload()
            maker.add(*family)
        else:
            others = [(self.has_refs and maker.chance(50), other)] * maker.chance(60)
            results = [maker.pick([first, first, other])] * maker.chance(75)
            family = [self.member(first, (others, results)) for _ in range(2)]

        for _ in range(maker.random.randint(1, 2)):
            sub = Sub(maker.fresh("f"), [], [], is_generic=maker.chance(35))
            maker.begin(sub, T if sub.is_generic else None)
            maker.admit(self.parameter_like(maker.pick(family), T if sub.is_generic and maker.chance(50) else first))
            sub.body += [each for callee in maker.scope.subs + self.takers for each in maker.use(callee)]
            maker.add(maker.finish(1))
            self.takers.append(sub)

    def member(self, first: Type, rest: Signature) -> Sub:
        maker = self.maker
        is_generic = maker.chance(35)
        sub = Sub(maker.fresh("f"), [], [T if is_generic and each is first else each for each in rest[1]], is_generic=is_generic)
        maker.begin(sub, T if is_generic else first)
        for each in parameters_for(maker, rest):
            maker.admit(each)
        maker.add(maker.finish(1))
        return sub

    def parameter(self, is_generic: bool) -> Parameter | None:
        maker = self.maker
        subs = [each for each in maker.callable if signature_of(each, T)]
        return self.parameter_like(maker.pick(subs), maker.pick(maker.types)) if subs else None

    def parameter_like(self, sub: Sub, binding: Type) -> Parameter:
        maker, called, signature = self.maker, self.maker.fresh("action"), signature_of(sub, binding)
        assert signature
        types = ", ".join("ref " * is_ref + type.name for is_ref, type in signature[0])
        result = "".join(f" -> {each.name}" for each in signature[1])
        return SubParameter(called, ROUTINE, f"sub({types}){result} {called}", maker=maker,
                            unknown=Unknown(called, parameters_for(maker, signature), signature[1]))

    def statement(self) -> Statement | None:
        subs = self.maker.scope.subs or self.takers
        body = self.maker.use(self.maker.pick(subs)) if subs else []
        return Sequence([], [body]) if body else None
