"""No variable lies on a byte of zero page, or in a bank, that the machine's ROMs use. The bytes come from Commodore's sources."""
from __future__ import annotations

import re

from harness import ProgramTest, poly8

C64_KERNAL = set(range(0x90, 0xfb))
C64_JIFFYDOS_AND_RS232_BUFFERS = {0x9b, 0xf7, 0xf8, 0xfa}
C128_KERNAL = {*range(0x02, 0x0a), *range(0x90, 0xfb)}
C128_CLOSE_LOAD_AND_EDITOR = {0x92, 0x9e, 0x9f, 0xfa}
PET_KERNAL = set(range(0x8d, 0x100))
PET_DISK_STATUS = {0x0d, 0x0e, 0x0f}


class SystemBytes(ProgramTest):
    def taken(self, mode: str, *flags: str) -> set[int]:
        """The bytes that a program gets if it asks for more than there are."""
        variables = "".join(f"ubyte @shared @zp v{number}\n" for number in range(256))
        source = self.write(f"%zeropage {mode}\nmain {{\n{variables}sub start() {{\n}}\n}}\n")
        self.succeeds(poly8("build", source, "--out", self.folder, *flags))
        labels = source.with_suffix(".vice-mon-list").read_text()
        addresses = {int(address, 16) for address in re.findall(r"^al (?:C:)?([0-9a-f]+) \S*v\d+$", labels, re.M)}
        taken = {address for address in addresses if address < 0x100}
        self.assertGreaterEqual(len(taken), 8)
        return taken

    def test_c64(self) -> None:
        for form in ("prg", "crt"):
            with self.subTest(form):
                flags = ("--target", "c64", "--format", form)
                self.assertEqual(self.taken("kernalsafe", *flags) & C64_KERNAL, set())
                for mode in ("basicsafe", "floatsafe"):
                    self.assertEqual(self.taken(mode, *flags) & C64_JIFFYDOS_AND_RS232_BUFFERS, set())

    def test_c128(self) -> None:
        self.assertEqual(self.taken("kernalsafe", "--target", "c128") & C128_KERNAL, set())
        for mode in ("basicsafe", "floatsafe", "full"):
            self.assertEqual(self.taken(mode, "--target", "c128") & C128_CLOSE_LOAD_AND_EDITOR, set(), mode)

    def test_pet(self) -> None:
        self.assertEqual(self.taken("kernalsafe", "--target", "pet32") & PET_KERNAL, set())
        for mode in ("basicsafe", "floatsafe", "kernalsafe", "full"):
            self.assertEqual(self.taken(mode, "--target", "pet32") & PET_DISK_STATUS, set(), mode)


class SystemBanks(ProgramTest):
    def test_the_x16_s_variables_need_one_bank_that_is_not_the_kernal_s(self) -> None:
        for flags, status, words in ((["--varshigh", "0"], 1, "bank 0 is the KERNAL's"),
                                     (["--slabshigh", "0"], 1, "bank 0 is the KERNAL's"),
                                     (["--varshigh", "256"], 2, "from 0 to 255"),
                                     (["--varshigh", "2", "--slabshigh", "3"], 2, "the same bank")):
            with self.subTest(flags):
                run = poly8("build", self.write("main {\nsub start() {\n}\n}\n"), "--target", "cx16", "--out", self.folder, *flags)
                self.assertEqual(run.status, status)
                self.assertIn(words, run.errors)
