"""Programs that would do something else than they say are refused with a way out, and their sound twins are not."""
import re

from harness import LEVELS, ProgramTest, Run, execute, poly8

VARIABLES = "ubyte @shared n\nbyte @shared signed\nuword @shared wide\nbool @shared flag\n"


def assembly(*lines: str) -> str:
    return "%asm {{\n" + "\n".join(lines) + "\n}}\n"


class MistakeTest(ProgramTest):
    def check(self, declarations: str, start: str = "", target: str = "c64", head: str = "") -> Run:
        source = self.write(f"{head}\nmain {{\n{VARIABLES}{declarations}\nsub start() {{\n{start}\n}}\n}}\n")
        return poly8("check", source, "--target", target, "--quiet")

    def assert_refused(self, run: Run, words: str) -> None:
        self.assertEqual(run.status, 1, run.errors)
        found = re.findall(r"\.p8:\d+:\d+: error: (.*)", run.errors)
        self.assertEqual([words in message for message in found], [True], run.errors)


class Results(MistakeTest):
    OTHERS = "sub other() { n++ }\nsub one() -> ubyte { return 1 }\nsub stop() { repeat { } }\nubyte[3] list\n"

    def check_body(self, body: str, target: str = "c64") -> Run:
        return self.check(f"{self.OTHERS}sub f() -> ubyte {{\n{body}\n}}", "n = f()", target)

    def test_no_path_may_end_without_the_result(self) -> None:
        for body in ("", "n++", "if flag return 1", "if flag return 1\nother()", "if flag return 1\nvoid one()",
                     "if flag return 1 else n++", "if_cs return 1", "repeat {\nif flag break\nreturn 1 }",
                     "repeat n return 1", "while flag return 1", "do { if flag return 1 } until n == 0",
                     "do {\nif flag continue\nreturn 1 } until n == 0", "for wide in 1 to n return 1",
                     "for n in list if flag return 1", "when n {\n1 -> return 1\n2 -> n++\n}",
                     "when n {\n1 -> return 1\nelse -> other()\n}", "if flag goto out\nreturn 1\nout:",
                     "if flag return 1\ndefer other()", "if flag return 1\nubyte late", "unroll 0 return 1",
                     "if flag return 1\non n call (other)", "if flag return 1\nsub inner() { return }",
                     "if flag return 1\n%breakpoint", "if flag return 1\nassert(n == 0)"):
            for target in ("c64", "virtual"):
                with self.subTest(body=body, target=target):
                    self.assert_refused(self.check_body(body, target), "can reach its end without a 'return'")

    def test_assembly_that_does_not_return_gives_no_result(self) -> None:
        for body in (assembly("lda #1"), assembly("beq +", "rts", "+"), "if flag return 1\n" + assembly("nop")):
            with self.subTest(body):
                self.assert_refused(self.check_body(body), "can reach its end without a 'return'")

    def test_a_jump_needs_a_sub_with_the_same_results(self) -> None:
        self.assert_refused(self.check_body("goto other"), "'other' does not give the results of 'f'")

    def test_generics_nested_subs_and_uncalled_subs_are_checked(self) -> None:
        for declarations, start in (("sub f(T x) -> T generic(T) { if flag return x }", "n = f(n)"),
                                    ("inline sub f() -> ubyte { if flag return 1 }", "n = f()"),
                                    ("", "n = f()\nsub f() -> ubyte { if flag return 1 }"),
                                    ("sub f() -> ubyte, uword { if flag return 1, 2 }", "")):
            with self.subTest(declarations + start):
                self.assert_refused(self.check(declarations, start), "can reach its end without a 'return'")

    def test_an_end_that_is_never_reached_needs_no_return(self) -> None:
        for body in ("if flag return 1 else return 2", "repeat { if flag return 1 }", "while true { if flag return 1 }",
                     "do { if flag return 1 } until false", "if flag return 1\nsys.exit(1)", "if flag return 1\nstop()",
                     "again:\nif flag return 1\ngoto again", "goto one", "if true return 1", assembly("lda #1", "rts"),
                     "when n {\n1 -> return 1\nelse -> return 2\n}", "return 1\nsub inner() { }"):
            with self.subTest(body):
                self.succeeds(self.check_body(body))

    def test_a_last_when_asserts_that_a_choice_matches(self) -> None:
        source = self.write("%import textio\nmain {\nubyte @shared n = 3\nsub f() -> uword {\nwhen n {\n1 -> return 7\n}\n}\n"
                            "sub start() { txt.print_uw(f()) }\n}\n")
        run = poly8("run", source)
        self.assertEqual(run.status, 70)
        self.assertRegex(run.errors, r"program\.p8:5:\d+: error: assert failed")

        # An image has no assertions.
        for level in LEVELS:
            self.succeeds(poly8("build", source, "--target", "virtual", level, "--out", self.folder))
            self.assertEqual(self.succeeds(poly8("run", self.folder / "program.p8vm")).output, "0")


