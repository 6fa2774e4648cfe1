"""Programs that push the 68000 generator to its limits. The VM with 32-bit addresses says what they must print."""
from harness import LEVELS, ProgramTest, execute

TYPES = ("ubyte", "uword", "long")


def program(start: str, rest: str = "") -> str:
    return f"""%import textio
        main {{
            uword @shared seed = 12345
            long check
            sub start() {{
                {start}
                txt.print_l(check)
            }}
            sub mix(long value) {{
                check = (check << 5) + (check >> 9) + value
            }}
            {rest}
        }}"""


class Generator(ProgramTest):
    def agrees(self, text: str) -> None:
        source = self.write(text)
        expected = self.succeeds(execute(source, "virtual32", "-O0", "--no-checks")).output
        for level in LEVELS:
            with self.subTest(level):
                self.assertEqual(self.succeeds(execute(source, "qemu68k", level, "--no-checks")).output, expected)

    def test_more_live_values_than_registers_in_a_recursive_loop(self) -> None:
        for count in (20, 90):
            names = range(count)
            self.agrees(program("deep(2)", f"""sub deep(ubyte depth) reentrant {{
                {"".join(f"{TYPES[n % 3]} v{n} = (seed * {n + 3} + depth) as {TYPES[n % 3]}{chr(10)}" for n in names)}
                repeat 3 {{
                    {"".join(f"v{n} += v{(n + 3) % (count - count % 3)} as {TYPES[n % 3]}{chr(10)}" for n in names)}
                    if depth != 0  deep(depth - 1)
                }}
                {"".join(f"mix(v{n}){chr(10)}" for n in names)}
            }}"""))

    def test_more_arguments_and_results_than_registers(self) -> None:
        names = range(18)
        parameters = ", ".join(f"{TYPES[n % 3]} p{n}" for n in names)
        results = ", ".join(TYPES[n % 3] for n in names)
        turned = ", ".join(f"p{(n + 3) % 18} + {n}" for n in names)
        held = ", ".join(f"p{n}" for n in names)
        for recursion in ("", f"if p0 & 3 != 0 {{\n p0--\n {held} = turn({held})\n }}"):
            self.agrees(program("".join(f"{TYPES[n % 3]} p{n} = (seed + {n}) as {TYPES[n % 3]}\n" for n in names)
                                + f"{held} = turn({held})\n" * 4 + "".join(f"mix(p{n})\n" for n in names),
                                f"sub turn({parameters}) -> {results} reentrant {{\n {recursion}\n return {turned}\n }}"))

    def test_division_and_multiplication_at_the_edges(self) -> None:
        edges = {"ubyte": [1, 3, 7, 10, 128, 129, 255], "byte": [-128, -7, -1, 1, 2, 10, 64, 127],
                 "uword": [1, 3, 7, 10, 14, 60, 641, 1000, 32768, 32769, 65535],
                 "word": [-32768, -1000, -8, -1, 1, 2, 3, 256, 32767],
                 "long": [-2147483647, -65536, -10, -1, 1, 2, 10, 65535, 65536, 65537, 1000000, 2147483647]}
        for name, values in edges.items():
            constants = "".join(f"mix(x / {value})\n mix(x % {value})\n mix(x * {value})\n" for value in values)
            self.agrees(program(f"""{name} x, y
                for x in edges
                    for y in edges {{
                        mix(x / y)
                        mix(x % y)
                        mix(x * y)
                        by_constants(x - 1)
                    }}
                repeat 3000  by_constants(check as {name})""",
                f"{name}[] @shared edges = {values}\n sub by_constants({name} x) {{\n {constants} }}"))

    def test_shifts_by_every_count(self) -> None:
        for name, bits in (("ubyte", 8), ("byte", 8), ("uword", 16), ("word", 16), ("long", 32)):
            constants = "".join(f"mix(x << {count})\n mix(x >> {count})\n" for count in range(bits))
            self.agrees(program(f"""ubyte count
                for count in 0 to 255 {{
                    {name} x = check + seed as {name}
                    mix(x << count)
                    mix(x >> count)
                    {constants}
                }}"""))

    def test_branches_and_tables_across_more_than_32_kb(self) -> None:
        work = "".join(f"total = (total ^ {n * 70001}) + seed\n" for n in range(220))
        arms = "".join(f"{choice} -> {{\n seed += {choice}\n {work} }}\n" for choice in range(14))
        self.agrees(program(f"long total\n ubyte n\n for n in 0 to 15 {{\n when n {{\n {arms} }}\n }}\n mix(total)"))

    def test_arrays_beyond_short_addresses(self) -> None:
        self.agrees(program("""pointer bytes = memory("bytes", 65535, 0)
            uword n
            for n in 0 to 65534  bytes[n] = lsb(n) ^ msb(n)
            for n in 15999 downto 0  first[n] = n
            for n in 0 to 15998  second[n + 1] = first[n] + second[n]
            repeat 500 {
                n = n * 5 + seed
                mix(bytes[n % 65535] + second[n % 16000])
                pokew(bytes + (n >> 1), $0101 * lsb(n))
            }""", "uword[16000] first, second"))

    def test_a_pointer_made_for_a_loop_still_aliases_its_array(self) -> None:
        self.agrees(program("""ubyte n
            for n in 0 to 99 {
                uword before = words[lsb(seed) & 31]
                words[n] = n + seed
                words[n + 100] += before
            }
            for n in 0 to 199  mix(words[n])""", "uword[200] words"))


