"""The layout against the machine: it goes around memory that is taken, and refuses what cannot move."""
import re
from pathlib import Path

from harness import LEVELS, ProgramTest, Run, poly8

BOARD = "cpu = 6502\nrom = $8000-$ffff\nram = $0000-$3fff\nio_regions = $4000-$7fff\nconsole_port = $5000\n"


def program(body: str, declarations: str = "", blocks: str = "", top: str = "") -> str:
    return (f"%import textio\n{top}\nmain {{\n{declarations}\nsub start() {{\n{body}\n}}\n}}\n{blocks}\n")


def guarded(action: str, declarations: str = "", top: str = "", blocks: str = "") -> str:
    """Has 600 bytes of variables and 200 of data, and prints their sum, 2600, after the action."""
    arrays = "ubyte[200] @shared a\nubyte[200] @shared b\nubyte[200] @shared c\nubyte[200] @shared d = [7] * 200\n"
    return program(f"""ubyte n
for n in 0 to 199 {{
    a[n] += 1
    b[n] += 2
    c[n] += 3
}}
{action}
uword sum
for n in 0 to 199  sum += a[n] + b[n] + c[n] + d[n]
txt.print_uw(sum)""", arrays + declarations, blocks, top)


class PlacementTest(ProgramTest):
    def attempt(self, text: str, target: str | Path, *flags: str, command: str = "build") -> Run:
        return poly8(command, self.write(text), "--target", target, *flags, cwd=self.folder)

    def assert_runs(self, text: str, expected: str, target: str | Path, *flags: str) -> None:
        for level in LEVELS:
            with self.subTest(target=target, level=level):
                self.assertEqual(self.succeeds(self.attempt(text, target, level, *flags, command="run")).output, expected)

    def assert_refused(self, text: str, pattern: str, target: str | Path, *flags: str) -> str:
        """There must be one error, with a position in the program, and a note."""
        run = self.attempt(text, target, *flags)
        self.assertEqual((run.status, run.errors.count("error:")), (1, 1), run.errors)
        self.assertRegex(run.errors, rf"program\.p8:\d+:\d+: error: .*{pattern}(.|\n)*note:")
        return run.errors

    def address_of(self, name: str, text: str, target: str | Path, *flags: str) -> int:
        listed = self.succeeds(self.attempt(text, target, "--dumpvars", *flags)).output
        return int(re.search(rf"^\$(\w+) +\d+  {re.escape(name)}$", listed, re.M)[1], 16)

    def board(self, text: str = BOARD) -> Path:
        return self.write(text, "board.properties")


