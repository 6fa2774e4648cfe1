; targets: c64
; Nothing takes the handler's address, and it has neither assembly nor a goto: it leaves by calling the system's exit.
; That call must become a jump, with the guard's end before it.
%import conv
%import referee

main {
    sub start() {
        sys.set_irqd()
        cbm.CINV = $4000
        sys.clear_irqd()
        for uword n in 1 to 300
            referee.expect(conv.str2uword(conv.str_uw(n)) == n)
        referee.report()
    }
}

irq $4000 {
    %option force_output

    sub handler() {
        referee.expect(@(conv.str_ub(7)) == '7')
        referee.ran()
        cbm.IRQDFRT()
    }
}