class Assembly(ProgramTest):
    def prints(self, text: str, expected: str) -> None:
        self.assert_prints(text, expected, ("qemu68k",), LEVELS)

    def test_registers_and_flags_carry_values_both_ways(self) -> None:
        self.prints(program("""ubyte small
            uword sum
            bool carried, zero
            repeat 2 {
                sum, small, carried, zero = add(seed, 53190, lsb(seed), carried)
                txt.print_uw(sum)
                txt.print_ub(small)
                txt.print_bool(carried)
                txt.print_bool(zero)
                txt.spc()
                carried = not carried
            }""", """asmsub add(uword left @D7, uword right @A6, ubyte tag @A0, bool carry @Pc) -> uword @A1, ubyte @A2, bool @Pc, bool @Pz {
                %asm {{
                    movea.w a6,a1
                    exg     a1,d0
                    ori     #4,ccr
                    addx.w  d7,d0
                    movea.w d0,a1
                    movea.l a0,a2
                    rts
                }}
            }"""), "6553557falsefalse 057truetrue 0")

    def test_a_flag_survives_the_restoring_of_a_recursive_subs_values(self) -> None:
        names = range(24)
        self.prints(program("check = deep(3)", f"""sub deep(ubyte depth) -> long reentrant {{
                {"".join(f"uword v{n} = seed * depth + {n}{chr(10)}" for n in names)}
                if depth != 0 and not again(depth, depth == 2)  return -1
                return {" + ".join(f"(v{n} as long)" for n in names)}
            }}
            sub inner() {{
                void deep(cx16.r0L)
            }}
            asmsub again(ubyte depth @D0, bool show @Pc) -> bool @Pz {{
                %asm {{{{
                    bcc     .quiet
                    move.l  #33,$ff008000
            .quiet: subq.b  #1,d0
                    move.b  d0,cx16.r0L
                    jsr     p8b_main.p8s_inner
                    moveq   #0,d0
                    rts
                }}}}
            }}"""), f"!{24 * 3 * 12345 + sum(names)}")

    def test_a_sub_with_assembly_keeps_its_variables_and_its_stack(self) -> None:
        self.prints(program("""uword kept = seed + 1
            give(seed)
            check = double(popw()) + kept""", """sub give(uword value) {
                %asm {{
                    move.l  (sp)+,a0
                    move.w  p8v_value,-(sp)
                    jmp     (a0)
                }}
            }
            sub double(uword value) -> long {
                %asm {{
                    moveq   #0,d0
                    move.w  p8v_value,d0
                    add.l   d0,d0
                    rts
                }}
            }"""), str(3 * 12345 + 1))

    def test_assembly_calls_the_library_with_registers_and_keeps_the_others(self) -> None:
        self.prints("%import strings\n" + program("greet()\n check = measure()", """str text = "abc"
            ubyte[4] copied
            asmsub greet() {
                %asm {{
                    lea     p8v_text,a0
            .next:  move.b  (a0)+,d0
                    beq     .copy
                    jsr     txt.chrout
                    jsr     qemu.chrout
                    bra     .next
            .copy:  lea     p8v_text,a0
                    lea     p8v_copied,a1
                    moveq   #2,d0
                    jsr     sys.memcopy
                    move.l  a1,a0
                    jmp     txt.print
                }}
            }
            asmsub measure() -> long @D7 {
                %asm {{
                    move.l  #70000,d7
                    move.l  #p8v_copied,d0
                    move.l  #p8v_text,d1
                    jsr     strings.compare
                    add.b   d0,d7
                    move.l  d1,a0
                    jsr     strings.length
                    add.b   d0,d7
                    jsr     sys.progstart
                    cmp.l   #prog8_program_start,a0
                    beq     .done
                    moveq   #0,d7
            .done:  rts
                }}
            }"""), "aabbccab70002")

    def test_other_places_in_memory(self) -> None:
        start = 'str name = "abc"\n name[1] = lsb(seed)\n txt.print(name)\n mix(seed)'
        for directive in ("%address $2000", "%address $400000", "%option romable", "%memtop $20000"):
            with self.subTest(directive):
                self.prints(directive + "\n" + program(start), "a9c12345")
