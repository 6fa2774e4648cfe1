; targets: board
; Registers that assembly works in, that are half read, that count a loop, or that hold an argument which goes unused.
%import referee

main {
    ubyte @shared spin

    asmsub twice(uword value @AY) -> uword @AY {
        %asm {{
            sta  cx16.r5L
            sty  cx16.r5H
            asl  cx16.r5L
            rol  cx16.r5H
            lda  cx16.r5L
            ldy  cx16.r5H
            rts
        }}
    }

    sub play(ubyte channel @R0, ubyte volume @R1) {
        spin = channel
    }

    sub handler() {
        referee.expect(twice(999) == 1998)
        play(1, 2)
        cx16.r2 = mkword(spin, 3)
        spin = cx16.r2L
        for cx16.r3L in 0 to 3
            spin++
        referee.ran()
    }

    sub start() {
        sys.set_irq(&handler)
        for uword n in 1 to 1000 {
            cx16.r1 = cx16.r2 = cx16.r3 = n
            referee.expect(twice(n) == n * 2 and cx16.r1 == n and cx16.r2 == n and cx16.r3 == n)
        }
        referee.report()
    }
}
