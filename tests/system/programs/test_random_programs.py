"""Random programs print what their generator worked out, have every feature, and shrink."""
import sys

from harness import ROOT, ProgramTest, call
from harness.interrupted import RUN_BATCH
from random_programs.generator import generate
from random_programs.machines import MACHINES
from random_programs.shrink import shrink

COUNT = 200
PER_CALL = 50  # so that each ends well within the harness's time limit
MOST_SEEDS = 1000  # in which every feature must run; the search stops when they all have

# What the model notes as it runs, so text that is never reached does not count.
MUST_RUN = """
strings; floats; inline assembly; asmsub; table of subs; recursion through a table; reentrant recursion; generic recursion
call typed by its receiver; sum given room; statics of a generic; algo; bcd; conv; math; nested sub; lost address
data in a block with an address; sub in a block with an address; nested interrupts; ring; word or long that a handler writes
struct copied; large struct copied; struct from a list; structs compared; structs swapped; struct in an array; bool field
address of a struct; pointer into a packed array; loop over copies of structs; size of a struct; generic of an own type
local ref; loop with a ref; ref to a variable; ref to an element; ref to an element of a struct array; ref to a field
ref to p^^; ref to p[i]; ref to a ref; ref to constant data; const ref to a copy; two refs to one place; ref in a recursion
statics of a sub with refs; enum member; cast to an enum; part of constant data; constant from a sub; %assert
compile time: comprehension; compile time: floats; compile time: local array; compile time: struct copied
compile time: local ref; compile time: reentrant recursion; compile time: slice of constant data; compile time: operator case
given value parameter; inferred value parameter; sub parameter: plain sub; sub parameter: generic; sub parameter: overload
sub parameter passed on; %if on a type; %if on a constant; %if on the target or a setting; setting that is given
setting's default; literal case; operator case; operator case in an assignment; case of ==; sorted by a case of <
min or max of an own type; clamp of an own type; abs of an own type; fixed; fixed literal; fixed.position; index above 255
2D array; slice of an array; slice of a field; slice of an array parameter; slice of a string; slice of a pointer
slice of constant data; empty slice; ulong; handler: struct copied; handler: local ref; pointer as a value
nested sub with its outer variables; collection with storage; algo.sort_by; algo.count_if; algo.find_if
"""


class RandomPrograms(ProgramTest):
    def test_agree_everywhere(self) -> None:
        for first in range(0, COUNT, PER_CALL):
            run = call(sys.executable, "-B", ROOT / "tools/fuzz.py", "--first", str(first), "--count", str(PER_CALL),
                       "--no-shrink", "--batch", RUN_BATCH, "--out", self.folder)
            self.assertEqual(run.output, f"{PER_CALL} of {PER_CALL} random programs agree\n", run.errors)

    def test_every_feature_runs(self) -> None:
        missing = {each for line in MUST_RUN.strip().splitlines() for each in line.split("; ")}
        for seed in range(MOST_SEEDS):
            missing -= generate(seed)[1].features if missing else set()
        self.assertEqual(missing, set())

    def test_shrinking_keeps_only_what_fails(self) -> None:
        """A word in the text stands for a fault."""
        machine = MACHINES["c64"]
        for word in ("for ref ", "slice(", "swap(", "%if T"):
            program = next(each for each, _ in map(generate, range(MOST_SEEDS)) if word in each.source(machine))
            before = len(program.source(machine))
            shrink(program, machine, lambda text, _, word=word: word in text)
            self.assertIn(word, program.source(machine))
            self.assertLess(len(program.source(machine)), before // 3)
