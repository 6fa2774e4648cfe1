"""Machine descriptions as users write them: comments, misspelt keys, bytes that collide, and a board's own library."""
from pathlib import Path

from harness import ProgramTest, Run, poly8

BOARD = "cpu = 6502\nrom = $8000-$ffff\nram = $0000-$3fff\nio_regions = $4000-$7fff\nconsole_port = $5000\n"
# Every key of Prog8's custom targets.
LOADING = """cpu = 65C02
encoding = iso
output_type = RAW
load_address = $0800
memtop = $fc00
bss_highram_start = 0
bss_highram_end = 0
bss_goldenram_start = $0200
bss_goldenram_end = $07ff
io_regions = $ff00-$ffff
zp_scratch_b1 = $fa
zp_scratch_reg = $fb
zp_scratch_w1 = $fc
zp_scratch_w2 = $fe
zp_scratch_ptr = $f8
zp_fullsafe = $22-$ff
zp_kernalsafe = $22-$ff
zp_basicsafe = $22-$ff
virtual_registers = $02
library =
custom_launcher_code =
assembler_options = --nostart
"""
HELLO = "main { sub start() { @($5000) = 'm' } }\n"
SYSLIB = """%option no_symbol_prefixing, ignore_unused
%import prog8_rom
sys { const ubyte target = 6 }
p8_sys_startup { sub init_system() { @($5000) = 'LETTER' } }
"""