class OwnMemory(PlacementTest):
    """Each test aims at the address that the array `b` has when nothing else wants it."""

    def check(self, action: str, declarations: str = "") -> None:
        for target in ("virtual", "c64", "nes", "qemu68k", self.board()):
            place = f"${self.address_of('main.b', guarded(''), target):x}"
            with self.subTest(action):
                self.assert_runs(guarded(action.replace("PLACE", place), declarations.replace("PLACE", place)), "2600", target)

    def test_a_mapped_array(self) -> None:
        self.check("for n in 0 to 99  buffer[n] = 99", "&ubyte[100] buffer = PLACE")

    def test_stores_to_numbers(self) -> None:
        self.check("for n in 0 to 99  @(PLACE + n) = 99")
        self.check("pokew(PLACE + 2, 999)")

    def test_a_counted_loop_takes_what_it_reaches(self) -> None:
        self.check("for uword i in 0 to 99  @(PLACE + i) = 99")
        self.check("for uword i in PLACE to PLACE + 99  @(i) = 99")
        self.check("for uword row in 4 downto 0  for n in 0 to 19  @(PLACE + row * 20 + n) = 99")

    def test_a_counted_loop_takes_no_more(self) -> None:
        text = program('for uword i in 0 to 2047  @($2800 + i) = 0\ncx16.r0 = memory("level", 9000, 1)')
        self.assertGreaterEqual(self.address_of("level", text, "c64"), 0x3000)

    def test_a_counted_loop_in_zero_page(self) -> None:
        score = "uword @shared @requirezp score = 777"
        place = self.address_of("main.score", program("txt.print_uw(score)", score), "nes")
        self.assert_runs(program(f"for ubyte i in 0 to 15  @({place} + i) = 0\ntxt.print_uw(score)", score), "777", "nes")

    def test_pointers_that_start_from_numbers(self) -> None:
        self.check("fill(PLACE)", "sub fill(pointer at) { for ubyte i in 0 to 99  at[i] = 99 }")
        self.check("outer(PLACE)", "sub outer(pointer at) { fill(at) }\nsub fill(pointer at) { sys.memset(at, 100, 99) }")
        self.check("place.y = 99", "struct Spot {\nubyte x, y\n}\n^^Spot place = PLACE")

    def test_a_pointer_that_walks_takes_all_that_follows(self) -> None:
        self.assert_refused(guarded("uword at = $0900\nrepeat 2000 {\n@(at) = 0\nat++\n}"), "too large", "c64")

    def test_an_offset_without_bounds_takes_all_that_follows(self) -> None:
        for write in ("uword at = 200\nwhile at != 0 {\n@($0900 + at) = 0\nat--\n}", "@($0900 + (cx16.r0 << 5)) = 0"):
            self.assert_refused(guarded(write), "too large", "c64")

    def test_a_pointer_into_rom_may_go_unwritten(self) -> None:
        self.assert_runs(guarded("clear($9000)", "sub clear(uword at) { if at < $8000  @(at) = 0 }"), "2600", "nes")

    def test_a_mapped_array_may_read_the_program(self) -> None:
        # The launcher's line is SYS, whose token is $9e.
        self.assert_runs(program("txt.print_ub(view[5])", "&ubyte[256] view = $0800"), "158", "c64")

    def test_a_mapped_variable_under_the_kernal_needs_the_rom_switched(self) -> None:
        declaration = "&ubyte hidden = $e100"
        self.assert_refused(program("hidden = 7\ntxt.print_ub(hidden)", declaration), "under the KERNAL", "c64")
        switched = "hidden = 7\nsys.set_irqd()\n@(1) = $35\ncx16.r0L = hidden\n@(1) = $36\ntxt.print_ub(cx16.r0L)"
        self.assert_runs(program(switched, declaration), "7", "c64")

    def test_a_number_under_a_rom_that_is_read_back(self) -> None:
        self.assert_refused(program("@($e100) = 7\ntxt.print_ub(@($e100))"), "under the KERNAL", "c64")
        self.assert_runs(program("@($b000) = 7\ntxt.print_ub(@($b000))", top="%option no_sysinit"), "7", "c64")

    def test_every_byte_that_is_read_back_is_compared_with_the_roms(self) -> None:
        two_reads = "sys.memset($9000, $7000, 0)\ntxt.print_ub(@($9000) + @($e000))"
        self.assert_refused(program(two_reads), r"\$e000 lies under the KERNAL", "c64")
        self.assert_refused(program("v[40] = 1\ntxt.print_ub(v[40])", "&ubyte[64] v = $dff0"), "under the KERNAL", "c64")
        calls_basic = program("floats.MOVFM(&f)\n@($a000) = 1\ntxt.print_ub(@($a000))", "float f", top="%import floats")
        self.assert_refused(calls_basic, r"\$a000 lies under the BASIC ROM", "c64")

    def test_a_call_of_the_address_of_a_block_keeps_its_first_sub(self) -> None:
        blocks = "one $3000 { sub first() {\ntxt.print_ub(1)\nvoid call($3100)\n} }\ntwo $3100 { sub second() { txt.print_ub(2) } }"
        self.assert_runs(program("entry()", "extsub $3000 = entry()", blocks), "12", "c64")

    def test_the_library_fills_a_number(self) -> None:
        self.check("sys.memset(PLACE, 100, 99)")
        self.check("sys.memcopy(&d, PLACE, 100)")

    def test_assembly_stores_to_a_number(self) -> None:
        for operand in ("$0320", "p8c_BUFFER"):
            fill = f"%asm {{{{\n ldx #99\n txa\n- sta {operand},x\n dex\n bpl -\n}}}}"
            self.assert_runs(guarded(fill, "const uword BUFFER = $0320"), "2600", "nes")

    def test_a_68000_board_clears_its_variables_around_what_is_taken(self) -> None:
        board = self.board("cpu = 68000\noutput_type = raw\nload_address = $1000\nmemtop = $8000\nvirtual_registers = $400\n")
        text = "main {\n&ubyte[5] kept = $1201\nubyte[250] @shared a\nubyte[250] @shared b\nubyte[250] @shared c\nsub start() { kept[0] = 1 }\n}\n"
        self.succeeds(self.attempt(text, board, "--listing"))
        bounds = re.findall(r"^\W*\w+\s+4[13]f8 ?(\w{4})", (self.folder / "program.list").read_text(), re.M)
        self.assertEqual(bounds[1:3], ["1201", "1206"])

    def test_code_and_data_move_too(self) -> None:
        for place in ("$0900", "$0a00"):
            self.assert_runs(guarded(f"sys.memset({place}, 1000, 2)"), "2600", "c64")

    def test_start_up_leaves_a_mapped_variable_among_the_variables_as_it_was(self) -> None:
        text = guarded("txt.print_ub(kept)\ntxt.spc()", "&ubyte kept = $0300",
                       blocks="p8_sys_startup {\n%option merge, no_symbol_prefixing\nsub init_cartridge() { main.kept = 42 }\n}")
        self.assert_runs(text, "42 2600", self.board())

    def test_zero_page_that_the_program_uses_is_not_handed_out(self) -> None:
        for declaration, action in (("&uword own = PLACE", "own = 0"), ("", "pokew(PLACE, 0)"),
                                    ("", "%asm {{\nown = PLACE\n lda #0\n sta own\n sta own+1\n}}")):
            text = program("ACTION\ntxt.print_uw(score)", "uword @shared @requirezp score = 777\nDECLARATION")
            place = self.address_of("main.score", text.replace("ACTION", "").replace("DECLARATION", ""), "nes")
            text = text.replace("ACTION", action).replace("DECLARATION", declaration)
            self.assert_runs(text.replace("PLACE", str(place)), "777", "nes")

    def test_a_mapped_variable_on_working_bytes_is_refused(self) -> None:
        self.assert_refused(program("own = 1", "&uword own = $fb"), "P8ZP_SCRATCH_W1", "c64")
        self.assert_refused(program("own = 1\ncx16.r0 = 2", "&uword own = $02"), "cx16.r0", "nes")

    def test_memory_of_no_stated_size_reaches_to_the_next_block_or_the_end(self) -> None:
        slab = 'cx16.r0 = memory("level", 9000, 1)\n'
        for use in ("void diskio.load(\"x\", $2800)", "void call($2800)", "for uword i in 0 to cx16.r1  @($2800 + i) = 0"):
            with self.subTest(use):
                self.succeeds(self.attempt(program(use, top="%import diskio"), "c64"))
                self.assertIn("from $2800 on", self.assert_refused(program(slab + use, top="%import diskio"), "too large", "c64"))
                sized = program(slab + use + "\nroom[0] = 1", "&ubyte[256] room = $2800", top="%import diskio")
                self.assertGreaterEqual(self.address_of("level", sized, "c64"), 0x2900)

    def test_a_number_inside_a_block_with_an_address_is_a_view_of_it(self) -> None:
        text = guarded("for uword i in 0 to 2  @($2001 + i) = 9\ntxt.print_ub(font.rows[2])\ntxt.spc()",
                       blocks="font $2000 { ubyte[] rows = [1, 2, 3, 4] }")
        self.assert_runs(text, "9 2600", "c64")
        self.assert_runs(text, "9 2600", "virtual")

    def test_an_offset_from_a_pointer_reserves_nothing(self) -> None:
        text = program('uword level = memory("level", 9000, 1)\n@(level + 4000) = 5\ntxt.print_ub(@(4000 + level))\ncx16.r0 = level')
        self.assertLess(self.address_of("level", text, "c64"), 4000)


