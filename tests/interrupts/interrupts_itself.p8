; targets: board
; A handler that lets interrupts in is entered again, and keeps its temporaries.
%import referee

main {
    ubyte depth
    long @shared big = 123456

    ; The simulator raises no line again before its handler has ended, so this does what the CPU would.
    asmsub let_interrupt_in() {
        %asm {{
            cli
            lda  #>_back
            pha
            lda  #<_back
            pha
            php
            sei
            jmp  ($fffe)
_back       rts
        }}
    }

    sub handler() {
        depth++
        long quotient = big / (depth + 1)
        ubyte mine = depth
        if depth == 1
            let_interrupt_in()
        referee.expect(big / (mine + 1) == quotient and quotient == (if mine == 1 then 61728 else 41152))
        sys.set_irqd()
        if mine == 2
            referee.ran()
        depth--
    }

    sub start() {
        sys.set_irq(&handler)
        repeat 100
            referee.expect(big / 3 == 41152)
        referee.report()
    }
}
