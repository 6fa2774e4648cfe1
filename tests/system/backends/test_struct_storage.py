"""What structs and const data become in memory, and where a recursion over large structs ends."""
import re

from harness import LEVELS, ProgramTest, poly8

ACTORS = """%import textio
main {
    struct Vec { word x, y }
    struct Actor {
        Vec at
        ubyte timer, unused
    }
    Actor[12] actors
    Actor hero
    const ubyte[] steps = [1, 2, 3]
    const ubyte[] never_read = [4, 5]
    ubyte @shared i
    pointer @shared anywhere = &steps
    sub start() {
        actors[i].at.x += hero.at.y + never_read[1]
        actors[i].timer++
        @(anywhere + i) = i
    }
}
"""

DEEP = """%import textio
%zeropage basicsafe
main {
    struct Board { ubyte[300] cells }
    ubyte @shared depth = DEPTH
    sub count(ubyte left) -> uword reentrant {
        Board board
        board.cells[left] = left
        if left == 0  return 0
        return count(left - 1) + board.cells[left]
    }
    sub start() { txt.print_uw(count(depth)) }
}
"""


class StructStorage(ProgramTest):
    def variables(self, stage: str) -> dict[str, str]:
        text = self.succeeds(poly8("check", self.write(ACTORS), "--target", "nes", "--emit", stage)).output
        return dict(re.findall(r"^variable main\.(\S+) (.*)", text, re.MULTILINE))

    def test_each_field_that_is_used_is_a_variable_of_its_own(self) -> None:
        variables = self.variables("lower")
        self.assertEqual({name: kind for name, kind in variables.items() if name.startswith("actors")},
                         {"actors.at.x": "size 24", "actors.timer": "size 12"})
        self.assertEqual(variables["hero.at.y"], "size 2")
        self.assertNotIn("hero", variables)

    def test_const_data_stays_in_rom_though_its_address_escapes(self) -> None:
        variables = self.variables("ir")
        self.assertIn("readonly", variables["steps"])
        self.assertNotIn("never_read", variables)

    def test_a_recursion_over_a_large_struct_is_right_until_it_stops(self) -> None:
        for level in LEVELS:
            with self.subTest(level):
                shallow, deep = (poly8("run", self.write(DEEP.replace("DEPTH", depth)), "--target", "c64", level, "--no-checks")
                                 for depth in ("5", "40"))
                self.assertEqual((shallow.status, shallow.output), (0, "15"))
                self.assertNotEqual(deep.status, 0)
                self.assertIn("stack overflow", deep.errors)
