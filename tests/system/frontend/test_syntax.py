"""What the parser takes, and what it says about the rest."""
import re

from harness import ProgramTest, poly8


def in_start(body: str) -> str:
    """The body begins on line 5."""
    return f"%import textio\nmain {{\nubyte @shared a, b = 7\nsub start() {{\n{body}\n}}\n}}\n"


class Syntax(ProgramTest):
    def errors(self, text: str) -> list[str]:
        run = poly8("check", self.write(text))
        self.assertEqual(run.status, 1, run.errors)
        return [f"{place} {message}" for place, message in re.findall(r"^\S+?:(\d+:\d+): error: (.*)$", run.errors, re.M)]

    def test_layouts(self) -> None:
        for body, output in {
            "a++ b-- txt.print_ub(a - b)": "2",
            "txt.print_ub(a +\n b\n + 1)": "15",
            "if a == 7\n{\ntxt.print_ub(1)\n}\n; why\nelse\n{\ntxt.print_ub(2)\n}": "1",
            "if a == 7 if b == 0 txt.print_ub(1) else txt.print_ub(2)": "2",
            "byte c = -3\ntxt.print_b(if c < 0  -c else c)": "3",
            "when a {\n1, 2 -> a = 0\n7 -> if b == 0 a = 1\nelse -> a = 2\n}\ntxt.print_ub(a)": "7",
            "txt.print_ub(a %b + %101)": "5",
            "ubyte[] t = [\n1, ; one\n2,\n]\ntxt.print_ub(len(t))": "2",
            "/* a /* nested */ comment */ txt.print_uw(1_000 + $1_0)": "1016",
            "ubyte généric = 3\ntxt.print_ub(généric)": "3",
            "ubyte generic, requires, reentrant, overload, case, type, var, on = 2\n"
            "type += var\ncase = type + on\ntxt.print_ub(case + generic + requires + reentrant + overload)": "14",
            "txt.print_ub(2 + 3 * 4 << 1 & 31)": "28",
            "txt.print_bool(not a == 1 and b > 6 or false)": "true",
        }.items():
            with self.subTest(body):
                self.assert_prints(in_start(body), output, ["virtual"])

    def test_messages(self) -> None:
        for body, error in {
            "a = ": "5:4 expected a value, not the end of the line",
            "a = (b + 1": "5:11 expected ')', not the end of the line",
            "txt.print_ub(a b)": "5:16 expected ',' or ')', not 'b'",
            "if a = 1 b++": "5:6 unexpected '='; a comparison is written '=='",
            "if a == 1 && b == 2 b++": "5:11 unexpected '&&'; the logical operator is written 'and'",
            "if !a b++": "5:4 stray '!'; the logical negation is written 'not'",
            "a = 0x10": "5:5 a hexadecimal number is written $ff, and a binary one %1010",
            "// note": "5:1 unexpected '/'; a comment starts with ';'",
            "ubyte to": "5:7 expected a name, but 'to' is a reserved word",
            'txt.print("open)': '5:11 this string has no closing " on its line',
            "txt.print(“hi”)": '5:11 curly quote “ (U+201C); use a plain "',
            "a\u00a0= 1": "5:2 non-breaking space (U+00A0); use a plain space",
            "a = 1 \u200b": "5:7 stray character '\u200b' (U+200B)",
            "a = 1\x01": "5:6 stray control character U+0001",
            'txt.print("ééé") §': "5:18 stray character '§' (U+00A7)",
            "\ta = `": "5:6 stray character '`' (U+0060)",
        }.items():
            with self.subTest(body):
                self.assertEqual(self.errors(in_start(body)), [error])

    def test_comparisons_that_look_like_a_generics_arguments(self) -> None:
        show = "sub show(bool p, bool q) { txt.print_ub(p as ubyte)  txt.print_ub(q as ubyte) }\nubyte[] t = [9, 2]\n"
        self.assert_prints(in_start(show + "show(a < 1, b > (3))  show(a < 9, b > (t)[0])\n"
                                           "show(a as ulong < 40 >> 2, b as ulong < 7)  show(a as ulong < 7, b > 3)"),
                           "01101001", ["virtual"])

    def test_a_type_named_ref_wins(self) -> None:
        self.assert_prints(in_start("type ref = ubyte\nstruct V { ubyte x }\nV v\nref[] marks = [4 as ref]\n"
                                    "ref mine  a = 1\nref V same = v\nsame.x = 2\nfor ref each in marks  mine = each\n"
                                    "txt.print_ub(a)  txt.print_ub(v.x)  txt.print_ub(mine as ubyte)"), "124", ["virtual"])

    def test_advice_on_refs_lists_and_parameters(self) -> None:
        for body, words in {
            "ref ubyte r": "bound where it is declared",
            "ref ubyte @zp r = a": "takes no tag",
            "struct S { ref ubyte x }": "cannot be stored",
            "sub f() -> ref ubyte { }": "cannot be returned",
            "sub f(const ubyte x) { }": "'const ref TYPE name'",
            "sub f(sub(ubyte x) g) { }": "lists only types",
            "sub f(sub() -> bool, bool g) { }": "at most one result",
            "sub f(ref sub() g) { }": "cannot be a 'ref'",
            "sub(ubyte) f": "only a parameter",
            "Queue<word, 2 + 1> q": "in parentheses",
            "case ~(ubyte x) { }": "can have no case",
            "var t = [n for ubyte n in 1 to 2]": "takes no type",
            "var t = [n for n in 1 to 2 if n > 1]": "cannot leave values out",
            "var t = [1, n for n in 1 to 2]": "only one value",
        }.items():
            with self.subTest(body):
                found = self.errors(in_start(body))
                self.assertEqual(len(found), 1, found)
                self.assertIn(words, found[0])

    def test_what_is_never_closed_is_shown_where_it_opens(self) -> None:
        self.assertEqual(self.errors("main {\nsub start() {\n}\n"), ["1:6 this '{' is never closed"])
        self.assertEqual(self.errors(in_start("/* note")), ["5:1 this comment has no closing */"])
        self.assertEqual(self.errors(in_start("%asm {{ nop")), ["5:1 this assembly has no closing }}"])

    def test_each_faulty_line_gets_one_error(self) -> None:
        found = self.errors(in_start("a = * 2\nb++\nif a == {\nb = ]\n} else {\na++\n}\nfor in 1 to 2 { a++ }"))
        self.assertEqual([error.split(":")[0] for error in found], ["5", "7", "8", "12"])

    def test_a_file_gets_at_most_fifty(self) -> None:
        self.assertEqual(len(self.errors(in_start("a = * 2\n" * 80))), 50)

    def test_the_span_is_underlined(self) -> None:
        run = poly8("check", "program.p8", cwd=self.write(in_start('\ttxt.print("é") a = 0x10')).parent)
        self.assertEqual(run.errors.splitlines()[1:], ['   txt.print("é") a = 0x10', " " * 22 + "^~~~"])

    def test_a_long_line_is_shown_around_the_error(self) -> None:
        run = poly8("check", self.write(in_start("a++ " * 1000 + "a = 0x10 " + "b++ " * 1000)))
        _, line, underline = run.errors.splitlines()
        self.assertLess(len(line), 500)
        self.assertEqual(line[underline.index("^"):len(underline)], "0x10")

    def test_a_bank_and_a_negative_address_are_two_values(self) -> None:
        run = poly8("-target", "c64", "-dumpsymbols", self.write("main {\nextsub @bank 1 -30 = open()\n}"))
        self.assertIn("extsub @bank 1 -30 = open()", self.succeeds(run).output)
