"""Times the inputs at and past poly8's limits, under a memory cap of 512 MB.

Times are the CPU time of the whole process.
"""
import argparse
import os
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from large_inputs import PAST_A_LIMIT, WITHIN_THE_LIMITS

ROOT = Path(__file__).resolve().parents[1]
MEMORY_CAP = 512 << 20
CPU_CAP_S = 30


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
    parser.add_argument("--only", default="", help="the inputs whose names hold this")
    parser.add_argument("--poly8", type=lambda path: Path(path).resolve(), default=ROOT / "build/poly8")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        time_limits(options.poly8, Path(folder), options.only)


if __name__ == "__main__":
    main()
