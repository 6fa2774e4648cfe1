"""Writes docs/library.md and docs/library/ from the comments in the standard library.

It needs the program list_declarations, which `./dev test` builds.
"""
from collections import defaultdict
from pathlib import Path

from library_index import STDLIB, machines, members, modules, source

DOCS = STDLIB.parent / "docs"
NOTICE = "<!-- Written by tools/library_docs.py from the comments in stdlib/. Edit those, and run it. -->\n"
INTRODUCTION = """# The standard library

`%import NAME` loads a module; `syslib` is always loaded. The library is built into the compiler, and only the routines
that a program reaches go into its image. `poly8 -libdump FOLDER` writes out its source.

A register after a parameter is where assembly passes that value: `@AY` or `@R0` on the 6502, `@D0` or `@A0` on the 68000.
Calls from Prog8 need not care.
`pointer` is a `uword` on machines with 16-bit addresses and a `long` on the others.

| Module | Machines | What it is for |
|---|---|---|
"""


def cell(text: str) -> str:
    return text.replace("|", "\\|")


def summaries(module: str, users: list[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for machine in users:
        found[source(machine, module).summary].append(machine)
    return found


def module_page(module: str, users: list[str]) -> str:
    blocks: dict[str, dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for machine in users:
        for member in members(machine, module):
            blocks[member.block][member.declaration, member.comment].append(machine)
    page = f"{NOTICE}# {module}\n"
    for summary, owners in summaries(module, users).items():
        page += f"\n**{', '.join(owners)}:** {summary}\n"
    for block, rows in blocks.items():
        varies = any(owners != users for owners in rows.values())
        page += f"\n## Block `{block}`\n\n| Declaration | Meaning |{' Only on |' * varies}\n|---|---|{'---|' * varies}\n"
        for (declaration, comment), owners in rows.items():
            only = f" {', '.join(owners) if owners != users else ''} |" * varies
            page += f"| `{cell(declaration)}` | {cell(comment)} |{only}\n"
    return page


def pages() -> dict[Path, str]:
    written = {}
    index = NOTICE + INTRODUCTION
    for module in sorted({module for machine in machines() for module in modules(machine)}):
        users = [machine for machine in machines() if module in modules(machine)]
        written[DOCS / "library" / f"{module}.md"] = module_page(module, users)
        summary = max(summaries(module, users).items(), key=lambda item: len(item[1]))[0].partition(". ")[0]
        if module == "syslib":
            summary = "The machine's chips, ROM routines, interrupts and start-up"
        where = "all" if users == machines() else ", ".join(users)
        index += f"| [{module}](library/{module}.md) | {where} | {cell(summary.rstrip('.'))} |\n"
    return written | {DOCS / "library.md": index}


if __name__ == "__main__":
    current = pages()  # first, so that a failure deletes nothing
    (DOCS / "library").mkdir(exist_ok=True)
    for old in (DOCS / "library").glob("*.md"):
        old.unlink()
    for path, text in current.items():
        path.write_text(text)
