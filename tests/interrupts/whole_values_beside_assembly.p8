; targets: c64 nes board
; A sub with assembly reads a handler's values whole too, and its pieces of assembly keep their order.
%import referee

main {
    uword word_beat
    long long_beat

    sub handler() -> bool {
        word_beat = ~word_beat
        long_beat = ~long_beat
        referee.ran()
        return false
    }

    sub start() {
        sys.set_irq(&handler)
        repeat 2000 {
            uword first = word_beat
            long second = long_beat
            %asm {{
                jmp  +
            }}
            first = word_beat ^ 1
            %asm {{
+               nop
            }}
            referee.expect(first == 0 or first == $ffff)
            referee.expect(second == 0 or second == -1)
        }
        referee.report()
    }
}
