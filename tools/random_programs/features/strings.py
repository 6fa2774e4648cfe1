"""Strings: variables, literals, parameters and tables of them, their operators, and the `strings` module.

A string's value is the list of all its bytes, in ASCII. Programs look only at what PETSCII shares with that: the order
of the characters, and their low five bits.
"""
from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ..expression_maker import name, reference
from ..expressions import COMPARISONS, Element, Expression, Routine, cast
from ..feature import Feature
from ..machines import Machine
from ..statements import Effect, ForEach, Statement
from ..sub_maker import SubMaker
from ..values import BOOL, BYTE, TEXT, UBYTE, UWORD, Invalid, State, Type, Variable

CAPACITY = 12  # of a buffer; no other string is longer
LETTERS = "abcdefgh"  # which spell none of a program's names
LOW_BITS = 31
NOT_FOUND = 255

Bytes = list[int]


def encoded(text: str) -> Bytes:
    return [*text.encode(), 0]


def decoded(string: Bytes) -> str:
    return bytes(string[:string.index(0)]).decode()


def store(buffer: Bytes, text: str, source: Bytes | None = None) -> None:
    """Leaves the bytes behind the new terminator as they were."""
    if buffer is source:
        raise Invalid
    buffer[:len(text) + 1] = encoded(text)


def overwrite(buffer: Bytes, text: str) -> None:
    """Writes no terminator."""
    buffer[:len(text)] = text.encode()


def store_character(buffer: Bytes, index: int, code: int) -> None:
    if index >= CAPACITY:
        raise Invalid
    buffer[index] = code


def low_bits(string: Bytes, index: int) -> int:
    if index >= len(string):
        raise Invalid
    return string[index] & LOW_BITS


def parsed(text: str) -> int:
    return int(text[:len(text) - len(text.lstrip("0123456789"))] or 0)


@dataclass(eq=False)
class Quoted(Expression):
    is_movable = False
    content: str

    def text(self) -> str:
        return f'"{self.content}"'

    def value(self, state: State) -> Bytes:
        return encoded(self.content)


@dataclass(eq=False)
class Letter(Expression):
    """What counts of a loop's character. The variable is no operand, so that shrinking cannot lay it bare."""

    variable: Variable

    def text(self) -> str:
        return f"({self.variable.name} & {LOW_BITS})"

    def value(self, state: State) -> Any:
        return name(self.variable).value(state) & LOW_BITS


class ForEachCharacter(ForEach):
    def trips(self, state: State) -> Iterable[int]:
        return decoded(self.operands[0].value(state)).encode()


class PrintText(Statement):
    def lines(self, machine: Machine) -> list[str]:
        return [f"txt.print({self.texts()[0]})", "txt.nl()"]

    def run(self, state: State) -> None:
        state.output.append(decoded(self.operands[0].value(state)))


def on_texts(type: Type, pattern: str, function: Callable[..., Any], *operands: Expression) -> Expression:
    """The function gets each string decoded."""
    def apply(*values: Any) -> Any:
        return function(*(decoded(each) if isinstance(each, list) else each for each in values))

    return Routine(type, [*operands], pattern, apply, "strings", 8)


