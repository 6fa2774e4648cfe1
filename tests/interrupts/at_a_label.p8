; targets: board megadrive
; A handler that starts at a label of a sub that the main program calls. CRCs are kept in the virtual registers.
%import conv
%import math
%import referee

main {
    sub install() {
        sys.set_irq(&entry)
        return
entry:
        referee.expect(math.crc32(conv.str_ub0(7), 3) == math.crc32("007", 3))
        referee.ran()
    }

    sub start() {
        install()
        while referee.runs < 30
            referee.expect(math.crc32(conv.str_l(123456789), 9) == -873187034)      ; $cbf43926, the check value
        referee.report()
    }
}
