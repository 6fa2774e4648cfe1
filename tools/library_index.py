"""The standard library's public declarations and their comments, for each built-in machine.

The declarations come from the compiler's parser, through the program list_declarations, which is built with the tests.
A module whose name starts with `prog8_` or `shared_` is a part of those that import it.
"""
import json
import os
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
STDLIB = ROOT / "stdlib"
LIST_DECLARATIONS = Path(os.environ.get("POLY8", ROOT / "build/poly8")).resolve().parent / "tools/list_declarations"
PARTS = ("prog8_", "shared_")
ROUTINES = ("sub", "asmsub", "extsub", "overload")
# These say where a variable lives and who may disturb it, which only the implementation cares about.
HIDDEN_TAGS = ("zp", "shared", "dirty", "scratch")

Parsed = dict[str, Any]  # an object of list_declarations.cpp's output


@dataclass(frozen=True)
class Member:
    block: str
    kind: str  # one of ROUTINES, or const, mapped, variable, struct, alias, enum or type
    name: str  # the first, if it declares several
    is_inline: bool
    is_generic: bool
    declaration: str  # as the reference shows it
    comment: str


@dataclass(frozen=True)
class Source:
    summary: str
    imports: tuple[str, ...]
    members: tuple[Member, ...]


def machines() -> list[str]:
    return sorted(path.stem for path in (STDLIB / "machines").glob("*.properties"))


@cache
def files(machine: str) -> dict[str, Path]:
    """Every module and part that the machine can import. An earlier folder hides a later one."""
    description = (STDLIB / "machines" / f"{machine}.properties").read_text()
    folders = re.findall(r"\w+", re.findall(r"^library_folders *=(.*)", description, re.M)[0])
    return {path.stem: path for folder in reversed(folders) for path in (STDLIB / folder).glob("*.p8")}


def modules(machine: str) -> list[str]:
    return sorted(name for name in files(machine) if not name.startswith(PARTS))


def spaced(*words: str) -> str:
    """The words that are not empty, on one line and one space apart."""
    return " ".join(" ".join(words).split())


def listed(keyword: str, items: list[str]) -> str:
    return f"{keyword}({', '.join(items)})" if items else ""


def shown_tags(parsed: Parsed) -> list[str]:
    return [f"@{tag}" for tag in parsed["tags"] if tag not in HIDDEN_TAGS]


def signature(routine: Parsed) -> str:
    parameters, results = (", ".join(spaced(each["type"], each["name"], *shown_tags(each)) for each in routine[side])
                           for side in ("parameters", "results"))
    place = spaced(f"@bank {routine['bank']}" if routine["bank"] else "", routine["address"])
    return spaced("overload" if routine["kind"] == "overload" else "", f"{routine['names'][0]}({parameters})",
                  f"-> {results}" if results else "", listed("generic", routine["generic"]),
                  listed("requires", routine["requires"]), "reentrant" if routine["reentrant"] else "",
                  f"at {place}" if place else "")


def shown(parsed: Parsed) -> str:
    """A declaration without what only the implementation cares about, such as a variable's first value."""
    kind = parsed["kind"]
    if kind in ROUTINES:
        return signature(parsed)
    if kind == "struct":
        return spaced("struct", parsed["names"][0], listed("generic", parsed["generic"]))
    if kind in ("alias", "enum", "type"):
        return spaced(parsed["text"])

    variables = spaced(parsed["type"], *shown_tags(parsed), ", ".join(parsed["names"]))
    if kind == "variable":
        return variables
    return spaced(f"const {variables}" if kind == "const" else f"&{variables}", "=", ", ".join(parsed["values"]))


def leading_comments(lines: list[str]) -> list[str]:
    """The texts of the lines up to the first that is not a comment."""
    return [line[1:].strip() for line in takewhile(lambda line: line.startswith(";"), map(str.strip, lines))]


def member(parsed: Parsed, lines: list[str]) -> Member:
    """Its comment is the one right above it, or else the one beside it."""
    above = leading_comments(lines[:parsed["line"] - 1][::-1])[::-1]
    return Member(parsed["block"], parsed["kind"], parsed["names"][0], parsed.get("inline", False),
                  bool(parsed.get("generic")), shown(parsed), " ".join(above or leading_comments([parsed["rest"]])))


def parse(paths: list[Path]) -> dict[Path, Source]:
    """A case is left out, since its overload stands for it."""
    output = subprocess.run([LIST_DECLARATIONS, *paths], check=True, stdout=subprocess.PIPE).stdout
    sources = {}
    for name, module in json.loads(output).items():
        lines = Path(name).read_text().split("\n")
        public = [each for each in module["declarations"] if not each["private"] and each["kind"] != "case"]
        sources[Path(name)] = Source(" ".join(leading_comments(lines)), tuple(module["imports"]),
                                     tuple(member(each, lines) for each in public))
    return sources


@cache
def library() -> dict[Path, Source]:
    return parse(sorted(STDLIB.glob("*/*.p8")))


def source(machine: str, name: str) -> Source:
    return library()[files(machine)[name]]


def members(machine: str, module: str) -> list[Member]:
    """The public members of a module and of its parts, without the blocks that only the library uses."""
    names = [module]
    for name in names:
        names += [part for part in source(machine, name).imports if part.startswith(PARTS) and part not in names]
    return [each for name in names for each in source(machine, name).members if not each.block.startswith("prog8_")]
