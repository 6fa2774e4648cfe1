"""The checker's warnings, how it reports errors, and what it does at its limits."""
from __future__ import annotations

import re

from harness import ProgramTest, Run, poly8


def lines(template: str, count: int) -> str:
    return "\n".join(template.format(i=i, next=i + 1) for i in range(count))


class CheckerTest(ProgramTest):
    def check(self, declarations: str, start: str = "") -> Run:
        source = self.write(f"main {{\n{declarations}\nsub start() {{\n{start}\n}}\n}}\n")
        return poly8("build", source, "--target", "virtual32", "--emit", "ast")


class Warnings(CheckerTest):
    VARIABLES = "ubyte @shared small\nword @shared signed\nuword @shared wide\nlong @shared huge\nbool @shared flag\n"

    def warnings(self, start: str, declarations: str = "") -> list[str]:
        return re.findall(r"warning: (.*)", self.succeeds(self.check(self.VARIABLES + declarations, start)).errors)

    def test_each_trap_gets_one_warning(self) -> None:
        for start, declarations, words in [
            ("huge += signed * small", "", "computed in word before it is widened to long"),
            ("wide = small << 8", "", "shifts every bit out of the ubyte"),
            ("flag = wide < 0", "", "false for every uword"),
            ("flag = small <= 255", "", "true for every ubyte"),
            ("flag = small != 300", "", "true for every ubyte"),
            ("f()", "sub f() -> ubyte { return 1 }", "the result of 'f' is not used"),
            ("return\nsmall++\nsmall++", "", "can never run"),
            ("ubyte idle", "", "the variable 'idle' is never used"),
            ("", "sub idle() {}", "the sub 'idle' is never used"),
        ]:
            with self.subTest(start):
                found = self.warnings(start, declarations)
                self.assertEqual([words in warning for warning in found], [True], found)

    def test_what_is_meant_gets_none(self) -> None:
        for start, declarations in [
            ("huge += (signed as long) * small\nhuge = signed * small as long\nwide = (small as uword) << 8", ""),
            ("flag = signed < 0 or small == 255 or wide > 0", ""),
            ("void negative(small)", "sub negative(T n) -> bool generic(T) { return n < 0 }"),
            ("", "ubyte counter\nsub helper() {}\nsub uncalled(T n) generic(T) { counter++\nhelper() }"),
        ]:
            with self.subTest(start):
                self.assertEqual(self.warnings(start, declarations), [])


class Errors(CheckerTest):
    def test_each_mistake_is_reported_once_and_nothing_follows_from_it(self) -> None:
        run = self.check("ubyte counter\nMissing broken\nsub other() { txt.nl() }",
                         "countre++\ncounter = countre + broken\ntxt.print(broken.name)\ncounter = 300\nother(1)")
        self.assertEqual(re.findall(r":(\d+):\d+: error: (.*)", run.errors), [
            ("3", "unknown type 'Missing'"),
            ("4", "unknown name 'txt'; add '%import textio'"),
            ("6", "unknown name 'countre'; did you mean 'counter'?"),
            ("9", "the value 300 does not fit in ubyte"),
            ("10", "'other' takes no arguments, not 1"),
        ])


class Limits(CheckerTest):
    BOXES = "struct A generic(T) { T x }\nstruct B generic(T) { T x }\n"

    def test_large_programs_within_the_limits(self) -> None:
        names = ", ".join(f"v{i}" for i in range(20000))
        for declarations, start, expected in [
            (lines("const c{i} = c{next} + 1", 1000) + "\nconst c1000 = 1", "cx16.r0 = c0", "cx16.r0 = 1001"),
            (f"ubyte {names} = 3", "", "ubyte v19999 = 3"),
            (lines('pointer p{i} = memory("m{i}", 1, 0)', 20000), "", 'memory("m19999", 1)'),
            (lines("sub f{i}(T v) generic(T) {{ f{next}(v) }}", 5000) + "\nsub f5000(ubyte v) {}", "f0(1)",
             "sub f4999__ubyte"),
        ]:
            with self.subTest(expected):
                self.assertIn(expected, self.succeeds(self.check("%option ignore_unused\n" + declarations, start)).output)

    def test_each_limit_is_an_error_that_states_it(self) -> None:
        branching = self.BOXES + "sub f(T v) generic(T) {\n^^A<T> a\n^^B<T> b\nf(a)\nf(b)\n"
        for declarations, start, words in [
            (lines("const c{i} = c{next} + 1", 5000), "", "more than 4000 deep"),
            (lines("alias c{i} = c{next}", 5000), "", "more than 4000 deep"),
            ("ubyte x\nconst pointer c0 = &x\n" + lines("const pointer c{next} = c{i} + 1", 2000), "", "1000 steps"),
            (lines("ubyte[32768] a{i} = [0] * 32768", 100), "", "2000000 expressions"),
            ("ubyte x\nubyte[2] t", "x = " + "sizeof(t[x in [" * 40 + "1" + ", 1, 2, 3, 4, 5, 6, 7, 8] as ubyte])" * 40,
             "2000000 expressions"),
            (branching + "}", "f(1)", "10000 specializations"),
            (branching + "cx16.r0 = sizeof(T) + cx16.r1\n" * 1000 + "}", "f(1)", "1000000 syntax nodes"),
            ("struct B generic(T) { ubyte[sizeof(B<^^T>)] x }", "cx16.r0 = sizeof(B<ubyte>)", "depth 64"),
            (self.BOXES + "overload s(T v) generic(T)\ncase s(^^B<T> v) generic(T) requires(s(^^B<^^T>)) {}",
             "^^B<ubyte> b\ns(b)", "keep making new types"),
            ("overload s(T v) generic(T)\n"
             + lines("struct S{i} generic(T) {{ T x }}\ncase s(^^S{i}<T> v) generic(T) {{}}", 101), "", "100 generic cases"),
        ]:
            with self.subTest(words):
                run = self.check(declarations, start)
                self.assertEqual(run.status, 1)
                self.assertIn(words, run.errors)
