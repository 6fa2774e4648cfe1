"""Debuggers accept every label, and find a game's variables by name."""
import re

from harness import LEVELS, mame
from harness.roms import NES, RomTest

CLASHING = """main {
    ubyte @shared hero_x, hero_x_2, zähler, zöhler
    sub start() {
        main_hero.x++
    }
}
main_hero {
    ubyte @shared x
}
"""

GAME = """main {
    struct Actor {
        ubyte x
        ubyte y
    }
    ^^Actor hero = [1, 2]
    ubyte lives = 3
    ubyte speed = 2
    uword score

    sub step(^^Actor actor) {
        actor.x += actor.y
        sys.waitvsync()
    }

    sub start() {
        repeat {
            step(hero)
            if hero.x == 21 {
                lives--
                sys.wait(1000)
            }
            score += lives * speed
            ppu.scroll(score, 0)
        }
    }
}
"""


class Labels(RomTest):
    def test_names_are_ascii_and_apart(self) -> None:
        # The patterns are those of Mesen's LabelManager and of the lexer of VICE's monitor.
        for flags, suffix, pattern in ((NES, ".mlb", r"[PRG]:[0-9A-F]+:([@_a-zA-Z][@_a-zA-Z0-9]*)"),
                                       (("--target", "c64"), ".vice-mon-list", r"al [0-9a-f]+ \.([_@?:a-zA-Z][_@?:a-zA-Z0-9]*)")):
            with self.subTest(suffix):
                lines = self.build(CLASHING, *flags).with_suffix(suffix).read_text().splitlines()
                self.assertEqual([line for line in lines if not re.fullmatch(pattern, line)], [])
                names = [re.fullmatch(pattern, line)[1] for line in lines]
                self.assertEqual(len(set(names)), len(names))
                self.assertEqual(sum("hero" in name or "hler" in name for name in names), 5)

    def test_a_game_s_state_is_where_its_labels_say(self) -> None:
        for level in LEVELS:
            with self.subTest(level):
                image = self.build(GAME, *NES, level)
                boot = mame.boot(mame.NES, image, 40)
                self.assertEqual(boot.read(self.address(image, "main.lives")), bytes([2]))
                self.assertEqual(boot.read(self.address(image, "main.score"), 2), bytes([9 * 6, 0]))
                self.assertEqual(boot.read(self.address(image, "main.hero_instance_1"), 2), bytes([21, 2]))

    def test_dumpvars_has_every_variable_of_a_block(self) -> None:
        listed = self.succeeds(self.attempt(GAME, *NES, "--dumpvars")).output
        self.assertRegex(listed, r"\$\w+ +2  main.score\n")
        self.assertRegex(listed, r"- +1  main.speed has no address")
