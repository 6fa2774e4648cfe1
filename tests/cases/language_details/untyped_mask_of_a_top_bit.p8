; expected from: working through the program. A const with no type is a long, so ~TOP is $ffffff7f.
; The inverse of a top bit clears that bit alone in an operand of any width, and widens no operation.
%import textio
%zeropage basicsafe
main {
    const TOP = $80
    const WORD_TOP = $8000
    const LOW = 4
    const CLEAR = ~TOP
    const ubyte FLAG = $80

    sub start() {
        ubyte @shared small = $ff
        uword @shared wide = $ffff
        long @shared widest = $1234ffff

        show(wide & ~TOP)
        show(CLEAR & wide)
        show(wide & (~TOP & ~LOW))
        show(wide & ~CLEAR)
        show(widest & ~TOP)
        show(widest & ~WORD_TOP)
        wide &= ~TOP
        show(wide)
        show((wide == ~TOP) as ubyte)

        small = small & ~TOP
        show(small)
        show((small == ~TOP) as ubyte)
        small = ~TOP | FLAG
        show(small)
        small &= ~TOP
        show(small)
        small = CLEAR
        show(small + (~TOP as ubyte))
        wide = ~WORD_TOP
        show(wide & ~WORD_TOP)
    }

    sub show(long value) {
        txt.print_ulhex(value, false)
        txt.nl()
    }
}
