"""Reads the standard library's declarations and the comments above them, for each built-in machine.

A module whose name starts with `prog8_` or `shared_` is a part of those that import it. The reader relies on the
library's layout: blocks start in the first column, and their members are indented by four spaces.
"""
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

STDLIB = Path(__file__).resolve().parents[1] / "stdlib"
PARTS = ("prog8_", "shared_")
ROUTINE = re.compile(r"(?:inline )?(?:(?:asm)?sub|overload|extsub [^=]*=) (\w+)\(")
DATA = re.compile(r"(?:const |alias |struct |enum |type |&|\^\^|(?:u?byte|u?word|long|float|bool|str|pointer)\b)")


@dataclass(frozen=True)
class Member:
    block: str
    name: str  # of a routine; empty for a constant, variable or type
    declaration: str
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


def comment_text(lines: str) -> str:
    return " ".join(line.strip().removeprefix(";").strip() for line in lines.splitlines())


@cache
def read(path: Path) -> Source:
    text = path.read_text()
    found = []
    for block, body in re.findall(r"^(\w+) \{$(.*?)^\}", text, re.M | re.S):
        for above, lines in re.findall(r"^((?: {4};.*\n)*) {4}([^\s;}\]](?:.*,\n)*.*)", body, re.M):
            code, _, beside = re.sub(r"\s+", " ", lines).partition(" ; ")
            routine = ROUTINE.match(code)
            if routine or DATA.match(code):
                found.append(Member(block, routine[1] if routine else "", code.removesuffix(" {"),
                                    comment_text(above) or beside))
    heading = re.findall(r"\A(?:;.*\n)*", text)[0]
    return Source(comment_text(heading), tuple(re.findall(r"^%import (\w+)", text, re.M)), tuple(found))


def members(machine: str, module: str) -> list[Member]:
    """The public members of a module and of its parts, without the blocks that only the library uses."""
    names = [module]
    for name in names:
        names += [part for part in read(files(machine)[name]).imports if part.startswith(PARTS) and part not in names]
    return [member for name in names for member in read(files(machine)[name]).members
            if not member.block.startswith("prog8_")]
