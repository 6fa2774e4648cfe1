"""What the checker refuses of struct values, constant data and large arrays, and the way out that it names."""
import re

from harness import ProgramTest, Run, poly8

DECLARATIONS = """
struct Vec { word x, y }
struct Actor {
    Vec at
    ubyte[3] laps
}
Vec v
Actor hero
Actor[4] actors
const Vec ORIGIN = [1, 2]
const Actor[] SPAWNS = [[ORIGIN, [1, 2, 3]], []]
const uword[] PRICES = [10, 20]
const str TITLE = "moon"
ubyte @shared n
uword @shared wide
pointer @shared p
sub made() -> Actor { return hero }
sub text(str s) { p = s }
"""


class StructTest(ProgramTest):
    def source(self, declarations: str, start: str) -> str:
        return str(self.write(f"main {{\n{DECLARATIONS}{declarations}\nsub start() {{\n{start}\n}}\n}}\n"))

    def check(self, declarations: str, start: str = "", target: str = "c64") -> Run:
        return poly8("check", self.source(declarations, start), "--target", target, "--quiet")

    def assert_refused(self, words: str, declarations: str, start: str = "", target: str = "c64") -> None:
        with self.subTest(declarations=declarations[:80], start=start, target=target):
            run = self.check(declarations, start, target)
            self.assertEqual(run.status, 1, run.errors)
            found = re.findall(r"\.p8:\d+:\d+: error: (.*)", run.errors)
            self.assertEqual([words in message for message in found], [True], run.errors)


class Addresses(StructTest):
    def test_no_part_of_an_array_of_structs_has_one(self) -> None:
        for start in ("p = &actors", "p = &&actors[n]", "p = &actors[1].at.y", "p = &<actors[n].laps[2]", "p = actors",
                      "p = actors[n].laps", "text(actors[0].laps)", "p = actors + 1", "p = actors as pointer",
                      "n = @(actors[n].laps)", "pointer[] all = [actors]", "^^Actor first = actors", "p = &SPAWNS[0]",
                      "if p == actors n++"):
            for target in ("c64", "qemu68k"):
                self.assert_refused("@nosplit", "", start, target)

    def test_a_result_has_none(self) -> None:
        for start in ("p = &made().at", "p = &made().laps[0]", "text(made().laps)"):
            self.assert_refused("has no address", "", start)

    def test_an_array_in_a_ref_does_not_stand_for_its_address(self) -> None:
        self.assert_refused("is a ref, which has no address", "", "const ref Actor seen = hero\ntext(seen.laps)")

    def test_a_struct_does_not_stand_for_its_address(self) -> None:
        self.assert_refused("'&&'", "", "^^Vec at = v")


class Stores(StructTest):
    def test_constant_data_says_that_it_is_const(self) -> None:
        for start in ("ORIGIN = v", "ORIGIN.x = 1", "ORIGIN.y++", "SPAWNS[n].laps[0] = 1", "SPAWNS[0].at = v",
                      "PRICES[0] += 1", "swap(v, ORIGIN)", "rol(PRICES[1])", "setlsb(PRICES[n], 1)", "TITLE[0] = 'a'",
                      "v = ORIGIN = hero.at", "n, PRICES[0] = 1, 2", "across = 1"):
            self.assert_refused("is const", "alias across = ORIGIN.x", start)

    def test_a_part_of_a_result_is_no_target(self) -> None:
        for start in ("made().at.x = 1", "made().laps[0] = 1"):
            self.assert_refused("cannot be assigned to", "", start)

    def test_only_one_struct_type_is_exchanged(self) -> None:
        self.assert_refused("cannot exchange", "", "swap(v, hero)")


