"""Cycle and byte counts are exact, so a regression is a failure."""
import sys

from harness import ROOT, ProgramTest, call


class Performance(ProgramTest):
    def test_no_benchmark_is_worse_than_recorded(self) -> None:
        run = call(sys.executable, "-B", ROOT / "tools" / "bench.py", "--check")
        self.assertEqual(run.status, 0, run.output + run.errors)

    def test_abstractions_cost_within_three_percent_of_their_plain_twins(self) -> None:
        run = call(sys.executable, "-B", ROOT / "tools" / "bench.py", "--pairs")
        self.assertEqual(run.status, 0, run.output + run.errors)
        for name in ("actors_structs", "dungeon_subs", "pinball_fixed"):
            self.assertIn(name, run.output)
