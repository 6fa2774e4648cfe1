"""What no case can show of refs and slices: their warnings, their run-time checks, and how many copies they cost."""
import re

from harness import TARGETS, ProgramTest, execute, poly8

DATA = """
struct Vec { word x, y }
Vec[4] vecs
ubyte[4] bytes
uword[4] words
ubyte @shared n
sub move(ref Vec v) { v.x++ }
sub look(ref Vec v) { n = lsb(v.x) }
sub bump(ref ubyte b) { b++ }
sub count(T[] values) -> uword generic(T) { return len(values) }
"""


class ReferenceTest(ProgramTest):
    def program(self, start: str, declarations: str = ""):
        return self.write(f"main {{\n%option ignore_unused\n{DATA}{declarations}\nsub start() {{\n{start}\n}}\n}}\n")


class LostStores(ReferenceTest):
    def warnings(self, start: str) -> list[str]:
        return re.findall(r"warning: (.*)", self.succeeds(poly8("check", self.program(start))).errors)

    def test_a_store_that_nothing_reads_suggests_ref(self) -> None:
        for body in ("v.x++", "v = []", "v.x = 1\nn = lsb(v.y)", "n = lsb(v.x)\nv.x = 1", "move(v)"):
            with self.subTest(body=body):
                found = self.warnings(f"for v in vecs {{\n{body}\n}}")
                self.assertEqual(["for ref v in" in message for message in found], [True], found)

    def test_a_store_that_may_be_read_is_left_alone(self) -> None:
        for start in ("for v in vecs {\nv.x++\nn = lsb(v.x)\n}", "for v in vecs {\nv.x++\nvecs[0] = v\n}",
                      "for v in vecs {\nrepeat 2 {\nn += lsb(v.x)\nv.x++\n}\n}", "for v in vecs v.x++\nn = lsb(v.x)",
                      "for v in vecs look(v)", "for ref v in vecs v.x++", "for b in bytes b++"):
            with self.subTest(start=start):
                self.assertEqual(self.warnings(start), [])


class Checks(ReferenceTest):
    def test_a_place_or_a_slice_outside_its_array_stops_the_program(self) -> None:
        inner = "sub inner(T[] values) generic(T) {{ {} }}"
        for start, declarations, index, length in (
                ("n = 4\nbump(bytes[n])", "", 4, 4),
                ("n = 9\nmove(vecs[n])", "", 9, 4),
                ("n = 4\nref Vec v = vecs[n]\nv.y = 1", "", 4, 4),
                ("n = 3\nvoid count(slice(bytes, n, 2))", "", 4, 4),
                ("n = 2\ninner(slice(words, 0, 2))", inner.format("void count(slice(values, 1, n))"), 2, 2),
                ("n = 2\ninner(slice(vecs, 0, 2))", inner.format("move(values[n])"), 2, 2),
                ("n = 2\ninner(slice(bytes, 1, 2))", inner.format("bump(values[n])"), 2, 2)):
            for target in TARGETS:
                with self.subTest(start=start, target=target):
                    run = execute(self.program(start, declarations), target)
                    self.assertEqual(run.status, 70, run.errors)
                    self.assertIn(f"index {index} is out of bounds for length {length}", run.errors)


class Copies(ReferenceTest):
    def copies_of(self, name: str, start: str, declarations: str = "") -> int:
        code = poly8("build", self.program(start, declarations), "--target", "c64", "--emit", "lower")
        return len(set(re.findall(rf"main\.{name}__\w+", self.succeeds(code).output)))

    def test_all_elements_of_an_array_share_a_copy(self) -> None:
        self.assertEqual(self.copies_of("move", "move(vecs[0])\nmove(vecs[n])\nfor ref v in vecs move(v)"), 1)

    def test_many_variables_do_not_get_a_copy_each(self) -> None:
        names = [f"v{number}" for number in range(200)]
        start = "\n".join(f"bump({name})" for name in names)
        self.assertLess(self.copies_of("bump", start, "ubyte " + ", ".join(names)), 30)

    def test_too_many_lists_of_places_are_refused(self) -> None:
        # Each call turns or exchanges nine refs, which reaches all 9! orders.
        names = "abcdefghi"
        declarations = ("Vec[2] " + ", ".join(f"all_{name}" for name in names)
                        + "\nsub mix(" + ", ".join(f"ref Vec {name}" for name in names) + ") {\nif n == 0 return\n"
                        + f"mix({', '.join(names[1:] + names[0])})\nmix({', '.join(names[1] + names[0] + names[2:])})\n}}")
        run = poly8("check", self.program("mix(" + ", ".join(f"all_{name}[0]" for name in names) + ")", declarations))
        self.assertEqual(run.status, 1, run.errors)
        self.assertEqual(len(re.findall("error: .*copies past the limit", run.errors)), 1, run.errors)
