"""Times `poly8 test` against cl65, and the inputs at and past poly8's limits, under a memory cap of 512 MB.

Times are the CPU time of the whole process.
"""
import argparse
import os
import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from large_inputs import PAST_A_LIMIT, WITHIN_THE_LIMITS

ROOT = Path(__file__).resolve().parents[1]
MEMORY_CAP = 512 << 20
CPU_CAP_S = 30
TESTS = 200
REPEATS = 5


@dataclass
class Measured:
    seconds: float
    status: int
    errors: str


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_S, CPU_CAP_S))


def measure(*command: str | Path, cwd: Path) -> Measured:
    with open(cwd / "errors", "w") as errors:
        child = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors, preexec_fn=cap)
    _, state, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(state)
    return Measured(usage.ru_utime + usage.ru_stime, child.returncode, (cwd / "errors").read_text())


def best(*command: str | Path, cwd: Path) -> float:
    runs = [measure(*command, cwd=cwd) for _ in range(REPEATS)]
    if runs[0].status != 0:
        sys.exit(runs[0].errors)
    return min(run.seconds for run in runs)


def small_tests() -> str:
    tests = "".join(f"sub test_{n}() {{\nuword[] values = [{n}, {n * 7}, {n + 3}]\nassert_eq(total(values), {9 * n + 3})\n"
                    f"values[1] = 0\nassert(total(values) < 500)\n}}\n" for n in range(TESTS))
    return ("checks {\nsub total(T[] values) -> T generic(T) {\nT sum = 0\nfor value in values sum += value\nreturn sum\n}\n"
            f"{tests}}}\n")


def time_tests(poly8: Path, folder: Path) -> None:
    cl65 = []
    for source in sorted(ROOT.glob("tests/bench/*.c")):
        (folder / source.name).write_bytes(source.read_bytes())
        cl65.append(best("cl65", "-t", "c64", "-Oirs", "-Cl", "-I", source.parent, source.name, cwd=folder))
    (folder / "checks.p8").write_text(small_tests())
    print(f"cl65, geometric mean over the benchmarks' C twins: {geometric_mean(cl65) * 1000:.0f} ms")
    for target in ("virtual", "c64"):
        seconds = best(poly8, "test", "checks.p8", "--target", target, cwd=folder)
        print(f"{TESTS} tests on {target}: {seconds * 1000:.0f} ms, {seconds / geometric_mean(cl65):.2f} times cl65's", flush=True)


def time_limits(poly8: Path, folder: Path, only: str) -> None:
    for title, inputs in (("past", PAST_A_LIMIT), ("within", WITHIN_THE_LIMITS)):
        for name, large in inputs.items():
            if only not in f"{title} {name}":
                continue
            for file, text in {"large.p8": large.text(), **large.modules()}.items():
                (folder / file).write_text(text)
            run = measure(poly8, "build", "large.p8", "--target", large.target, "--quiet", cwd=folder)
            message = run.errors.partition("\n")[0].partition("error: ")[2]
            print(f"{title:7}{name:24}{run.seconds:6.2f} s  status {run.status}  {message[:90]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["tests", "limits"])
    parser.add_argument("--only", default="", help="the inputs whose names hold this")
    parser.add_argument("--poly8", type=lambda path: Path(path).resolve(), default=ROOT / "build/poly8")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        if options.measure == "tests":
            time_tests(options.poly8, Path(folder))
        else:
            time_limits(options.poly8, Path(folder), options.only)


if __name__ == "__main__":
    main()