class Strings(Feature):
    def __init__(self, maker: SubMaker) -> None:
        self.maker = maker
        self.table: Variable

    def content(self, length: int) -> str:
        # Few letters make equal strings and common prefixes likely.
        return "".join(self.maker.random.choices(self.maker.pick([LETTERS, "ab", "ab", "0123456789"]), k=length))

    def quoted(self) -> Quoted:
        return Quoted(TEXT, [], self.content(self.maker.pick([0, 1, 1, 2, 2, 3, 5, CAPACITY])))

    def variable(self, length: int) -> Variable:
        text = self.content(length)
        return self.maker.add_global("line", TEXT, f'str NAME = "{text}"', encoded(text), length)

    def declare_constants(self) -> None:
        self.maker.shared.texts += [self.variable(self.maker.random.randint(1, 8)) for _ in range(2)]
        entries = [self.quoted() for _ in range(4)]
        pattern = f"str[] NAME = [{', '.join(each.text() for each in entries)}]"
        self.table = self.maker.add_global("labels", TEXT, pattern, [encoded(each.content) for each in entries], len(entries))

    def declare_variables(self) -> None:
        self.maker.shared.buffers += [self.variable(CAPACITY) for _ in range(self.maker.random.randint(1, 2))]

    def named(self, declared_only: bool = False) -> Variable:
        """A parameter is a pointer, so only a declared string makes an operator compare text."""
        scope = self.maker.scope
        return self.maker.pick([each for each in scope.buffers + scope.texts if each.is_global or not declared_only])

    def owns(self, type: Type) -> bool:
        return type is TEXT

    def owned(self, type: Type, depth: int) -> Expression:
        return self.value(depth)

    def value(self, depth: int) -> Expression:
        if self.maker.chance(50):
            return reference(self.named())
        if self.maker.chance(60):
            return self.quoted()
        return Element(TEXT, [reference(self.table), self.maker.index(self.table.length, depth)])

    def expression(self, type: Type, depth: int) -> Expression | None:
        maker, string = self.maker, self.named()
        first = reference(string)
        # A parameter's string may be empty.
        index = maker.index(string.length if string.is_global else 1, depth)
        made = maker.one_of(
            (3, lambda: on_texts(UBYTE, "strings.length({})", len, first)),
            (4, lambda: Routine(UBYTE, [first, index], f"({{}}[{{}}] & {LOW_BITS})", low_bits, "strings", 1)),
            (2, lambda: on_texts(BYTE, "strings.compare({}, {})", lambda a, b: (a > b) - (a < b), first, self.value(depth))),
            (1, lambda: on_texts(UBYTE, 'strings.findstr({}, "ab")', lambda text: text.find("ab") % (NOT_FOUND + 1), first)),
            (1, lambda: on_texts(UWORD, "conv.str2uword({})", parsed, first)))
        return cast(type, made)

    def condition(self, depth: int) -> Expression | None:
        maker = self.maker
        if maker.chance(65):
            sign = maker.pick([*COMPARISONS])
            operands = maker.random.sample([reference(self.named(declared_only=True)), self.value(depth)], 2)
            return on_texts(BOOL, f"({{}} {sign} {{}})", COMPARISONS[sign], *operands)
        if maker.chance(40):
            return on_texts(BOOL, "strings.contains({}, 'b')", lambda text: "b" in text, reference(self.named()))
        routine = maker.pick(["startswith", "endswith"])
        return on_texts(BOOL, f"strings.{routine}({{}}, {{}})", getattr(str, routine), reference(self.named()), self.value(depth))

    def statement(self) -> Statement | None:
        maker = self.maker
        return maker.one_of(
            (6 * bool(maker.scope.buffers), self.change),
            (2, lambda: self.mix_characters(self.named(declared_only=True))),
            (maker.loop_depth == 0 and not maker.is_pure, lambda: PrintText([self.value(1)], [])))

    def mix_characters(self, string: Variable) -> Statement:
        counter = self.maker.local("i", UBYTE)
        return ForEachCharacter([reference(string)], [[self.maker.mix(Letter(UBYTE, [], counter))]], counter)

    def change(self) -> Statement | None:
        maker = self.maker
        buffer, source = maker.pick(maker.scope.buffers), self.value(1)
        if source.text() == buffer.name:
            return None

        def effect(pattern: str, function: Callable[..., None], *operands: Expression) -> Statement:
            return Effect([*operands], [], pattern, function, "strings")

        target, count, number = reference(buffer), maker.expression(UBYTE, 1), maker.expression(UWORD, 1)
        return maker.pick([
            effect("void strings.copy({}, {})", lambda old, new: store(new, decoded(old), old), source, target),
            effect("void strings.ncopy({}, {}, {} & 7)", lambda old, new, most: store(new, decoded(old)[:most & 7], old),
                   source, target, count),
            effect("strings.right({}, ({} & 3) + 1, {})", lambda old, most, new: store(new, decoded(old)[~(most & 3):], old),
                   source, count, target),
            effect(f"void strings.nappend({{}}, {{}}, {CAPACITY})",
                   lambda new, old: store(new, (decoded(new) + decoded(old))[:CAPACITY], old), target, source),
            effect("void strings.copy(conv.str_uw({}), {})", lambda value, new: store(new, str(value)), number, target),
            effect("sys.memset({}, ({} & 7) + 1, 'c')", lambda new, most: overwrite(new, "c" * ((most & 7) + 1)), target, count),
            effect('sys.memcopy("badcafeb", {}, ({} & 7) + 1)', lambda new, most: overwrite(new, "badcafeb"[:(most & 7) + 1]),
                   target, count),
            effect("{}[{}] = 'a' + ({} & 7)", lambda new, at, code: store_character(new, at, ord("a") + (code & 7)),
                   target, maker.index(CAPACITY, 1), count),
            effect("{}[{}] = 0", lambda new, at: store_character(new, at, 0), target, maker.index(CAPACITY, 1))])

    def report(self) -> list[Statement]:
        show = self.mix_characters if self.maker.is_pure else lambda buffer: PrintText([reference(buffer)], [])
        return [show(each) for each in self.maker.shared.buffers]
