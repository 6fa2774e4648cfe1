"""NAME.asm gives the very same image with 64tass, ca65 and GNU as, and NAME.list tells the truth."""
import difflib
import re
import struct
import tempfile
from pathlib import Path

from harness import ROOT, ProgramTest, call, in_parallel, poly8
from harness.cases import plain_programs


def loaded_bytes(elf: bytes) -> dict[int, int]:
    """What an ELF file's sections put at each address."""
    table, = struct.unpack_from(">I", elf, 32)
    count, = struct.unpack_from(">H", elf, 48)
    memory: dict[int, int] = {}
    for at in range(count):
        kind, flags, address, offset, size = struct.unpack_from(">5I", elf, table + 40 * at + 4)
        if kind == 1 and flags & 2:
            memory.update(enumerate(elf[offset:offset + size], address))
    return memory


def rebuild(source: Path, *flags: str | Path) -> str:
    """Runs the command at the top of the assembly text. Gives what went wrong, if anything did."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        built = poly8("build", source, "--out", folder, *flags)
        if built.status != 0:
            return built.errors
        command = (folder / f"{source.stem}.asm").read_text().split("\n")[1][1:]
        image = Path(re.match(r"(.*?): \d+ bytes", built.output, re.S)[1])
        ours = image.read_bytes()
        image.unlink()
        done = call("bash", "-c", command, cwd=folder)
        if done.status != 0:
            return done.errors[:2000]
        view = loaded_bytes if image.suffix == ".elf" else bytes
        return "" if view(image.read_bytes()) == view(ours) else "the images differ"


class AssemblyText(ProgramTest):
    def assert_rebuilds(self, builds: list[tuple]) -> None:
        self.assertTrue(builds)
        for build, fault in zip(builds, in_parallel(lambda build: rebuild(*build), builds)):
            with self.subTest(" ".join(map(str, build))):
                self.assertEqual(fault, "")

    def programs(self, target: str) -> list[Path]:
        return sorted([*plain_programs("cases", targets=(target,)), *(ROOT / "examples").glob("*.p8")])

    def test_64tass_rebuilds_every_program(self) -> None:
        self.assert_rebuilds([(each, "--target", "c64") for each in self.programs("c64")])

    def test_ca65_rebuilds_every_program(self) -> None:
        self.assert_rebuilds([(each, "--target", "c64", "--syntax", "ca65", "-Os") for each in self.programs("c64")])

    def test_gnu_as_rebuilds_every_program(self) -> None:
        self.assert_rebuilds([(each, "--target", "qemu68k") for each in self.programs("qemu68k")])

    def test_the_command_quotes_any_name(self) -> None:
        sources = [self.write("main {\nsub start() {\n}\n}\n", f"{name}.p8") for name in ("-it's $a; *b", "two\nlines é")]
        ways = (["c64"], ["c64", "--syntax", "ca65"], ["qemu68k"])
        self.assert_rebuilds([(source, "--target", *way) for source in sources for way in ways])

    def test_every_format_is_rebuilt(self) -> None:
        source = ROOT / "tests/bench/sort.p8"
        board = ROOT / "examples/breadboard"
        builds = [(ROOT / "examples/first_rom/hello.p8", "--target", "nes"), (source, "--target", "cx16"),
                  (source, "--target", "c64", "--format", "crt"), (source, "--target", "c64", "--format", "bin"),
                  (board / "lights.p8", "--target", board / "breadboard.properties")]
        for gap in (7900, 8000, 8001, 8002):   # so that the second chip's header parts an instruction
            text = f"main {{ sub start() {{ %asm {{{{\n .fill {gap}, 7\n .rept 99\n jmp *\n .next\n }}}} }} }}\n"
            builds.append((self.write(text, f"large{gap}.p8"), "--target", "c64", "--format", "crt"))
        for sample in (ROOT / "tests/assembly").glob("*.asm"):
            text = f'main {{ sub start() {{ }} }}\ncode $4000 {{\n %option force_output\n %asminclude "{sample}"\n}}\n'
            builds.append((self.write(text, f"{sample.stem}.p8"), "--target", "c64"))
        self.assert_rebuilds([*builds, *((*build, "--syntax", "ca65") for build in builds), (source, "--target", "megadrive")])

    def test_gaps_in_the_layout_are_rebuilt(self) -> None:
        text = ("%import textio\nmain {\n&ubyte[99] taken = PLACE\nubyte[250] @shared a\nubyte[250] @shared b = [1] * 250\n"
                "sub start() { taken[a[0]] = 1\ntxt.print_l(b[1] as long * 99999) }\n}\n")
        board = self.write("cpu = 6502\nrom = $8000-$ffff\nram = $0000-$3fff\nio_regions = $8100-$81ff\nconsole_port = $8100\n",
                           "board.properties")
        builds = [(self.write(text.replace("PLACE", place), f"gap{place[1:]}.p8"), "--target", target)
                  for target, place in (("c64", "$0900"), ("c64", "$b000"), ("nes", "$0420"), (board, "$0320"))]
        builds += [(*build, "--syntax", "ca65") for build in builds]
        builds += [(self.write(text.replace("PLACE", place), f"{target}.p8"), "--target", target)
                   for target, place in (("qemu68k", "$10100"), ("megadrive", "$ff0010"))]
        self.assert_rebuilds(builds)

    def test_programs_from_ca65_run_under_sim65(self) -> None:
        # A machine whose launcher is sim65's header, and which prints through its call for write().
        self.write("%import prog8_rom\n%option no_symbol_prefixing\n", "lib/syslib.p8")
        self.write("""%import prog8_print
