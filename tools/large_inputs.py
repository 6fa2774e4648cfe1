"""Programs at and past poly8's limits. The tests check what comes of them, and bench_limits.py times them."""
from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Large:
    text: Callable[[], str]
    refusal: str = ""  # words of the error; without them the program runs
    output: str = ""
    target: str = "virtual"
    modules: Callable[[], dict[str, str]] = field(default=dict)


def program(body: str, members: str = "") -> str:
    return f"%import textio\nmain {{\nuword @shared x = 1\n{members}\nsub start() {{\n{body}\ntxt.print_uw(x)\n}}\n}}\n"


def assembly(text: str) -> str:
    return program(f"%asm {{{{\n{text}\n}}}}")


def statements(count: int) -> str:
    """Each pair of lines adds 1 to x, in a way that no optimizer can fold."""
    return "\n".join(f"if x != {50000 + n % 1000}\n  x += one" for n in range(count // 2))


def many_subs(count: int, lines: int) -> str:
    subs = "\n".join(f"sub part{n}() {{\n{statements(lines - 2)}\n}}" for n in range(count))
    return program("\n".join(f"part{n}()" for n in range(count)), ONE + subs)


def module_chain(count: int) -> dict[str, str]:
    return {f"m{n}.p8": f"%import m{n + 1}\n" if n + 1 < count else "" for n in range(count)}


def doubling(depth: int, last_body: str = "") -> str:
    """Generics that each call the next with two new types."""
    subs = "\n".join(f"sub g{n}(T v) generic(T) {{\n^^A<T> a\n^^B<T> b\ng{n + 1}(a)\ng{n + 1}(b)\n}}" for n in range(depth))
    return program("g0(x)", f"struct A generic(T) {{\nT v\n}}\nstruct B generic(T) {{\nT v\n}}\n{subs}\n"
                            f"sub g{depth}(T v) generic(T) {{\n{last_body}\n}}")


def nested_type(depth: int) -> str:
    return program("x = sizeof(" + "B<" * depth + "ubyte" + ">" * depth + ")", "struct B generic(T) {\n^^T inner\n}")


def constant(value: str, members: str) -> str:
    return program("x = K", f"const uword K = {value}\n{members}")


def waiting_constants(count: int) -> str:
    """Each is needed by the sub that gives the one before."""
    links = "".join(f"const uword K{n} = f{n}()\nsub f{n}() -> uword {{\nreturn K{n + 1} + 1\n}}\n" for n in range(count))
    return constant("K0", f"{links}const uword K{count} = 0")


SPIN = "sub spin(long n) -> uword {\nuword sum\nrepeat n sum += sum / 3 + 1\nreturn sum\n}"


def struct_tower(depth: int, fields: str) -> str:
    """S0 is a byte, and each next one has these fields of the one before."""
    return "struct S0 { ubyte a }\n" + "".join(f"struct S{n + 1} {{ S{n} {fields} }}\n" for n in range(depth))


def copied_and_compared(type: str, members: str) -> str:
    return program("second = same(first)\nif first == second\n  x++",
                   f"{members}\n{type} @shared first, second\nsub same({type} v) -> {type} {{ return v }}")


def ref_mixtures(count: int) -> str:
    """Subs that each pass their refs on, and replace one by two kinds of place. The last gets every mixture."""
    def call(n: int, place: str) -> str:
        return f"r{n + 1}({', '.join(place if at == n else f'p{at}' for at in range(count))})"

    head = ", ".join(f"ref uword p{n}" for n in range(count))
    subs = "".join(f"sub r{n}({head}) {{\n{call(n, 'split[one]')}\nif one == 0\n  {call(n, 'packed[one]')}\n}}\n" for n in range(count))
    return program(f"r0({', '.join(['x'] * count)})\nx += split[1]",
                   f"{ONE}uword[2] split\nuword[2] @nosplit packed\n{subs}sub r{count}({head}) {{\np0++\n}}")


ONE = "ubyte @shared one = 1\n"
NESTED = "nested deeper than the limit of 1000"

PAST_A_LIMIT = {
    "file_size": Large(lambda: ";" + "x" * (8 << 20), "larger than the limit of 8 MB"),
    "tokens": Large(lambda: program("x++ " * 1_000_000), "at most 750000 tokens"),
    "parentheses": Large(lambda: program("x = " + "(" * 10_000 + "x" + ")" * 10_000), NESTED),
    "unclosed_parentheses": Large(lambda: program("x = " + "(" * 500_000), NESTED),
    "sum": Large(lambda: program("x = x" + " + x" * 5_000), NESTED),
    "sum_of_nearly_all_tokens": Large(lambda: program("x = x" + "+x" * 370_000), NESTED),
    "prefixes": Large(lambda: program("x = " + "~" * 100_000 + "x"), NESTED),
    "blocks": Large(lambda: program("if x != 0 {\n" * 10_000 + "}\n" * 10_000), NESTED),
    "nested_subs": Large(lambda: program("sub a() {\n" * 10_000 + "}\n" * 10_000), NESTED),
    "else_if": Large(lambda: program("if x == 0 x++\n" + "else if x == 2 x++\n" * 10_000), NESTED),
    "dotted_name": Large(lambda: program("x = x" + ".x" * 100_000), NESTED),
    "array_literals": Large(lambda: program("", "ubyte[] a = " + "[" * 10_000 + "]" * 10_000), NESTED),
    "modules": Large(lambda: "%import m0\n" + program(""), "at most 1000 modules", modules=lambda: module_chain(1001)),
    "constant_chain": Large(lambda: program("x = C0", "".join(f"const uword C{n} = C{n + 1}\n" for n in range(50_000))
                                            + "const uword C50000 = 1"), "more than 4000 deep"),
    "alias_chain": Large(lambda: program("a0++", "".join(f"alias a{n} = a{n + 1}\n" for n in range(50_000))
                                         + "alias a50000 = x"), "more than 4000 deep"),
    "unroll": Large(lambda: program("unroll 2000000000 x++"), "unroll"),
    "nested_unroll": Large(lambda: program("unroll 1000 unroll 1000 unroll 1000 x++"), "unroll"),
    "unrolled_instructions": Large(lambda: program("unroll 60000 {\n" + "x += x / 3\n" * 100 + "}"), "unroll"),
    "endless_constants": Large(lambda: constant("f(0)", "".join(f"const K{n} = f({n})\n" for n in range(1000))
                                                + "sub f(uword n) -> uword {\nrepeat n++\n}"), "50,000,000 steps"),
    "endless_recursion": Large(lambda: constant("f(0)", "sub f(uword n) -> uword reentrant {\nreturn f(n) + n\n}"),
                               "recursion that never ends"),
    "endless_pushes": Large(lambda: constant("f()", "sub f() -> uword {\nrepeat pushw(1)\n}"), "pushes too much"),
    "waiting_constants": Large(lambda: waiting_constants(5000), "waiting for each other"),
    "comprehension": Large(lambda: program("", "ubyte[] a = [0 for n in 1 to 1000000000]"), "more than 65536 values"),
    "nested_comprehensions": Large(lambda: program("", "uword[] a = [f([f([i + j + k for i in 1 to 1000]) for j in 1 to 1000]) "
                                                   "for k in 1 to 1000]\nsub f(^^uword p) -> uword {\nreturn p^^\n}"),
                                   "limit of 2000000"),
    "distinct_comprehensions": Large(lambda: program("", "uword[] a = [len([0 for i in 1 to 60000 + j]) for j in 1 to 5000]"),
                                     "items in all"),
    "slow_items": Large(lambda: program("", "uword[] a = [spin(n + 100000) for n in 1 to 30000]\n" + SPIN),
                        "50,000,000 steps"),
    "array_repetition": Large(lambda: program("", "ubyte[] a = [1] * 2000000000"), "from 1 to 65536"),
    "nested_repetition": Large(lambda: program("", "ubyte[] a = [1] * 60000 * 60000"), "at most"),
    "string_repetition": Large(lambda: program("", 'str s = "ab" * 2000000000'), "at most"),
    "range_as_array": Large(lambda: program("", "long[] a = 0 to 2000000000"), "more than 65536", target="virtual32"),
    "many_large_arrays": Large(lambda: program("", "".join(f"long[] @shared a{n} = [7] * 8000\n" for n in range(5000))),
                               "limit", target="virtual32"),
    "growing_types": Large(lambda: program("grow(x)", "sub grow(T v) generic(T) {\ngrow(&&v)\n}"), "64"),
    "specializations": Large(lambda: doubling(40), "10000"),
    "specialized_names": Large(lambda: doubling(11, "ubyte " + ", ".join(f"v{n}" for n in range(1000))),
                               "1000000 syntax nodes", target="virtual32"),
    "specialized_unrolls": Large(lambda: doubling(10, "unroll 5000 cx16.r0 += cx16.r1"), "2000000 operations",
                                 target="virtual32"),
    "type_arguments": Large(lambda: nested_type(100_000), NESTED),
    "growing_values": Large(lambda: program("grow<0>()", "sub grow() generic(uword N) {\ngrow<(N + 1)>()\n}"), "depth 1024"),
    "sub_types": Large(lambda: program("", "sub f(" + "sub(" * 10_000 + ")" * 10_000 + " g) {\n}"), NESTED),
    "conditionals": Large(lambda: program("%if true {\n" * 10_000 + "}\n" * 10_000), NESTED),
    "else_conditionals": Large(lambda: program("%if false {\n}" + " else %if false {\n}" * 10_000), NESTED),
    "doubling_structs": Large(lambda: copied_and_compared("S60", struct_tower(60, "a, b")), "allows 65535"),
    "struct_chain": Large(lambda: program("", "S50000 @shared s\n" + "\n".join(reversed(struct_tower(50_000, "a").splitlines()))),
                          "100 levels deep"),
    "array_elements": Large(lambda: program("", "ubyte[32769] @shared a"), "32768"),
    "ref_mixtures": Large(lambda: ref_mixtures(30), "copies"),
    "type_variables": Large(lambda: program("", "sub f(" + ", ".join(f"T{n} v{n}" for n in range(65)) + ") generic("
                                            + ", ".join(f"T{n}" for n in range(65)) + ") {\n}"), "64 type variables"),
    "binary_size": Large(lambda: program("", '%asmbinary "large.bin"'), "larger than the limit of 64 MB",
                         modules=lambda: {"large.bin": "x" * ((64 << 20) + 1)}),
    "assembler_symbols": Large(lambda: assembly(" .rept 1100\n .block\n" + "".join(f"s{n}:\n" for n in range(1000))
                                                + " .endblock\n .endrept"), "1000000 symbols", target="c64"),
    "assembler_passes": Large(lambda: assembly("first .fill (last - first + 1) % 2\nlast"),
                              ":8:1: error: the assembly's addresses still change after 200 passes", target="c64"),
    "assembly_expression": Large(lambda: assembly(" lda #" + "(" * 10_000 + "1" + ")" * 10_000), "200", target="c64"),
    "macro_recursion": Large(lambda: assembly("again .macro\n  #again\n .endmacro\n #again"), "100", target="c64"),
    "macro_doubling": Large(lambda: assembly("m0 .macro\n .endmacro\n" + "".join(
        f"m{n + 1} .macro\n #m{n}\n #m{n}\n .endmacro\n" for n in range(60)) + " #m60"), "12000000 steps", target="c64"),
    "assembler_loop": Large(lambda: assembly(" .for i = 0, i >= 0, i += 0\n .endfor"), "12000000 steps", target="c64"),
    "assembler_repetition": Large(lambda: assembly(" .rept 2000000000\n nop\n .endrept"), "1000000 lines", target="c64"),
    "assembler_fill": Large(lambda: assembly(" .fill 2000000000, 1"), "12000000 steps", target="c64"),
}

WITHIN_THE_LIMITS = {
    "constant_steps": Large(lambda: constant("f()", "sub f() -> uword {\nuword sum\nrepeat 5000000 sum++\nreturn sum\n}"),
                            output=str(5_000_000 % 65536)),
    "waiting_constants": Large(lambda: waiting_constants(99), output="99"),
    "calls_in_list": Large(lambda: program("x = a[19999]", "uword[] a = [f(n) for n in 1 to 20000]\n"
                                           "sub f(uword n) -> uword {\nreturn n + 1\n}"), output="20001"),
    "parentheses": Large(lambda: program("x = " + "(" * 990 + "x + 1" + ")" * 990), output="2"),
    "sum": Large(lambda: program("x = x" + " + x" * 990), output="991"),
    "calls": Large(lambda: program("x = " + "f(" * 990 + "x" + ")" * 990, "sub f(uword v) -> uword {\nreturn v + 1\n}"),
                   output="991"),
    "blocks": Large(lambda: program("if x != 0 {\nx++\n" * 990 + "}\n" * 990), output="991"),
    "loops": Large(lambda: program("repeat one {\n" * 990 + "x++\n" + "}\n" * 990, ONE), output="2"),
    "type_arguments": Large(lambda: nested_type(900), output="2"),
    "open_calls": Large(lambda: program("x = " + "f(" * 990 + "1" + ")" * 990,
                                        "sub f(T v) -> T generic(T) {\nreturn v + 1\n}"), output="991"),
    "comments": Large(lambda: program("/*" * 1_000_000 + "*/" * 1_000_000), output="1"),
    "modules": Large(lambda: "%import m0\n" + program(""), output="1", modules=lambda: module_chain(980)),
    "call_chain": Large(lambda: program("s0()", "".join(f"sub s{n}() {{\nx++\ns{n + 1}()\n}}\n" for n in range(10_000))
                                        + "sub s10000() {\n}"), output="10001"),
    "deep_struct": Large(lambda: copied_and_compared("S99", struct_tower(99, "a")), output="2"),
    "doubled_struct": Large(lambda: copied_and_compared("S13", struct_tower(13, "a, b")), output="2"),
    "wide_struct": Large(lambda: copied_and_compared("S", "struct S {\n" + "".join(f"word m{n}\n" for n in range(3000)) + "}"), output="2"),
    "array_of_large_structs": Large(lambda: program("all[one].a[1999] = 5\nall[0] = all[one]\nx += all[0].a[1999]",
                                                    ONE + "struct S { uword[2000] a }\nS[8] all"), output="6", target="c64"),
    "longest_array": Large(lambda: program("x += a[x + 32766]", "const ubyte[] a = [n & 127 for n in 0 to 32767]"), output="128"),
    "ref_chain": Large(lambda: program("s0(a[one])\nx += a[1]", ONE + "uword[2] a\n" + "".join(
        f"sub s{n}(ref uword r) {{\nr++\ns{n + 1}(r)\n}}\n" for n in range(3000)) + "sub s3000(ref uword r) {\n}"), output="3001"),
    "local_refs": Large(lambda: program("ref uword r0 = x\n" + "".join(f"ref uword r{n + 1} = r{n}\nr{n}++\n" for n in range(5000))), output="5001"),
    "ref_mixtures": Large(lambda: ref_mixtures(8), output="2"),
    "sub_parameter_chain": Large(lambda: program("s0(step_up)", "sub step_up() {\nx++\n}\n" + "".join(
        f"sub s{n}(sub() f) {{\nf()\ns{n + 1}(f)\n}}\n" for n in range(1000)) + "sub s1000(sub() f) {\n}"), output="1001"),
    "evaluations": Large(lambda: program("x = C3000", "const uword C0 = 1\n" + "".join(
        f"const uword C{n + 1} = f{n}(C{n})\nsub f{n}(uword v) -> uword {{\nreturn v + 1\n}}\n" for n in range(3000))), output="3001"),
    "large_enum": Large(lambda: program("when x as E {\n" + "".join(f"E::M{n} -> x = {n + 1}\n" for n in range(3000)) + "}",
                                        "enum E { " + ", ".join(f"M{n}" for n in range(6000)) + " }"), output="2"),
    "conditionals": Large(lambda: program("%if target.rom {\n} else {\nx++\n}\n" * 20_000), output="20001"),
    "fixed_literals": Large(lambda: "%import fixed\n" + program("x += (a[x] as word) as uword", "const fixed.q8[] a = [" + "0.5, " * 10_000 + "1]"),
                            output="129"),
    "one_long_line": Large(lambda: program("x += one " * 20_000, ONE), output="20001"),
    "sub_of_10000_lines": Large(lambda: program(statements(10_000), ONE), output="5001"),
    "program_of_50000_lines": Large(lambda: many_subs(1000, 50), output="24001", target="virtual32"),
}
