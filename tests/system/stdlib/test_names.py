"""Every name that the compiler knows in the library, as stdlib/names.hpp lists them, is there."""
import json
import re
import subprocess
import unittest

from harness import ROOT
from library_index import LIST_DECLARATIONS

STDLIB = ROOT / "stdlib"
HEADER = re.sub(r"//.*", "", (STDLIB / "names.hpp").read_text())


def strings(declared):
    """The string literals in those of the header's declarations whose names match a pattern."""
    bodies = re.findall(rf"\bk(?:{declared})(?:\[\])? =([^;]*);", HEADER)
    return {text for body in bodies for text in re.findall(r'"([^"]*)"', body)}


class Names(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        paths = sorted(STDLIB.glob("*/*.p8"))
        parsed = json.loads(subprocess.run([LIST_DECLARATIONS, *paths], check=True, stdout=subprocess.PIPE).stdout)
        cls.members = {(each["block"], name) for module in parsed.values() for each in module["declarations"]
                       for name in each["names"]}
        cls.blocks = {block for block, _ in cls.members}
        cls.modules = {path.stem for path in paths}
        cls.text = "".join(path.read_text() for path in paths)

    def all_among(self, wanted, present):
        self.assertTrue(wanted, "the header has no such names")
        self.assertEqual(wanted - present, set())

    def test_qualified_names_are_declared(self):
        self.all_among(set(re.findall(r'"(\w+\.\w+)"', HEADER)), {".".join(each) for each in self.members})

    def test_blocks_and_modules_exist(self):
        self.all_among(strings(r"\w+Blocks?"), self.blocks)
        self.all_among(strings(r"\w+Module"), self.modules)
        self.all_among(strings("CommonImports"), self.blocks | self.modules)
        self.all_among(strings("StackOverflowRoutine"), {path.stem for path in STDLIB.glob("*/*.asm")})

    def test_unqualified_names_are_declared(self):
        ending = strings("NoReturnBlocks")
        self.all_among(strings("NoReturnMembers"), {name for block, name in self.members if block in ending})
        self.all_among(set(filter(str.isupper, strings("MemoryClaims"))), {name for _, name in self.members})

    def test_the_compilers_labels_are_used(self):
        self.all_among(strings(r"\w+Label"), set(re.findall(r"\w+", self.text)))
