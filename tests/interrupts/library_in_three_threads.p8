; targets: board
; The main program, an IRQ and an NMI all use floats, text conversion, BCD and long arithmetic.
%import floats
%import conv
%import bcd
%import strings
%import math
%import referee

main {
    uword @shared factor = 512
    uword @shared product

    sub work(uword n) {
        referee.expect(((n as float) * 1.5 + 2.0 - (n as float) / 2.0) as uword == n + 2)
        referee.expect(conv.str2uword(conv.str_uw(n)) == n)
        referee.expect(bcd.addl($1999, n & 7) == (if n & 7 == 0 then $1999 else $1fff + (n & 7)))
        referee.expect((n as long) * 70001 / 70001 == n)
        referee.expect(sqrt((n as long) * n) == n)
        product = n * factor
        referee.expect(math.mul16_last_upper() == n >> 7)
    }

    sub low() {
        work(12345)
        referee.ran()
    }

    sub high() {
        work(777)
    }

    sub start() {
        sys.set_irq(&low)
        sys.set_nmi(&high)
        for uword n in 20000 to 20007
            work(n)
        sys.set_nmi(0)
        referee.report()
    }
}
