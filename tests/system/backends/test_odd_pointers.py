"""The ways in which a pointer on the 68000 can become odd without being assigned an odd value.

One odd value of a type makes the compiler careful with all of that type, so each way needs a program of its own. Each
makes a pointer to the second of the bytes 1, 2, 3, 4, where a big-endian CPU finds the word $0203.
"""
from harness import ProgramTest, execute

PROGRAM = """%import textio
main {
    struct Holder { ^^uword p }
    struct Other { uword w }
    ubyte[] @shared data = [1, 2, 3, 4]
    ubyte[16] a
    ubyte[16] b
    long @shared zero
    DECLARATIONS
    sub show(^^uword word_at) { txt.print_uwhex(word_at^^, false) }
    sub start() {
        STATEMENTS
    }
}
"""


class OddPointers(ProgramTest):
    def reads_the_word(self, statements: str, declarations: str = "") -> None:
        source = self.write(PROGRAM.replace("DECLARATIONS", declarations).replace("STATEMENTS", statements))
        for level in ("-O0", "-O2"):
            with self.subTest(statements, level=level):
                self.assertEqual(self.succeeds(execute(source, "qemu68k", level, "--no-checks")).output, "0203")

    def survives(self, change: str, declarations: str = "", address: str = "&b") -> None:
        """`change` adds 1 to the last byte of the even pointer that lies at `address`."""
        self.reads_the_word(f"^^Holder h = {address}\n h.p = &data\n {change}\n show(h.p)", declarations)

    def test_one_of_several_results_of_assembly(self) -> None:
        two = """asmsub two() -> ^^uword @A0, ubyte @D0 {
            %asm {{
                lea p8b_main.p8v_data+1,a0
                rts
            }}
        }
        sub relay() -> ^^uword, ubyte { return two() }"""
        for callee in ("two", "relay"):
            self.reads_the_word(f"^^uword p\n ubyte n\n p, n = {callee}()\n show(p)", two)

    def test_a_buffer_that_is_written_under_another_name(self) -> None:
        self.survives("pointer q = &a\n q = &b\n @(q + 3) += 1")
        self.survives("@(zero + &b + 3) += 1")
        self.survives("@(where() + 3) += 1", "sub where() -> pointer { return &b }")
        self.survives("@(table[lsb(zero)] + 3) += 1", "pointer[] table = [&b, &a]")
        self.survives("@(where() + 3) += 1", 'const pointer room = memory("room", 4, 2)\n'
                      "sub where() -> pointer { return room }", "room")
        self.survives("pointer q = room\n bump(&q)", "pointer room = &b\n"
                      "sub bump(pointer at) { @(peekl(at) + 3) += 1 }", "room")
        self.survives("^^ubyte bytes = &b\n bytes[3] += 1")
        self.survives("last += 1", "&ubyte last = &b + 3")
        self.survives("bump(b)", "sub bump(T[] bytes) generic(T) { bytes[3] += 1 }")

    def test_a_buffer_that_is_written_by_no_plain_assignment(self) -> None:
        self.survives("ubyte next = b[3] + 1\n swap(b[3], next)")
        self.survives("b[3], a[0] = two()", "sub two() -> ubyte, ubyte { return b[3] + 1, 0 }")

    def test_two_types_over_one_buffer(self) -> None:
        self.survives("^^Other other = &b + 2\n other.w += 1")
        self.survives("pointer q = &b + 2\n ^^Other other = q\n other.w += 1")

    def test_a_struct_over_memory_of_unknown_origin(self) -> None:
        self.survives("@($80003) += 1", address="$80000")
        self.survives("pokel($80000, &data + 1)", address="$80000")
        self.survives("@($80003) += 1", "pointer fixed = $80000", "fixed")
        self.survives("b[3] += 1", "sub where() -> pointer { return &b }", "where()")
        self.reads_the_word("use(&b)",
                            "sub use(pointer at) {\n ^^Holder h = at\n h.p = &data\n b[3] += 1\n show(h.p)\n}")

    def test_a_struct_over_initial_values(self) -> None:
        self.reads_the_word("^^Holder h = &table + 4\n show(h.p)", "pointer[] table = [0, &data + 1]")
