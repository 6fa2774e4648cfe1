"""Runs clang-format on all C++, clang-tidy on all of it or on what changed since a revision, and mypy."""
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def git(*arguments: str) -> list[str]:
    return subprocess.run(["git", *arguments], cwd=ROOT, check=True, capture_output=True, text=True).stdout.splitlines()


def tracked(*patterns: str) -> list[str]:
    return git("ls-files", "--cached", "--others", "--exclude-standard", *patterns)


def passes(*command: str) -> bool:
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(done.stdout, flush=True)
    return done.returncode == 0


def affected(sources: list[str], revision: str) -> list[str]:
    """The sources that changed, and for each changed header one source that includes it."""
    changed = set(git("diff", "--name-only", revision) + git("ls-files", "--others", "--exclude-standard"))
    chosen = []
    for source in sources:
        headers = changed.intersection(re.findall(r'#include "(.*)"', (ROOT / source).read_text()))
        if source in changed or headers:
            chosen.append(source)
            changed -= headers
    return chosen


def tidy(sources: list[str]) -> bool:
    commands = json.loads((ROOT / "build/compile_commands.json").read_text())
    for entry in commands:
        # Clang cannot read GCC's precompiled header, and without it a missing #include shows.
        entry["command"] = re.sub(r" -include \S+cmake_pch.hxx| -Wno-restrict| -Wno-stringop-\S+| -Werror", "", entry["command"])
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        (Path(folder) / "compile_commands.json").write_text(json.dumps(commands))
        return all(list(pool.map(lambda source: passes("clang-tidy-22", "--quiet", "-p", folder, source), sources)))


def main() -> int:
    sources = tracked("*.cpp")
    chosen = affected(sources, sys.argv[1]) if len(sys.argv) > 1 else sources
    results = {
        "clang-format": passes("clang-format-22", "--dry-run", "--Werror", *sources, *tracked("*.hpp")),
        "mypy": passes("mypy", "--strict", "--cache-dir=build/mypy", *tracked("*.py", ":!tests")),
        f"clang-tidy, {len(chosen)} files": tidy(chosen),
    }
    for name, passed in results.items():
        print(f"{name}: {'ok' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
