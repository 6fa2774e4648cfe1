"""Feeds mutated input to the parser and checker, the inline assembler and the bytecode loader, with libFuzzer under
AddressSanitizer and UndefinedBehaviorSanitizer.

The seeds are made from the test cases and the library. The corpus grows from run to run under the build folder, where
each input that fails is saved too; pass that file to the fuzzer's program to see the failure again.
"""
import argparse
import re
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
CASES = sorted(ROOT.glob("tests/cases/*/*.p8"))
MAX_INPUT_BYTES = 4096
STACK_BYTES = 96 << 20  # what poly8 gives itself
TIMEOUT_S = 60


def source_seeds(_: Path) -> Iterator[bytes]:
    for case in CASES:
        yield re.sub(rb"(?m)^ *(;.*\n)?", b"", case.read_bytes())


def assembly_seeds(_: Path) -> Iterator[bytes]:
    for module in [*CASES, *sorted(ROOT.glob("stdlib/*/*.p8"))]:
        for text in re.findall(rb"%asm\s*\{\{(.*?)\}\}", module.read_bytes(), re.S):
            cpu = b"\2" if re.search(rb"\b[ad][0-7]\b", text) else b"\1"
            yield cpu + re.sub(rb" +", b" ", text)


def bytecode_seeds(poly8: Path) -> Iterator[bytes]:
    with TemporaryDirectory() as folder:
        for case in CASES:
            subprocess.run([poly8, "build", case, "--target", "virtual", "--checks", "--out", folder], capture_output=True)
        for image in sorted(Path(folder).glob("*.p8vm")):
            yield image.read_bytes()


SEEDS: dict[str, Callable[[Path], Iterator[bytes]]] = {
    "source": source_seeds, "assembly": assembly_seeds, "bytecode": bytecode_seeds}


def survives(name: str, options: argparse.Namespace) -> bool:
    folder = options.build / name
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[name](options.poly8)):
        if len(seed) <= MAX_INPUT_BYTES:
            (corpus / f"seed-{number}").write_bytes(seed)
    with open(folder / "log", "w") as log:
        done = subprocess.run([options.build / f"tests/fuzz/fuzz_{name}", corpus, f"-max_len={MAX_INPUT_BYTES}",
                               f"-max_total_time={options.minutes * 60}", f"-timeout={TIMEOUT_S}",
                               "-print_final_stats=1", f"-artifact_prefix={folder}/"], cwd=corpus, stderr=log)
    runs = re.search(r"number_of_executed_units: (\d+)", (folder / "log").read_text(errors="replace"))
    print(f"{name}: {runs[1] if runs else 'no'} runs,", "no finding" if done.returncode == 0 else f"see {folder / 'log'}")
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz inputs", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SEEDS, default=list(SEEDS))
    parser.add_argument("--minutes", type=int, default=15, help="for each fuzzer")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=ROOT / "build/fuzzers")
    parser.add_argument("--poly8", type=Path, default=ROOT / "build/poly8")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, STACK_BYTES))
    return 0 if all([survives(name, options) for name in options.only]) else 1


if __name__ == "__main__":
    sys.exit(main())
