"""Holds the 68000 assembler against GNU as: every mnemonic is tried with every size and every pair of operands."""
import re
from itertools import product

from harness import ProgramTest, call, poly8

CONDITIONS = "hi ls cc cs ne eq vc vs pl mi ge lt gt le".split()
SIZED = ("add adda addi addq addx and andi asl asr cmp cmpa cmpi cmpm eor eori lsl lsr move movea movem movep or ori "
         "rol ror roxl roxr sub suba subi subq subx").split()
SIZED_ALONE = "asl asr clr ext lsl lsr neg negx not rol ror roxl roxr tst".split()
UNSIZED = "abcd bchg bclr bset btst chk.w divs.w divu.w exg lea link.w moveq muls.w mulu.w sbcd".split()
UNSIZED_ALONE = [*"jmp jsr nbcd pea stop swap tas trap unlk st sf".split(), *(f"s{name}" for name in CONDITIONS)]
BARE = "illegal nop reset rte rtr rts trapv".split()
# An immediate is chosen for each mnemonic, so that neither assembler picks a shorter instruction.
OPERANDS = ["d{0}", "a{0}", "(a{0})", "(a{0})+", "-(a{0})", "-300(a{0})", "18(a{0},d4.w)", "-6(a{0},a2.l)", "4660.w",
            "1193046.l", "20(pc)", "-8(pc,d7.l)", "#{1}", "ccr", "sr", "usp"]
SMALL = re.compile(r"addq|subq|moveq|trap|[al]s[lr]|ro|b(chg|clr|set|tst)")


# GNU as takes the first, which no 68000 runs. We take the second as a shift by one, as Motorola's assemblers do.
DISPUTED = re.compile(r"subq\.b #5,a6|([al]s|rox?)[lr]\.. d3")


def candidates() -> list[str]:
    lines = list(BARE)
    for names, count in ((SIZED, 2), (SIZED_ALONE, 1), (UNSIZED, 2), (UNSIZED_ALONE, 1)):
        for name, size in product(names, (".b", ".w", ".l") if names in (SIZED, SIZED_ALONE) else ("",)):
            number = 5 if SMALL.match(name) else {".l": 305419896, ".w": 4660}.get(size, 18)
            for operands in product(OPERANDS, repeat=count):
                if name == "movem":
                    if "d{0}" not in operands or {"a{0}", "#{1}"} & {*operands} or operands[0] == operands[1]:
                        continue
                    operands = tuple("d0-d2/d6/a3-a5" if each == "d{0}" else each for each in operands)
                text = ",".join(each.format(3 + 3 * at, number) for at, each in enumerate(operands))
                if not DISPUTED.fullmatch(line := f"{name}{size} {text}"):
                    lines.append(line)
    for name in ("ra", "sr", *CONDITIONS):
        lines += [f"b{name}.s HERE", f"b{name}.w HERE"]
    return lines + [f"db{name} d5,HERE" for name in ("t", "f", "ra", *CONDITIONS)]


def labelled(lines: list[str]) -> str:
    return "".join(f"l{at}: {line.replace('HERE', f'l{at}')}\n" for at, line in enumerate(lines))


class Assembler(ProgramTest):
    def gnu(self, lines: list[str]):
        return call("m68k-linux-gnu-as", "-m68000", "--register-prefix-optional", "-o", self.folder / "gnu.o",
                    self.write(labelled(lines), "gnu.s"))

    def ours(self, lines: list[str]):
        source = self.write("main {\nsub start() {}\n}\ncode $20000 {\n%option force_output\n%asm {{\n"
                            + labelled(lines) + "}}\n}\n")
        return poly8("build", source, "--target", "qemu68k", "--out", self.folder)

    def split(self) -> tuple[list[str], list[str]]:
        """What GNU as takes, and what it refuses."""
        lines = candidates()
        refused = {int(number) - 1 for number in re.findall(r"gnu\.s:(\d+): Error", self.gnu(lines).errors)}
        return [line for at, line in enumerate(lines) if at not in refused], [lines[at] for at in sorted(refused)]

    def bytes_of(self, name: str, section: str) -> bytes:
        self.succeeds(call("m68k-linux-gnu-objcopy", "-O", "binary", "-j", section, self.folder / name,
                           self.folder / "raw"))
        return (self.folder / "raw").read_bytes()

    def test_every_instruction_has_the_bytes_that_gnu_as_gives(self) -> None:
        lines, _ = self.split()
        self.assertGreater(len(lines), 1900)
        self.succeeds(self.gnu(lines))
        self.succeeds(self.ours(lines))
        theirs, ours = self.bytes_of("gnu.o", ".text"), self.bytes_of("program.elf", ".block*")
        symbols = call("m68k-linux-gnu-nm", self.folder / "gnu.o").output
        starts = sorted(int(address, 16) for address in re.findall(r"^(\w+) t l\d+$", symbols, re.M))
        for line, start, end in zip(lines, starts, [*starts[1:], len(ours)], strict=True):
            self.assertEqual(ours[start:end].hex(), theirs[start:end].hex(), line)

    def test_a_far_branch_counts_from_its_own_address(self) -> None:
        self.succeeds(self.ours(["bne *+$10000", "dbra d0,*+$10000"]))
        # At $20000: beq.s over a jmp. At $20008: dbra to a jmp, and bra.s over it.
        self.assertEqual(self.bytes_of("program.elf", ".block*").hex(" ", 2),
                         "6706 4ef9 0003 0000 51c8 0004 6006 4ef9 0003 0008")

    def test_a_comparison_of_strings_has_all_bits_set_like_one_of_numbers(self) -> None:
        self.succeeds(self.ours(['dc.w "a" = "a", "a" = "b", 1 = 1']))
        self.assertEqual(self.bytes_of("program.elf", ".block*").hex(" ", 2), "ffff 0000 ffff")

    def test_what_gnu_as_refuses_is_refused(self) -> None:
        sample = self.split()[1][::7]
        first_line, batch = 7, 80  # one run reports only so many errors
        for lines in (sample[at:at + batch] for at in range(0, len(sample), batch)):
            found = re.findall(r"program\.p8:(\d+):\d+: error", self.ours(lines).errors)
            refused = {int(number) - first_line for number in found}
            self.assertEqual([line for at, line in enumerate(lines) if at not in refused], [])
