"""Generic code over T[] costs what the same code costs when it is written for one type and one array."""
from __future__ import annotations

import re
import struct

from harness import ProgramTest, execute, poly8

GENERIC = """
%import textio
%option no_sysinit
main {
    uword @shared seed = 1
    ELEMENT[60] items
    sub start() {
        uword random = seed
        ubyte i
        for i in 0 to 59 {
            random = random * 5 + 13
            items[i] = random as ELEMENT
        }
        sort(items)
        txt.print_uw(sum(items) as uword)
        txt.spc()
        txt.print_uw(search(items, random as ELEMENT))
    }
    sub sort(T[] values) generic(T) {
        INDEX next
        for next in 1 to len(values) - 1 {
            T value = values[next]
            INDEX hole = next
            while hole != 0 and values[hole - 1] > value {
                values[hole] = values[hole - 1]
                hole--
            }
            values[hole] = value
        }
    }
    sub search(T[] values, T wanted) -> uword generic(T) {
        INDEX low = 0
        INDEX high = len(values)
        while low < high {
            INDEX middle = (low + high) / 2
            if values[middle] < wanted
                low = middle + 1
            else
                high = middle
        }
        return low
    }
    sub sum(T[] values) -> T generic(T) {
        T total = 0
        for value in values
            total += value
        return total
    }
}
"""
PLAIN = re.sub(r"T\[\] values(, )?| generic\(T\)|(?<=\()items(, )?(?=\)|random)", "", GENERIC).replace("values", "items")
PLAIN = re.sub(r"\bT\b", "ELEMENT", PLAIN)


def loaded_bytes(elf: bytes) -> int:
    """The sum of the file sizes in the program headers."""
    (first,), (step, count) = struct.unpack_from(">I", elf, 28), struct.unpack_from(">HH", elf, 42)
    return sum(struct.unpack_from(">I", elf, first + number * step + 16)[0] for number in range(count))


class GenericCost(ProgramTest):
    def measure(self, text: str, target: str, level: str) -> tuple[str, int, int]:
        source = self.write(text)
        run = self.succeeds(execute(source, target, level, "--no-checks", "--cycles"))
        self.succeeds(poly8("build", source, "--target", target, level, "--out", self.folder))
        if target == "c64":
            size = (self.folder / "program.prg").stat().st_size
        else:
            size = loaded_bytes((self.folder / "program.elf").read_bytes())
        return run.output, int(re.search(r"(\d+) cycles", run.errors)[1]), size

    def test_sort_search_and_sum_are_within_three_percent(self) -> None:
        # The plain code has the index type that suits the CPU best; the generic code counts in words.
        for target, index in (("c64", "ubyte"), ("qemu68k", "uword")):
            for element in ("ubyte", "word", "uword", "long"):
                for level in ("-O2", "-Os"):
                    with self.subTest(target=target, element=element, level=level):
                        generic, plain = (
                            self.measure(text.replace("ELEMENT", element).replace("INDEX", counter), target, level)
                            for text, counter in ((GENERIC, "uword"), (PLAIN, index)))
                        self.assertEqual(generic[0], plain[0])
                        self.assertLessEqual(generic[1], 1.03 * plain[1])
                        self.assertLessEqual(generic[2], 1.03 * plain[2])
