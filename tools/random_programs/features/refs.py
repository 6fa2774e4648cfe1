"""References: parameters, locals and loop variables, plain or `const`, bound to every kind of place.

A ref to a number joins the scope's numbers, so all other code reads it, writes it and passes it on.
"""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..expression_maker import name, of_type, reference
from ..expressions import Element, Expression, Literal, Name, Place, Pointee, steps_of
from ..feature import Feature
from ..parts import array_type
from ..statements import Declare, Sequence, Statement
from ..sub_maker import SubMaker
from ..subs import Parameter, Sub
from ..values import T, UBYTE, Array, State, Struct, Type, widens
from .wholes import exercise, loop_over, short_array, static_array, undeclared


def kind_of(place: Expression) -> str:
    root = steps_of(place)[0]
    if isinstance(root, Name) and (root.variable.is_ref or root.variable.is_constant):
        return "a ref" if root.variable.is_ref else "constant data"
    if isinstance(place, (Pointee, Target)):
        return "p^^"
    if isinstance(place, Element) and isinstance(root, Name):
        is_pointer = not root.variable.length and not isinstance(place.operands[0].type, Array)
        return "p[i]" if is_pointer else "an element of a struct array" if isinstance(place.type, Struct) else "an element"
    return "a variable" if isinstance(place, Name) else "a field"


class Binding(Expression):
    """What a ref is bound to: its operand if that is a place of its type, or else a copy."""

    is_movable = False
    is_view = True

    def text(self) -> str:
        return self.operands[0].text()

    def value(self, state: State) -> Any:
        bound = self.operands[0]
        if isinstance(bound, Place) and bound.type is self.type:
            state.features.add(f"ref to {kind_of(bound)}")
            return bound.locate(state)
        state.features.add("const ref to a copy")
        return [bound.value(state)], 0


class Target(Element):
    """`p^^`, of a pointer that may also be indexed."""

    def text(self) -> str:
        return f"{self.operands[0].text()}^^"


def any_place(maker: SubMaker, type: Type, is_written: bool, depth: int) -> Expression | None:
    scope = maker.scope
    pointers, arrays = of_type(scope.pointers, type), of_type(scope.arrays, type)
    refs = [each for each in of_type(scope.numbers, type) if each.is_ref]
    if refs and maker.chance(50):
        return name(maker.pick(refs))
    if pointers and maker.chance(15):
        return Target(type, [reference(maker.pick(pointers)), Literal(UBYTE, [], 0)])
    if arrays and maker.chance(35):
        array = maker.pick(arrays)
        return Element(type, [reference(array), maker.index(array.length, depth)])

    found = maker.parts.find(type, depth, is_written)
    return maker.place(type, depth) if maker.has_number(type) and not (found and maker.chance(50)) else found


def bind(maker: SubMaker, type: Type, is_read_only: bool, depth: int, is_exact: bool = False) -> Expression | None:
    """If a type variable takes its type from it, that must be exact."""
    bound = any_place(maker, type, not is_read_only, depth)
    if is_read_only and (not bound or maker.chance(30)):
        narrower = [each for each in maker.integers if widens(each, type)]
        bound = (maker.expression(type, depth) if is_exact
                 else maker.place(maker.pick(narrower), depth) if narrower and maker.chance(30) else maker.operand(type, depth))
    return bound and Binding(type, [bound])


@dataclass(eq=False, kw_only=True)
class RefParameter(Parameter):
    maker: SubMaker
    twin: RefParameter | None = None  # an earlier one, whose place this one often gets too
    latest: Expression | None = None

    def argument(self, binding: Type, depth: int) -> Expression | None:
        type = binding if self.type is T else self.type
        shared = self.twin.latest if self.twin and self.maker.chance(45) else None
        self.latest = (Binding(type, shared.operands[:]) if shared and shared.type is type
                       else bind(self.maker, type, self.is_read_only, max(depth, 0), self.type is T or bool(self.generics)))
        return self.latest

    def passed_on(self) -> Expression:
        return Binding(self.type, [name(self)])

    def admit(self) -> None:
        self.maker.scope.add(self)


def ref_parameter(maker: SubMaker, type: Type, is_read_only: bool = False, is_open: bool = False) -> RefParameter:
    called, spelling = maker.fresh("ref"), maker.fresh("U") if is_open else type.name
    twins = [each for each in maker.sub.parameters if isinstance(each, RefParameter) and each.type is type and not each.is_read_only]
    return RefParameter(called, type, "const " * is_read_only + f"ref {spelling} {called}", is_ref=True, is_read_only=is_read_only,
                        generics={spelling: type.name} if is_open else {}, maker=maker, twin=twins[0] if twins else None)


class Refs(Feature):
    runs_at_compile_time = True

    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker
        self.takers: list[Sub] = []
        self.favourites: list[Type] = []

    def declare_variables(self) -> None:
        """Subs that are sure to take refs, to use them and to pass them on."""
        maker = self.maker
        self.favourites = [maker.pick(maker.shared.arrays).type, maker.pick(maker.common_types + maker.own_types * 5)]
        for _ in range(maker.random.randint(1, 2)):
            self.takers.append(self.taker())
            maker.add(self.takers[-1])
        if maker.may_recurse and maker.chance(25):
            maker.add(*maker.recursive_subs(self.parameter))
            self.takers.append(maker.callable[-1])

    def taker(self) -> Sub:
        maker = self.maker
        sub = Sub(maker.fresh("f"), [], [], is_generic=maker.chance(20))
        maker.begin(sub, T if sub.is_generic else None)
        parameters = []
        for _ in range(maker.pick([1, 2, 2, 3])):
            parameters.append(self.parameter(sub.is_generic))
            maker.admit(parameters[-1])

        if maker.chance(25) and (counted := static_array(maker)):
            sub.body.append(counted)
        with maker.knowing():
            sub.body += exercise(maker, maker.pick(parameters))
        sub.body += [each for callee in self.takers for each in maker.use(callee)]
        sub.body += map(maker.mix, map(name, parameters))
        return sub

    def any_type(self) -> Type:
        """Mostly one of a few, so that refs suit each other."""
        maker = self.maker
        return maker.pick(self.favourites + [T] * maker.sub.is_generic) if self.favourites and maker.chance(70) else maker.variable_type()

    def parameter(self, is_generic: bool) -> Parameter:
        type = self.any_type()
        return ref_parameter(self.maker, type, self.maker.chance(25), type is not T and self.maker.chance(15))

    def report(self) -> list[Statement]:
        return [each for sub in self.takers[-1:] for each in self.maker.use(sub)]

    def statement(self) -> Statement | None:
        maker, is_read_only = self.maker, self.maker.chance(25)
        if self.takers and maker.chance(40):
            return Sequence([], [maker.use(maker.pick(self.takers))])
        if not maker.may_nest:
            return None

        spelling = "const " * is_read_only + "ref "
        array = short_array(maker, not is_read_only) if maker.chance(45) else None
        type = array_type(array).element if array else self.any_type()
        bound = array or bind(maker, type, is_read_only, 1)
        if not bound:
            return None

        variable = undeclared(maker, "ref", type)
        variable.is_ref, variable.is_read_only = True, is_read_only
        if array:
            return loop_over(maker, array, variable, spelling + maker.pick(["", f"{type.name} "]))
        with maker.knowing(variable):
            return Declare([bound], [exercise(maker, variable)], variable, spelling + type.name)
