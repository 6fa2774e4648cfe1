"""What a program's output does not show: the instructions that reach devices, and where tools find its lines."""
import re

from harness import LEVELS, ProgramTest, poly8


class Code(ProgramTest):
    def assembly(self, text: str, target: str, level: str = "-O2") -> str:
        self.succeeds(poly8("build", self.write(text), "--target", target, level, "--listing", "--out", self.folder))
        return (self.folder / "program.asm").read_text()

    def instructions(self, assembly: str, statement: str) -> str:
        """Those that stand under the statement's comment."""
        return "".join(re.findall(rf"[;|] {re.escape(statement)}\n((?:    [a-z].*\n)*)", assembly))

    def test_a_register_that_notices_reads_is_not_changed_in_place(self) -> None:
        text = "main {\n sub start() {\n  @($2007)++\n  @($2001)<<=1\n }\n}\n"
        for level in LEVELS:
            with self.subTest(level):
                assembly = self.assembly(text, "nes", level)
                self.assertRegex(assembly, r"lda  \$2007|ld[xy]  \$2007")
                self.assertNotRegex(assembly, r"(inc|asl)  \$200")

    def test_an_indexed_store_to_a_data_port_goes_through_a_pointer(self) -> None:
        text = "main {\n sub start() {\n  @($9f23 + (cx16.r0L & 1)) = 7\n  @($9f40 + (cx16.r0L & 1)) = 8\n }\n}\n"
        assembly = self.assembly(text, "cx16")
        self.assertNotRegex(assembly, r"\$9f23,[xy]")
        self.assertRegex(assembly, r"sta  \(\w+\)\n")
        self.assertRegex(assembly, r"sta  \$9f40,[xy]")  # the sound chip does not mind

    def test_every_other_struct_of_an_odd_size_is_moved_by_words(self) -> None:
        text = """main {
            struct Actor {
                word x
                word speed
                bool alive
            }
            ^^Actor actors = memory("actors", 40 * sizeof(Actor), 2)
            sub start() {
                for ubyte i in 0 to 39
                    actors[i].x += actors[i].speed
            }
        }"""
        code = self.instructions(self.assembly(text, "megadrive"), "actors[i].x += actors[i].speed")
        self.assertRegex(code, r"add\.w %d\d,\(%a\d\)")

    def test_a_breakpoint_alone_in_a_branch_has_an_address_of_its_own(self) -> None:
        text = "main {\n sub start() {\n  if cx16.r0L == 0 {\n   %breakpoint\n  }\n  cx16.r1L = 5\n }\n}\n"
        for level in LEVELS:
            with self.subTest(level):
                self.assembly(text, "c64", level)
                [address] = re.findall(r"^break \$(\w+)", (self.folder / "program.vice-mon-list").read_text(), re.M)
                listing = (self.folder / "program.list").read_text()
                # The `bne` just before it skips its one byte.
                self.assertRegex(listing, rf"(?m)^{int(address, 16) - 2:04x}  d0 01 ")

    def test_a_profile_charges_no_line_that_never_runs(self) -> None:
        source = self.write("""main {
            uword @shared result
            sub start() {
                uword sum = result
                repeat 200 {
                    if sum & $8000 != 0
                        sum = sum << 1 ^ $1021
                    else
                        sum <<= 1
                }
                result = sum
            }
        }""")
        for target in ("c64", "qemu68k"):
            with self.subTest(target):
                report = self.succeeds(poly8("profile", source, "--target", target)).output
                self.assertIn("sum & $8000", report)
                self.assertNotIn("$1021", report)