class Descriptions(ProgramTest):
    def run_on(self, description: str | bytes, source: str = HELLO, command: str = "run", cwd: Path | None = None) -> Run:
        return poly8(command, self.write(source), "--target", self.write(description, "board/own.properties"),
                     cwd=cwd or self.folder)

    def assert_refused(self, description: str, pattern: str) -> None:
        run = self.run_on(description)
        self.assertEqual((run.status, run.errors.count("error:")), (1, 1), run.errors)
        self.assertRegex(run.errors, r"own\.properties:" + pattern)

    def test_a_misspelt_key_is_one_error_that_names_the_right_key(self) -> None:
        for right, wrong, line in (("io_regions", "io_region", 4), ("console_port", "consoleport", 5), ("ram", "RAM", 3),
                                   ("rom", "ROM", 2), ("cpu", "cup", 1)):
            with self.subTest(wrong):
                self.assert_refused(BOARD.replace(right + " =", wrong + " ="),
                                    rf"{line}:1: error: '{wrong}' is not a key .* did you mean '{right}'")

    def test_comments_and_files_as_editors_save_them(self) -> None:
        text = "; a board\n  # of my own\n! with no keys: here\n\n" + BOARD.replace("$5000", "$5000 ; the ACIA")
        for saved in (text.encode(), b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()):
            run = self.run_on(saved)
            self.assertEqual((run.output, run.errors), ("m", ""))

    def test_a_faulty_value_is_the_only_error(self) -> None:
        self.assert_refused(BOARD.replace("$8000-$ffff", '"$8000-$ffff"'), r"2:7: error: .* without quotes")
        self.assert_refused(BOARD.replace("$8000-$ffff", "$ffff-$8000"), r"2:7: error: .* rising range")
        self.assert_refused(BOARD.replace("$4000-$7fff", "$4000-$4fff; $6000"), r"4:14: error: commas part")
        self.assert_refused(BOARD.replace("$0000-$3fff", "$0000-$8fff"), r"3:7: error: 'rom' and 'ram' overlap")

    def test_every_key_of_prog8_opens(self) -> None:
        for extra in ("", "vectors = $fffa\ncartridge_signature = 1, 2\n"):
            self.assertEqual(self.succeeds(self.run_on(LOADING + extra, command="check")).errors, "")

    def image_for(self, description: str, suffix: str = "bin", source: str = HELLO) -> bytes:
        self.succeeds(self.run_on(description, source, "build"))
        return (self.folder / f"program.{suffix}").read_bytes()

    def test_keys_choose_the_file_format_and_override_the_assembler_options(self) -> None:
        raw = self.image_for(LOADING)
        self.assertEqual(self.image_for(LOADING + "load_address_header = always\n"), b"\x00\x08" + raw)
        segment = b"Z\x00\x08\x00" + len(raw).to_bytes(3, "little") + raw
        self.assertEqual(self.image_for(LOADING + "container = pgz\n"), segment)
        self.assertEqual(self.image_for(LOADING + "container = pgz\npgz_run_address = $123456\n"),
                         segment + b"\x56\x34\x12\x00\x00\x00")
        self.assertEqual(self.image_for(LOADING + "container = xex\n", "xex")[:4], b"\xff\xff\x00\x08")
        self.assertEqual(self.image_for(LOADING + "assembler_options = --c256-pgz\ncontainer = none\n"), raw)

    def test_smallest_rom(self) -> None:
        cartridge = BOARD + "cartridge_signature = 1, 2\n"
        self.assertEqual(len(self.image_for(cartridge)), 0x2000)
        self.assertEqual(len(self.image_for(cartridge + "smallest_rom = $400\n")), 0x400)
        self.assert_refused(BOARD + "smallest_rom = $400\n", r"6:16: error: a ROM with 'vectors' at its end cannot be cut")

    def test_label_format(self) -> None:
        for key, written in {"": {".vice-mon-list"}, "label_format = nes": {".mlb", ".nl"}, "label_format = none": set()}.items():
            with self.subTest(key):
                self.image_for(BOARD + key)
                files = list(self.folder.glob("program.*"))
                self.assertEqual({path.suffix for path in files} - {".p8", ".bin", ".asm"}, written)
                for path in files:
                    path.unlink()

    def test_simulator(self) -> None:
        # Only a NES has a vertical blank to wait for.
        source = "main { sub start() {\nwhile @($2002) < 128 { }\n@($5000) = 'm' } }\n"
        board = BOARD.replace("$0000-$3fff", "$0000-$07ff").replace("$4000-", "$2000-")
        self.assertEqual(self.succeeds(self.run_on(board + "simulator = nes\n", source)).output, "m")
        self.assertIn("cannot simulate the target own", self.run_on(board + "simulator = none\n").errors)
        self.assert_refused(BOARD + "simulator = virt\n", r"6:13: error: 'simulator' must be one of: none, plain, nes")

    def test_kernal_start(self) -> None:
        source = "main {\nextsub $c100 = routine()\nsub start() { routine() } }\n"
        machine = LOADING + "kernal = true\n"
        self.succeeds(self.run_on(machine, source))
        self.assertIn("jump to $c100, which is no code", self.run_on(machine + "kernal_start = $e000\n", source).errors)

    def test_low_ram(self) -> None:
        machine = "cpu = 68000\noutput_type = elf\nload_address = $10000\nmemtop = $20000\nvirtual_registers = $400\n"

        def address(keys: str, registers: str = "$400") -> int:
            source = self.write("main {\nlong @shared counter\nsub start() { counter++ } }\n")
            description = self.write(machine.replace("$400", registers) + keys, "own.properties")
            run = poly8("build", source, "--target", description, "--dumpvars", cwd=self.folder)
            [line] = [line for line in self.succeeds(run).output.splitlines() if line.endswith("main.counter")]
            return int(line.split()[0][1:], 16)

        self.assertIn(address(""), range(0x500, 0x600))
        self.assertIn(address("low_ram = $2000-$3fff\n"), range(0x2000, 0x2100))
        self.assertGreater(address("low_ram =\n"), 0x10000)
        for registers in ("$100", "$ffffffe0"):
            self.assertGreaterEqual(address("", registers), 0x400, "the CPU's vectors end at $3ff")
        self.assert_refused(machine + "low_ram = $400-$3fff\n", r"6:11: error: 'low_ram' lies on 'virtual_registers'")

    def test_what_a_board_does_not_place_moves_out_of_the_way(self) -> None:
        source = """%import textio
main { sub start() {
    cx16.r0 = 1234
    cx16.r15 = 4321
    %asm {{
        lda #0
        sta P8ZP_SCRATCH_B1
        sta P8ZP_SCRATCH_REG
        sta P8ZP_SCRATCH_W1
        sta P8ZP_SCRATCH_W2
        sta P8ZP_SCRATCH_PTR
    }}
    txt.print_uw(cx16.r0 + cx16.r15)
} }
"""
        for key in ("zp_scratch_w1 = $02", "zp_scratch_b1 = $20", "virtual_registers = $04", "virtual_registers = $22",
                    "io_regions = $00-$0f, $4000-$7fff"):
            with self.subTest(key):
                self.assertEqual(self.succeeds(self.run_on(f"{BOARD}{key}\n", source)).output, "5555")

    def test_working_bytes_that_are_given_one_place_are_refused(self) -> None:
        self.assert_refused(BOARD + "virtual_registers = $02\nzp_scratch_w1 = $21\n", r"7:17: error: .* 'virtual_registers'")
        self.assert_refused(BOARD + "zp_scratch_w1 = $30\nzp_scratch_w2 = $31\n", r"7:17: error: .* 'zp_scratch_w1'")
        self.assert_refused(BOARD + "virtual_registers = $3ff0\n", r"6:21: error: .* 'io_regions'")
        self.assert_refused(BOARD + "virtual_registers = $9000\n", r"6:21: error: .* 'rom'")

    def test_the_library_is_sought_beside_the_description_and_then_from_the_working_folder(self) -> None:
        description = BOARD + "library = lib\n"
        self.assert_refused(description, r"6:11: error: there is no folder 'lib'")
        self.write(SYSLIB.replace("LETTER", "w"), "lib/syslib.p8")
        self.assertEqual(self.succeeds(self.run_on(description)).output, "wm")
        self.write(SYSLIB.replace("LETTER", "b"), "board/lib/syslib.p8")
        self.assertEqual(self.succeeds(self.run_on(description)).output, "bm")
