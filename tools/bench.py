"""Compares poly8 with other compilers on the programs in tests/bench. Every figure is a ratio, and lower is better.

Cycle and byte counts are exact. --record stores them, with the table and chart in docs/performance.md, and --check
fails if one is now more than 2% worse than what is stored. --pairs compares each program that uses poly8's additions
with its twin in plain Prog8, and fails if it costs over 3% more.
"""
from __future__ import annotations

import argparse
import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from bench_report import Column, chart, table

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "tests/bench"
RECORD = FOLDER / "figures.tsv"
EMPTY = "empty"  # prints one number; its size is what every program pays for start-up and output
POLY8 = os.environ.get("POLY8", str(ROOT / "build/poly8"))
TOLERANCE = 1.02
PAIR_TOLERANCE = 1.03
VM_REPEATS = 1000


@dataclass(frozen=True)
class Count:
    """An exact figure of ours, and the row of baselines.tsv that it is compared with."""
    title: str
    target: str
    level: str
    unit: str
    peer: str
    peer_level: str


COUNTS = (
    Count("6502 cycles", "c64", "-O2", "cycles", "oscar64", "-O3"),
    Count("6502 bytes", "c64", "-Os", "bytes", "oscar64", "-Os"),
    Count("6502 bytes at -O2", "c64", "-O2", "bytes", "oscar64", "-O3"),
    Count("68000 cycles", "qemu68k", "-O2", "cycles", "gcc", "-O2"),
    Count("68000 bytes", "qemu68k", "-Os", "bytes", "gcc", "-Os"),
)

Figures = dict[str, dict[str, int]]  # by benchmark, then by a count's title


def call(*command: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))}: status {done.returncode}\n{done.stderr}")
    return done


def rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def plain_twins() -> list[Path]:
    """A pair is NAME_plain.p8 and NAME_OTHER.p8, which both print NAME.out."""
    return sorted(FOLDER.glob("*/*_plain.p8"), key=lambda path: path.name)


def expected_output(source: Path) -> str:
    own = source.with_suffix(".out")
    return (own if own.exists() else own.with_stem(source.stem.rpartition("_")[0])).read_text()


def measure(source: Path, count: Count) -> int:
    flags = (str(source), "--target", count.target, count.level)
    run = call(POLY8, "run", *flags, "--no-checks", "--cycles")
    if run.stdout.split() != expected_output(source).split():
        sys.exit(f"{' '.join(flags)}: wrong output {run.stdout!r}")
    if count.unit == "cycles":
        return int(re.findall(r"(\d+) cycles", run.stderr)[-1])
    with tempfile.TemporaryDirectory() as out:
        call(POLY8, "build", *flags, "--out", out)
        if count.target == "c64":
            return (Path(out) / f"{source.stem}.prg").stat().st_size
        code, data = call("m68k-linux-gnu-size", Path(out) / f"{source.stem}.elf").stdout.splitlines()[1].split()[:2]
        return int(code) + int(data)


def measure_all(sources: list[Path], counts: tuple[Count, ...] = COUNTS) -> Figures:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda source: {count.title: measure(source, count) for count in counts}, sources)
        return {source.stem: result for source, result in zip(sources, results)}


def net(counted: dict[str, int], count: Count) -> dict[str, int]:
    """Each benchmark's figure. Start-up code would be most of the difference in bytes, so those lose the size of EMPTY."""
    fixed = counted[EMPTY] if count.unit == "bytes" else 0
    return {name: figure - fixed for name, figure in counted.items() if name != EMPTY}


def compared(figures: Figures, count: Count) -> Column:
    by_flags: dict[str, dict[str, int]] = defaultdict(dict)
    for row in rows(FOLDER / "baselines.tsv"):
        if row["compiler"] == count.peer and count.peer_level in row["flags"]:
            by_flags[row["flags"]][row["benchmark"]] = int(row[count.unit])

    # Oscar64 has two settings for size, and each benchmark meets the better one.
    theirs = [net(counted, count) for counted in by_flags.values()]
    ours = net({name: own[count.title] for name, own in figures.items()}, count)
    peer = {"oscar64": "Oscar64", "gcc": "GCC"}[count.peer]
    return Column(count.title, f"{peer} {count.peer_level}",
                  {name: ours[name] / min(setting[name] for setting in theirs) for name in theirs[0]})


def paired() -> list[Column]:
    """Each pair's cycles at -O2 and bytes at -Os, relative to its plain twin."""
    counts = tuple(count for count in COUNTS if count.unit == "cycles" or count.level == "-Os")
    twins = {other: plain for plain in plain_twins()
             for other in plain.parent.glob(plain.name.replace("plain", "*")) if other != plain}
    figures = measure_all([*twins, *twins.values()], counts)
    return [Column(count.title, "plain twin", {other.stem: figures[other.stem][count.title] / figures[plain.stem][count.title]
                                               for other, plain in twins.items()}) for count in counts]


def with_cc65_twins() -> list[Path]:
    """The benchmarks that are timed. The twins of the others are C99, which cl65 rejects."""
    return [FOLDER / f"{row['benchmark']}.p8" for row in rows(FOLDER / "baselines.tsv") if row["compiler"] == "cc65"]


