; targets: board
; The main program never sees half of a value that a handler writes.
%import floats
%import referee

main {
    uword small = $00ff
    long large = $0000ffff
    float real = 0.1
    uword[2] pair
    ubyte @shared which = 1

    sub handler() {
        small ^= $ffff
        large ^= -1
        pair[which] = small
        real = if small == $00ff then 0.1 else -1000.7
        referee.ran()
    }

    sub start() {
        sys.set_nmi(&handler)
        repeat 500 {
            uword word_seen = small
            long long_seen = large
            float float_seen = real
            uword element = pair[which]
            referee.expect(element == 0 or element == $00ff or element == $ff00)
            referee.expect(word_seen == $00ff or word_seen == $ff00)
            referee.expect(long_seen == $0000ffff or long_seen == -65536)
            referee.expect(float_seen == 0.1 or float_seen == -1000.7)
        }
        sys.set_nmi(0)
        referee.report()
    }
}
