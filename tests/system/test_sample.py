"""A sample of the cases, each on one target at one level: what `./dev sanitize` can afford to run."""
import re

from harness import LEVELS, ROOT, ProgramTest, execute, in_parallel, poly8

EVERY = 7


class Sample(ProgramTest):
    def test_every_seventh_case(self) -> None:
        def wrong(numbered):
            number, case = numbered
            named = re.search(r"; targets: (.*)", case.read_text(errors="replace"))
            targets = named[1].split() if named else ["c64"]
            target = targets[number % len(targets)]
            if not case.with_suffix(".out").exists():
                run = poly8("check", case, "--target", targets[0])
                return None if run.status == 1 and "Sanitizer" not in run.errors else (case.name, run.errors)
            run = execute(case, target, LEVELS[number // len(targets) % len(LEVELS)])
            agrees = run.status == 0 and run.output.rstrip("\n") == case.with_suffix(".out").read_text().rstrip("\n")
            return None if agrees else (case.name, target, run.errors)

        sample = sorted(ROOT.glob("tests/cases/*/*.p8"))[::EVERY]
        self.assertGreater(len(sample), 20)
        self.assertEqual([each for each in in_parallel(wrong, enumerate(sample)) if each], [])