class TheMachine(PlacementTest):
    def test_a_block_cannot_lie_on_what_the_machine_has(self) -> None:
        for target, address, what in (("c64", "$d400", "I/O"), ("c64", "$e000", "ROM"), ("c64", "$01f0", "stack"),
                                      ("c64", "$0400", "screen"), ("cx16", "$9f20", "I/O"), ("cx16", "$c000", "ROM"),
                                      ("pet32", "$9000", "no RAM"), ("c128", "$c000", "ROM")):
            with self.subTest(target=target, address=address):
                self.assert_refused(program("", blocks=f"art {address} {{ ubyte[] rows = [1, 2] }}"), what, target)

    def test_variables_need_ram(self) -> None:
        for target, address, what in (("nes", "$6000", "no RAM"), ("nes", "$2000", "I/O"), ("nes", "$0100", "stack"),
                                      ("nes", "$0700", "too large"), ("c64", "$d000", "I/O"), ("c64", "$e000", "ROM"),
                                      ("c64", "$cf00", "too large"), ("megadrive", "$1000", "ROM")):
            with self.subTest(target=target, address=address):
                self.assert_refused(guarded(""), what, target, "--varsaddress", address)
        self.assertIn(self.address_of("main.a", guarded(""), "c64", "--varsaddress", "$c000"), range(0xc000, 0xc400))

    def test_variables_follow_the_last_block_unless_told_otherwise(self) -> None:
        text = guarded("", blocks="tune $cf00 { ubyte[] notes = [1, 2] }")
        self.assertIn("follow block tune, at $cf00", self.assert_refused(text, "too large", "c64"))
        self.succeeds(self.attempt(text, "c64", "--varsaddress", "$4000"))

    def test_variables_go_around_devices_and_registers(self) -> None:
        for key in ("io_regions = $0310-$031f, $5000", "virtual_registers = $0310"):
            self.assert_runs(guarded("cx16.r0 = $0505\ncx16.r15 = $0505"), "2600", self.board(f"{BOARD}{key}\n"))

    def test_no_code_lies_on_a_device_inside_the_rom(self) -> None:
        board = self.board(BOARD + "io_regions = $5000, $8100-$81ff\n")
        self.assert_runs(guarded(""), "2600", board)
        self.succeeds(self.attempt(guarded(""), board))
        self.assertEqual((self.folder / "program.bin").read_bytes()[0x100:0x200], b"\xff" * 256)

    def test_the_stack_keeps_off_a_mapped_variable(self) -> None:
        self.assertIn("of 192 bytes", self.succeeds(self.attempt(program("cells[0] = 1", "&ubyte[64] cells = $0100"), "nes")).output)
        for target, address in (("nes", "$01c0"), ("c64", "$01b8"), ("qemu68k", "$efffc0")):
            errors = self.assert_refused(program("cells[0] = 1", f"&ubyte[64] cells = {address}"), "stack", target)
            self.assertIn("'main.cells'", errors)
        self.succeeds(self.attempt(program("txt.print_ub(cells[0])", "&ubyte[64] cells = $01c0"), "nes"))

    def test_only_a_program_that_maps_the_roms_has_the_ram_under_the_kernal(self) -> None:
        slabs = 'cx16.r0 = memory("low", 50000, 1)\ncx16.r1 = memory("high", 8000, 1)\n'
        self.assert_refused(program(slabs, top="%memtop $ffff"), "too large", "c64")
        for switch in ("c64.banks(5)", "@($01) = $35", "%asm {{ sta $01 }}"):
            self.assertEqual(self.address_of("high", program(slabs + switch, top="%memtop $ffff"), "c64"), 0xe000)
        self.assert_refused(program("", top="%launcher none\n%address $e000"), "start at .e000", "c64")

    def test_a_slab_steps_over_the_bitmap(self) -> None:
        text = program('cx16.r0 = memory("level", 20600, 1)\ncx16.r1 = memory("more", 2000, 1)\ngraphics.enable_bitmap_mode()', top="%import graphics")
        self.assertGreaterEqual(self.address_of("more", text, "c64"), 0x7f40)


