; targets: board
; However many trips the loop of a handler with assembly makes, the main program notices that the handler has run.
%import referee

main {
    long beat
    ubyte @shared trips
    ubyte @shared work

    sub handler() {
        %asm {{
            nop
        }}
        beat = ~beat
        trips = (trips + 1) | $f8
        repeat trips
            work++
        referee.ran()
    }

    sub start() {
        sys.set_irq(&handler)
        repeat 2000 {
            long seen = beat
            referee.expect(seen == 0 or seen == -1)
        }
        referee.report()
    }
}
