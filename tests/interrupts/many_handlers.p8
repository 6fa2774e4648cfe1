; targets: board
; Eight handlers take turns from a table, on both vectors, and share their callees with the main program.
%import referee

main {
    uword[] handlers = [&h0, &h1, &h2, &h3, &h4, &h5, &h6, &h7]
    uword[] checks = [&divide, &multiply]
    ubyte turn
    long @shared big = 100000

    sub divide() { referee.expect(big / 7 == 14285 and big % 7 == 5) }
    sub multiply() { referee.expect(big * (big / 10) == 1000000000) }

    sub common(ubyte number) {
        referee.expect(sqrt(big + number) == 316)
        void call(checks[number & 1])
        referee.ran()
    }

    sub h0() { common(0) }
    sub h1() { common(1) }
    sub h2() { common(2) }
    sub h3() { common(3) }
    sub h4() { common(4) }
    sub h5() { common(5) }
    sub h6() { common(6) }
    sub h7() { common(7) }

    sub start() {
        for turn in 0 to 7 {
            sys.set_irq(handlers[turn])
            sys.set_nmi(handlers[7 - turn])
            referee.expect(sqrt(big * 4) == 632)
            divide()
            h3()
            sys.set_nmi(0)
        }
        referee.report()
    }
}