class PlacedData(PlacementTest):
    def test_data_that_nothing_names_stays_in_its_block(self) -> None:
        blocks = 'art $3000 {\nubyte[] first = [1, 2]\nuword[] @nosplit second = [$0403]\nubyte third = 5\n}'
        for level in LEVELS:
            self.succeeds(self.attempt(program("", blocks=blocks), "c64", level))
            offset = 2 + 0x3000 - 0x801
            self.assertEqual((self.folder / "program.prg").read_bytes()[offset:offset + 5], bytes([1, 2, 3, 4, 5]))

    def test_an_array_without_values_has_its_block_s_address(self) -> None:
        text = program("art.ball[1] = 5\ntxt.print_ub(@($2001) + @($2040))", blocks="art $2000 {\nubyte[64] ball\nubyte[] bat = [20]\n}")
        for target in ("virtual", "c64"):
            self.assert_runs(text, "25", target)
        self.assert_refused(program("", blocks="state $0400 { ubyte[64] cells }"), "outside the ROM", "nes")

    def test_arrays_follow_their_labels(self) -> None:
        blocks = "level {\nmap:\nubyte[] top = [11, 22]\nubyte[2] gap\nubyte[] bottom = [33]\nmap_end:\n}"
        text = program("txt.print_ub(@(&level.map + 4))\ntxt.print_ub(lsb(&level.map_end - &level.map))", blocks=blocks)
        for target in ("virtual", "c64", "nes", "qemu68k"):
            self.assert_runs(text, "335", target)


