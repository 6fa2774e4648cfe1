"""The built-in assembler against ca65 and 64tass, and its answers to faulty assembly."""
import re
import shutil
import string
from pathlib import Path

from harness import ROOT, ProgramTest, Run, call, poly8

ORIGIN = 0x4000
ARITHMETIC = ("#$12", "$12", "$12,x", "$1234", "$1234,x", "$1234,y", "($12,x)", "($12),y")
SHIFTS = ("a", "$12", "$12,x", "$1234", "$1234,x")
NMOS = {
    "adc and cmp eor lda ora sbc": ARITHMETIC,
    "sta": ARITHMETIC[1:],
    "asl lsr rol ror": SHIFTS,
    "dec inc": SHIFTS[1:],
    "bcc bcs beq bmi bne bpl bvc bvs": ("*+20",),
    "bit": ("$12", "$1234"),
    "cpx cpy": ("#$12", "$12", "$1234"),
    "ldx": ("#$12", "$12", "$12,y", "$1234", "$1234,y"),
    "ldy": ("#$12", "$12", "$12,x", "$1234", "$1234,x"),
    "stx": ("$12", "$12,y", "$1234"),
    "sty": ("$12", "$12,x", "$1234"),
    "jmp": ("$1234", "($1234)"),
    "jsr": ("$1234",),
    "brk clc cld cli clv dex dey inx iny nop pha php pla plp rti rts sec sed sei tax tay tsx txa txs tya": ("",),
}
CMOS = {
    "adc and cmp eor lda ora sbc sta": ("($12)",),
    "bit": ("#$12", "$12,x", "$1234,x"),
    "dec inc": ("a",),
    "bra": ("*-20",),
    "jmp": ("($1234,x)",),
    "phx phy plx ply": ("",),
    "stz": ("$12", "$12,x", "$1234", "$1234,x"),
    "trb tsb": ("$12", "$1234"),
    " ".join(f"{name}{bit}" for name in ("rmb", "smb") for bit in range(8)): ("$12",),
    " ".join(f"{name}{bit}" for name in ("bbr", "bbs") for bit in range(8)): ("$12,near",),
}


def lines_of(forms: dict[str, tuple[str, ...]]) -> list[str]:
    return [f" {name} {operand}" for names, operands in forms.items() for name in names.split() for operand in operands]


