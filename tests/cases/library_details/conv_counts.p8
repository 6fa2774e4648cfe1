; expected from: Prog8 5b890ac5, run on the X16
; A prefix alone counts as a character, and the count fills all of cx16.r15.
%zeropage basicsafe
%import textio
%import conv

main {
    sub put(uword value) {
        txt.print_uw(value)
        txt.spc()
    }

    sub start() {
        uword value
        ubyte count
        value, count = conv.any2uword("$")
        put(count)
        value, count = conv.any2uword("%2")
        put(count)
        value, count = conv.any2uword("x")
        put(count)

        cx16.r15 = $ffff
        void conv.hex2long("$12345")
        put(cx16.r15)

        ; The digits of a uword leave string_out alone, and those of a byte come as hundreds, ones and tens.
        ubyte first, second, third
        void conv.str_ub(42)
        first, second, third = conv.internal_uword2decimal(54321)
        put(mkword(first & 15, second & 15) + (third & 15))
        txt.print(conv.string_out)
        txt.spc()
        first, second, third = conv.internal_byte2decimal(-123)
        txt.chrout(first)
        txt.chrout(second)
        txt.chrout(third)
        txt.nl()
    }
}
