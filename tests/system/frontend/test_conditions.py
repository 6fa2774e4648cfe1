"""%if, %assert, target and setting, where the command line, the machine or a message matters."""
import re

from harness import ROOT, ProgramTest, Run, execute, poly8


def program(body: str = "", members: str = "", head: str = "") -> str:
    return f"{head}\n%import fmt\nmain {{\nubyte @shared a\n{members}\nsub start() {{\n{body}\n}}\n}}\n"


def errors(run: Run) -> list[str]:
    return re.findall(r": error: (.*)$", run.errors, re.M)


class Conditions(ProgramTest):
    def test_each_machine_knows_itself(self) -> None:
        board = self.write((ROOT / "tests/released/539b721/breadboard.properties").read_text(), "my-board.properties")
        for flags, name, cpu, rom in ((["nes"], "nes", "6502", "true"), (["c64"], "c64", "6502", "false"),
                                      (["c64", "--format", "crt"], "c64", "6502", "true"),
                                      (["cx16"], "cx16", "65C02", "false"), (["megadrive"], "megadrive", "68000", "true"),
                                      (["virtual"], "virtual", "vm", "false"), ([board], "my-board", None, "true")):
            holds = f'target.name == "{name}" and target.rom == {rom}' + (f' and target.cpu == "{cpu}"' if cpu else "")
            source = self.write(f'%assert {holds}, "outside"\nmain {{ sub start() {{ %assert {holds}, "inside" }} }}\n')
            with self.subTest(flags):
                self.succeeds(poly8("build", source, "--out", self.folder, "--target", *flags))

    def test_a_text_reaches_the_program_and_its_assembly(self) -> None:
        source = self.write(program('fmt.show(setting("TITLE", "none"))\nfmt.show(setting("txt", 0))\n'
                                    "%asm {{\n lda #len(TITLE)\n sta p8v_a\n}}\nfmt.show(a)"))
        for given, text in (("big race", "big race"), ('"quoted"', "quoted"), ('a"b;c', 'a"b;c')):
            run = self.succeeds(execute(source, "c64", "-O2", "-D", f"TITLE={given}", "-D", "txt=0x10"))
            self.assertEqual(run.output, f"{text}16{len(text)}")

    def test_a_value_of_the_wrong_kind(self) -> None:
        for default, given, words in (("3", "many", "is an integer"), ("3", "", "is an integer"),
                                      ("3", "4294967296", "at most 32 bits"), ("true", "1", "true or false")):
            source = self.write(program(f'fmt.line(setting("X", {default}))'))
            self.assertIn(words, "".join(errors(poly8("check", source, "-D", f"X={given}"))))

    def test_each_mistake_has_one_message(self) -> None:
        for text, words in (
                (program("%if a == 1 { ubyte b }\nb++"), "write 'if' for a choice at run time"),
                (program('%assert a == 1, "no"'), "write assert(...)"),
                (program("%assert true"), "a condition and a text"),
                (program("%if ubyte < word { }"), "types have no order"),
                (program('%if false and target.cpu != "65c02" { }'), "'target.cpu' is never"),
                (program(head='%if target.cpu in ["vm", "z80"] { }'), "'target.cpu' is never"),
                (program("fmt.line(target.year)"), "there are 'target.name'"),
                (program("target.name[0] = 1"), "const"),
                (program('fmt.line(setting("X", 1.5))'), "a constant integer, a bool or a string literal"),
                (program("%ifdef X"), "write '%if condition {"),
                (program(head='%assert target.name == "nes", "only for the NES"\n%import ppu'), "only for the NES"),
                (program(head="%if true {\nubyte b\n}"), "cannot stand outside a block"),
                (program("%if true a++"), "needs braces"),
                (program("%if true { } else if true { }"), "'else %if'"),
                (program("ubyte b  %if true { }"), "start a new line"),
                (program("a = %if true { 1 } else { 2 }"), "'if condition then a else b'"),
                (program("when a {\n%if true { 1 -> a++ }\n}"), "among the choices"),
                (program(members="struct S {\n%if true { ubyte b }\n}"), "among a struct's fields")):
            with self.subTest(text):
                found = errors(poly8("check", self.write(text)))
                self.assertEqual(len(found), 1, found)
                self.assertIn(words, found[0])

    def test_only_what_no_arm_names_is_unused(self) -> None:
        source = self.write(program("%if false { inner++ }", "ubyte inner, outer, never\n%if false { alias b = outer }"))
        self.assertEqual(re.findall(r"'(\w+)' is never used", self.succeeds(poly8("check", source)).errors), ["never"])

    def test_an_untaken_arm_has_no_tests_and_no_lines_to_cover(self) -> None:
        source = self.write("checks {\n%if false {\nsub test_absent() { assert(false) }\n}\nsub test_present() {\n"
                            "%if false {\nsub nested() {\ncx16.r0++\n}\n} else {\ncx16.r1++\n}\n}\n}\n")
        run = self.succeeds(poly8("test", source, "--coverage", self.folder / "lines.info"))
        self.assertNotIn("test_absent", run.output)
        self.assertEqual(re.findall(r"^DA:(\d+)", (self.folder / "lines.info").read_text(), re.M), ["11"])

    def test_a_file_that_an_untaken_arm_includes_is_not_overwritten(self) -> None:
        kept = self.write("data", "program.prg")
        source = self.write(program(members='%if false { %asmbinary "program.prg" }'))
        self.assertEqual(poly8("build", source, "--target", "c64", "--out", self.folder).status, 1)
        self.assertEqual(kept.read_text(), "data")
