"""Makes random statements: assignments, calls, branches, and loops that run to their type's limits."""
from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from .expression_maker import Counter, ExpressionMaker, name, of_type, reference, with_literal
from .expressions import Binary, Expression, Link, Literal, Offset, cast
from .statements import Assign, Exit, For, ForEach, If, Mix, Repeat, Statement, When, While
from .subs import AssignSeveral, Call, Sub
from .values import BYTE, FLOAT, LONG, T, UBYTE, UWORD, WORD, Type, Variable


class StatementMaker(ExpressionMaker):
    # The local checksum of a sub that an interrupt may run. Such a sub leaves the program's own checksum alone.
    tally: Variable | None = None
    nesting = 0  # of the bodies that features have opened

    def mix(self, value: Expression) -> Statement:
        """Makes the value count in what the program prints."""
        if self.tally is None:
            return Mix([self.to_number(UWORD, value)], [])
        tally = name(self.tally)
        return Assign([tally, Binary(UWORD, [with_literal(tally, "*", 3), self.to_number(UWORD, value)], "+")], [])

    def local(self, prefix: str, type: Type) -> Variable:
        variable = Variable(self.fresh(prefix), type, "", type.zero())
        variable.declaration = f"{type.name} {variable.name}"
        self.sub.locals.append(variable)
        return variable

    @contextmanager
    def knowing(self, *variables: Variable) -> Iterator[None]:
        """For a feature's body, in which some more variables are known."""
        outer = self.scope, self.recent
        self.scope, self.recent = self.scope.copy(), self.recent[:]
        for each in variables:
            self.scope.add(each)
        self.nesting += 1
        yield
        self.nesting -= 1
        self.scope, self.recent = outer

    @property
    def may_nest(self) -> bool:
        """Features ask for bodies at any depth, so this keeps programs small."""
        return self.nesting + self.loop_depth < 2

    def block(self, depth: int, most: int = 3) -> list[Statement]:
        return [self.statement(depth) for _ in range(self.random.randint(1, most))]

    def statement(self, depth: int) -> Statement:
        if made := self.from_feature(22, lambda feature: feature.statement()):
            return made
        nested = 1 if depth > 0 else 0
        return self.one_of(
            (45, self.assignment),
            (14, lambda: self.mix(self.expression(self.pick(self.types), 2))),
            (9, self.call_statement),
            (7, self.move_pointer),
            (7, self.exit),
            (16 * nested, lambda: If([self.condition(2)], [self.block(depth - 1), self.block(depth - 1) if self.chance(50) else []])),
            (4 * nested, lambda: self.when(depth - 1)),
            (26 * nested, lambda: self.loop(depth - 1)))

    def assignment(self) -> Statement:
        target = self.place(self.pick(self.types), 1)
        depth = self.pick([0, 1, 1, 2, 3])
        if self.chance(50):
            return Assign([target, self.received(target.type, depth)], [])
        sign = self.pick(self.signs)
        is_step = sign in "+-" and self.chance(35)
        return Assign([target, Literal(target.type, [], 1) if is_step else self.right_side(target.type, sign, depth)], [], sign)

    def call_statement(self) -> Statement | None:
        call = self.call(None, 2)
        return self.store_results(call) if call else None

    def store_results(self, call: Call) -> Statement | None:
        types = [call.binding if each is T else each for each in call.sub.result_types]
        variables = [each for each in self.scope.numbers + self.scope.wholes if not each.is_read_only]
        if not all(of_type(variables, type) for type in types):
            return None
        targets = [self.pick(of_type(variables, type)) for type in types]
        return AssignSeveral([*map(name, targets), call], []) if len(set(targets)) == len(targets) else None

    def use(self, sub: Sub) -> list[Statement]:
        """A call of the sub whose results all count, if the scope has what that takes."""
        call = self.call_of(sub, self.pick(self.types), 2)
        stored = call and self.store_results(call)
        if call and not stored and len(sub.result_types) == 1:
            return [self.mix(call)]
        return [stored, *map(self.mix, stored.operands[:-1])] if stored else []

    def move_pointer(self) -> Statement | None:
        if self.scope.nodes and self.chance(40):
            target = Link(UWORD, [self.node()], "next") if self.chance(30) else reference(self.pick(self.scope.nodes))
            return Assign([target, self.node() if self.chance(70) else reference(self.pick(self.instances))], [])
        if not self.scope.pointers:
            return None
        pointer = reference(self.pick(self.scope.pointers))
        if self.chance(35):
            return Assign([pointer, self.pointer_into_slab(pointer.type)], [])
        return Assign([pointer, Offset(pointer.type, [pointer, Literal(UBYTE, [], self.pick([1, 1, 2, 5]))], "+")], [])

    def exit(self) -> Statement | None:
        if self.loop_depth and self.chance(75):
            return Exit([self.condition(1)], [], self.pick(["break", "continue"]))
        if self.sub.name == "start":
            return None
        return Exit([self.condition(1), *(self.received(each, 1) for each in self.sub.result_types)], [], "return")

    def when(self, depth: int) -> Statement:
        type = self.pick([UBYTE, UBYTE, UBYTE, BYTE, UWORD, WORD])
        value = self.expression(type, 1)
        if self.chance(70):
            value, numbers = with_literal(value, "&", self.pick([7, 15])), self.random.sample(range(11), self.random.randint(2, 9))
        else:
            numbers = sorted({self.number(type) for _ in range(5)})
        count = self.random.randint(1, min(len(numbers), 6))
        return When([value], [self.block(min(depth, 1) - 1, 2) for _ in range(count + 1)], [numbers[at::count] for at in range(count)])

    def bounds(self, type: Type) -> tuple[int, int]:
        is_long_loop = self.loop_depth == 0 and self.sub.name == "start" and self.chance(30)
        span = self.pick([15, 39, 127, 255, 280] if is_long_loop else [0, 1, 2, 3, 3, 4, 7, 7, 11])
        span = min(span, type.most - type.least)
        least = self.pick([0, 0, 0, 0, 1, 1, 2, 254 - span // 2, -span // 2, type.least + (type is LONG), type.most - span])
        least = max(type.least, min(least, type.most - span))
        return least, least + span

    def counted_loop(self, counter: Counter) -> For:
        type = counter.variable.type
        counter.least, counter.most = self.bounds(type)
        ends: list[Expression] = [Literal(type, [], counter.least), Literal(type, [], counter.most)]
        for side, (sign, limit) in enumerate((("+", counter.least), ("-", counter.most))):
            mask = min((1 << (counter.most - counter.least + 1).bit_length() - 1) - 1, type.most)
            if mask and self.chance(30):
                varying = with_literal(self.expression(type, 1), "&", mask)
                ends[side] = Binary(type, [Literal(type, [], limit), varying], sign)
        step = self.pick([1, 1, 1, 1, 1, -1, -1, 2, 3, -2, 7])
        return For(ends if step > 0 else ends[::-1], [], counter.variable, step)

    def loop(self, depth: int) -> Statement | None:
        kind = self.pick(["for"] * 5 + ["each", "repeat", "repeat", "while", "while"])
        arrays = [each for each in self.scope.arrays if each.length < 20 and each.type is not FLOAT]
        if kind == "each" and not arrays:
            return None
        array = self.pick(arrays) if kind == "each" else None
        type = array.type if array else self.pick([UBYTE, UBYTE, *self.common_types]) if kind == "for" else UBYTE
        counter = Counter(self.local("i", type), -1, type.most)
        loop: Statement
        if array:
            loop = ForEach([reference(array)], [], counter.variable)
        elif kind == "for":
            loop = self.counted_loop(counter)
        elif kind == "repeat":
            count = self.bounds(UBYTE)
            times = with_literal(self.expression(self.pick([UBYTE, UWORD]), 1), "&", 7)
            loop = Repeat([times if self.chance(40) else Literal(UWORD, [], count[1] - count[0] + 1)], [], counter.variable)
        else:
            counter.least, counter.most = 1, self.random.randint(1, 9)
            loop = While([self.condition(1)], [], counter.variable, counter.most, self.chance(40))
        outer = self.counters
        self.counters = outer if kind == "repeat" else [*outer, counter]
        self.loop_depth += 1
        loop.bodies = [self.block(depth)]
        self.loop_depth -= 1
        self.counters = outer
        return loop