class AssemblySubs(MistakeTest):
    def check_asmsub(self, lines: tuple[str, ...], target: str = "c64") -> Run:
        return self.check(f"asmsub f() {{\n{assembly(*lines)}}}", "f()", target)

    def test_none_may_run_on_past_its_end(self) -> None:
        for target, *lines in (("c64",), ("c64", "asl a"), ("c64", "jsr $ffd2"), ("c64", "nop ; rts"),
                               ("c64", "bne _out", "rts", "_out"), ("c64", "beq +", "rts", "+ inx"),
                               ("c64", "inx", ".byte 1, 2"), ("c64", "- lda #0", "bne -"), ("c64", "clc", "- bcc -"),
                               ("c64", "- clc", "adc 2", "bcc -"), ("c64", "m .macro", "inx", ".endm", "#m", "iny"),
                               ("qemu68k", "moveq #1,d0")):
            with self.subTest(lines):
                self.assert_refused(self.check_asmsub(tuple(lines), target), "'f' can run on past its end")

    def test_a_return_a_jump_or_a_promise_ends_it(self) -> None:
        for target, *lines in (("c64", "rts"), ("c64", "jmp $ffd2"), ("c64", "lda table", "rts", "table .byte 1"),
                               ("c64", "- bne -", "; !notreached!"), ("c64", "- beq -", "bne -"),
                               ("c64", "- clc", "bcc -"), ("c64", "- lda #$80", "sta 2", "bmi -"), ("cx16", "- bra -"),
                               ("c64", "rts", "size = * - p8s_f"), ("qemu68k", "moveq #1,d0", "rts")):
            with self.subTest(lines):
                self.succeeds(self.check_asmsub(tuple(lines), target))


class Extents(MistakeTest):
    ARRAYS = 'ubyte[4] row\nuword[3] words\nuword[3] @nosplit whole\nstr text = "abc"\n&ubyte[4] mapped = $c000\n'

    def test_a_constant_offset_or_length_stays_inside(self) -> None:
        for start, words in (("n = @(&row + 4)", "byte 4 of 'row'"), ("@(&row - 1) = 0", "byte -1 of 'row'"),
                             ("wide = peekw(&row + 3)", "bytes 3 to 4"), ("pokew(&n, 1)", "bytes 0 to 1 of 'n'"),
                             ("@(&row[3] + 1)++", "byte 4"), ("n = @(text + 4)", "byte 4 of 'text'"),
                             ("sys.memset(&row, 8, 0)", "needs 8 bytes"), ("sys.memsetw(whole, 4, 0)", "needs 8 bytes"),
                             ("sys.memcopy(text, &row + 1, 4)", "has room for 3"),
                             ("sys.memcopy(row, $c000, 5)", "has room for 4"),
                             ("^^ubyte p = &row\np[4] = 0", "byte 4 of 'row'"),
                             ("^^ubyte p, q = &text, &row\nq[4] = 0", "byte 4 of 'row'"),
                             ('@(memory("slab", 10, 0) + 10) = 0', "byte 10")):
            with self.subTest(start):
                self.assert_refused(self.check(self.ARRAYS, start), words)

    def test_a_literal_fits_the_text_that_it_is_copied_to(self) -> None:
        for start in ('void strings.copy("abcd", text)', 'void strings.copy("ab", &row + 2)',
                      'void strings.append(text, "abcd")'):
            with self.subTest(start):
                self.assert_refused(self.check(self.ARRAYS, start, head="%import strings"), "has room for")
        self.succeeds(self.check(self.ARRAYS, 'void strings.copy("xyz", text)', head="%import strings"))

    def test_the_last_byte_and_the_address_after_it_are_allowed(self) -> None:
        self.succeeds(self.check(self.ARRAYS, "n = @(&row + 3)\nwide = &row + 4\nsys.memset(row, 4, 0)\nn = @(text + 3)\n"
                                              "wide = peekw(whole + 4)\nsys.memset(&words, 6, 0)\n@(&mapped + 9) = 0\n"
                                              "wide = peekw(&<words)\n^^ubyte p = &row\nif flag p = $c000\np[9] = 0"))

    def test_a_split_array_has_no_words_at_its_address(self) -> None:
        for start in ("wide = peekw(words + 2)", "wide = peekw(&words + 2)", "pokew(words, 1)", "wide = 2 + words",
                      "uword at = &words + 2\nwide = peekw(at)"):
            with self.subTest(start):
                self.assert_refused(self.check(self.ARRAYS, start), "@nosplit")

    def test_an_index_is_unsigned_and_a_pointer_holds_an_address(self) -> None:
        self.assert_refused(self.check(self.ARRAYS, "n = row[signed]"), "cast it with 'as ubyte'")
        self.assert_refused(self.check("", "n = wide[1]", "qemu68k"), "make it a 'pointer'")

    def test_each_index_of_two_is_checked_against_its_own_size(self) -> None:
        for access, message in (("n = grid[0][six]", "6 is out of bounds for length 4"),
                                ("grid[far][1] = 0", "64 is out of bounds for length 2"),
                                ("grid[six - 5][six - 2]++", "4 is out of bounds for length 4")):
            source = self.write("main {\nubyte[2][4] grid\nubyte @shared n\nubyte @shared six = 6\n"
                                f"ubyte @shared far = 64\nsub start() {{\n{access}\n}}\n}}\n")
            for target in ("virtual", "c64", "qemu68k"):
                with self.subTest(access=access, target=target):
                    run = execute(source, target)
                    self.assertEqual(run.status, 70, run.errors)
                    self.assertIn(message, run.errors)


