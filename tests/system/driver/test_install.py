"""`cmake --install` and the Debian package each give a poly8 that works away from the checkout."""
from pathlib import Path

from harness import POLY8, ROOT, ProgramTest, call

BUILD = POLY8.parent


class Install(ProgramTest):
    def check(self, prefix: Path) -> None:
        poly8 = prefix / "bin/poly8"
        self.succeeds(call(poly8, "new", "starter", "--target", "nes", cwd=self.folder))
        self.succeeds(call(poly8, "build", "main.p8", "--target", "nes", cwd=self.folder / "starter"))
        self.assertEqual((self.folder / "starter/main.nes").read_bytes()[:4], b"NES\x1a")
        self.assertTrue((prefix / "share/doc/poly8/docs/command-line.md").is_file())

        manual = self.succeeds(call("groff", "-man", "-Tascii", "-P-cbou", "-ww", prefix / "share/man/man1/poly8.1"))
        self.assertEqual(manual.errors, "")
        self.assertRegex(manual.output, r"--junit FILE\s+Write the results as JUnit XML")

        for line, choices in {"pr": "profile", "test --j": "--junit", "run a.p8 --target virt": "virtual virtual32",
                              "build --emit as": "ast", "check --target nes --emit renum": "renumber",
                              "build --format ''": "prg crt bin", "-asm": "-asmlist", "run -O": "-O0 -O1 -O2 -Os"}.items():
            script = (f'source "$1"; COMP_WORDS=("$2" {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); '
                      '_poly8 "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
            run = call("bash", "-c", script, "bash", prefix / "share/bash-completion/completions/poly8", poly8)
            self.assertEqual(run.output.strip(), choices)

        for line, choice in {"pr": "profile:", "test --j": "--junit", "run --target n": "nes", "check --emit s": "simplify",
                             "-asm": "-asmlist"}.items():
            script = (f'compadd() {{ print -l -- "$@" }}; _describe() {{ print -l -- ${{(P)2}} }}; _files() {{ }}; '
                      f'words=("$2" {line}); CURRENT=$#words; PREFIX=$words[-1]; complete() {{ source "$1" }}; complete "$1"')
            run = call("zsh", "-fc", script, "zsh", prefix / "share/zsh/vendor-completions/_poly8", poly8)
            self.assertIn("\n" + choice, "\n" + run.output)

    def test_cmake_install(self) -> None:
        self.succeeds(call("cmake", "--install", BUILD, "--prefix", self.folder / "prefix"))
        self.check(self.folder / "prefix")

    def test_debian_package(self) -> None:
        self.succeeds(call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder))
        [package] = self.folder.glob("poly8_*.deb")
        self.assertIn("libpng", call("dpkg-deb", "--field", package, "Depends").output)
        self.assertRegex(call("dpkg-deb", "--field", package, "Maintainer").output, r"^[^<]+ <[^@ ]+@[^@ ]+>$")
        self.succeeds(call("dpkg-deb", "--extract", package, self.folder / "root"))
        notices = self.folder / "root/usr/share/doc/poly8"
        self.assertIn("ANTLR", (notices / "copyright").read_text())
        self.assertIn("BSD", (notices / "copyright.libantlr4-runtime-dev").read_text())
        self.check(self.folder / "root/usr")

    def test_a_mismatched_antlr_is_refused(self) -> None:
        tool = self.write("#!/bin/sh\necho ANTLR Parser Generator  Version 4.99.0\n", "antlr4")
        tool.chmod(0o755)
        run = call("cmake", "-S", ROOT, "-B", self.folder / "build", f"-DANTLR4={tool}")
        self.assertEqual(run.status, 1)
        self.assertIn("version 4.99) does not match the C++ runtime", " ".join(run.errors.split()))
