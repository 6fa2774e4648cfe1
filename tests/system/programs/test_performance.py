"""Cycle and byte counts are exact, so a regression is a failure."""
import sys

from harness import ROOT, ProgramTest, call


class Performance(ProgramTest):
    def test_no_benchmark_is_worse_than_recorded(self) -> None:
        run = call(sys.executable, "-B", ROOT / "tools" / "bench.py", "--check")
        self.assertEqual(run.status, 0, run.output + run.errors)