class Assembler(ProgramTest):
    def build(self, assembly: str, target: str = "c64", *flags: str) -> Run:
        self.write(assembly + "\n", "body.asm")
        source = self.write("main {\n sub start() {\n }\n}\n"
                            f'code ${ORIGIN:x} {{\n %option force_output\n %asminclude "body.asm"\n}}\n')
        return poly8("build", source, "--target", target, "--out", self.folder, *flags)

    def ours(self, assembly: str, target: str = "c64") -> bytes:
        self.succeeds(self.build(assembly, target))
        image = (self.folder / "program.prg").read_bytes()
        return image[2 + ORIGIN - int.from_bytes(image[:2], "little"):]

    def by_ca65(self, assembly: str, cpu: str) -> bytes:
        self.write(f" .org {ORIGIN}\n{assembly}\n", "theirs.s")
        self.succeeds(call("ca65", "--cpu", cpu, "theirs.s", cwd=self.folder))
        self.succeeds(call("ld65", "-t", "none", "-o", "theirs.bin", "theirs.o", cwd=self.folder))
        return (self.folder / "theirs.bin").read_bytes()

    def by_64tass(self, assembly: str) -> bytes:
        """With the options that Prog8 gives it."""
        self.write(f"* = ${ORIGIN:04x}\n{assembly}\n", "theirs.s")
        self.succeeds(call("64tass", "--ascii", "--case-sensitive", "--long-branch", "--nostart", "-o", "theirs.bin",
                           "theirs.s", cwd=self.folder))
        return (self.folder / "theirs.bin").read_bytes()

    def rejects(self, assembly: str, line: int, words: str, target: str = "c64") -> None:
        run = self.build(assembly, target)
        self.assertEqual(run.status, 1, run.errors)
        self.assertRegex(run.errors, rf"body\.asm:{line}:\d+: error: .*{re.escape(words)}")
        self.assertFalse((self.folder / "program.prg").exists())

    def test_every_6502_opcode_is_as_ca65_has_it(self) -> None:
        lines = lines_of(NMOS)
        self.assertEqual(len(lines), 151)
        self.assertEqual(self.ours("\n".join(lines)).hex(" "), self.by_ca65("\n".join(lines), "6502").hex(" "))

    def test_every_65c02_opcode_is_as_ca65_has_it(self) -> None:
        lines = lines_of(NMOS) + lines_of(CMOS)
        self.assertEqual(len(lines), 210)
        # ca65 has the last two of the 212 only for the 65816.
        text = "\n".join(lines) + "\nnear:\n{} wai\n stp"
        self.assertEqual(self.ours(text.format(""), "cx16").hex(" "),
                         self.by_ca65(text.format(" .p816\n"), "65c02").hex(" "))

    def test_the_6502_refuses_each_65c02_instruction(self) -> None:
        lines = lines_of(CMOS)
        run = self.build("\n".join(lines) + "\nnear:")
        self.assertEqual(len(re.findall(r"error: .*needs a 65C02", run.errors)), len(lines), run.errors)

    def test_directives_are_as_64tass_has_them(self) -> None:
        samples = sorted((ROOT / "tests/assembly").glob("*.asm"))
        self.assertTrue(samples)
        for sample in samples:
            with self.subTest(sample.name):
                shutil.copy(sample, self.folder)
                text = sample.read_text()
                self.assertEqual(self.ours(text).hex("\n", -8), self.by_64tass(text).hex("\n", -8))

    def test_far_branches_become_jumps_as_in_64tass(self) -> None:
        for gap in (124, 125, 126, 127, 128, 300):
            with self.subTest(gap):
                text = f"back .fill {gap}, 1\n bne back\n bcc ahead\n .fill {gap}, 2\nahead rts"
                self.assertEqual(self.ours(text), self.by_64tass(text))

    def test_every_name_in_braces_is_as_64tass_has_it(self) -> None:
        source = (ROOT / "backends/assembler/language/petscii.cpp").read_text()
        names = [name for row in re.findall(r'\{0x\w\w, "(.*?)"\}', source) for name in row.split("|")]
        names += [f"{held}-{key}" for held in ("control", "shift", "cbm") for key in string.ascii_lowercase]
        names += [f"shift-{digit}" for digit in range(1, 10)] + ["cbm-@", "cbm-+"]
        self.assertGreater(len(names), 200)
        text = "\n".join(f' .text "{{{name}}}"' for name in names)
        self.assertEqual(self.ours(text).hex(" "), self.by_64tass(text).hex(" "))

    def test_a_launcher_reads_files_beside_its_description(self) -> None:
        self.write(b"\x01\x02\x03\x04", "board/header.bin")
        self.write(" .byte 5\n", "board/header.inc")
        machine = (ROOT / "stdlib/machines/c64.properties").read_text()
        source = self.write("main { sub start() { } }\n")

        def build(launcher: str) -> Run:
            description = self.write(f"{machine}custom_launcher_code = {launcher}\n", "board/own.properties")
            return poly8("build", source, "--target", description, "--out", self.folder)

        self.succeeds(build(r'\ .binary "header.bin", 1\n .include "header.inc"\n jmp p8b_main.p8s_start'))
        self.assertEqual((self.folder / "program.prg").read_bytes()[2:7], b"\x02\x03\x04\x05\x4c")
        self.assertRegex(build(r'\ nop\n .binary "absent"').errors,
                         r"own\.properties \(custom_launcher_code\):2:\d+: error: .*absent")

    def test_mistakes_are_reported_on_their_line(self) -> None:
        for text, words in (
                (" lda #256", "does not fit in a byte"), (" lda ($1234),y", "zero page"), (" jmp nowhere", "not defined"),
                (" stx $1234,x", "addressing mode"), (" ldq #1", "not an instruction"), (" .byte 1 / 0", "division by zero"),
                (" .byte 300", "does not fit"), (" .if 1", "never closed"), (" .endif", "no open block"),
                ("here nop", "defined twice"), (' .text "open', "not closed"), (" jmp ($12ff)", "two pages"),
                (' .error "on purpose"', "on purpose"), (" .fill -1", "size"), (' .binary "absent"', "absent"),
                (" .byte (1", "expected ')'"), (" .word 1 << 70", "64 bits"), ("x = x + 1", "'x'"),
                (' .binary "body.asm", 2, -2', "negative"), (' .text "{clear screen}"', "has no '{clear screen}'"),
                (" .byte here[1]", "cannot be indexed"), (" .text byte(300)", "1 bytes"), (" .text bits(300, 4)", "4 bits"),
                (f' .text p"{"a" * 256}"', "at most 255"), (' .text s"A"', "7 bits"),
                (' .byte "a" in b"ab"', "encoded bytes"),
                (" .option auto_longbranch_as_jmp = 1", "not supported"), (" .assert 1, 2, 3", "not supported")):
            with self.subTest(text):
                self.rejects("here rts\n" + text, 2, words)

    def test_a_faulty_label_of_a_block_does_not_move_what_follows(self) -> None:
        for opener, closer in ((".struct", ".ends"), (".union", ".endu"), (".virtual $200", ".endv"),
                               (".section BSS", ".send")):
            with self.subTest(opener):
                run = self.build(f'nope.x {opener}\n {closer}\n .cerror * != {ORIGIN}, "moved"')
                self.assertEqual(run.status, 1)
                self.assertEqual(re.findall(r"body\.asm:(\d+):\d+: error", run.errors), ["1"], run.errors)

    def test_runaway_assembly_stops_at_a_limit(self) -> None:
        for text, words in (
                (" .while 1\n .next", "steps"), (" .rept 1000000000\n nop\n .next", "at most"),
                ("m .macro\n #m\n .endm\n #m", "nested at most"), (' .include "body.asm"', "nested at most"),
                ("f .sfunction n, f(n)\n .byte f(1)", "nested at most"),
                (" .byte " + "(" * 5000 + "1" + ")" * 5000, "nested at most"), (" .byte range(1 << 40)", "at most"),
                ("s := 'a'\n .rept 99\ns ..= s\n .next", "at most"), (" .fill $7fffffff, 1", "steps"),
                (" .if later == $4000\n nop\n .endif\nlater", "still change")):
            with self.subTest(text[:40]):
                run = self.build(text)
                self.assertEqual(run.status, 1, run.errors[:500])
                self.assertIn(words, run.errors)


