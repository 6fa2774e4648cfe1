"""Random programs print what their generator worked out."""
import sys

from harness import ROOT, ProgramTest, call
from harness.interrupted import RUN_BATCH

COUNT = 200
PER_CALL = 50  # so that each ends well within the harness's time limit


class RandomPrograms(ProgramTest):
    def test_agree_everywhere(self) -> None:
        for first in range(0, COUNT, PER_CALL):
            run = call(sys.executable, "-B", ROOT / "tools/fuzz.py", "--first", str(first), "--count", str(PER_CALL),
                       "--no-shrink", "--batch", RUN_BATCH, "--out", self.folder)
            self.assertEqual(run.output, f"{PER_CALL} of {PER_CALL} random programs agree\n", run.errors)
