"""Reading files as people save them, and writing files so that nothing is lost."""
import fcntl
import json
import os
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import POLY8, ROOT, ProgramTest, Run, call, poly8

PROGRAM = """%import textio
%import helper
main {
    sub start() {
        txt.print("a b")    ; café
        helper.finish()
    }
}
"""
HELPER = """%import textio
helper {
    sub finish() {
        %asm {{
            lda  #33    ; note
            jsr  $ffd2
        }}
    }
}
"""
SMALL = '%import textio\nmain {\nsub start() {\ntxt.print("hello")\n}\n}\n'
SAVED = {
    "byte order mark": lambda text: b"\xef\xbb\xbf" + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "lone CR": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "blanks at line ends": lambda text: text.replace("\n", " \t\n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "Latin-1 in a comment": lambda text: text.replace("note", "nöte").encode("latin-1"),
}


class FileTest(ProgramTest):
    def poly8(self, *arguments: str | Path) -> Run:
        return poly8(*arguments, cwd=self.folder)

    def assert_refused(self, run: Run, line: str) -> None:
        self.assertEqual((run.status, run.errors.partition("\n")[0]), (1, line))


class Inputs(FileTest):
    def image(self, save=str.encode, folder: str = "clean") -> bytes:
        self.write(save(PROGRAM), f"{folder}/main.p8")
        self.write(save(HELPER), f"{folder}/helper.p8")
        self.write(save("# note\n" + (ROOT / "stdlib/machines/c64.properties").read_text()), f"{folder}/c64.properties")
        self.succeeds(self.poly8("build", f"{folder}/main.p8", "--target", f"{folder}/c64.properties", "--out", folder))
        return (self.folder / folder / "main.prg").read_bytes()

    def test_each_way_of_saving_gives_the_same_image(self) -> None:
        clean = self.image()
        for way, save in SAVED.items():
            with self.subTest(way):
                self.assertEqual(self.image(save, way), clean)
        self.assertEqual(self.image(folder="mes jeux/été 1"), clean)

    def test_line_ends_do_not_move_an_error(self) -> None:
        for way in ("byte order mark", "CRLF", "lone CR"):
            self.write(SAVED[way]("main {\n\n  §\n}\n"))
            self.assert_refused(self.poly8("check", "program.p8"), "program.p8:3:3: error: stray character '§' (U+00A7)")

    def test_other_encodings_are_told_to_be_utf8(self) -> None:
        self.write(SMALL.replace("hello", "héllo").encode("latin-1"))
        self.assert_refused(self.poly8("check", "program.p8"),
                            "program.p8:4:13: error: this byte is not UTF-8; save the file as UTF-8")
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            self.write(SMALL.encode(encoding))
            self.assert_refused(self.poly8("check", "program.p8"),
                                "program.p8:1:1: error: this file is UTF-16, or is not text; save it as UTF-8")

    def test_lookalikes_are_named_in_assembly_and_in_machine_descriptions(self) -> None:
        self.write("main {\nsub start() {\n%asm {{\n lda\u00a0#1 ; it’s\n}}\n}\n}\n")
        self.assert_refused(self.poly8("check", "program.p8", "--target", "c64"),
                            "program.p8:4:5: error: non-breaking space (U+00A0); use a plain space")
        self.write("# it’s\ncpu = “6502”\n", "board.properties")
        self.assert_refused(self.poly8("check", "program.p8", "--target", "board.properties"),
                            'board.properties:2:7: error: curly quote “ (U+201C); use a plain "')

    def test_what_cannot_be_read_gets_one_line(self) -> None:
        self.write(SMALL)
        for suffix, command in ((".p8", ["check"]), (".p8vm", ["run"]), (".properties", ["check", "program.p8", "--target"])):
            (self.folder / f"folder{suffix}").mkdir()
            (self.folder / f"loop{suffix}").symlink_to(f"loop{suffix}")
            self.write("", f"empty{suffix}")
            for stem, message in (("missing", "cannot read '{}': no such file or directory"),
                                  ("folder", "cannot read '{}': it is a folder"),
                                  ("loop", "cannot read '{}': too many levels of symbolic links"),
                                  ("empty", "'{}' is empty")):
                with self.subTest(stem + suffix):
                    run = self.poly8(*command, stem + suffix)
                    self.assertEqual((run.status, run.errors), (1, f"poly8: error: {message.format(stem + suffix)}\n"))

    @unittest.skipIf(os.geteuid() == 0, "root may read anything")
    def test_a_file_without_permission(self) -> None:
        self.write(SMALL).chmod(0)
        self.assert_refused(self.poly8("check", "program.p8"), "poly8: error: cannot read 'program.p8': permission denied")

    def test_a_faulty_picture_is_an_error_at_its_directive(self) -> None:
        self.write('main {\nsub start() {\n}\nart:\n%tiles "art.png"\n}\n')
        for content in (None, b"", b"GIF89a", b"\x89PNG\r\n\x1a\n\0\0"):
            with self.subTest(content):
                if content is not None:
                    self.write(content, "art.png")
                run = self.poly8("check", "program.p8", "--target", "c64")
                self.assertEqual(run.status, 1)
                self.assertRegex(run.errors, r"\Aprogram.p8:5:\d+: error: .*(art.png|no PNG picture)")

    def test_imports_may_be_circular(self) -> None:
        self.write("%import textio\n%import other\nmain {\nconst ubyte N = 4\nsub start() {\nother.show()\n}\n}\n")
        self.write("%import program\n%import other\nother {\nsub show() {\ntxt.print_ub(main.N)\n}\n}\n", "other.p8")
        self.assertEqual(self.succeeds(self.poly8("run", "program.p8")).output, "4")

    def test_the_order_in_which_imports_are_looked_for(self) -> None:
        self.write("%import textio\n%import which\nmain {\nsub start() {\ntxt.print(which.name)\n}\n}\n", "src/main.p8")
        for folder in (".", "src", "second", "first"):
            self.write(f'which {{\nstr name = "{folder}"\n}}\n', f"{folder}/which.p8")
            self.assertEqual(self.poly8("run", "src/main.p8", "--srcdirs", "first:second").output, folder)

    def test_a_damaged_bytecode_file_is_refused(self) -> None:
        self.succeeds(self.poly8("build", self.write(SMALL), "--target", "virtual"))
        good = (self.folder / "program.p8vm").read_bytes()
        self.assertEqual(self.poly8("run", "program.p8vm").output, "hello")
        for content, message in ((good[:-9], "is damaged or cut off: build it again"),
                                 (good.replace(b"hello", b"jello"), "is damaged or cut off: build it again"),
                                 (SMALL.encode(), "is not a poly8 bytecode file"),
                                 (good[:4] + b"\x63" + good[5:], "has bytecode version 99")):
            self.write(content, "bad.p8vm")
            run = self.poly8("run", "bad.p8vm")
            self.assertEqual(run.status, 1)
            self.assertIn(f"poly8: error: 'bad.p8vm' {message}", run.errors)


class Outputs(FileTest):
    def contents(self) -> dict[str, bytes]:
        return {str(path): path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def build(self, *flags: str) -> Run:
        return self.poly8("build", "program.p8", "--target", "virtual", *flags)

    def test_run_and_check_write_nothing(self) -> None:
        self.write(SMALL)
        before = self.contents()
        for verb in ("run", "check"):
            self.succeeds(self.poly8(verb, "program.p8"))
        self.assertEqual(self.contents(), before)

    def test_a_failed_build_leaves_the_last_image(self) -> None:
        self.write(SMALL)
        self.succeeds(self.build())
        self.write(SMALL.replace("txt.print", "txt.pront"))
        before = self.contents()
        self.assertEqual(self.build().status, 1)
        self.assertEqual(self.contents(), before)

    def test_a_full_disk_leaves_all_of_the_last_outputs(self) -> None:
        self.write(SMALL)
        self.succeeds(self.build("--html"))
        self.write(SMALL.replace("hello", "changed"))
        before = self.contents()
        # The limit of 4 KB lets the image through, and stops the page.
        run = call("sh", "-c", 'ulimit -f 8; exec "$@"', "sh", POLY8, "build", "program.p8", "--target", "virtual", "--html",
                   cwd=self.folder)
        self.assert_refused(run, "poly8: error: cannot write 'program.html': file too large")
        self.assertEqual(self.contents(), before)

    def test_a_full_disk_behind_stdout_is_an_error(self) -> None:
        self.write(SMALL)
        for command in ("run program.p8", "check program.p8 --emit ir", "-libsearch sub"):
            run = call("sh", "-c", f'exec "$0" {command} >/dev/full', POLY8, cwd=self.folder)
            self.assertEqual(run.status, 1, command)
            self.assertRegex(run.errors, r"\Apoly8: error: cannot write .*\n\Z")

    def test_a_full_disk_behind_the_messages_is_no_internal_error(self) -> None:
        self.write(SMALL)
        for command in ("build program.p8 --target c64", "check missing.p8", "new starter"):
            run = call("sh", "-c", f'ulimit -f 0; exec "$0" {command} 2>log', POLY8, cwd=self.folder)
            self.assertEqual(run.status, 1, command)

    def test_only_a_dead_build_s_temporary_files_are_removed(self) -> None:
        self.write(SMALL)
        with self.write("", ".poly8-1-1.tmp").open("w") as in_use:
            fcntl.flock(in_use, fcntl.LOCK_EX)
            script = 'touch .poly8-$$-0.tmp .poly8-2-0.tmp; exec "$0" build program.p8 --target c64'
            self.succeeds(call("sh", "-c", script, POLY8, cwd=self.folder))
        self.assertEqual([path.name for path in self.folder.glob(".*")], [".poly8-1-1.tmp"])

    def test_no_image_depends_on_how_paths_are_typed(self) -> None:
        self.write("%import part\n" + SMALL.replace('"hello")', '"hello")\npart.test()'))
        self.write("part {\nsub test() {\nassert(cx16.r0 == 1)\n}\n}\n", "lib/part.p8")
        for target, image in (("virtual", "program.p8vm"), ("c64", "program.prg"), ("qemu68k", "program.elf")):
            images = set()
            for folder in (Path(), self.folder, Path("lib/..")):
                self.succeeds(self.poly8("build", folder / "program.p8", "--srcdirs", folder / "lib", "--target", target, "--checks"))
                images.add((self.folder / image).read_bytes())
            self.assertEqual(len(images), 1, target)

    def test_make_follows_any_name(self) -> None:
        self.write("include rule.d\n%.p8vm:\n\t@true\n", "Makefile")
        for name in ("a=b", "a;b", "a%b", "a|b", "a\tb", "a\nb", "a b#c:$d", "a[1]*?", "a\\ b\\;c", "a\\b[1]", "~", "(a)&"):
            with self.subTest(name):
                source = self.write(SMALL, f"{name}.p8")
                os.utime(source, (1000, 1000))
                self.succeeds(self.poly8("build", source.name, "--target", "virtual", "--depfile", "rule.d"))
                image = source.with_suffix(".p8vm")
                os.utime(image, (2000, 2000))
                goal = [] if "=" in name else [image.name]      # on the command line, that would be an assignment
                self.assertEqual(call("make", "-rq", *goal, cwd=self.folder).status, 0)
                os.utime(source, (3000, 3000))
                self.assertEqual(call("make", "-rq", *goal, cwd=self.folder).status, 1)
                source.unlink()
                self.assertEqual(call("make", "-rq", *goal, cwd=self.folder).status, 1)
                image.unlink()

    def test_junit_is_well_formed_whatever_the_source_holds(self) -> None:
        self.write("main {\nsub test_a() {\nassert(false) ; \ufffe \uffff \x01 ]]> \uffe5\n}\n}\n")
        self.assertEqual(self.poly8("test", "program.p8", "--junit", "results.xml").status, 1)
        text = "".join(ElementTree.parse(self.folder / "results.xml").getroot().itertext())
        self.assertIn("; \ufffd \ufffd ? ]]> \uffe5", text)

    def test_json_is_well_formed_whatever_a_name_holds(self) -> None:
        name = os.fsdecode(b'a\xff\x01"\\\xc3\xa4.p8')
        self.write("main {\nsub start() {\nnothing++\n}\n}\n", name)
        found = json.loads(self.poly8("check", name, "--diagnostics", "json").errors)
        self.assertEqual((found["file"], found["line"], found["notes"]), ('a\ufffd\x01"\\\u00e4.p8', 3, []))

    def test_an_output_folder_that_cannot_be_made(self) -> None:
        self.write(SMALL)
        run = self.build("--out", "program.p8/out")
        self.assertEqual((run.status, run.errors), (1, "poly8: error: cannot write 'program.p8/out/program.p8vm': not a directory\n"))

    def test_no_output_replaces_an_input(self) -> None:
        self.write("  rts\n", "program.asm")
        (self.folder / "link").symlink_to(".")
        for body in ('%asminclude "program.asm"', '%asmbinary "program.asm"', '%asm {{\n  .include "program.asm"\n}}'):
            self.write(f"main {{\nsub start() {{\n{body}\n}}\n}}\n")
            before = self.contents()
            for out in (".", "link", "new/.."):
                with self.subTest(body=body, out=out):
                    run = self.poly8("build", "program.p8", "--target", "c64", "--out", out)
                    self.assert_refused(run, f"poly8: error: cannot write '{out}/program.asm': the program is made from "
                                             "that file; send the output elsewhere")
                    self.assertEqual(self.contents(), before)

    def test_no_output_replaces_a_file_that_only_dead_code_includes(self) -> None:
        self.write("  rts\n", "program.asm")
        self.write('  .if 0\n  .binary "program.asm"\n  .endif\n', "outer.asm")
        unused = ('%asminclude "program.asm"', '%asmbinary "program.asm", 1', 'repeat {\n%asminclude "program.asm"\n}',
                  '%asm {{\n  .include "program.asm"\n}}', "%asm {{\ntable .BINARY 'program.asm'\n}}",
                  '%asm {{\n  incbin "program.asm"\n}}')
        programs = [f"main {{\nsub start() {{\n}}\nsub unused() {{\n{body}\n}}\n}}\n" for body in unused]
        for text in (*programs, 'main {\nsub start() {\n%asminclude "outer.asm"\n}\n}\n'):
            with self.subTest(text):
                self.write(text)
                before = self.contents()
                self.assertIn("cannot write 'program.asm'", self.poly8("build", "program.p8", "--target", "c64").errors)
                self.assertEqual(self.contents(), before)

    def test_a_program_that_only_speaks_of_an_output_builds_twice(self) -> None:
        self.write('main {\nsub start() {\n; Others may include "program.asm".\n}\n}\n')
        for _ in range(2):
            self.succeeds(self.poly8("build", "program.p8", "--target", "c64"))

    def test_no_report_replaces_a_source(self) -> None:
        self.write(SMALL.replace("sub start", "sub test_a() {\n}\nsub start"))
        self.write("other {\n}\n", "other.p8")
        before = self.contents()
        for command in (["build", "program.p8", "--target", "virtual", "--depfile", "program.p8"],
                        ["test", "program.p8", "--junit", "program.p8"],
                        ["test", "--coverage", "other.p8", "program.p8"]):
            with self.subTest(command):
                self.assertNotEqual(self.poly8(*command).status, 0)
                self.assertEqual(self.contents(), before)

    def test_diskio_stays_inside_its_folder(self) -> None:
        (self.folder / "box").mkdir()
        self.write('%import textio\n%import diskio\nmain {\nstr text = "abc"\nsub start() {\n'
                   'txt.print_bool(diskio.save_raw("in", text, 3))\ntxt.print_bool(diskio.save_raw("../out", text, 3))\n}\n}\n')
        self.assertEqual(self.succeeds(self.poly8("run", "program.p8", "--dir", "box")).output, "truefalse")
        self.assertEqual((self.folder / "box/in").read_text(), "abc")
        self.assertFalse((self.folder / "out").exists())
        self.assertIn("--dir: 'none' is not a folder", self.poly8("run", "program.p8", "--dir", "none").errors)