class Layout(ProgramTest):
    def build(self, text: str, *flags: str | Path, target: str | Path = "c64") -> Run:
        return poly8("build", self.write(text), "--target", target, "--out", self.folder, *flags)

    def test_a_program_that_is_too_large_names_its_largest_parts(self) -> None:
        arrays = "".join(f' uword @shared p{n} = memory("slab{n}", {20000 + n}, 0)\n' for n in range(3))
        run = self.build(f"main {{\n{arrays} sub start() {{ @(p0) = @(p1) + @(p2) }}\n}}\n")
        self.assertEqual(run.status, 1)
        self.assertRegex(run.errors, r"too large: it needs \d+ bytes of RAM, which has 51167 .* \d+ too many")
        self.assertRegex(run.errors, r"20002 bytes .*slab2\n +20001 bytes .*slab1")

    def test_blocks_may_not_overlap(self) -> None:
        block = "{} ${:x} {{\n %option force_output\n ubyte[32] data = [1] * 32\n}}\n"
        run = self.build("main { sub start() { } }\n" + block.format("one", 0x4000) + block.format("two", 0x4010))
        self.assertRegex(run.errors, r"program\.p8:6:1: error: block two \(\$4010-\$402f, 32 bytes\) overlaps block one.* by 16")

    def test_the_program_follows_a_main_that_has_an_address(self) -> None:
        self.assert_prints("%import textio\n%zeropage basicsafe\nmain $0830 {\n sub start() {\n txt.print_uwhex(&main, false)\n"
                           " txt.print_bool(&other.data > &main)\n }\n}\nother { ubyte[99] data = 1 to 99 }\n",
                           "0830true", ["c64"], ["-O0", "-O2"])

    def test_variables_of_any_extent_are_cleared_and_no_more(self) -> None:
        for size in (1, 2, 3, 254, 255, 256, 511, 2040, 2041, 2304, 10200, 10201):
            for level in ("-O2", "-Os"):
                with self.subTest(size=size, level=level):
                    source = self.write(f"""%import textio
%zeropage basicsafe
main {{
    asmsub room() -> uword @AY {{
        %asm {{{{
            .section BSS
_room       .fill {size}
            .send BSS
            .section BSS_NOCLEAR
            .fill 2
            .send BSS_NOCLEAR
            lda #<_room
            ldy #>_room
            rts
        }}}}
    }}
    sub start() {{
        uword at = room()
        if @($033c) == 0 {{
            @($033c) = 1
            sys.memset(at, sys.progend() - at, 255)
            goto 2061
        }}
        uword dirty = 0
        repeat {size} {{
            dirty += @(at)
            at++
        }}
        txt.print_uw(dirty)
        txt.spc()
        txt.print_ub(@(sys.progend() - 2))
    }}
}}
""")
                    self.assertEqual(self.succeeds(poly8("run", source, "--target", "c64", level)).output, "0 255")

    def test_a_library_opens_with_its_jump_table(self) -> None:
        text = ("%address $9000\n%memtop $9800\n%output library\n"
                "first { ubyte[] table = [1, 2, 3]\n sub get() -> ubyte { return table[cx16.r0L] } }\n"
                "main {\n %jmptable (first.get, main.other)\n sub start() { }\n sub other() { cx16.r0++ }\n}\n")
        for target, header in (("c64", b"\x00\x90"), ("cx16", b"")):
            with self.subTest(target):
                self.succeeds(self.build(text, target=target))
                labels = (self.folder / "program.vice-mon-list").read_text()
                jumps = b"".join(b"\x4c" + int(re.search(rf"al (\w+) \.{name}$", labels, re.M)[1], 16).to_bytes(2, "little")
                                 for name in ("prog8_entrypoint", "p8b_first:p8s_get", "p8b_main:p8s_other"))
                self.assertEqual((self.folder / "program.bin").read_bytes()[:len(header) + 9], header + jumps)

    def custom_machine(self, keys: str) -> Path:
        self.write("%import prog8_sys\n%option no_symbol_prefixing\n"
                   "p8_sys_startup {\n sub init_system() { @($d000) = 'I' }\n sub cleanup_at_exit() { }\n}\n", "lib/syslib.p8")
        return self.write(f"cpu = 6502\nload_address = $2000\nmemtop = $8000\nvirtual_registers = $02\nconsole_port = $d000\n"
                          f"zp_scratch_b1 = $22\nzp_scratch_reg = $23\nzp_scratch_w1 = $24\nzp_scratch_w2 = $26\n"
                          f"zp_scratch_ptr = $28\nzp_fullsafe = $30-$ff\nlibrary = {self.folder / 'lib'}\n{keys}\n", "own.properties")

    def test_formats_frame_the_same_bytes(self) -> None:
        def image(keys: str, suffix: str) -> bytes:
            self.succeeds(self.build("main { sub start() { @($d000) = 1 } }", target=self.custom_machine(keys)))
            return (self.folder / f"program.{suffix}").read_bytes()

        raw = image("output_type = RAW", "bin")
        self.assertIn(b"\x8d\x00\xd0", raw)
        last = (0x2000 + len(raw) - 1).to_bytes(2, "little")
        self.assertEqual(image("output_type = XEX", "xex"), b"\xff\xff\x00\x20" + last + raw + b"\xe0\x02\xe1\x02\x00\x20")
        self.assertEqual(image("launcher = none", "prg"), b"\x00\x20" + raw)
        self.assertEqual(image("launcher = none\nassembler_options = --nostart", "prg"), raw)
        self.assertEqual(image("output_type = RAW\nassembler_options = --c256-pgz --output-exec=$2000", "bin"),
                         b"Z\x00\x20\x00" + len(raw).to_bytes(3, "little") + raw + b"\x00\x20\x00\x00\x00\x00")

    def test_a_custom_launcher_starts_a_prepared_program(self) -> None:
        machine = self.custom_machine(
            r"custom_launcher_code = prog8_entrypoint\n lda #'L'\n sta $d000\n jsr p8_sys_startup.init_system\n"
            r" jsr p8b_main.p8s_start\n jmp p8_sys_startup.cleanup_at_exit")
        source = self.write("main {\n ubyte @shared @zp letter = 'V'\n ubyte next = letter + 1\n"
                            " sub start() { @($d000) = letter\n @($d000) = next }\n}\n")
        for level in ("-O0", "-O2"):
            self.assertEqual(self.succeeds(poly8("run", source, "--target", machine, level)).output[1:], "IVW")