class Roms(PlacementTest):
    MAP = "level {\nmap:\n%asm {{\n .byte 1,2,3,4\n}}\n}"

    def test_a_store_is_reported_once_where_it_stands(self) -> None:
        for store in ("for ubyte i in 0 to 3  @(&level.map + i) = 7", "sys.memset(&level.map, 4, 9)", "pokew($9000, 1)",
                      "for uword i in 0 to 300  @($9000 + i) = 7"):
            for level in LEVELS:
                with self.subTest(store=store, level=level):
                    errors = self.assert_refused(program(store, blocks=self.MAP), "which is in ROM", "nes", level)
                    self.assertIn("program.p8:6:", errors)

    def test_a_note_says_why_a_table_is_in_ram(self) -> None:
        text = program("draw(walk)\nrun[cx16.r0L] = 1\ntxt.print_ub(run[1] + rest[cx16.r1L])",
                       "ubyte[200] walk = [1]*200\nubyte[200] run = [2]*200\nubyte[200] rest = 1 to 200\n"
                       "asmsub draw(uword data @AY) { %asm {{ rts }} }")
        listed = self.succeeds(self.attempt(text, "nes", "--dumpvars")).output
        self.assertRegex(listed, r"program\.p8:9:1: note: 'main.walk' is in RAM because .*'main.draw'")
        self.assertRegex(listed, r"program\.p8:10:1: note: 'main.run' is in RAM because this stores to it")
        self.assertNotIn("'main.rest'", listed)

        crowded = text.replace("sub start", "".join(f"ubyte[180] @shared a{n}\n" for n in range(5)) + "sub start")
        errors = self.assert_refused(crowded, "too large", "nes")
        self.assertRegex(errors, r"program\.p8:[45]:\d+: error(.|\n)*'main.walk' is in RAM because .*'main.draw'")


class JumpPointers(ProgramTest):
    def test_assembly_can_jump_through_a_variable_wherever_variables_start(self) -> None:
        source = self.write("%import textio\n%zeropage dontuse\nmain {\n uword @nozp next\n sub hello() { txt.chrout('k') }\n"
                            " asmsub go() {\n %asm {{\n jmp (p8b_main.p8v_next)\n }}\n }\n"
                            " sub start() {\n next = &hello\n go()\n }\n}\n")
        for start in range(0x30fa, 0x3100):
            self.succeeds(poly8("build", source, "--target", "c64", "--varsaddress", str(start), "--out", self.folder))
            labels = (self.folder / "program.vice-mon-list").read_text()
            self.assertEqual(int(re.search(r"([0-9a-f]+) \S*next$", labels, re.M)[1], 16) % 2, 0)
