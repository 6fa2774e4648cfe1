; targets: board
; A handler behind both vectors interrupts itself, so it shares its own globals: it sees them change, and whole.
%import referee

main {
    bool busy
    uword beat = $00ff

    sub handler() {
        if busy {
            beat ^= $ffff
            referee.ran()
            return
        }

        busy = true
        repeat 20 {
            uword seen = beat
            referee.expect(seen == $00ff or seen == $ff00)
        }
        busy = false
    }

    sub start() {
        sys.set_irq(&handler)
        sys.set_nmi(&handler)
        repeat 20000 {
            %asm {{
                nop
            }}
        }
        sys.set_nmi(0)
        referee.report()
    }
}
