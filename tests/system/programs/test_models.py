"""An output that is `; expected from: models.MODULE.FUNCTION` is what that Python function returns. No compiler runs."""
import importlib
import unittest

from harness.cases import all_cases


class Models(unittest.TestCase):
    maxDiff = None

    def test_each_model_gives_its_output(self) -> None:
        # unit_stdlib runs the programs of the last folder. Reading them as cases also holds them to naming an origin.
        cases = all_cases("cases", "bench", "unit/stdlib/programs")
        modelled = [case for case in cases if case.origin.startswith("models.")]
        self.assertGreater(len(modelled), 15)
        for case in modelled:
            with self.subTest(case.path.name):
                module, _, function = case.origin.rpartition(".")
                output = getattr(importlib.import_module(module), function)()
                self.assertEqual(str(output), case.expected)
