"""Variables and arrays of the program's own types, large and 2D arrays, and what can be done with values of any type."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..expression_maker import SHORTEST_ARRAY, name
from ..expressions import Address, Element, Expression, Literal, Routine, is_constant, locate
from ..feature import Feature
from ..machines import Machine
from ..parts import SEQUENCES, array_type, field_of, parts_of, whole
from ..statements import Assign, Declare, Effect, For, ForEach, Sequence, Statement
from ..sub_maker import SubMaker
from ..subs import Parameter
from ..values import (BOOL, FLOAT, INTEGERS, T, UBYTE, UWORD, Array, Pointer, State, Struct, Type, Variable, array_of, copied,
                      store)
from .long_arrays import HELPERS, checksum, scatter

LONGEST_LOOP = 12
SMALL_ARRAY_BYTES, ARRAY_BYTES = 100, 700


class Swap(Statement):
    def lines(self, machine: Machine) -> list[str]:
        return ["swap({}, {})".format(*self.texts())]

    def run(self, state: State) -> None:
        state.features.add("structs swapped" if isinstance(self.operands[0].type, Struct) else "swap")
        places = [locate(each, state) for each in self.operands]
        for place, value in zip(places, [copied(container[key]) for container, key in reversed(places)]):
            store(*place, value)


class Contains(Expression):
    def text(self) -> str:
        return f"({self.operands[0].text()} in {self.operands[1].text()})"

    def value(self, state: State) -> Any:
        type, wanted = self.operands[0].type, self.operands[0].value(state)
        state.features.add("struct in an array" if isinstance(type, Struct) else "in")
        return any(type.equal(wanted, each, state) for each in self.operands[1].whole(state))


class FirstAddress(Address):
    """Of an element of a packed array, as a pointer that may be indexed."""

    def value(self, state: State) -> Any:
        state.features.add("pointer into a packed array")
        return Pointer(*locate(self.operands[0], state))


@dataclass(eq=False, kw_only=True)
class OpenParameter(Parameter):
    """A value or an array, whose type is a type variable of its own. Every call binds that to the same type."""

    maker: SubMaker

    def argument(self, binding: Type, depth: int) -> Expression | None:
        if isinstance(self.type, Array):
            element = binding if self.type.element is T else self.type.element
            return self.maker.parts.argument(element, self.type.length, not self.is_read_only)
        return self.maker.expression(self.type, depth)

    def passed_on(self) -> Expression:
        return whole(self)

    def admit(self) -> None:
        self.maker.scope.add(self)


def exercise(maker: SubMaker, variable: Variable) -> list[Statement]:
    """A body that is sure to use the variable, among other things. Call it while `maker.knowing` that."""
    def part() -> Expression:
        return maker.parts.descend(whole(variable), maker.pick(parts_of(variable.type)), 0)

    body = maker.block(maker.chance(25), 2)
    if not variable.is_read_only:
        target = part()
        sign = maker.pick(["", "+", "-"]) if target.type in INTEGERS else ""
        body.insert(maker.random.randrange(len(body) + 1), Assign([target, maker.operand(target.type, 1)], [], sign))
    return [*body, maker.mix(part())]


def undeclared(maker: SubMaker, prefix: str, type: Type) -> Variable:
    """A local that its own statement declares."""
    variable = maker.local(prefix, type)
    variable.declaration = ""
    return variable


def loop_over(maker: SubMaker, array: Expression, variable: Variable, spelling: str) -> Statement:
    maker.loop_depth += 1
    with maker.knowing(variable):
        body = exercise(maker, variable)
    maker.loop_depth -= 1
    return ForEach([array], [body], variable, spelling)


def short_array(maker: SubMaker, is_written: bool) -> Expression | None:
    """For a loop."""
    element = maker.parts.element_type(is_written, LONGEST_LOOP)
    array = element and maker.parts.argument(element, 0, is_written)
    return array if array and array_type(array).length <= LONGEST_LOOP else None


def declare(maker: SubMaker, prefix: str, type: Type, is_constant: bool = False) -> Variable:
    """A global with a constant initializer, or none."""
    is_packed = isinstance(type, Array) and type.element.bytes > 1 and maker.chance(35)
    tags = " @nosplit" * is_packed + " @shared" * (not is_constant and not isinstance(type, Array) and maker.chance(25))
    value = maker.initializer(type) if is_constant or maker.chance(85) else None
    pattern = "const " * is_constant + f"{type.name}{tags} NAME" + (f" = {value.text()}" if value else "")

    variable = maker.add_global(prefix, type, pattern, value.value(State({})) if value else type.zero())
    variable.is_packed, variable.is_constant, variable.is_read_only = is_packed, is_constant, is_constant
    maker.shared.wholes.append(variable)
    return variable


def static_array(maker: SubMaker) -> Statement | None:
    """A local array. Nothing says whether the copies for different sub arguments share one."""
    if not maker.may_keep_statics or maker.scope.subs or maker.sub.name == "start":
        return None
    element = maker.variable_type()
    if element.bytes * SHORTEST_ARRAY > SMALL_ARRAY_BYTES:
        return None

    variable = maker.local("kept", array_of(element, SHORTEST_ARRAY))
    value = maker.initializer(variable.type)
    variable.declaration += f" = {value.text()}"
    variable.initial, variable.is_static = value.value(State({})), True
    maker.scope.add(variable)
    target = maker.parts.descend(whole(variable), element, 0)
    step = Assign([target, maker.operand(element, 1)], [], "" if maker.owner(element) else "+")
    return Sequence([], [[maker.mix(target), step]])


def grid_of(element: Type, rows: int, columns: int) -> Array:
    row = array_of(element, columns, "row")
    return Array(f"{element.name}[{rows}][{columns}]", rows * row.bits, False, row, rows, "row")


class Wholes(Feature):
    runs_at_compile_time = True

    def __init__(self, maker: SubMaker, has_large: bool) -> None:
        self.maker, self.has_large = maker, has_large
        self.preparations: list[Statement] = []
        maker.program.helpers |= HELPERS

    def declare_variables(self) -> None:
        maker = self.maker
        room = SMALL_ARRAY_BYTES if maker.is_small else ARRAY_BYTES
        for type in maker.own_types:
            if maker.chance(75):
                declare(maker, "thing", type)
            lengths = [each for each in (2, 4, 4, 5, 6, 8, 12, 33) if each * type.bytes <= room]
            if lengths and maker.chance(65):
                self.declare_array(array_of(type, maker.pick(lengths)))
        if self.has_large:
            for _ in range(maker.random.randint(1, 2)):
                self.declare_array(self.large_type())

    def large_type(self) -> Array:
        """On a small machine, only a small 2D array."""
        maker = self.maker
        element = maker.pick(maker.common_types + [each for each in maker.own_types if each.bytes <= 5] * 3)
        if maker.is_small or maker.chance(35):
            shapes = [(2, 2), (3, 4), (4, 3), (5, 5)] + [(15, 20), (9, 32), (2, 130), (70, 3)] * (not maker.is_small)
            return grid_of(maker.pick(maker.common_types), *maker.pick(shapes))
        return array_of(element, maker.pick([256 // element.bytes + 1, 256, 257, 300, 300 + 730 // element.bytes ** 2]))

    def declare_array(self, type: Array) -> None:
        maker = self.maker
        array = declare(maker, "things", type)
        if type.element in INTEGERS and "=" not in array.declaration:
            self.preparations.append(scatter(whole(array), maker.literal(UWORD)))
        if not array.is_packed or type.kind != "exact" or maker.chance(30):
            return

        first = maker.random.randrange(min(type.length - 1, 3))
        pointer = maker.add_global("among", array_of(type.element, type.length - first, "pointer"), f"^^{type.element.name} NAME", None)
        pointer.is_packed = True
        maker.shared.wholes.append(pointer)
        element = Element(type.element, [whole(array), Literal(UBYTE, [], first)])
        self.preparations.append(Assign([whole(pointer), FirstAddress(type.element, [element])], []))

    def prepare(self) -> list[Statement]:
        return self.preparations

    def parameter(self, is_generic: bool) -> Parameter | None:
        maker = self.maker
        variable, called = maker.fresh("U"), maker.fresh("open")
        if maker.chance(25):
            type = maker.variable_type()
            return None if type is T else OpenParameter(called, type, f"{variable} {called}", generics={variable: type.name}, maker=maker)

        is_read_only = maker.chance(40)
        element = T if is_generic and maker.chance(40) else maker.parts.element_type(not is_read_only)
        if not element:
            return None
        generics: dict[str, str | None] = {} if element is T else {variable: element.name}
        return OpenParameter(called, array_of(element, 2, "open"), f"{'T' if element is T else variable}[] {called}",
                             is_read_only=is_read_only, generics=generics, maker=maker)

    def expression(self, type: Type, depth: int) -> Expression | None:
        maker = self.maker
        if maker.chance(30) and (array := maker.parts.array(bool, False, ("open",))):
            return maker.to_number(type, Routine(UWORD, [array], "len({})", len, "length of an array parameter", 0))
        if maker.chance(25) and (passed := maker.parts.argument(maker.pick(maker.types), 0, False)):
            return maker.to_number(type, checksum(passed))
        part = maker.parts.varying(self.any_part(), depth)
        return part and maker.to_number(type, part)

    def any_part(self) -> Type:
        """Not a struct of a generic's own variables, of which no values are made."""
        maker = self.maker
        parts = parts_of(maker.pick(maker.scope.wholes).type) if maker.scope.wholes else maker.types
        return maker.pick([each for each in parts if each in maker.types or maker.owner(each)])

    def any_place(self, type: Type) -> Expression | None:
        return self.maker.parts.find(type, 1, is_written=True) if self.maker.owner(type) else self.maker.place(type, 1)

    def condition(self, depth: int) -> Expression | None:
        maker = self.maker
        array = self.field_of_value() if maker.chance(15) else None
        element = array_type(array).element if array else maker.parts.element_type()
        if element and not array:
            array = maker.parts.argument(element, 0, False)
        if not array or not element or element is FLOAT:
            return None
        known = maker.parts.varying(element, depth) if maker.chance(50) else None
        return Contains(BOOL, [known or maker.expression(element, depth), array])

    def field_of_value(self) -> Expression | None:
        """An array in a call's result, for instance."""
        maker = self.maker
        fields = [(type, called) for type in maker.own_types if isinstance(type, Struct)
                  for called, each in type.fields.items() if isinstance(each, Array) and each.length <= LONGEST_LOOP]
        if not fields:
            return None
        type, called = maker.pick(fields)
        return field_of(maker.expression(type, 1), called)

    def statement(self) -> Statement | None:
        maker, nests = self.maker, self.maker.may_nest
        return maker.one_of((6, self.assignment), (2, self.swap), (2, self.routine), (1, lambda: static_array(maker)), (2, self.search),
                            (4 * nests, self.copies), (2 * nests, self.declaration), (1, maker.assignment))

    def search(self) -> Statement | None:
        found = self.condition(1)
        return self.maker.mix(found) if found else None

    def assignment(self) -> Statement | None:
        type = self.any_part()
        target = self.maker.parts.find(type, 1, is_written=True)
        return Assign([target, self.maker.received(type, 2)], []) if target else None

    def swap(self) -> Statement | None:
        type = self.any_part()
        first, second = (self.any_place(type) for _ in range(2))
        return Swap([first, second], []) if first and second else None

    def routine(self) -> Statement | None:
        def put_all(values: Any, new: list[Any]) -> None:
            for at, value in enumerate(new):
                store(values, at, value)

        maker = self.maker
        element = maker.parts.element_type(True, LONGEST_LOOP)
        array = element and maker.parts.argument(element, 0, True)
        if not array or not element:
            return None
        if element in INTEGERS and maker.chance(40):
            return Effect([array], [], "algo.sort({})", lambda values: put_all(values, sorted(values)), "algo")
        if maker.chance(70):
            return Effect([array], [], "algo.reverse({})", lambda values: put_all(values, [*map(copied, values)][::-1]), "algo")
        return Effect([array, maker.expression(element, 1)], [], "algo.fill({}, {})",
                      lambda values, value: put_all(values, [value] * len(values)), "algo")

    def copies(self) -> Statement | None:
        maker = self.maker
        array = maker.chance(15) and self.field_of_value() or short_array(maker, False)
        if not array:
            return None
        variable = undeclared(maker, "each", array_type(array).element)
        variable.is_read_only = True
        return loop_over(maker, array, variable, maker.pick(["", f"{variable.type.name} "]))

    def declaration(self) -> Statement | None:
        maker, type = self.maker, self.maker.variable_type()
        is_inferred = maker.chance(35)
        value = maker.expression(type, 2) if is_inferred else maker.operand(type, 2)
        variable = undeclared(maker, "v", type)
        with maker.knowing(variable):
            return Declare([value], [exercise(maker, variable)], variable, "var" if is_inferred else type.name)

    def report(self) -> list[Statement]:
        return [self.shown(whole(each)) for each in self.maker.shared.wholes
                if not is_constant(whole(each)) and (not isinstance(each.type, Array) or each.type.kind in (*SEQUENCES, "row"))]

    def shown(self, value: Expression) -> Statement:
        maker, type = self.maker, value.type
        if not isinstance(type, Array):
            return maker.mix(value)
        if type.element in INTEGERS and type.kind == "exact":
            return maker.mix(checksum(value))
        counter = maker.local("i", UBYTE if type.length <= 256 else UWORD)
        ends: list[Expression] = [Literal(UBYTE, [], 0), Literal(counter.type, [], type.length - 1)]
        return For(ends, [[self.shown(Element(type.element, [value, name(counter)]))]], counter, 1)
