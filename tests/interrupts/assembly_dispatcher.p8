; targets: qemu68k
; The program's own assembly takes two levels of interrupt, and finds their subs in variables.
%import floats
%import conv
%import referee

main {
    pointer @shared low_hook
    pointer @shared high_hook

    asmsub low_entry() {
        %asm {{
            movem.l d0-d7/a0-a6,-(sp)
            move.l  p8b_main.p8v_low_hook,a0
            jsr     (a0)
            movem.l (sp)+,d0-d7/a0-a6
            rte
        }}
    }

    asmsub high_entry() {
        %asm {{
            movem.l d0-d7/a0-a6,-(sp)
            move.l  p8b_main.p8v_high_hook,a0
            jsr     (a0)
            movem.l (sp)+,d0-d7/a0-a6
            rte
        }}
    }

    sub work(uword n) {
        referee.expect(conv.str2uword(conv.str_uw(n)) == n)
        referee.expect(((n as float) * 0.5 * 2.0) as uword == n)
    }

    sub handler() {
        work(999)
        referee.ran()
    }

    sub start() {
        low_hook = high_hook = &handler
        pokel($70, &low_entry)
        pokel($78, &high_entry)
        sys.clear_irqd()
        for uword n in 30000 to 30020
            work(n)
        referee.report()
    }
}
