"""Makes the shapes that optimizations look for and that chance would seldom produce, with random details."""
from __future__ import annotations

import copy

from .expression_maker import SLAB_ELEMENTS, name, of_type, reference, with_literal
from .expressions import Binary, Element, Expression, Literal, Offset, cast
from .statement_maker import StatementMaker
from .statements import Assign, Exit, For, If, Repeat, Sequence, Statement, When
from .values import BOOL, UBYTE, UWORD, Type, Variable


class IdiomMaker(StatementMaker):
    def statement(self, depth: int) -> Statement:
        if not self.chance(14):
            return super().statement(depth)
        is_outermost = 1 if self.loop_depth == 0 and depth > 1 else 0
        return self.one_of((8 * is_outermost, self.sweep), (4 * is_outermost, self.walk), (3, self.two_way),
                           (2, self.shift_and_test), (2, self.quotient_and_remainder), (2 * is_outermost, self.states))

    def number_of(self, *types: Type) -> Expression:
        return name(self.pick(of_type(self.scope.numbers, self.pick(types))))

    def plain_operand(self, type: Type, counter: Variable) -> Expression:
        return self.pick([self.literal(type), cast(type, name(counter)), self.number_of(type)])

    def sweep(self) -> Statement | None:
        """Fills, copies or sums the cells of a grid or a row. The source and the target may overlap."""
        if not self.slabs:
            return None
        rows, width = self.pick([(1, self.pick([40, 200, 256, 257, 300, 512])), (self.random.randint(2, 9), self.random.randint(3, 40))])
        pitch = self.pick([width, width, width + 2, width - 1, 32])
        row, column = self.local("i", UBYTE), self.local("i", UWORD if width > 256 or self.chance(25) else UBYTE)
        room = SLAB_ELEMENTS - 64 - (rows - 1) * pitch - width
        type = self.pick([*self.slabs])

        def cell(type: Type) -> Expression:
            base = self.slabs[type] if self.chance(70) else self.pick(of_type(self.scope.pointers, type))
            index = cast(UWORD, name(column))
            if rows > 1:
                index = Binary(UWORD, [with_literal(cast(UWORD, name(row)), "*", pitch), index], "+")
            shift = min(room, self.pick([0, 0, 1, 2, pitch, pitch + 1, room]))
            return Element(type, [reference(base), with_literal(index, "+", shift) if shift else index])

        def step() -> Statement:
            value = cast(type, cell(self.pick([*self.slabs]))) if self.chance(65) else self.plain_operand(type, column)
            if self.chance(35):
                value = Binary(type, [cell(type), value], self.pick("+-^&"))
            if self.chance(15):
                total = self.number_of(UBYTE, UWORD)
                return Assign([total, cast(total.type, cell(type))], [], self.pick("+^"))
            return Assign([cell(type), value], [], self.pick(["", "", "", "+"]))

        def over(counter: Variable, count: int, body: list[Statement]) -> Statement:
            ends: list[Expression] = [Literal(counter.type, [], 0), Literal(counter.type, [], count - 1)]
            return For(ends, [body], counter, 1) if self.chance(80) else For(ends[::-1], [body], counter, -1)

        inner = over(column, width, [step() for _ in range(self.pick([1, 1, 2]))])
        return over(row, rows, [inner]) if rows > 1 else inner

    def walk(self) -> Statement | None:
        """Moves a pointer through its slab, often for longer than a byte can count."""
        if not self.scope.pointers:
            return None
        pointer = self.pick(self.scope.pointers)
        type, stride, sign = pointer.type, self.pick([1, 1, 1, 2, 3]), self.pick("+++-")
        most = self.pick([7, 127, 255, 511][:5 - stride])
        times = (Literal(UWORD, [], most + self.random.randrange(3)) if self.chance(50)
                 else with_literal(self.expression(UWORD if most > 255 else UBYTE, 1), "&", most))

        def element(index: int) -> Expression:
            return Element(type, [reference(pointer), Literal(UBYTE, [], index)])

        def point_at(base: Variable, sign: str, distance: int) -> Statement:
            return Assign([reference(pointer), Offset(type, [reference(base), Literal(UWORD, [], distance)], sign)], [])

        body = [self.pick([self.mix(element(0)), Assign([element(0), element(1)], [], "+"),
                           Assign([element(1), element(0)], []), Assign([element(0), self.operand(type, 0)], [])])]
        if self.chance(25):
            body.append(Exit([Binary(BOOL, [element(0), self.literal(type)], "==")], [], "break"))
        body.append(point_at(pointer, sign, stride))
        after: list[Statement] = [self.mix(element(0))] if self.chance(50) else []
        return Sequence([], [[point_at(self.slabs[type], "+", 3 if sign == "+" else SLAB_ELEMENTS - 3),
                              Repeat([times], [body], self.local("i", UBYTE)), *after, point_at(self.slabs[type], "+", 1)]])

    def two_way(self) -> Statement:
        """Both arms set one variable, or one arm steps it."""
        target = self.number_of(*self.integers)
        sign = self.pick(["", "", "+", "-"])
        first, second = (Assign([target, self.pick([Literal(target.type, [], number), self.operand(target.type, 0)])], [], sign)
                         for number in self.random.sample([0, 1, 1, 2], 2))
        return If([self.condition(1)], [[first], [second] if self.chance(60) else []])

    def shift_and_test(self) -> Statement:
        """The step of a CRC or a shift register."""
        value = self.number_of(UBYTE, UWORD)
        sign, bit = self.pick([("<<", 1 << value.type.bits - 1), (">>", 1)])
        shift = Assign([value, Literal(UBYTE, [], 1)], [], sign)
        step = If([with_literal(with_literal(value, "&", bit), "!=", 0)],
                  [[shift, Assign([value, self.literal(value.type)], [], "^")], [copy.copy(shift)]])
        return Repeat([Literal(UBYTE, [], 8)], [[step]], self.local("i", UBYTE)) if self.chance(50) else step

    def quotient_and_remainder(self) -> Statement:
        value = self.number_of(*self.integers)
        divisor = self.right_side(value.type, "/", 0)
        return Sequence([], [[self.mix(Binary(value.type, [value, divisor], sign))
                              for sign in self.random.sample("/%", 2)]])

    def states(self) -> Statement:
        """A state machine, whose next state is often a constant."""
        state, count = self.local("v", UBYTE), self.random.randint(2, 6)
        self.loop_depth += 1
        arms = [[*self.block(0, 2), Assign([name(state), Literal(UBYTE, [], self.random.randrange(count + 1)) if self.chance(70)
                                            else with_literal(self.expression(UBYTE, 1), "&", 7)], [])] for _ in range(count + 1)]
        self.loop_depth -= 1
        choice = When([name(state)], arms, [[number] for number in range(count)])
        return Repeat([Literal(UBYTE, [], self.random.randint(3, 20))], [[choice]], self.local("i", UBYTE))