def seconds(*command: str | Path) -> float:
    """The best of five wall times."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        call(*command)
        times.append(time.perf_counter() - start)
    return min(times)


def timed(sources: list[Path]) -> list[Column]:
    vm, checks, compiling = Column("VM time", "native C", {}), Column("VM checks", "no checks", {}), \
        Column("Compile time", "cl65", {})
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        shutil.copy(FOLDER / "bench.h", out)
        for source in sources:
            twin, repeated = Path(shutil.copy(source.with_suffix(".c"), out)), out / source.name
            repeated.write_text(source.read_text().replace(
                "sub start() {", f"sub start() {{\nrepeat {VM_REPEATS} once()\n}}\nsub once() {{", 1))
            (out / "twin.c").write_text(f'#define main once\n#include "{twin}"\n#undef main\n'
                                        f"int main(void) {{ for (int i = 0; i < {VM_REPEATS}; ++i) once(); }}\n")
            call("gcc", "-O2", "-fno-tree-vectorize", "-o", out / "twin", out / "twin.c")
            unchecked = seconds(POLY8, "run", repeated, "--no-checks")
            vm.ratios[source.stem] = unchecked / seconds(out / "twin")
            checks.ratios[source.stem] = seconds(POLY8, "run", repeated) / unchecked
            compiling.ratios[source.stem] = (seconds(POLY8, "build", source, "--target", "c64", "--out", out)
                                             / seconds("cl65", "-t", "c64", "-Oirs", "-Cl", twin))
    return [vm, checks, compiling]


def joined(sources: list[Path], copies: int) -> str:
    """One program of about 1,000 lines for each copy, made of benchmarks that take turns with one slab."""
    blocks: list[str] = []
    while sum(block.count("\n") for block in blocks) < 1000:
        body = sources[len(blocks)].read_text().partition("\nmain {")[2]
        blocks.append(re.sub(r"memory\(.*\)", 'memory("shared", 12000, 2)', body))
    blocks *= copies
    calls = "".join(f"part{number}.start()\n" for number in range(len(blocks)))
    return (f"%import textio\nmain {{\nsub start() {{\n{calls}}}\n}}\n"
            + "".join(f"part{number} {{{block}" for number, block in enumerate(blocks)))


def small_tests(count: int) -> str:
    tests = "".join(f"sub test_{n}() {{\nuword[] values = [{n}, {n * 7}, {n + 3}]\nassert_eq(total(values), {9 * n + 3})\n"
                    f"values[1] = 0\nassert(total(values) < 500)\n}}\n" for n in range(count))
    return ("checks {\nsub total(T[] values) -> T generic(T) {\nT sum = 0\nfor value in values sum += value\nreturn sum\n}\n"
            f"{tests}}}\n")


def large_programs(sources: list[Path]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        shutil.copy(FOLDER / "bench.h", out)
        unit = geometric_mean(seconds("cl65", "-t", "c64", "-Oirs", "-Cl", shutil.copy(source.with_suffix(".c"), out))
                              for source in sources)
        small, large = out / "small.p8", out / "large.p8"
        small.write_text(joined(sources, 1))
        large.write_text(joined(sources, 10))
        tests = out / "tests.p8"
        tests.write_text(small_tests(200))

        def build(source: Path, target: str) -> float:
            return seconds(POLY8, "build", source, "--target", target, "--out", out)

        peak = call("time", "-f", "%M", POLY8, "build", small, "--target", "c64", "--out", out).stderr.split()[-1]
        return (f"| Job | Cost |\n|---|---|\n"
                f"| cl65 on one benchmark | {unit * 1000:.0f} ms |\n"
                f"| 1,000 lines for `c64` | {build(small, 'c64') / unit:.1f} times that, in {int(peak) // 1024} MB |\n"
                + "".join(f"| 200 small tests on `{target}` | {seconds(POLY8, 'test', tests, '--target', target) / unit:.1f} "
                          "times that |\n" for target in ("virtual", "c64"))
                + "".join(f"| 10,000 lines for `{target}` | {build(large, target) / build(small, target):.1f} times "
                          "the time for 1,000 |\n" for target in ("qemu68k", "virtual32")))


def check(figures: Figures) -> int:
    recorded = {row["benchmark"]: row for row in rows(RECORD)}
    worse = [f"{name}, {title}: {figure}, was {recorded[name][title]}" for name, own in figures.items()
             for title, figure in own.items() if figure > TOLERANCE * int(recorded[name][title])]
    print("\n".join(worse) or "No figure is more than 2% worse than recorded.")
    return 1 if worse else 0


def check_pairs() -> int:
    columns = paired()
    print(table(columns), end="")
    return 1 if any(ratio > PAIR_TOLERANCE for column in columns for ratio in column.ratios.values()) else 0


def record(figures: Figures, columns: list[Column], tables: str) -> None:
    lines = [["benchmark", *(count.title for count in COUNTS)]]
    lines += [[name, *map(str, own.values())] for name, own in figures.items()]
    RECORD.write_text("".join("\t".join(line) + "\n" for line in lines))
    page = ROOT / "docs/performance.md"
    for name, text in (("tables", tables), ("pairs", table(paired()))):
        page.write_text(re.sub(rf"(?s)(?<=<!-- {name} -->\n).*(?=<!-- end of {name} -->)", text, page.read_text()))
    page.with_suffix(".svg").write_text(chart([column for column in columns if column.title.endswith("cycles")]))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--exact", action="store_true", help="leave out the timings")
    mode.add_argument("--record", action="store_true")
    mode.add_argument("--check", action="store_true")
    mode.add_argument("--pairs", action="store_true")
    options = parser.parse_args()
    if options.pairs:
        return check_pairs()
    figures = measure_all(sorted(FOLDER.glob("*.p8")) + sorted(FOLDER.glob("more/*.p8")) + plain_twins())
    if options.check:
        return check(figures)
    columns = [compared(figures, count) for count in COUNTS] + ([] if options.exact else timed(with_cc65_twins()))
    tables = table(columns) + ("" if options.exact else "\n" + large_programs(with_cc65_twins()))
    print(tables, end="")
    if options.record:
        record(figures, columns, tables)
    return 0


if __name__ == "__main__":
    sys.exit(main())
