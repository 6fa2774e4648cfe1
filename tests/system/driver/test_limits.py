"""Inputs past the limits of docs/limits.md are refused, and large ones within them run, in 512 MB of memory."""

from harness import POLY8, ProgramTest, Run, call
from large_inputs import PAST_A_LIMIT, WITHIN_THE_LIMITS, Large


class Limits(ProgramTest):
    def run_capped(self, large: Large) -> Run:
        for name, text in large.modules().items():
            self.write(text, name)
        source = self.write(large.text())
        return call("sh", "-c", 'ulimit -v 524288; exec "$@"', "sh", POLY8, "run", source, "--target", large.target)

    def check_refused(self, large: Large) -> None:
        run = self.run_capped(large)
        self.assertEqual(run.status, 1, run.errors)
        self.assertIn(large.refusal, run.errors.partition("\n")[0])
        self.assertLess(len(run.errors), 100_000)

    def check_runs(self, large: Large) -> None:
        self.assertEqual(self.succeeds(self.run_capped(large)).output, large.output)


for key, each in PAST_A_LIMIT.items():
    setattr(Limits, f"test_past_{key}", lambda self, large=each: self.check_refused(large))
for key, each in WITHIN_THE_LIMITS.items():
    setattr(Limits, f"test_within_{key}", lambda self, large=each: self.check_runs(large))
