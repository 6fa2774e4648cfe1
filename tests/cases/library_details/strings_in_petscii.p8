; targets: c64
; expected from: Prog8 5b890ac5, run on the X16
%zeropage basicsafe
%import textio
%import strings

main {
    str mixed = "aB\xb1\x61\xe9"
    str letters = "abcdefgh"
    str tokens = "a,b"
    str line = "\x05 one \x05two\x05"
    uword[4] @nosplit parts

    sub start() {
        ; What is no letter loses bit 7.
        void strings.lower(mixed)
        ubyte each
        for each in mixed
            txt.print_ubhex(each, true)
        txt.nl()

        txt.print_bool(strings.pattern_match("", ""))
        txt.spc()

        ; An empty text ends the tokens of the one before.
        void strings.next_token(tokens, ",")
        void strings.next_token("", ",")
        txt.print_uw(strings.next_token(0, ","))
        txt.spc()

        ; Control codes are dropped before each part, and after the last.
        txt.print_ub(strings.split(line, &parts, 4))
        txt.print(parts[0])
        txt.print(parts[1])
        txt.print_ub(strings.length(parts[1]))
        txt.spc()

        ; A short copy runs downwards, so it can open a gap.
        sys.memcopy(&letters, &letters + 1, 6)
        txt.print(letters)
        txt.nl()
    }
}
