"""Under run-time checks, each way of storing to `const` data stops the program, and no other store does."""
import re

from harness import LEVELS, TARGETS, ProgramTest, call, execute, in_parallel, poly8

QEMU = ("qemu-system-m68k -M virt -cpu m68000 -m 16M -nodefaults -nic none -display none -serial stdio -no-reboot "
        "-kernel").split()

# Every routine first gets writable data. The faulty statement is on line 20.
PROGRAM = """%import textio
%import strings
main {{
    struct Spot {{ ubyte x, y }}
    ubyte[4] before = [1, 2, 3, 4]
    const ubyte[4] table = [5, 6, 7, 8]
    const str TITLE = "race"
    const Spot HOME = [1, 2]  const str[] RANKS = ["cadet", "pilot"]
    str name = "kim "
    Spot spot
    ubyte @shared none = 0
    sub put(^^ubyte at) {{ at^^ = 9 }}
    sub move(^^Spot which) {{ which^^ = [3, 4] }}
    sub start() {{
        put(&before[3])
        move(&&spot)
        sys.memcopy(&table, &before, 4)  sys.memset(&table, none, 0)
        void strings.copy(TITLE, name)
        txt.print(name)
        {statement}
        txt.print_ub(table[2] + HOME.x)
    }}
}}
"""
STORES = {
    "put(&table[3])": "table",
    "@(&table + 1) = 6": "table",
    "pokew(mkword(msb(&table as uword), lsb(&table)) + (&table - (&table as uword)), 1)": "table",
    "move(&HOME)": "HOME",
    "sys.memset(&table, none + 1, 0)": "table",
    "void strings.copy(name, TITLE)": "TITLE",
    "void strings.upper(TITLE)": "TITLE",
    "put(RANKS[none])": "text_1",
}


class ConstantStores(ProgramTest):
    def source(self, statement: str):
        return self.write(PROGRAM.format(statement=statement))

    def assert_stops(self, statement: str, data: str, runs: list[tuple[str, str]]) -> None:
        source = self.source(statement)
        for how, run in zip(runs, in_parallel(lambda how: execute(source, *how, "--quiet"), runs)):
            with self.subTest(statement, how=how):
                self.assertEqual((run.status, run.output), (70, "race"), run.errors)
                self.assertIn(f"error: store to 'main.{data}', which is const\n", run.errors)
                self.assertRegex(run.errors, r"main\.start \(.*program\.p8:2[01]:")

    def test_other_stores_go_on(self) -> None:
        self.assert_prints(PROGRAM.format(statement=""), "race8", levels=LEVELS)

    def test_compiled_code_and_the_library(self) -> None:
        for statement, data in STORES.items():
            self.assert_stops(statement, data, [(target, level) for target in TARGETS for level in ("-O0", "-O2")])

    def test_data_in_a_rom(self) -> None:
        self.assert_stops("put(&table[3])", "table", [("nes", "-Os")])

    def test_a_run_over_the_end_of_the_neighbour(self) -> None:
        statement = "pointer @shared at = &before + none  sys.memset(at + none, none + 6, 0)"
        self.assert_stops(statement, "table", [(target, "-O0") for target in TARGETS])

    def test_assembly(self) -> None:
        self.assert_stops("%asm {{\n sta p8c_table+1\n }}", "table", [("c64", "-O2")])
        self.assert_stops("%asm {{\n clr.b p8c_table+1\n }}", "table", [("qemu68k", "-O2")])

    def test_an_image_stops_by_itself(self) -> None:
        for statement, line in (("put(&table[3])", 12), ("sys.memset(&table, none + 1, 0)", 20)):
            self.succeeds(poly8("build", self.source(statement), "--target", "qemu68k", "--checks", "--out", self.folder))
            self.assertEqual(re.split(r"\r?\n", call(*QEMU, self.folder / "program.elf").output)[:2],
                             ["race", f"program.p8:{line}: error: store to const data"])

    def test_a_bytecode_file_has_the_newer_version_only_if_it_must(self) -> None:
        source, file = self.source("put(&table[3])"), self.folder / "program.p8vm"
        self.succeeds(poly8("build", source, "--target", "virtual", "--out", self.folder))
        self.assertEqual(file.read_bytes()[:5], b"P8VM\1")

        self.succeeds(poly8("build", source, "--target", "virtual", "--checks", "--out", self.folder))
        self.assertEqual(file.read_bytes()[:5], b"P8VM\2")
        self.assertIn("program.p8:12:", poly8("run", file).errors.split("store to 'main.table'")[0])
