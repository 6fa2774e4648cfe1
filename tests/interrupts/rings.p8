; targets: board nes megadrive
; A handler fills one ring and drains another. Each number arrives once and in order, and no end is refused wrongly.
%import collections
%import referee

main {
    uword[5] @nosplit few
    ^^ring.Ring<uword> up = []
    ^^ring.Ring<ubyte> down = []
    uword next_up, expected_up
    uword next_down, expected_down

    sub handler() {
        referee.ran()
        if ring.put(up, next_up)
            next_up++
        else
            referee.expect(lsb(next_up) - lsb(expected_up) >= 5)

        ubyte value
        bool found
        value, found = ring.get(down)
        if found {
            referee.expect(value == lsb(expected_down))
            expected_down++
        }
    }

    sub start() {
        ring.init(up, few, len(few))
        ring.init(down, memory("bytes", 300, 1) as ^^ubyte, 300)
        sys.set_irq(&handler)
        while expected_up < 600 {
            uword value
            bool found
            value, found = ring.get(up)
            if found {
                referee.expect(value == expected_up)
                expected_up++
            }
            repeat 2
                if ring.put(down, lsb(next_down))
                    next_down++
        }
        sys.restore_irq()
        referee.expect(up.count == next_up - expected_up and down.count == next_down - expected_down)
        ring.clear(down)
        referee.expect(down.count == 0 and ring.put(down, 1) and down.count == 1)
        referee.report()
    }
}
