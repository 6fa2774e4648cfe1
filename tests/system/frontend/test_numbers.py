"""Mistakes with ulongs, enum types, literals and operator cases get one message, which says what to write instead."""
import re

from harness import ProgramTest, poly8


class MessageTest(ProgramTest):
    HEAD = ""
    DECLARATIONS = ""

    def messages(self, statement: str) -> list[str]:
        """Those for the statement's line, which must hold all errors."""
        before = f"{self.HEAD}\nmain {{\n{self.DECLARATIONS}\nsub start() {{\n"
        run = poly8("check", self.write(f"{before}{statement}\n}}\n}}\n"), "--target", "c64")
        line = before.count("\n") + 1
        found = re.findall(rf"program\.p8:{line}:\d+: ((?:error|warning): .*)", run.errors)
        self.assertEqual(run.errors.count("error: "), sum(each.startswith("error") for each in found), run.errors)
        return found

    def assert_messages(self, kind: str, table: dict[str, str]) -> None:
        for statement, words in table.items():
            with self.subTest(statement):
                found = self.messages(statement)
                self.assertEqual([each.startswith(kind) and words in each for each in found], [True], found)


class UnsignedLongs(MessageTest):
    DECLARATIONS = "ulong @shared u\nlong @shared l\nword @shared w\nconst long MINUS = $80000000"

    def test_signs_do_not_mix_in_silence(self) -> None:
        self.assert_messages("error", {
            "u = l": "cast it with 'as ulong'",
            "l = u": "cast it with 'as long'",
            "u = w": "cast it with 'as ulong'",
            "u = l & l": "cast it with 'as ulong'",
            "u = abs(l)": "cast it with 'as ulong'",
            "u = u + l": "cast it with 'as ulong'",
            "u = u + w": "no type holds both",
            "l = l + 4000000000": "no type holds both",
            "l = -u": "unsigned type ulong",
            "u = max(u, l)": "cast them to one type",
            "u = -1": "-1 does not fit in ulong",
            "u = MINUS": "does not fit in ulong",
            "u = $80000000 >> 4": "does not fit in ulong",
            "w = -4000000000": "too low for a long",
            "for u in 0 to u step 3000000000 { }": "step",
        })

    def test_a_test_for_a_negative_ulong_is_pointless(self) -> None:
        self.assert_messages("warning", {"if u < 0  u++": "false for every ulong"})


class Enums(MessageTest):
    DECLARATIONS = """enum State { WALK, WAIT, HOP }
        enum Kind { BAT, ORC = 300 }
        State @shared state
        Kind @shared kind
        Kind[2] @shared kinds
        ubyte @shared n
        const NUMBER = State::HOP
        const ubyte BYTE = State::HOP"""

    def test_only_members_are_taken(self) -> None:
        values = ("1", "n", "NUMBER", "BYTE", "state + 1", "+State::HOP", "State::HOP as ubyte", "State::WALK | State::HOP",
                  "if n == 0 then State::HOP else 1", "if true then State::HOP else 1", "min(state, 1)")
        self.assert_messages("error", {f"state = {value}": "such as State::WALK, or cast it with 'as State'" for value in values})
        self.assert_messages("error", {"state++": "is a number, but State is needed",
                                       "state = kind": "belongs to the enum Kind",
                                       "state = Kind::BAT": "belongs to the enum Kind",
                                       "n = kind": "cast it with 'as ubyte'",
                                       "if state  n++": "compare it"})

    def test_two_enums_are_not_compared(self) -> None:
        statements = ("if state == kind  n++", "if Kind::BAT < state  n++", "if state in [Kind::BAT]  n++",
                      "if state in Kind::BAT to 5  n++", "if state in kinds  n++", "if State::HOP in kinds  n++",
                      "when state { Kind::BAT -> n++ }", "when kind { [State::HOP] -> n++ }", "void max(state, kind)",
                      "assert_eq(state, Kind::BAT)")
        self.assert_messages("error", dict.fromkeys(statements, "cannot be compared"))

    def test_a_when_names_the_members_that_it_misses(self) -> None:
        self.assert_messages("warning", {"when state { State::WAIT -> n++ }": "misses State::WALK, State::HOP;",
                                         "when state { 0, State::WAIT -> n++ }": "misses State::HOP;"})
        for statement in ("when state { State::WALK to State::HOP -> n++ }", "when state { else -> n++ }",
                          "when n { State::WAIT -> n++ }", "when state + 0 { State::WAIT -> n++ }"):
            self.assertEqual(self.messages(statement), [])


class Cases(MessageTest):
    HEAD = "%import fixed"
    DECLARATIONS = """type keys = ubyte
        struct Vec { word x, y }
        case *(Vec a, word b) -> Vec { return a }
        case *(Vec a, Vec b) -> word { return a.x }
        case +(long a, Vec b) -> word { return b.x }
        case /(Vec a, fixed.q8 b) -> Vec { return a }
        case /(Vec a, fixed.q16 b) -> Vec { return a }
        case <(keys a, keys b) -> bool { return true }
        Vec @shared at
        keys @shared held
        fixed.q8 @shared v
        fixed.position @shared place
        ubyte @shared n
        long @shared l
        const ubyte TWO = 2
        const long THREE = 3"""

    def test_only_literals_that_fit_convert(self) -> None:
        self.assert_messages("error", {
            "v = 128": "q8",
            "v = if n == 0 then 1 else -200": "q8",
            "v = n": "fixed.q8_of() converts it",
            "v = TWO": "only a literal converts",
            "v = THREE": "only a literal converts",
            "v = 0.25 as fixed.q8": "leave the cast out",
            "fixed.position @shared x = 0.25 as fixed.position": "leave the cast out",
            "l = v": "fixed.floor() or fixed.round()",
            "fixed.q16 @shared wide = v": "fixed.widen()",
            "l = held": "cast it with 'as ubyte' first",
            "held = 1": "cast it with 'as keys'",
            "at = 1": "write its fields as a list",
        })
        self.assert_messages("warning", {"v = 6.0 as fixed.q8": "leave the cast out"})

    def test_an_operator_needs_its_case(self) -> None:
        self.assert_messages("error", {
            "at = at - at": "declare 'case -(Vec a, Vec b)'",
            "at = -at": "declare 'case -(Vec a)'",
            "held = held | held": "declare 'case |(keys a, keys b)'",
            "if at > at  n++": "declare 'case <(Vec a, Vec b)'",
            "if at == held  n++": "both operands must have the one type",
            "at = at * n": "cast it with 'as word'",
            "at = at * TWO": "cast it with 'as word'",
            "at = 2 * at": "declare 'case *(ubyte a, Vec b)'",
            "at = at / 0.5": "it has cases for",
            "place += n": "fixed.position_of() converts it",
            "at *= at": "'*=' needs '*' to give Vec",
            "l += at": "'+=' needs '+' to give long",
            "at = min(at, at)": "declare 'case <(Vec a, Vec b) -> bool'",
            "held = abs(held)": "declare 'case -(keys a) -> keys'",
            "v = max(v, n)": "fixed.q8_of() converts it",
        })
