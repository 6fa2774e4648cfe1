; targets: board c64 nes
; A word or a long in an array of structs is read whole, though its bytes lie apart and a handler changes them.
%import referee

main {
    struct Beat {
        uword narrow
        long wide
    }

    Beat[3] beats
    ubyte @shared which = 1

    sub handler() -> bool {
        beats[which].narrow ^= $ffff
        beats[which].wide = ~beats[which].wide
        referee.ran()
        return false
    }

    sub start() {
        sys.set_irq(&handler)
        repeat 3000 {
            uword narrow = beats[which].narrow
            long wide = beats[which].wide
            referee.expect((narrow == 0 or narrow == $ffff) and (wide == 0 or wide == -1))
            wide = beats[1].wide
            referee.expect(wide == 0 or wide == -1)
        }
        referee.report()
    }
}
