"""poly8's own command line, and Prog8's."""
import json
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import POLY8, ROOT, TIMEOUT_S, ProgramTest, Run, call, poly8

HELLO = '%import textio\n%zeropage basicsafe\nmain {\nuword @shared counter\nsub start() {\ntxt.print("hello")\n}\n}\n'
WARNS = "main {\nsub start() {\nubyte unused\n}\n}\n"
FAULTY = "main {\nsub start() {\nubyte total\ntotl++\n}\n}\n"
VERBS = ("build", "run", "check", "test", "profile", "new")


def with_body(body: str) -> str:
    return f"%import textio\n%zeropage basicsafe\nmain {{\nsub start() {{\n{body}\n}}\n}}\n"


class CommandTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write(HELLO, "hello.p8")

    def poly8(self, line: str, stdin: str = "") -> Run:
        return poly8(*line.split(), cwd=self.folder, stdin=stdin)

    def files(self, folder: str = "out") -> set[str]:
        return {path.name for path in (self.folder / folder).glob("*")}

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()


class Verbs(CommandTest):
    def test_a_wrong_command_line_has_status_2(self) -> None:
        for line, words in {
            "": "Usage", "biuld hello.p8": "'biuld' is not a verb", "build hello.p8": "--target is required",
            "run": "FILE is required", "run hello.p8 hello.p8": "not expected", "run hello.p8 -O3": "-O takes 0|1|2|s",
            "run hello.p8 --fast": "--fast", "run hello.p8 --target c65": "there is no target 'c65'",
            "run hello.p8 --max-steps many": "whole number", "hello.p8": "-target is required",
            "-target c64": "FILE is required", "-target c64 -D X hello.p8": "NAME=VALUE",
            "build hello.p8 --target virtual --syntax ca65": "needs a 6502 target",
        }.items():
            with self.subTest(line):
                run = self.poly8(line)
                self.assertEqual((run.status, run.output), (2, ""))
                self.assertIn(words, run.errors)

    def test_build_writes_the_image_and_its_text(self) -> None:
        for target, image in (("virtual", "hello.p8vm"), ("c64", "hello.prg"), ("qemu68k", "hello.elf")):
            with self.subTest(target):
                run = self.succeeds(self.poly8(f"build hello.p8 --target {target} --out {target}/deep"))
                self.assertIn(f"{image}: {(self.folder / target / 'deep' / image).stat().st_size} bytes", run.output)
                self.assertIn('txt.print("hello")', self.read(f"{target}/deep/hello.asm"))

    def test_run_passes_input_output_and_status_through(self) -> None:
        self.write(with_body('str line = "?" * 20\nubyte unused\nvoid txt.input_chars(line)\ntxt.print(line)\nsys.exit(7)'))
        for target in ("virtual", "c64", "qemu68k"):
            with self.subTest(target):
                run = self.poly8(f"run program.p8 --target {target}", stdin="echo\n")
                self.assertEqual((run.status, run.output), (7, "echo"))
                self.assertIn("warning:", run.errors)

    def test_emit(self) -> None:
        self.write("main {\nsub start() {\ncx16.r0 = same(cx16.r1)\n}\nsub same(T v) -> T generic(T) {\nreturn v\n}\n}\n")
        for form in ("ast", "ir"):
            self.assertIn("same__uword", self.poly8(f"build program.p8 --target virtual -O0 --out out --emit {form}").output)
        self.assertEqual(self.files(), set())

    def test_verbose_times_each_phase(self) -> None:
        errors = self.poly8("build hello.p8 --target c64 --verbose").errors
        self.assertEqual(re.findall(r"^poly8: (\w+) +[\d.]+ ms", errors, re.M),
                         ["parse", "check", "lower", "optimize", "generate", "assemble", "write"])

    def test_a_crash_is_an_internal_error(self) -> None:
        with subprocess.Popen([POLY8, "build", "hello.p8", "--target", "virtual", "--quiet", "--watch"], cwd=self.folder,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watcher:
            watcher.stdout.readline()
            watcher.send_signal(signal.SIGSEGV)
            self.assertIn("error: internal error", watcher.communicate(timeout=TIMEOUT_S)[1])
        self.assertEqual(watcher.returncode, 3)

    def test_json_diagnostics(self) -> None:
        self.write(FAULTY, 'a "b".p8')
        run = poly8("check", 'a "b".p8', "--diagnostics", "json", cwd=self.folder)
        found = json.loads(run.errors.splitlines()[0])
        self.assertIn("totl", found.pop("message"))
        self.assertIsInstance(found.pop("notes"), list)
        self.assertEqual(found, {"severity": "error", "file": 'a "b".p8', "line": 4, "column": 1, "endLine": 4, "endColumn": 5})
        self.assertEqual(json.loads(self.poly8("check none.p8 --diagnostics json").errors)["severity"], "error")

    def test_colour_is_for_terminals(self) -> None:
        def on_terminal(*arguments: str, **environment: str) -> bytes:
            ours, theirs = pty.openpty()
            subprocess.run([POLY8, *arguments], cwd=self.folder, stderr=theirs, env=environment, timeout=TIMEOUT_S)
            with open(ours, "rb", buffering=0) as terminal, open(theirs):
                return terminal.read(4096)

        self.write(FAULTY)
        self.assertIn(b"\x1b[1;31merror", on_terminal("check", "program.p8"))
        self.assertIn(b": error:", on_terminal("check", "program.p8", NO_COLOR="1"))
        self.assertIn(b": error:", on_terminal("-target", "c64", "-plaintext", "program.p8"))
        self.assertIn(": error:", self.poly8("check program.p8").errors)

    def test_make_follows_the_depfile(self) -> None:
        self.write("%import part\n" + HELLO, "my game/main.p8")
        part = self.write("part {\n}\n", "my game/part.p8")
        self.write(f"-include main.d\nmain.p8vm:\n\t{POLY8} build 'my game/main.p8' --target virtual --depfile main.d\n", "Makefile")
        self.succeeds(call("make", cwd=self.folder))
        self.assertEqual(call("make", "--question", cwd=self.folder).status, 0)
        os.utime(part, (time.time() + 10,) * 2)
        self.assertEqual(call("make", "--question", cwd=self.folder).status, 1)

    def test_a_new_project_builds_and_passes(self) -> None:
        targets = re.search(r"Targets: (.*), or a", self.poly8("--help").output)[1].split(", ")
        self.assertGreater(len(targets), 3)
        for target in targets:
            with self.subTest(target):
                self.succeeds(self.poly8(f"new {target} --target {target}"))
                run = self.succeeds(call("make", f"POLY8={POLY8}", "build", "test", cwd=self.folder / target))
                self.assertIn("2 passed, 0 failed", run.output)
                self.assertEqual(run.errors, "")
        self.assertEqual(self.poly8("run c64/main.p8").output, "best level: 9\nbest score: 3100\n")

    def test_new_leaves_a_used_folder_alone(self) -> None:
        self.assertEqual(self.poly8("new .").status, 1)
        self.assertEqual(self.files("."), {"hello.p8"})

    def test_the_manual_has_every_option(self) -> None:
        manual = (ROOT / "docs/command-line.md").read_text()
        for line in [*(f"{verb} --help" for verb in VERBS), "-help"]:
            for names in re.findall(r"^  (-\S+)", self.succeeds(self.poly8(line)).output, re.M)[1:]:
                for name in names.split(","):
                    self.assertTrue(re.search(rf"`-?-{name.lstrip('-')}(?![a-r])", manual), name)


class Emulators(CommandTest):
    def start(self, *arguments: str) -> Run:
        machine = (ROOT / "stdlib/machines/c64.properties").read_text()
        self.write(machine + "\nemulators = p8-usual -load {image}, p8-other {labels}\n", "c64.properties")
        return call("env", f"PATH={self.folder}", POLY8, *arguments, cwd=self.folder)

    def install(self, name: str) -> None:
        self.write(f'#!/bin/sh\nfor last; do :; done\ntest -s "$last" && echo {name} "$@"\n', name).chmod(0o755)

    def test_a_missing_emulator_is_named(self) -> None:
        run = self.start("run", "hello.p8", "--target", "c64.properties", "--emu")
        self.assertEqual((run.status, run.errors), (1, "poly8: error: no emulator for c64 was found; install p8-usual or p8-other\n"))

    def test_the_emulator_gets_the_image(self) -> None:
        prog8 = ["-target", "c64.properties", "-quiet", "hello.p8"]
        self.install("p8-other")
        self.assertEqual(self.start(*prog8, "-emu").output, "p8-other hello.vice-mon-list\n")
        self.install("p8-usual")
        self.assertEqual(self.start(*prog8, "-emu").output, "p8-usual -load hello.prg\n")
        self.assertEqual(self.start(*prog8, "-emu2").output, "p8-other hello.vice-mon-list\n")
        run = self.start("run", "hello.p8", "--target", "c64.properties", "--emu")
        self.assertRegex(run.output, r"\Ap8-usual -load /.*/hello.prg\n")
        self.assertFalse(Path(run.output.split()[-1]).exists())

    def test_emu_on_the_vm_has_no_checks(self) -> None:
        self.write(with_body("txt.print_ub(1 / cx16.r0L)"))
        self.assertEqual(self.succeeds(self.poly8("-target virtual -emu program.p8")).output, "255")


class Prog8(CommandTest):
    def test_one_dash_or_two(self) -> None:
        for dash in ("-", "--"):
            self.succeeds(self.poly8(f"{dash}target c64 {dash}out out{dash} {dash}asmlist -Os hello.p8"))
            self.assertEqual(self.files("out" + dash), {"hello.prg", "hello.asm", "hello.list", "hello.vice-mon-list"})

    def test_flags_may_follow_the_files(self) -> None:
        self.write(HELLO, "second.p8")
        self.succeeds(self.poly8("hello.p8 second.p8 -target virtual -out out"))
        self.assertLessEqual({"hello.p8vm", "second.p8vm"}, self.files())
        self.assertEqual(self.poly8("-vm out/second.p8vm").output, "hello")

    def test_check_and_noasm_write_nothing(self) -> None:
        self.write(FAULTY)
        for flag in ("-check", "-noasm"):
            self.succeeds(self.poly8(f"-target c64 -out out {flag} hello.p8"))
            self.assertEqual(self.poly8(f"-target c64 -out out {flag} program.p8").status, 1)
        self.assertEqual(self.files(), set())

    def test_noopt_is_level_0(self) -> None:
        def image(flag: str) -> bytes:
            self.succeeds(self.poly8(f"-target virtual {flag} hello.p8"))
            return (self.folder / "hello.p8vm").read_bytes()

        self.assertEqual(image("-noopt"), image("-O0"))
        self.assertNotEqual(image("-noopt"), image(""))

    def test_quiet(self) -> None:
        self.write(WARNS)
        for flag, prints in (("", (True, True)), ("-quietasm", (False, True)), ("-quiet", (False, False))):
            run = self.succeeds(self.poly8(f"-target c64 {flag} program.p8"))
            self.assertEqual((bool(run.output), bool(run.errors)), prints, flag)

    def test_nosourcelines(self) -> None:
        self.succeeds(self.poly8("-target c64 -nosourcelines hello.p8"))
        self.assertNotIn("txt.print(", self.read("hello.asm"))

    def test_symbols_for_assembly(self) -> None:
        self.write(with_body("%asm {{\n  lda #FIRST+SECOND\n  jsr $ffd2\n}}"))
        self.assertEqual(self.succeeds(self.poly8("run program.p8 --target c64 -D FIRST=$30 -DSECOND=5")).output, "5")

    def test_breakpoints(self) -> None:
        self.write(with_body("cx16.r0++\n%breakpoint\ncx16.r1++"))
        self.succeeds(self.poly8("-target c64 -breakinstr sed program.p8"))
        address = int(re.search(r"^break \$(\w+)", self.read("program.vice-mon-list"), re.M)[1], 16)
        self.assertEqual((self.folder / "program.prg").read_bytes()[2 + address - 0x801], 0xf8)

    def test_where_variables_go(self) -> None:
        self.write("main {\nubyte[99] @shared table\nsub start() {\ncx16.r0 = memory(\"slab\", 77, 0)\n}\n}\n")
        for flags, size, area in (("-target c64 -varshigh 1", 99, range(0xc000, 0xd000)),
                                  ("-target c64 -slabshigh 1", 77, range(0xc000, 0xd000)),
                                  ("-target c64 -varsaddress $7000", 99, range(0x7000, 0x7100)),
                                  ("-target cx16 -varsgolden", 99, range(0x400, 0x800)),
                                  ("-target cx16 -slabsgolden", 77, range(0x400, 0x800))):
            with self.subTest(flags):
                output = self.succeeds(self.poly8(f"{flags} -dumpvars program.p8")).output
                self.assertIn(int(re.search(rf"^\$(\w+) +{size} ", output, re.M)[1], 16), area)

    def test_dumpsymbols(self) -> None:
        self.write("%import strings\nmain {\nconst ubyte N = 3\nubyte[] t = [1, 2]\nprivate ubyte hidden\n"
                   "sub add(ubyte a, ; first\n  ubyte b) -> ubyte {\nreturn a + b\n}\n}\n")
        output = self.succeeds(self.poly8("-target c64 -dumpsymbols program.p8")).output
        self.assertIn("main {\n    const ubyte N = 3\n    ubyte[] t\n    sub add(ubyte a, ubyte b) -> ubyte\n}\n", output)
        self.assertRegex(output, r"sub length\(")

    def test_the_library_can_be_searched_and_dumped(self) -> None:
        self.assertRegex(self.poly8("-libsearch sub.print_uw0").output, r"\.p8:\d+: .*print_uw0")
        self.assertIn("print_uw0", self.poly8("-libsearch prntuw0").output)
        self.assertEqual(self.poly8("-libsearch (").status, 2)
        self.succeeds(self.poly8("-libdump out"))
        self.assertEqual(self.read("out/poly8-library/c64/textio.p8"), (ROOT / "stdlib/c64/textio.p8").read_text())

    def test_floats_as_bytes(self) -> None:
        for target, digits in (("c64", "130,160,0,0,0"), ("qemu68k", "192,32,0,0"), ("virtual", "0,0,0,0,0,0,4,192")):
            self.assertEqual(self.poly8(f"-target {target} -float2bytes -2.5").output.split()[-1], digits)
            self.assertEqual(self.poly8(f"-target {target} -bytes2float {digits}").output.split()[-1], "-2.5")
        self.assertEqual(self.poly8("-target c64 -bytes2float 1,2").status, 2)

    def test_implicit_casts(self) -> None:
        self.write(with_body("cx16.r0 = cx16.r1L"))
        self.assertEqual(self.poly8("-target virtual program.p8").errors, "")
        self.assertIn("program.p8:5:11: warning:", self.poly8("-target virtual -warnimplicitcasts program.p8").errors)

    def test_version_imports_and_idle_flags(self) -> None:
        self.assertRegex(self.poly8("-version").output, r"\Apoly8 \d+\.\d+\.\d+\n")
        run = self.succeeds(self.poly8("-target virtual -daemon -traceimports hello.p8"))
        self.assertEqual(run.errors, "poly8: note: -daemon has no effect in poly8\n")
        self.assertRegex(run.output, r"textio +library:virtual/textio.p8")

    def test_watch_builds_again_when_an_import_changes(self) -> None:
        self.write("%import part\n" + HELLO.replace('"hello"', "part.text"))
        part = self.write('part {\nstr text = "one"\n}\n', "part.p8")
        with subprocess.Popen(["timeout", str(TIMEOUT_S), POLY8, "-target", "virtual", "-quiet", "-watch", "program.p8"],
                              cwd=self.folder, stdout=subprocess.PIPE, text=True) as watcher:
            try:
                self.assertIn("Waiting", watcher.stdout.readline())
                self.assertEqual(self.poly8("run program.p8vm").output, "one")
                self.write(part.read_text().replace("one", "two"), "saved").replace(part)
                self.assertIn("Waiting", watcher.stdout.readline())
                self.assertEqual(self.poly8("run program.p8vm").output, "two")
            finally:
                watcher.terminate()
