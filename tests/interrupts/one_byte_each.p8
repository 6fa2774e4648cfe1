; targets: board megadrive
; The handler sets one byte of a word, and the main program the other.
%import referee

main {
    uword both
    ubyte ticks

    sub handler() {
        referee.expect(msb(both) == ticks)
        ticks++
        setmsb(both, ticks)
        referee.ran()
    }

    sub start() {
        sys.set_irq(&handler)
        while referee.runs < 100
            unroll 8
                setlsb(both, 7)
        referee.report()
    }
}
