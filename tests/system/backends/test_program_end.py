"""A program has exit code exactly if it may end."""
from harness import LEVELS, ProgramTest, poly8

FOREVER = "sub forever() {\n repeat {\n sys.waitvsync()\n }\n}\n"

# The body of main.start, other subs, and whether the program may end.
PROGRAMS = (("repeat {\n}", "", False),
            ("forever()", FOREVER, False),
            ("if @($c000) == 0\n forever()", FOREVER, True),
            ("repeat {\n if @($c000) == 0\n sys.exit(1)\n}", "", True),
            ("repeat\n leave()", "asmsub leave() {\n %asm {{\n pla\n pla\n rts\n }}\n}\n", True),
            ("goto peekw($c000)", "", True))


class ProgramEndTest(ProgramTest):
    def test_exit_code_is_kept_only_where_it_can_run(self) -> None:
        for body, subs, may_end in PROGRAMS:
            source = self.write(f"%zeropage basicsafe\nmain {{\nsub start() {{\n{body}\n}}\n{subs}}}\n")
            for target in ("c64", "cx16"):
                for level in LEVELS:
                    with self.subTest(body=body, target=target, level=level):
                        self.succeeds(poly8("-target", target, level, "-out", source.parent, source))
                        self.assertEqual("cleanup_at_exit:" in source.with_suffix(".asm").read_text(), may_end)
