; targets: board c64 megadrive
; A register that a handler uses as a temporary is put back. One that it counts in is shared.
%import referee

main {
    sub sum(uword a @R0, uword b @R1) -> uword {
        repeat 3
            a += b
        return a
    }

    sub handler() -> bool {
        for cx16.r2L in 0 to 2
            referee.expect(sum(cx16.r2L, 1000) == 3000 + cx16.r2L)
        cx16.r7L++
        referee.ran()
        return false
    }

    sub start() {
        cx16.r7L = 0
        sys.set_irq(&handler)
        while cx16.r7L < 40 {
            ubyte rounds = 0
            for cx16.r2L in 10 to 14 {
                referee.expect(sum(cx16.r2L, 7) == cx16.r2L + 21)
                rounds++
            }
            referee.expect(rounds == 5)
        }
        referee.report()
    }
}