%option no_symbol_prefixing
txt {
    asmsub chrout(ubyte character @A) clobbers(A,X,Y) {
        %asm {{
            sta  _character
            lda  #<_arguments
            sta  $00
            lda  #>_arguments
            sta  $01
            lda  #1
            ldx  #0
            jmp  $fff7
_arguments  .word  _character, 1
_character  .byte  0
        }}
    }
}
""", "lib/textio.p8")
        machine = self.write(
            "cpu = 6502\noutput_type = raw\nload_address = $0200\nmemtop = $ff00\nvirtual_registers = $02\n"
            "zp_scratch_b1 = $22\nzp_scratch_reg = $23\nzp_scratch_w1 = $24\nzp_scratch_w2 = $26\nzp_scratch_ptr = $28\n"
            f"zp_fullsafe = $2a-$ff\nlibrary = {self.folder / 'lib'}\n"
            r"custom_launcher_code = ldx #$ff\n txs\n jsr p8b_main.p8s_start\n lda #0\n jmp $fff9" + "\n", "sim65.properties")
        for name in ("crc", "queens", "sieve", "sort"):
            with self.subTest(name):
                source = ROOT / f"tests/bench/{name}.p8"
                self.succeeds(poly8("build", source, "--target", machine, "--syntax", "ca65", "--out", self.folder))
                self.succeeds(call("ca65", f"{name}.asm", cwd=self.folder))
                self.succeeds(call("ld65", "-C", f"{name}.cfg", "-o", "image", f"{name}.o", cwd=self.folder))
                self.write(b"sim65\x02\x00\x00\x00\x02\x00\x02" + (self.folder / "image").read_bytes(), "run")
                self.assertEqual(self.succeeds(call("sim65", "run", cwd=self.folder)).output.strip(),
                                 source.with_suffix(".out").read_text().strip())

    def built(self, text: str, suffix: str, *flags: str) -> str:
        self.succeeds(poly8("build", self.write(text), "--out", self.folder, *flags))
        return (self.folder / f"program{suffix}").read_text()

    def test_a_change_to_one_sub_leaves_the_text_of_the_others(self) -> None:
        subs = "".join(f" sub part{n}() {{\n  while @($40{n}0) != {n}\n   if @($4001) == 2  @($4002)++\n }}\n" for n in range(6))
        text = "main {\n sub start() {\n%s" + "".join(f"  part{n}()\n" for n in range(6)) + " }\n" + subs + "}\n"
        for target in ("c64", "qemu68k"):
            with self.subTest(target):
                before, after = (self.built(text % extra, ".asm", "--target", target, "-O0").splitlines()
                                 for extra in ("", "  if @($4003) == 1  @($4004) = 2\n"))
                changed = [line for line in difflib.ndiff(before, after) if line[0] in "+-"]
                self.assertLess(len(changed), 20, "\n".join(changed))
                self.assertEqual([line for line in changed if "part" in line], [])


class Listing(ProgramTest):
    def listing(self, text: str, target: str = "c64") -> str:
        self.succeeds(poly8("build", self.write(text), "--target", target, "--listing", "-O0", "--out", self.folder))
        return (self.folder / "program.list").read_text()

    def test_instructions_have_addresses_bytes_and_cycles(self) -> None:
        listing = self.listing("main { sub start() { code.spin() } }\ncode $40fa {\n asmsub spin() {\n %asm {{\n"
                               "again lda $1234,x\n lda $1200,x\n dex\n bne again\n beq +\n+ rts\n }}\n }\n}\n")
        rows = [" ".join(line.split()) for line in listing.splitlines()]
        for row in ("; ---- code.spin: 12 bytes", "40fa bd 34 12 4-5 lda $1234,x", "40fd bd 00 12 4 lda $1200,x",
                    "4101 d0 f7 2-4* bne again", "4103 f0 00 2-3 beq _1", "4105 60 6 rts"):
            self.assertIn(row, rows)

    def test_a_specialization_has_its_bindings_callers_and_variables(self) -> None:
        text = ("main {\n sub twice(T value) -> T generic(T) {\n T @shared sum = value + value\n return sum\n }\n"
                " sub start() { cx16.r0 = twice(cx16.r1) }\n}\n")
        for target in ("c64", "qemu68k"):
            with self.subTest(target):
                heading = re.search(r"; ---- main\.twice__uword: \d+ bytes\n(;.*\n)+", self.listing(text, target))[0]
                self.assertIn("T = uword", heading)
                self.assertIn("called by main.start", heading)
                self.assertRegex(heading, r"sum: 2 bytes at \$[0-9a-f]+")

    def test_the_bytes_are_those_of_the_image(self) -> None:
        listing = self.listing((ROOT / "tests/bench/sort.p8").read_text())
        image = (self.folder / "program.prg").read_bytes()
        listed = b""
        for address, digits in re.findall(r"^([0-9a-f]{4})  ((?:[0-9a-f]{2} )*[0-9a-f]{2})\b", listing, re.M):
            self.assertEqual(int(address, 16), 0x801 + len(listed))
            listed += bytes.fromhex(digits)
        self.assertEqual(listed, image[2:])