class Declarations(MistakeTest):
    def test_each_mistake_names_its_way_out(self) -> None:
        with_parameter = "sub f(ubyte x) { n = x }"
        for declarations, start, words in (
                (with_parameter, "goto f", "'goto' passes no arguments; call it"),
                (with_parameter, "if_cs goto f", "'goto' passes no arguments"),
                (with_parameter + "\nalias g = f", "goto g", "'goto' passes no arguments"),
                (with_parameter, "on n call (f)", "'on' passes no arguments"),
                ("", "ubyte i\nfor ubyte i in 0 to 3 n += i", "leave out the type"),
                ("", "for ubyte n in 0 to 3 wide++\nn++", "uses that name outside this loop"),
                ("", "for ubyte i in 0 to 3\nfor ubyte i in 0 to 3 n += i", "already counts a loop"),
                ("extsub @bank 3 $a000 = far()", "goto far", "only a call switches to it"),
                ("extsub @bank 3 $a000 = far()", "on n call (far)", "only a call switches to it"),
                ("extsub $ffd2 = put(ubyte c @A)", "n = main.put.c", "passed in a register"),
                ("ubyte[3] @shared @requirezp @alignpage table", "table[n]++", "at its alignment"),
                ("ubyte @zp @nozp both", "", "keep one of them"),
                ("struct S { ubyte @alignword x }", "", "structs are packed"),
                ("%breakpoint", "", "belongs in a sub"),
                ("ubyte[2][2] grid = [[0, 1], [2]]", "", "a row of 'grid' has 2 elements")):
            with self.subTest(declarations + start):
                self.assert_refused(self.check(declarations, start), words)

    def test_the_parts_of_a_block_have_one_address(self) -> None:
        head = "data $4000 { ubyte @shared a }\ndata $5000 {\n%option merge\nubyte @shared b\n}"
        self.assert_refused(self.check("", head=head), "has another address")

    def test_alignment_holds_in_zero_page(self) -> None:
        self.assert_prints("%import textio\nmain {\nubyte[3] @requirezp @align64 a\nubyte[3] @zp @alignword b\n"
                           "ubyte[3] @requirezp @alignword c\nubyte[3] @requirezp @alignword d\nsub start() {\n"
                           "txt.print_uw(&a % 64 + &b % 2 + &c % 2 + &d % 2 + msb(&a | &c | &d))\n}\n}\n", "0", ["c64"], LEVELS)

    def test_memtop_lies_above_the_program(self) -> None:
        for target in ("c64", "qemu68k"):
            with self.subTest(target):
                self.assert_refused(self.check("", target=target, head="%memtop $0400"), "must lie above")


class Imports(MistakeTest):
    def build(self, in_main: str, in_module: str, declarations: str = "") -> Run:
        self.write(in_module + "\nother { }\n", "other.p8")
        source = self.write(f"%import other\n{in_main}\nmain {{\n{declarations}\nsub start() {{ }}\n}}\n")
        return poly8("build", source, "--target", "c64", "--out", self.folder, "--dumpvars")

    def test_a_module_limits_the_memory_of_the_whole_program(self) -> None:
        slab = 'uword @shared p = memory("slab", 5000, 0)'
        self.succeeds(self.build("", "", slab))
        self.assertIn("too large", self.build("", "%memtop $1000", slab).errors)

        variable = "ubyte @shared @zp counter"
        self.assertRegex(self.succeeds(self.build("", "", variable)).output, r"\$00\w\w .*counter")
        self.assertRegex(self.succeeds(self.build("", "%zeropage dontuse", variable)).output, r"\$0[89]\w\w .*counter")

    def test_a_module_may_have_the_name_of_one_in_the_library(self) -> None:
        program = '%import {}\nmain {{ sub start() {{ txt.print_ub(7) }} }}\n'
        self.assertEqual(self.succeeds(poly8("run", self.write(program.format("textio"), "conv.p8"))).output, "7")
        self.assert_refused(poly8("run", self.write(program.format("textio"), "textio.p8")), "imports itself")

    def test_a_module_must_agree_with_the_main_one(self) -> None:
        for in_main, in_module, words in (("%memtop $8000", "%memtop $4000", "make the two agree"),
                                          ("%zeropage full", "%zeropage basicsafe", "make the two agree"),
                                          ("", "%output raw", "put it in the main module"),
                                          ("", "%launcher none", "put it in the main module"),
                                          ("%launcher none", "%address $c000", "put it in the main module")):
            with self.subTest(in_module):
                self.assert_refused(self.build(in_main, in_module), words)
                self.assertEqual(self.succeeds(self.build("%launcher none" * ("address" in in_module) + "\n" + in_module,
                                                          in_module)).errors, "")