class Lists(StructTest):
    def test_a_list_gives_all_fields(self) -> None:
        self.assert_refused("has 2 fields, but this gives 3", "", "v = [1, 2, 3]")
        self.assert_refused("has 3 elements, but this gives 2", "", "hero = [v, [1, 2]]")
        self.assert_refused("plain list", "", "v = [0] * 2")
        self.assert_refused("needs a list of ubyte", "", "hero = [v, 1]")

    def test_data_in_the_image_is_constant(self) -> None:
        for declarations in ("Vec[] path = [[n, 1]]", "Vec[] path = [v]", "const Vec LATE = [1, n]", "^^Actor a = [v, []]"):
            self.assert_refused("constant", declarations)

    def test_constant_data_cannot_need_itself(self) -> None:
        self.assert_refused("own value", "const ubyte[] A = [1, A[0]]")
        self.assert_refused("own value", "const Vec A = [B.x, 1]\nconst Vec B = [A.y, 2]")

    def test_rows_have_the_shape_of_their_array(self) -> None:
        self.assert_refused("has 2 rows, but this gives 3", "ubyte[2][2] grid = [[1, 2], [3, 4], [5, 6]]")
        self.assert_refused("a row of 'grid' has 2 elements", "ubyte[2][2] grid = [[1, 2, 3], [4]]")
        self.assert_refused("each row of 'grid' is a list", "ubyte[2][2] grid = [[1, 2], 3]")

    def test_the_checked_program_shows_fields_and_lists(self) -> None:
        source = self.source("", "actors[n].at = [v.y, SPAWNS[0].at.y]")
        shown = self.succeeds(poly8("build", source, "--target", "c64", "--emit", "ast")).output
        self.assertIn("actors[n].at = Vec[v.y, 2]", shown)
        self.assertIn("const Vec ORIGIN = Vec[1, 2]", shown)


class Declarations(StructTest):
    def test_a_float_in_a_struct_needs_the_import_on_every_target(self) -> None:
        for target in ("virtual", "c64"):
            self.assert_refused("%import floats", "struct Scale { float[2] by }\nScale[3] scales", target=target)

    def test_constant_data_takes_no_tag_that_needs_ram(self) -> None:
        self.assert_refused("@zp", "const ubyte[] @zp STEPS = [1, 2]")

    def test_assembly_cannot_name_an_array_of_structs(self) -> None:
        self.assert_refused("@nosplit", "", "%asm {{\nlda p8b_main.p8v_actors\n}}")

    def test_a_struct_cannot_contain_itself(self) -> None:
        self.assert_refused("^^Tree", "struct Tree { Tree[2] children }")
        self.assert_refused("contain itself", "struct Box generic(T) { Box<T> inner }\nBox<ubyte> box")

    def test_the_limits_are_named(self) -> None:
        for target in ("c64", "qemu68k"):
            self.assert_refused("at most 32768 elements", "ubyte[32769] map", target=target)
            self.assert_refused("this machine allows", "struct Page { long[8192] cells }\nPage[32768] pages", target=target)
            doubling = "".join(f"struct S{i + 1} {{ S{i} a, b }}\n" for i in range(24))
            self.assert_refused("this machine allows", "struct S0 { uword a }\n" + doubling, target=target)

    def test_structs_nest_only_so_deep(self) -> None:
        chain = "".join(f"struct S{i + 1} {{ S{i} inner }}\n" for i in range(100))
        self.assert_refused("at most 100 levels", "struct S0 { ubyte a }\n" + chain)

    def test_a_run_time_check_sees_all_bits_of_an_index(self) -> None:
        run = poly8("run", self.source("ubyte[300] cells\nulong @shared far = 65539", "cells[far] = 1"),
                    "--target", "qemu68k")
        self.assertIn("index 65539 is out of bounds for length 300", run.errors)

    def test_only_a_large_array_takes_a_uword_index(self) -> None:
        self.assert_refused("must be a ubyte", "long[256] cells", "cells[wide] = 1")
        self.assert_refused("a ubyte or a uword", "ubyte[257] cells\nlong @shared far", "cells[far] = 1")
        self.succeeds(self.check("ubyte[257] cells", "cells[wide] = 1"))
