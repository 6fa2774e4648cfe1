"""A sample of the cases, each on one target at one level: what `./dev sanitize` can afford to run."""
from harness import LEVELS, ProgramTest, in_parallel, poly8
from harness.cases import IN_MAME, all_cases

EVERY = 7


class Sample(ProgramTest):
    def test_every_seventh_case(self) -> None:
        def wrong(numbered):
            number, case = numbered
            target = case.targets[number % len(case.targets)]
            if case.error:
                run = poly8("check", case.path, *case.arguments(target))
                return None if run.status == 1 and "Sanitizer" not in run.errors else (case.path.name, run.errors)

            arguments = [case.path, LEVELS[number // len(case.targets) % len(LEVELS)], "--verify", *case.arguments(target)]
            if target in IN_MAME:
                run = poly8("build", *arguments, "--out", self.folder / str(number))
                agrees = run.status == 0
            else:
                run = poly8("run", *arguments)
                agrees = run.status == 0 and run.output.rstrip("\n") == case.expected
            is_refused = case.allows_refusal(run) and "Sanitizer" not in run.errors
            return None if agrees or is_refused else (case.path.name, target, run.errors)

        sample = all_cases("cases")[::EVERY]
        self.assertGreater(len(sample), 20)
        self.assertEqual([each for each in in_parallel(wrong, enumerate(sample)) if each], [])
