"""Random programs print what their generator worked out, on every target at every level."""
import sys

from harness import POLY8, ROOT, ProgramTest, call

COUNT = 200


class RandomPrograms(ProgramTest):
    def test_agree_everywhere(self) -> None:
        for first in range(0, COUNT, 20):
            run = call(sys.executable, "-B", ROOT / "tools/fuzz.py", "--first", str(first), "--count", "20",
                       "--no-shrink", "--poly8", POLY8, "--out", self.folder)
            self.assertEqual(run.output, "20 of 20 random programs agree\n", run.errors)
