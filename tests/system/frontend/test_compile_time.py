"""What a sub may not do at compile time, and how that is reported. The cases in games_details have what it may do."""
import re

from harness import ProgramTest, Run, poly8


def of_body(body: str) -> str:
    return f"const K = f(3)\nsub f(ubyte n) -> ubyte {{\n{body}\n}}"


class CompileTime(ProgramTest):
    def build(self, members: str, start: str = "", target: str = "c64") -> Run:
        """Without checks or assertions, which compile-time code has all the same."""
        source = self.write("%import math\n%import fixed\nmain {\n%option ignore_unused\nubyte lives\n"
                            f"const ubyte[] table = [1, 2]\n{members}\nsub start() {{\n{start}\n}}\n}}\n")
        return poly8("check", source, "--target", target)

    def assert_refused(self, run: Run, words: str) -> None:
        self.assertEqual(run.status, 1, run.errors)
        self.assertEqual([words in message for message in re.findall(r": error: (.*)", run.errors)], [True], run.errors)

    def test_code_may_reach_no_state_and_must_pass_its_checks(self) -> None:
        for body, words in (
                ("return lives", "the variable 'lives'"),
                ("return math.rnd()", "the library's variable"),
                ("return main.f.g.own\nsub g() { ubyte own }", "the variable 'own'"),
                ('return @(memory("block", 9, 0))', "the memory block 'block'"),
                ("return lsb(&n as uword)", "an address as a number"),
                ("return @($0400)", "at an address that is a number"),
                ("%asm {{\nnop\n}}\nreturn 1", "runs assembly"),
                ("return table[n]", "the index 3 is out of bounds"),
                ("ubyte[2][3] grid\nreturn grid[0][n]", "the index 3 is out of bounds"),
                ("^^ubyte items = table\nreturn items[n]", "outside 'table'"),
                ("^^ubyte items = table\nitems[0] = 9\nreturn 0", "which is const"),
                ("return 100 / (n - 3)", "divides by zero"),
                ("assert(n > 3)\nreturn n", "an assertion fails"),
                ("assert_eq(n, 4)\nreturn n", "3 is not 4"),
                ("if n == 0  return 1", "ends without a 'return'"),
                ("return unknown", "unknown name")):
            for target in ("c64", "qemu68k"):
                with self.subTest(body, target=target):
                    self.assert_refused(self.build(of_body(body), target=target), words)

    def test_a_constant_cannot_need_itself(self) -> None:
        for members, words in (
                (of_body("return K"), "'K' is needed to work out its own value"),
                ("const ubyte[] all = [f(n) for n in 0 to 2]\nsub f(ubyte n) -> ubyte { return all[n] }", "its own value"),
                ("sub f() -> ubyte {\nconst K = f()\nreturn K\n}", "itself needs this constant"),
                ("&ubyte port = f()\nsub f() -> uword { return port }", "the variable 'port'")):
            with self.subTest(members):
                self.assert_refused(self.build(members, target="qemu68k"), words)

    def test_an_error_has_the_chain_of_calls(self) -> None:
        for innermost, notes in (("lives", ["it stops here, in 'h'", "called from here, in 'g'", "called from here, in 'f'"]),
                                 ("K", ["called from here, in 'g'", "called from here, in 'f'",
                                        "for that, 'f(3)' is run at compile time"])):
            run = self.build(of_body("return g()") + f"\nsub g() -> ubyte {{ return h() }}\n"
                                                     f"sub h() -> ubyte {{ return {innermost} }}")
            self.assertEqual(re.findall(r": note: (.*)", run.errors), notes)

    def test_a_mistake_in_a_comprehension_is_reported_once(self) -> None:
        for members, words in (
                ("const ubyte[] squares = [n * n for n in 0 to 99]", "256 does not fit"),
                ("const ubyte[] more = [n + lives for n in 0 to 99]", "not a constant"),
                ("const ubyte[] shares = [if n < 5 then 9 / n else 0 for n in 0 to 9]", "division by zero"),
                ("ubyte[] cells = [1, 2]\nconst ubyte[] copy = [cell for cell in cells]", "'cells' is neither")):
            with self.subTest(members):
                self.assert_refused(self.build(members), words)

    def test_a_literal_that_does_not_fit_shows_nothing_of_the_library(self) -> None:
        run = self.build("fixed.q8 speed = 200")
        self.assert_refused(run, "the number 200 does not fit")
        self.assertNotIn("library:", run.errors)

    def test_a_recursion_that_overwrites_its_variables_gets_one_warning(self) -> None:
        for start in ("", "lives = f(lives)"):
            run = self.build(of_body("if n == 0  return 1\nreturn f(n - 1) * n"), start)
            self.assertEqual(run.errors.count("this recursive call overwrites 'n'"), 1, run.errors)
